"""The machines with feedback, each as a design."""

from itertools import product

from .design import Design, Readout
from .errors import check_int
from .feedback import MAX_VECTOR_UNITS, Feedback
from .settings import Rule, Training
from .stencil import COPY, Stencil, Tap


def net(units: int, weight_bits: int = 8) -> Design:
    """Hopfield's memory and the Boltzmann machine: every unit feeds every other until they settle.

    A picture is a column of one bit for each unit.
    """
    check_int("units", units, 2, MAX_VECTOR_UNITS)
    return Design(
        name=f"net-{units}",
        retina=(units, 1),
        window=(1, 1),
        cells=(units, 1),
        stencils=(COPY,),
        r_units=units,
        weight_bits=weight_bits,
        readout=Readout.EACH,
        feedback=Feedback.SETTLE,
        noisy=True,
        rules=(Rule.ROSENBLATT, Rule.HEBB, Rule.DELTA),
        training=Training(rule=Rule.HEBB),
    )


def cross_coupled(inputs: int, r_units: int) -> Design:
    """The R-units feed one another: each has a weight from every input, and from each R-unit's
    last answer. A picture is a row of `r_units` zeros, which those answers replace, and the inputs.
    """
    places = range(r_units + inputs)
    return _coupled("cross-coupled", inputs, r_units, [[Tap(0, at, 1)] for at in places])


def back_coupled(inputs: int, r_units: int) -> Design:
    """The R-units feed back to the retina, where A-units see them together with the inputs: one
    for each way in which an input and a last answer can lie. Pictures are as for `cross_coupled`.
    """
    pairs = product(range(r_units), (1, -1), range(r_units, r_units + inputs), (1, -1))
    taps = [[Tap(0, state, one), Tap(0, given, other)] for state, one, given, other in pairs]
    return _coupled("back-coupled", inputs, r_units, taps)


def _coupled(name: str, inputs: int, r_units: int, taps: list[list[Tap]]) -> Design:
    return Design(
        name=name,
        retina=(1, r_units + inputs),
        window=(1, r_units + inputs),
        stencils=tuple(Stencil(tuple(own), sum(t.coefficient > 0 for t in own)) for own in taps),
        r_units=r_units,
        readout=Readout.EACH,
        feedback=Feedback.NEXT_SAMPLE,
        rules=(Rule.ROSENBLATT, Rule.HEBB),
        training=Training(rule=Rule.ROSENBLATT),
    )
