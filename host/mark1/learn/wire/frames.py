"""What wiring is learned for: a budget, and a *frame*, which is a design but for its stencils."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mark1 import data
from mark1.data import Dataset, Table
from mark1.data.image_designs import SHADED
from mark1.data.inputs import is_text, is_whole
from mark1.data.sizing import r_units, stencil_counts
from mark1.data.table_designs import TABLE
from mark1.spec import Curve, Design, Mark1Error, Stencil, Tap

from ..backends import BackEnd
from .hidden import MAX_LEVEL, Budget

DEFAULT_STENCILS = 128
WEIGHTED_TAPS, CONJUNCTION_TAPS = 12, 16
_NUMBER_BITS = 6
_MOST_COLUMNS = 2048
_TESTS = (16, 16)
_ANY = (Stencil((Tap(0, 0, 1),), 1),)


def frames_for(train: Dataset, back_end: BackEnd) -> list[Design]:
    """Frames that suit the data, the most accurate first and the leanest last."""
    if isinstance(train.inputs, Table):
        frame = _table_frame(train.inputs, len(train.classes))
        return [replace(frame, weight_bits=bits) for bits in (12, 8)]
    lean = data.derive(train, None, back_end.fits if back_end.board else None)[0]
    frame = _with_stencils(lean, _ANY)
    if not shows_figures(frame):
        shapes = [frame]
    elif not frame.name.startswith("fashion"):
        shapes = [replace(frame, window=(11, 11), cells=cells) for cells in ((3, 3), (4, 2))]
    else:
        # Silhouettes differ in their shading, which one threshold would lose.
        shaded = replace(frame, name=SHADED, s_bits=3, window=(5, 5), cells=(6, 6))
        shapes = [replace(shaded, training=replace(frame.training, pixel_threshold=None)), frame]
    return [*(replace(shape, weight_bits=bits) for shape in shapes for bits in (12, 8)), lean]


def shows_figures(frame: Design) -> bool:
    """Whether its S-units tell ink from ground, pixel by pixel."""
    return frame.s_bits == 1 and frame.training.pixel_threshold is not None


def _table_frame(table: Table, classes: int) -> Design:
    """One window over the whole row: its numbers if it is all numbers, or else tests of it."""
    name, retina, s_bits = TABLE, _TESTS, 1
    plain = not any(is_text(column) or not np.isfinite(column).all() for column in table.columns)
    if plain and not table.identifiers and len(table.columns) <= _MOST_COLUMNS:
        name, retina, s_bits = "numbers", (len(table.columns), 1), _NUMBER_BITS
        if all(is_whole(column) and column.min() >= 0 for column in table.columns):
            largest = max(1, *(int(column.max()) for column in table.columns))
            s_bits = min(s_bits, largest.bit_length())
    return Design(
        name=name,
        retina=retina,
        s_bits=s_bits,
        window=retina,
        stencils=_ANY,
        r_units=r_units(classes),
    )


def choose(
    frames: list[Design],
    back_end: BackEnd,
    *,
    stencils: int | None,
    taps: int | None,
    conjunctions: bool | None,
) -> tuple[Design, Budget]:
    """The first frame and budget that fit the board. The frame holds the costliest such stencils.

    Figures get conjunctions, which read them as well as weighted sums do in far less logic. Other
    binary frames get them when no weighted sums fit. Stencils go last, if no number is given.
    """
    binary = [f for f in frames if f.s_bits == 1 and f.activation.curve is Curve.STEP]
    if conjunctions and not binary:
        raise Mark1Error(
            f"conjunctions need 1-bit S-units and the step activation, and this design has "
            f"{frames[0].s_bits}-bit S-units and {frames[0].activation.curve}: "
            "leave --conjunctions out"
        )
    ands = [] if conjunctions is False else binary
    sums = [] if conjunctions else [f for f in frames if not (f in ands and shows_figures(f))]
    choices = [(frame, False) for frame in sums] + [(frame, True) for frame in ands]

    def candidates() -> Iterator[tuple[Design, Budget]]:
        for count in [stencils] if stencils else stencil_counts(DEFAULT_STENCILS):
            for frame, kind in choices:
                most = taps or (CONJUNCTION_TAPS if kind else WEIGHTED_TAPS)
                budget = Budget(count, min(most, frame.window[0] * frame.window[1]), kind)
                yield _costliest(frame, budget), budget

    for frame, budget in candidates():
        if back_end.fits(frame):
            return frame, budget
    back_end.accept(frame)
    raise AssertionError("a design that does not fit was accepted")


def _costliest(frame: Design, budget: Budget) -> Design:
    """The frame with stencils that share no logic, and have every tap at its largest."""
    rng = np.random.default_rng(0)
    level = 1 if budget.conjunctions else MAX_LEVEL
    height, width = frame.window

    def stencil() -> Stencil:
        places = rng.permutation(height * width)[: budget.taps].tolist()
        taps = (Tap(at // width, at % width, level * (-1) ** n) for n, at in enumerate(places))
        return Stencil(tuple(taps), (budget.taps + 1) // 2 if budget.conjunctions else 1)

    return _with_stencils(frame, tuple(stencil() for _ in range(budget.stencils)))


def _with_stencils(design: Design, stencils: tuple[Stencil, ...]) -> Design:
    """The old steps and margin would not suit other stencils, and might not even be valid."""
    training = replace(design.training, steps=(1,), margin=1, shift=0)
    return replace(design, wiring=None, stencils=stencils, training=training)
