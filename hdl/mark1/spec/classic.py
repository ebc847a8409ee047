"""The historical machines, each as a design for the one core."""

from dataclasses import replace

from .activation import Activation, Curve
from .design import MAX_PICTURE_BYTES, MAX_R_UNITS, Design, Readout
from .errors import check_int
from .input import Input, InputKind
from .settings import MAX_EPOCHS, Rule, Training
from .stencil import Stencil, Tap
from .wiring import RandomWiring

SINGLE_LAYER = "single-layer"
ADALINE = "adaline"
SIZED_TO_DATA = (SINGLE_LAYER, ADALINE)
"""What `--design` may name although it cannot be built until the data is known."""

_BYTE = Activation(Curve.IDENTITY, bits=8)
_COPY = Stencil((Tap(0, 0, 1),), threshold=0)
_COMPLEMENT = Stencil((Tap(0, 0, -1),), threshold=-_BYTE.full_scale)

ADALINE_TARGET = 2**27
"""A size of target that keeps the rounding of steps far below it, and the weights unsaturated."""
_ADALINE_FRACTION_BITS = 8
_ADALINE_HALVINGS = 6


def single_layer(features: int, classes: int, centred: bool = False) -> Design:
    """S-units straight to 32-bit weights. A picture is a column of one byte for each feature.

    A-values have no sign, and beside inputs that fill a byte a bias input of 1 hardly learns.
    So if `centred`, each feature x feeds two A-units, x and 255 - x: their difference is the
    centred input, and their sum a bias input as strong as any other.
    """
    check_int("features", features, 1, MAX_PICTURE_BYTES)
    check_int("classes", classes, 2, MAX_R_UNITS)
    return Design(
        name=SINGLE_LAYER,
        retina=(features, 1),
        s_bits=8,
        window=(1, 1),
        cells=(features, 1),
        stencils=(_COPY, _COMPLEMENT) if centred else (_COPY,),
        activation=_BYTE,
        r_units=1 if classes == 2 else classes,
        weight_bits=32,
        input=Input(kind=InputKind.NUMBERS),
        training=Training(rule=Rule.ROSENBLATT),
    )


def adaline(features: int, classes: int | None = None, epochs: int = 20) -> Design:
    """Widrow and Hoff's linear unit, for real-valued targets unless there are `classes`."""
    layer = single_layer(features, 2 if classes is None else classes, centred=True)
    check_int("epochs", epochs, 1, MAX_EPOCHS)
    # A rate below 1 / |A-values|^2 never overshoots, whatever the picture. It holds for half of
    # the epochs and then falls, or the weights would go on jittering around least squares.
    rate_bits = (features * _BYTE.full_scale**2).bit_length()
    falling = (epochs + 1) // 2
    steps = (
        1 << min(_ADALINE_HALVINGS, left * _ADALINE_HALVINGS // falling)
        for left in reversed(range(epochs))
    )
    return replace(
        layer,
        name=ADALINE,
        output=Activation(Curve.IDENTITY, shift=_ADALINE_FRACTION_BITS),
        rules=(Rule.DELTA,),
        regression=classes is None,
        input=replace(layer.input, scale=True),
        training=Training(
            rule=Rule.DELTA,
            margin=0 if classes is None else ADALINE_TARGET,
            steps=tuple(steps),
            shift=rate_bits - _ADALINE_FRACTION_BITS + _ADALINE_HALVINGS,
            epochs=epochs,
        ),
    )


def is_linear(design: Design) -> bool:
    """Whether the scores are linear in the S-values, as `single_layer`'s and `adaline`'s are."""
    return (
        set(design.stencils) <= {_COPY, _COMPLEMENT}
        and design.activation == _BYTE
        and design.cells == design.retina
    )


def mark_i() -> Design:
    """The 1960 machine: 20 x 20 photocells, 512 A-units wired at random, and 8 R-units."""
    return Design(
        name="mark-i",
        retina=(20, 20),
        window=(20, 20),
        wiring=RandomWiring(stencils=512, excitatory=3, inhibitory=1, threshold=2),
        r_units=8,
        readout=Readout.THRESHOLD,
        input=Input(pixel_threshold=127),
        training=Training(rule=Rule.ROSENBLATT, margin=10, epochs=20),
    )


_X, _Y = (0, 0), (0, 1)
_GATE_UNITS = {
    "x": Stencil((Tap(*_X, 1),), threshold=1),
    "y": Stencil((Tap(*_Y, 1),), threshold=1),
    "AND": Stencil((Tap(*_X, 1), Tap(*_Y, 1)), threshold=2),
    "OR": Stencil((Tap(*_X, 1), Tap(*_Y, 1)), threshold=1),
    "NOT": Stencil((Tap(*_X, -1),), threshold=0),
    "NAND": Stencil((Tap(*_X, -1), Tap(*_Y, -1)), threshold=-1),
    "NOR": Stencil((Tap(*_X, -1), Tap(*_Y, -1)), threshold=0),
}
_GATE_WEIGHTS = {
    **{gate: {gate: 1} for gate in ("AND", "OR", "NOT", "NAND", "NOR")},
    # No one unit can do it: the inputs excite the R-unit, and the hidden AND overrules them.
    "XOR": {"x": 1, "y": 1, "AND": -2},
}
GATES = tuple(_GATE_WEIGHTS)


def logic_gates() -> tuple[Design, list[list[int]]]:
    """McCulloch-Pitts neurons on a retina of two bits, x and y, and the weights to write.

    R-unit i puts out `GATES[i]` of x and y. NOT looks at x alone.
    """
    design = Design(
        name="logic-gates",
        retina=(1, 2),
        window=(1, 2),
        stencils=tuple(_GATE_UNITS.values()),
        r_units=len(GATES),
        weight_bits=4,
        readout=Readout.THRESHOLD,
        output=Activation(Curve.STEP),
        rules=(Rule.ROSENBLATT,),
        training=Training(rule=Rule.ROSENBLATT),
    )
    rows = (*_GATE_UNITS, "bias")
    return design, [[_GATE_WEIGHTS[gate].get(row, 0) for gate in GATES] for row in rows]
