"""A signal as a picture whose rows are time and whose columns are tests of filtered channels."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mark1.spec.arrays import Pictures

from ..errors import listed
from ..inputs import Array, Images, Inputs, Signals, is_whole, wrong_shape
from ..schema import Schema
from .filters import DIFFERENCES, Filter, per_row, responses

_FEW_LEVELS = 32
_BLOCK_STEPS = 1 << 16
"""A response of this many stays in the processor's cache."""
_BLOCK_READINGS = 1 << 21
_BLOCK_S_UNITS = 1 << 25


class SignalTest(NamedTuple):
    """True at a time step if the response is greater than the cut; or, if `below`, less."""

    filter: Filter
    below: bool
    cut: int


@dataclass(frozen=True)
class SignalEncoder:
    """The tests are dealt, in order, to `bands` that lie one below another. A band has a column for
    each of its tests, and `rows` of time.

    Row r covers the steps from r * steps // rows up to the next row's first, at least one. An
    S-unit is lit if its column's test is true at any step of its row.
    """

    rows: int
    steps: int
    exponents: tuple[int, ...]
    """A channel's reading is floor(value * 2**exponent), clipped to +-`limit`."""
    tests: tuple[SignalTest, ...]
    schema: Schema | None = None
    bands: int = 1
    bits: int = 32
    """In a reading, with its sign."""

    def __post_init__(self) -> None:
        if not 1 <= self.rows <= 1 << 17 or not all(abs(e) < 1100 for e in self.exponents):
            raise ValueError("its rows or exponents are out of range")
        if not 2 <= self.bits <= 32 or self.bands < 1 or len(self.tests) % self.bands:
            raise ValueError("its bits or bands are out of range")
        if not all(test.filter.suits(len(self.exponents), self.steps) for test in self.tests):
            raise ValueError("a filter is out of range")

    @property
    def retina(self) -> tuple[int, int]:
        return self.bands * self.rows, len(self.tests) // self.bands

    @property
    def limit(self) -> int:
        return (1 << self.bits - 1) - 1

    def encode(self, inputs: Inputs) -> Pictures:
        signals = inputs
        if isinstance(inputs, Images) and not inputs.from_files and inputs.pixels.ndim == 3:
            # A few signals may look like grey images where the whole set did not.
            signals = Signals(inputs.pixels)
        shape = (len(self.exponents), self.steps)
        if not isinstance(signals, Signals) or signals.values.shape[1:] != shape:
            raise wrong_shape(inputs, "signals of {} channel(s) by {} steps".format(*shape))
        pictures = np.empty((len(signals), *self.retina), np.uint8)
        steps = min(_BLOCK_STEPS, _BLOCK_READINGS // shape[0], _BLOCK_S_UNITS // len(self.tests))
        block = max(1, steps // max(self.steps, self.rows))
        for at in range(0, len(signals), block):
            readings = to_readings(signals.values[at : at + block], self.exponents, self.bits)
            pictures[at : at + block] = self._pictures(readings)
        return pictures

    def notes_on(self, signals: Signals) -> tuple[str, ...]:
        """On values that its readings cannot hold, as when they are in another unit."""
        values, exponents = signals.values, np.array(self.exponents, np.intc)
        if not len(values) or values.shape[1] != len(exponents):
            return ()
        ends = np.stack([values.min((0, 2)), values.max((0, 2))]).astype(np.float64)
        low, high = np.ldexp(ends, exponents)
        if (clipped := np.flatnonzero(np.maximum(-low, high) > self.limit + 1)).size:
            cause = f"Channel(s) {listed(clipped + 1)} go far beyond training's, and are clipped"
        elif 0 < (high - low).max() < _FEW_LEVELS and not is_whole(np.concatenate([low, high])):
            cause = "The signals vary far less than in training, and rounding takes most of that"
        else:
            return ()
        return (f"{cause}: check that they are in the same unit.",)

    def _pictures(self, readings: Array) -> Pictures:
        columns, samples = self.retina[1], readings.shape[2]
        numbers = defaultdict(list)
        for number, test in enumerate(self.tests):
            numbers[test.filter].append(number)
        # Eight columns share a byte until the samples have become the first axis, which is slow.
        octets = np.zeros((self.bands, -(-columns // 8), self.rows, samples), np.uint8)
        for shared, response in responses(readings, numbers):
            for number in numbers[shared]:
                (band, column), (_, below, cut) = divmod(number, columns), self.tests[number]
                lit = per_row(np.bitwise_or, response < cut if below else response > cut, self.rows)
                octets[band, column // 8] += lit.view(np.uint8) * np.uint8(128 >> column % 8)
        by_sample = np.ascontiguousarray(octets.transpose(3, 0, 2, 1))
        return np.unpackbits(by_sample).reshape(samples, self.retina[0], -1)[..., :columns]


def to_readings(values: Array, exponents: tuple[int, ...], bits: int) -> Array:
    """(channels, time, samples) from values of (samples, channels, time)."""
    scaled = np.ldexp(values.astype(np.float64), np.array(exponents, np.intc)[:, None])
    limit = (1 << bits - 1) - 1
    return np.ascontiguousarray(np.floor(scaled).clip(-limit, limit).transpose(1, 2, 0), np.int32)


def with_taps(test: Any) -> Any:
    """A test from a model file. Older ones give a filter's order in place of taps and spacing."""
    match test:
        case [[channel, width, int(order), span], *rest] if order in range(len(DIFFERENCES)):
            return [Filter.of_order(channel, width, order, span), *rest]
    return test
