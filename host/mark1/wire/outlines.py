"""What wiring is learned for: a budget, and an outline, which is a design without its stencils."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mark1 import data
from mark1.backends.choice import BackEnd
from mark1.data import Dataset, Signals, Table
from mark1.data.derivation.sizing import r_units, stencil_counts
from mark1.data.inputs import is_text, is_whole
from mark1.spec import Curve, Design, Figures, Input, InputKind, Mark1Error, Stencil, Tap

from .hidden import MAX_LEVEL, Budget

DEFAULT_STENCILS = 128
WEIGHTED_TAPS, CONJUNCTION_TAPS = 12, 16
_NUMBER_BITS = 6
_MOST_COLUMNS = 2048
_TESTS = (16, 16)
_ANY = (Stencil((Tap(0, 0, 1),), 1),)


def outlines_for(train: Dataset, back_end: BackEnd) -> list[Design]:
    """Outlines that suit the data, the most accurate first and the leanest last."""
    if isinstance(train.inputs, Table):
        outline = _table_outline(train.inputs, len(train.classes))
        return [replace(outline, weight_bits=bits) for bits in (12, 8)]
    if isinstance(train.inputs, Signals):
        return [replace(_signal_outline(len(train.classes)), weight_bits=bits) for bits in (12, 8)]
    lean = data.derive(train, None, back_end.fits if back_end.board else None)[0]
    outline = _with_stencils(lean, _ANY)
    if not shows_figures(outline):
        shapes = [outline]
    elif outline.input.figures is not Figures.SILHOUETTES:
        shapes = [replace(outline, window=(11, 11), cells=cells) for cells in ((3, 3), (4, 2))]
    else:
        # Silhouettes differ in their shading, which one threshold would lose.
        greys = replace(outline.input, pixel_threshold=None)
        shapes = [replace(outline, s_bits=3, window=(5, 5), cells=(6, 6), input=greys), outline]
    return [*(replace(shape, weight_bits=bits) for shape in shapes for bits in (12, 8)), lean]


def shows_figures(outline: Design) -> bool:
    """Whether its S-units tell ink from ground, pixel by pixel."""
    return outline.s_bits == 1 and outline.input.pixel_threshold is not None


def _table_outline(table: Table, classes: int) -> Design:
    """One window over the whole row: its numbers if it is all numbers, or else tests of it."""
    kind, retina, s_bits = InputKind.TABLE, _TESTS, 1
    plain = not any(is_text(column) or not np.isfinite(column).all() for column in table.used)
    if plain and len(table.used) <= _MOST_COLUMNS:
        kind, retina, s_bits = InputKind.NUMBERS, (len(table.used), 1), _NUMBER_BITS
        if all(is_whole(column) and column.min() >= 0 for column in table.used):
            largest = max(1, *(int(column.max()) for column in table.used))
            s_bits = min(s_bits, largest.bit_length())
    return Design(
        name=str(kind),
        retina=retina,
        s_bits=s_bits,
        window=retina,
        stencils=_ANY,
        r_units=r_units(classes),
        input=Input(kind=kind),
    )


def _signal_outline(classes: int) -> Design:
    """Stencils slide down four groups of 16 tests, and take a maximum in each half of the time."""
    return Design(
        name="signal",
        retina=(64, 64),
        window=(8, 16),
        stride=(1, 16),
        cells=(2, 4),
        stencils=_ANY,
        r_units=r_units(classes),
        input=Input(kind=InputKind.SIGNAL),
    )


def choose(
    outlines: list[Design],
    back_end: BackEnd,
    *,
    stencils: int | None,
    taps: int | None,
    conjunctions: bool | None,
) -> tuple[Design, Budget]:
    """The first outline and budget that fit the board, with the costliest stencils in that budget.

    Figures get conjunctions, which read them as well as weighted sums do in far less logic. Other
    binary outlines get them when no weighted sums fit. Stencils go last, if no number is given.
    """
    if outlines[0].counts:
        raise Mark1Error(
            f"design {outlines[0].name} counts, and wiring is learned for maxima: delete its "
            "counts, or leave --design out"
        )
    binary = [f for f in outlines if f.s_bits == 1 and f.activation.curve is Curve.STEP]
    if conjunctions and not binary:
        raise Mark1Error(
            f"conjunctions need 1-bit S-units and the step activation, and this design has "
            f"{outlines[0].s_bits}-bit S-units and {outlines[0].activation.curve}: "
            "leave --conjunctions out"
        )
    ands = [] if conjunctions is False else binary
    sums = [] if conjunctions else [f for f in outlines if not (f in ands and shows_figures(f))]
    choices = [(outline, False) for outline in sums] + [(outline, True) for outline in ands]

    def candidates() -> Iterator[tuple[Design, Budget]]:
        for count in [stencils] if stencils else stencil_counts(DEFAULT_STENCILS):
            for outline, kind in choices:
                most = taps or (CONJUNCTION_TAPS if kind else WEIGHTED_TAPS)
                budget = Budget(count, min(most, outline.window[0] * outline.window[1]), kind)
                yield _costliest(outline, budget), budget

    for outline, budget in candidates():
        if back_end.fits(outline):
            return outline, budget
    back_end.accept(outline)
    raise AssertionError("a design that does not fit was accepted")


def _costliest(outline: Design, budget: Budget) -> Design:
    """The outline with stencils that share no logic, and have every tap at its largest."""
    rng = np.random.default_rng(0)
    level = 1 if budget.conjunctions else MAX_LEVEL
    height, width = outline.window

    def stencil() -> Stencil:
        places = rng.permutation(height * width)[: budget.taps].tolist()
        taps = (Tap(at // width, at % width, level * (-1) ** n) for n, at in enumerate(places))
        return Stencil(tuple(taps), (budget.taps + 1) // 2 if budget.conjunctions else 1)

    return _with_stencils(outline, tuple(stencil() for _ in range(budget.stencils)))


def _with_stencils(design: Design, stencils: tuple[Stencil, ...]) -> Design:
    """The old steps and margin would not suit other stencils, and might not even be valid."""
    training = replace(design.training, steps=(1,), margin=1, shift=0)
    return replace(design, wiring=None, stencils=stencils, training=training)
