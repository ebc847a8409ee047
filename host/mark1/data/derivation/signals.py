"""The design for signals, whose stencils are counted along time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mark1.model.a_units import tallies
from mark1.spec import Design, Input, InputKind, RandomWiring, Rule, Training

from ..dataset import Dataset
from ..encode.signal import SignalEncoder
from ..inputs import Signals
from ..parts import limit
from . import margins
from .signal_draw import HALVES, drawn_tests
from .signal_events import event_tests
from .signal_sample import SignalSample
from .sizing import Fits, first_that_fits, r_units

_BAND_TESTS = 32
_COUNTED_SAMPLES = 64


class _Size(NamedTuple):
    tests: int
    rows: int
    stencils: int
    places: int
    """Of the window, across a band. Each place makes other ANDs with the same logic."""


_SIZES = (
    _Size(256, 256, 128, 4),
    _Size(256, 128, 64, 8),
    _Size(128, 128, 64, 8),
    # The iCEBreaker has room for this one and its encoder, and the HX8K for the last but one.
    _Size(128, 64, 32, 8),
    _Size(64, 64, 32, 8),
    _Size(64, 64, 16, 8),
    _Size(32, 32, 8, 8),
)


def signal_design(classes: int, steps: int, fits: Fits | None = None) -> Design:
    """Each stencil is an AND of four tests, counted over each half of the time in each band.

    Its counts only stand in for those of `with_counts`, and take as much room.
    """

    def sized(size: _Size) -> Design:
        bands, rows = size.tests // _BAND_TESTS, min(size.rows, max(4, steps + steps % HALVES))
        stride, units = (
            _BAND_TESTS // 2 // size.places,
            size.stencils * bands * HALVES * size.places,
        )
        return Design(
            name="signal",
            retina=(bands * rows, _BAND_TESTS),
            window=(1, _BAND_TESTS - stride * (size.places - 1)),
            stride=(1, stride),
            cells=(bands * HALVES, size.places),
            wiring=RandomWiring(stencils=size.stencils, excitatory=2, inhibitory=2, threshold=2),
            counts=(1,) + (2,) * (units - 1),
            r_units=r_units(classes),
            weight_bits=12,
            input=Input(kind=InputKind.SIGNAL, bands=bands),
            training=Training(rule=Rule.ROSENBLATT),
        )

    return first_that_fits(map(sized, _SIZES), fits)


def fit_signals(train: Dataset, design: Design) -> tuple[SignalEncoder, Training]:
    assert isinstance(train.inputs, Signals)
    _, channels, steps = train.inputs.values.shape
    bands = design.input.bands or 1
    rows, count = design.retina[0] // bands, design.retina[1] * bands
    if design.counts:
        sample = SignalSample.of(train, min(300, 50_000 // steps), spread_bits=13)
        tests = drawn_tests(sample, rows, count)
    else:
        sample = SignalSample.of(train, min(600, 2_000_000 // (channels * steps)), spread_bits=15)
        tests = event_tests(sample, rows, count)
    encoder = SignalEncoder(
        rows, steps, sample.exponents, tuple(tests), train.inputs.schema, bands, sample.bits
    )
    return encoder, margins.for_signals(design, len(train))


def with_counts(train: Dataset, design: Design, encoder: SignalEncoder) -> Design:
    """Each A-unit's count is one more than it reaches in a random training sample, so that the
    counts lie where the samples differ. The labels play no part."""
    held = tallies(design, encoder.encode(limit(train, _COUNTED_SAMPLES).inputs))
    chosen = np.random.default_rng(0).integers(len(held), size=design.a_units)
    counts = held[chosen, np.arange(design.a_units)].astype(int) + 1
    # Where that sample is the highest, one more would leave the A-unit silent.
    counts = np.minimum(counts, held.max(0)).clip(1)
    return replace(design, counts=tuple(counts.tolist()))


def notes_on_counts(train: Dataset, design: Design, encoder: SignalEncoder) -> list[str]:
    """For a design that was given, and not derived."""
    if len(design.counts) != design.a_units or design == with_counts(train, design, encoder):
        return []
    return [
        f"The counts of design {design.name} were not fitted to these training samples, which "
        "may cost accuracy. Let mark1 derive a design, or keep a model's tests with --from."
    ]
