"""Which types of number can carry the data that a model was trained on."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mark1.data import (
    Encoder,
    ImageEncoder,
    LevelEncoder,
    SignalEncoder,
    SoundEncoder,
    TableEncoder,
)
from mark1.data.schema import Holds
from mark1.gateware.export import Number
from mark1.models.model_file import Model
from mark1.spec import Mark1Error

from .raw import RawFormat

_FLOAT32 = np.finfo(np.float32)
_FLOAT32_WHOLES = 2 ** (_FLOAT32.nmant + 1)
"""float32 holds every whole number up to this."""
_STEPS = 256
"""A type must have this many values between the lowest and the highest that a model tells apart."""


def natural_number(model: Model) -> Number:
    """Bytes for pixels and S-values that were bytes; else float64, which holds all that Python
    does. A table or a signal may later hold what its training data did not."""
    encoder = model.encoder
    if isinstance(encoder, SoundEncoder):
        return Number.INT16
    is_picture = isinstance(encoder, ImageEncoder) or (
        isinstance(encoder, LevelEncoder) and (encoder.is_unscaled or _knows_span(model))
    )
    return Number.UINT8 if is_picture and not _flaw(model, Number.UINT8) else Number.FLOAT64


def narrowest_number(model: Model) -> Number:
    return next(number for number in Number if not _flaw(model, number))


def c_numbers(model: Model) -> list[Number]:
    """The types that the C takes: the natural one, and beside float64 a narrower one if any will
    do. That has at least 16 bits, to leave room for inputs beyond the training data's."""
    if (natural := natural_number(model)) is not Number.FLOAT64:
        return [natural]
    narrower = (Number.INT16, Number.UINT16, Number.INT32, Number.FLOAT32)
    return [natural, *[number for number in narrower if not _flaw(model, number)][:1]]


def check_number(model: Model, number: Number) -> None:
    """Refuse a type that cannot carry the model's training data."""
    if flaw := _flaw(model, number):
        advice = f"give --encoder {narrowest_number(model)}"
        if not number.is_float and not _is_whole(model):
            advice += ", or train on the whole numbers that the core will be sent"
        raise Mark1Error(f"{number} cannot carry this model's inputs, as {flaw}: {advice}")


def _flaw(model: Model, number: Number) -> str | None:
    if isinstance(model.encoder, SoundEncoder):
        return None if number is Number.INT16 else "its filter bank takes 16-bit readings"
    if number is Number.FLOAT64:
        return None
    encoder, (low, high) = model.encoder, _span(model)
    ranged = f"its training data runs from {low:,.10g} to {high:,.10g}"
    if number is Number.FLOAT32:
        if max(-low, high) > (_FLOAT32_WHOLES if _is_whole(model) else float(_FLOAT32.max)):
            return f"{ranged}, and float32 keeps only 7 digits"
        for what, size, detail in _details(encoder):
            if size / _FLOAT32_WHOLES > detail or detail < float(_FLOAT32.tiny):
                return f"{what} need more than the 7 digits that float32 keeps"
        return None
    if not _is_whole(model):
        return "its training data has fractions"
    if low < number.keys[0] or high > number.keys[-1]:
        return f"{ranged}, and {number} from {number.keys[0]:,} to {number.keys[-1]:,}"
    if any(
        len(known) > number.keys[-1] for known in RawFormat(encoder, number).categories.values()
    ):
        return f"a column has more categories than {number} holds"
    if gapped := next(_columns_with_gaps(model), None):
        return f"column {gapped!r} had empty cells in training, and only a float can be NaN"
    return None


def _knows_span(model: Model) -> bool:
    """A model of format 1 does not, so its encoder has to show what its data was like."""
    return any(model.origin.span)


def _span(model: Model) -> tuple[float, float]:
    if _knows_span(model):
        return model.origin.span
    marks = list[float]()
    match encoder := model.encoder:
        case ImageEncoder():
            marks = [encoder.black, encoder.white]
        case LevelEncoder():
            highs = np.add(encoder.lows, np.multiply(encoder.steps, (1 << encoder.s_bits) - 1))
            marks = [*encoder.lows, *highs.round(9).tolist()]
        case TableEncoder():
            marks = _halfway_cuts(encoder)
        case SignalEncoder():
            marks = [math.ldexp(level, -encoder.exponents[c]) for c, level in _levels(encoder)]
    return min([0, *marks]), max([0, *marks])


def _is_whole(model: Model) -> bool:
    encoder, whole = model.encoder, model.origin.whole
    if _knows_span(model):
        return whole
    if isinstance(encoder, TableEncoder):
        return whole and all(cut % 0.5 == 0 for cut in _halfway_cuts(encoder))
    if isinstance(encoder, LevelEncoder) and not encoder.is_unscaled:
        # Fractions that were scaled to reach 1 also have whole ends.
        return whole and max(map(abs, _span(model))) > 1
    return whole


def _columns_with_gaps(model: Model) -> Iterator[str]:
    if isinstance(encoder := model.encoder, TableEncoder):
        for test in encoder.tests:
            column = encoder.schema.columns[test.column]
            had_gaps = column.has_gaps if _knows_span(model) else test.value is None
            if had_gaps and column.holds is not Holds.CATEGORIES:
                yield column.name


def _details(encoder: Encoder) -> Iterator[tuple[str, float, float]]:
    """For each input: its name, how large it gets, and the least change in it that matters."""
    match encoder:
        case ImageEncoder(black=black, white=white):
            yield "its pixels", max(-black, white), (white - black) / _STEPS
        case LevelEncoder():
            for low, step in zip(encoder.lows, encoder.steps, strict=True):
                yield "its numbers", abs(low), step / _STEPS
        case SignalEncoder():
            for channel, level in _levels(encoder):
                yield f"the readings of channel {channel}", abs(level), 1
            if encoder.bits < 32:
                # Its bits were fitted to the largest reading, with two to spare.
                yield "its readings", 2 ** (encoder.bits - 2), 1
        case TableEncoder():
            for at, cuts in _column_cuts(encoder).items():
                column, spread = encoder.schema.columns[at], max(cuts) - min(cuts)
                is_date = column.holds is Holds.DATES
                what = f"the {column.holds} in column {column.name!r}"
                yield what, max(map(abs, cuts)), 1 if is_date or not spread else spread / _STEPS


def _column_cuts(encoder: TableEncoder) -> dict[int, list[float]]:
    cuts = defaultdict(list)
    for column, value, _, _ in encoder.tests:
        if isinstance(value, int | float) and math.isfinite(value):
            cuts[column].append(value)
    return cuts


def _halfway_cuts(encoder: TableEncoder) -> list[float]:
    """Those that lie halfway between two cells, which shows in their few digits. The others were
    drawn at random, and may lie outside the data."""
    cuts = (cut for cuts in _column_cuts(encoder).values() for cut in cuts)
    return [cut for cut in cuts if math.isclose(cut, float(f"{cut:.11g}"), rel_tol=1e-15)]


def _levels(encoder: SignalEncoder) -> Iterator[tuple[int, float]]:
    """The channel of each test of a signal's level, and the reading at which it cuts."""
    for (channel, width, taps, _, span), _, cut in encoder.tests:
        if taps == (1,) and not span:
            yield channel, cut / width
