from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mark1.model import a_values
from mark1.model.curves import a_unit_value
from mark1.spec import Activation, Curve, Design, Stencil, Tap


@st.composite
def designs(draw, conjunctive):
    def pair(highs):
        return tuple(draw(st.integers(1, high)) for high in highs)

    window = pair((3, 3))
    retina = tuple(size + draw(st.integers(2, 9)) for size in window)
    stride = pair((3, 3))
    positions = (np.subtract(retina, window) // stride + 1).tolist()
    s_bits = 1 if conjunctive else draw(st.integers(1, 8))
    coefficients = st.sampled_from([-1, 1] if conjunctive else [-127, -2, -1, 1, 3, 127])
    tap = st.builds(Tap, *(st.integers(0, size - 1) for size in window), coefficients)
    stencils = []
    for taps in draw(st.lists(st.lists(tap, min_size=1, max_size=6), min_size=1, max_size=3)):
        most = sum(tap.coefficient > 0 for tap in taps)
        threshold = most if conjunctive else draw(st.integers(-(2**s_bits), 2**s_bits))
        stencils.append(Stencil(tuple(taps), threshold))
    curve = Curve.STEP if conjunctive else draw(st.sampled_from(Curve))
    return Design(
        retina=retina,
        s_bits=s_bits,
        window=window,
        stride=stride,
        cells=pair(positions),
        stencils=tuple(stencils),
        activation=Activation() if curve is Curve.STEP else Activation(curve, *pair((8, 9))),
        r_units=1,
    )


def a_values_one_at_a_time(design, picture):
    spans = map(np.array_split, map(np.arange, design.positions), design.cells)
    for stencil, cell in product(design.stencils, product(*spans)):
        drives = [
            sum(
                coefficient * picture[y * design.stride[0] + dy][x * design.stride[1] + dx]
                for dy, dx, coefficient in stencil.taps
            )
            for y, x in product(*cell)
        ]
        yield a_unit_value(design.activation, np.array(drives) - stencil.threshold).max()


@settings(max_examples=60)
@given(st.booleans().flatmap(designs))
def test_an_a_unit_is_the_maximum_of_its_stencil_over_its_cell(design):
    pictures = np.random.default_rng(0).integers(2**design.s_bits, size=(19, *design.retina))
    pictures[0] = 2**design.s_bits - 1
    expected = [list(a_values_one_at_a_time(design, picture)) for picture in pictures.tolist()]
    assert a_values(design, pictures.astype(np.uint8)).tolist() == expected
