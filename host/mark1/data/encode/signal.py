"""A signal as a picture whose rows are time and whose columns are tests of filtered channels."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mark1.spec.arrays import Pictures

from ..inputs import Array, Images, Inputs, Signals, wrong_shape
from ..schema import Schema

_BLOCK_READINGS = 1 << 18
_READING_LIMIT = 2**31 - 1


class Filter(NamedTuple):
    """A filter of whole numbers, which needs only additions.

    Sum each `width` readings, then take the difference of sums `width` apart, `order` times:
    the level, the slope or the bend. With a `span`, add that many magnitudes: the energy. Before
    each of the two stages the first and last values are repeated, by half of what the stage
    consumes (rounded down at the start), so the response is as long as the signal.
    """

    channel: int
    width: int
    order: int
    span: int

    def response(self, readings: Array) -> Array:
        """(samples, time) from (samples, channels, time)."""
        padded = _extend(readings[:, self.channel], (self.order + 1) * self.width - 1)
        response = _sums(padded, self.width)
        for _ in range(self.order):
            response = response[:, self.width :] - response[:, : -self.width]
        return _sums(_extend(abs(response), self.span - 1), self.span) if self.span else response


class SignalTest(NamedTuple):
    """True at a time step if the response is greater than the cut; or, if `below`, less."""

    filter: Filter
    below: bool
    cut: int


@dataclass(frozen=True)
class SignalEncoder:
    """Row r covers the steps from r * steps // rows up to the next row's first, at least one.

    An S-unit is lit if its column's test is true at any step of its row.
    """

    rows: int
    steps: int
    exponents: tuple[int, ...]
    """A channel's reading is floor(value * 2**exponent), clipped to +-(2**31 - 1)."""
    tests: tuple[SignalTest, ...]
    schema: Schema | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.rows <= 1 << 17 or not all(abs(e) < 1100 for e in self.exponents):
            raise ValueError("its rows or exponents are out of range")
        for channel, width, order, span in (test.filter for test in self.tests):
            sizes_fit = 1 <= width <= self.steps and 0 <= order <= 2 and 0 <= span <= self.steps
            if not (0 <= channel < len(self.exponents) and sizes_fit):
                raise ValueError("a filter is out of range")

    @property
    def retina(self) -> tuple[int, int]:
        return self.rows, len(self.tests)

    def encode(self, inputs: Inputs) -> Pictures:
        signals = inputs
        if isinstance(inputs, Images) and not inputs.from_files and inputs.pixels.ndim == 3:
            # A few signals may look like grey images where the whole set did not.
            signals = Signals(inputs.pixels)
        shape = (len(self.exponents), self.steps)
        if not isinstance(signals, Signals) or signals.values.shape[1:] != shape:
            raise wrong_shape(inputs, "signals of {} channel(s) by {} steps".format(*shape))
        pictures = np.empty((len(signals), *self.retina), np.uint8)
        by_filter = sorted(enumerate(self.tests), key=lambda item: item[1])
        block = max(1, _BLOCK_READINGS // self.steps // len(self.exponents))
        for at in range(0, len(signals), block):
            readings = to_readings(signals.values[at : at + block], self.exponents)
            for shared, tests in groupby(by_filter, lambda item: item[1].filter):
                response = shared.response(readings)
                for column, test in tests:
                    passed = response < test.cut if test.below else response > test.cut
                    pictures[at : at + block, :, column] = per_row(np.logical_or, passed, self.rows)
        return pictures


def to_readings(values: Array, exponents: tuple[int, ...]) -> Array:
    scaled = np.ldexp(values.astype(np.float64), np.array(exponents, np.intc)[:, None])
    readings: Array = np.floor(scaled).clip(-_READING_LIMIT, _READING_LIMIT).astype(np.int64)
    return readings


def per_row(join: np.ufunc, series: Array, rows: int) -> Array:
    """Join each row's time steps."""
    return join.reduceat(series, np.arange(rows) * series.shape[1] // rows, axis=1)


def _extend(series: Array, count: int) -> Array:
    return np.pad(series, ((0, 0), (count // 2, count - count // 2)), "edge")


def _sums(series: Array, width: int) -> Array:
    if width == 1:
        return series
    totals = np.zeros((len(series), series.shape[1] + 1), np.int64)
    np.cumsum(series, 1, out=totals[:, 1:])
    return totals[:, width:] - totals[:, :-width]
