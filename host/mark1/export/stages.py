"""A fitted encoder as gateware."""

import math

from mark1.data import (
    Framing,
    ImageEncoder,
    LevelEncoder,
    SignalEncoder,
    SoundEncoder,
    TableEncoder,
)
from mark1.data.encode.framing import CROP_BORDER
from mark1.gateware.export import EncoderStage, Number
from mark1.gateware.export.image_steps import Ink, Resampler
from mark1.gateware.export.passes import Join, Step
from mark1.gateware.export.planes import Planes
from mark1.gateware.export.quantiser import FeatureTest, FeatureTests, Levels, within
from mark1.gateware.export.signal_filters import Filters, TapFilter
from mark1.gateware.export.signal_steps import Crossings, Readings
from mark1.gateware.sound import sound_steps
from mark1.spec import Design

from .cuts import column_cuts, grey_cuts, level_cuts
from .raw import RawFormat


def encoder_stage(design: Design, raw: RawFormat) -> EncoderStage:
    steps: dict[str, Step]
    match encoder := raw.encoder:
        case ImageEncoder():
            steps = _image_steps(raw, encoder, design.s_bits)
        case SignalEncoder():
            steps = _signal_steps(raw, encoder)
        case SoundEncoder():
            steps = sound_steps(encoder)
        case TableEncoder():
            steps = {"tests": FeatureTests(raw.number, raw.count, _column_tests(raw, encoder))}
        case LevelEncoder():
            steps = {"levels": FeatureTests(raw.number, raw.count, _level_tests(raw, encoder))}
    return EncoderStage(design, raw.number, raw.count, steps)


def _column_tests(raw: RawFormat, encoder: TableEncoder) -> list[FeatureTest]:
    codes, cuts = raw.categories, column_cuts(raw, encoder).tolist()
    return [
        FeatureTest(column, (cut,), column in codes, if_missing and column not in codes, inverted)
        for (column, _, if_missing, inverted), cut in zip(encoder.tests, cuts, strict=True)
    ]


def _level_tests(raw: RawFormat, encoder: LevelEncoder) -> list[FeatureTest]:
    cuts = level_cuts(raw, encoder).tolist()
    return [FeatureTest(feature, tuple(own)) for feature, own in enumerate(cuts)]


def _image_steps(raw: RawFormat, encoder: ImageEncoder, s_bits: int) -> dict[str, Step]:
    rows, columns, channels = raw.shape
    steps: dict[str, Step] = {}
    if (encoder.black, encoder.white, raw.number) != (0, 255, Number.UINT8):
        steps["greys"] = Levels(raw.number, tuple(grey_cuts(raw, encoder).tolist()), raw.count)
    if channels > 1:
        steps["colours"] = Join(8, channels, rows * columns)
    if encoder.framing is Framing.CROP:
        steps["figure"] = Ink((rows, columns), stretch=True)
        steps["crop"] = Resampler((rows, columns), encoder.size, channels, CROP_BORDER)
    elif (rows, columns) != encoder.size:
        steps["resample"] = Resampler((rows, columns), encoder.size, channels, None)
    if encoder.framing is not Framing.PLAIN:
        steps["ink"] = Ink(encoder.size, stretch=encoder.framing is not Framing.POLARITY)

    [first, *others] = encoder.planes
    if not others and channels == 1 and not first.is_edge and sum(first.mix) == 4:
        cuts = within(first.cuts, -1, 255, s_bits)
        return {**steps, "levels": Levels(Number.UINT8, cuts, math.prod(encoder.size))}
    steps["planes"] = Planes(
        encoder.size,
        encoder.planes,
        s_bits=s_bits,
        channels=channels,
        side_by_side=encoder.side_by_side,
    )
    return steps


def _signal_steps(raw: RawFormat, encoder: SignalEncoder) -> dict[str, Step]:
    steps, channels = encoder.steps, len(encoder.exponents)
    wanted = [test.filter for test in encoder.tests]
    taps = [TapFilter(f.channel, f.width, f.taps, f.spacing, rectified=f.span > 0) for f in wanted]
    readings = Readings(raw.number, encoder.exponents, raw.shape[0], encoder.bits)
    last = Filters(readings.o.payload.shape(), channels, steps, taps, hop=raw.hop)
    chain: dict[str, Step] = {"readings": readings, "filters": last}
    if any(f.span > 1 for f in wanted):
        sums = [TapFilter(0, max(1, f.span)) for f in wanted]
        last = chain["energies"] = Filters(last.o.payload.shape(), 1, steps, sums, own_input=True)
    cuts, columns = [(test.cut, test.below) for test in encoder.tests], encoder.retina[1]
    crossings = Crossings(last.o.payload.shape(), steps, encoder.rows, columns, cuts)
    return {**chain, "crossings": crossings}
