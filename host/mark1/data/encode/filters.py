"""Filters of a signal's readings, in whole numbers and with no multiplication.

Series are (time, samples), so that a shift in time is a slice of whole rows.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..inputs import Array

MAX_FILTER_TAPS = 9
DIFFERENCES = (1,), (-1, 1), (1, -2, 1)
"""The taps of a level, a slope and a bend."""


class Filter(NamedTuple):
    """Sum each `width` readings, then weigh sums that lie `spacing` apart by the `taps`, each of
    which is 1, 2, -1 or -2. With a `span`, add that many magnitudes of this: its energy.

    Before each of the two stages the first and last values are repeated, by half of what the stage
    consumes (rounded down at the start), so the response is as long as the signal.
    """

    channel: int
    width: int
    taps: tuple[int, ...]
    spacing: int
    span: int

    @classmethod
    def of_order(cls, channel: int, width: int, order: int, span: int) -> "Filter":
        """The level, slope or bend of sums that lie side by side."""
        return cls(channel, width, DIFFERENCES[order], width, span)

    @property
    def padding(self) -> int:
        """The readings under the first stage, less one."""
        return (len(self.taps) - 1) * self.spacing + self.width - 1

    @property
    def gain(self) -> int:
        """No response is larger than this many times the largest reading."""
        return self.width * sum(map(abs, self.taps)) * max(1, self.span)

    @property
    def negatives(self) -> int:
        """A bit for each tap that is negative, the first one lowest."""
        return sum((tap < 0) << at for at, tap in enumerate(self.taps))

    @property
    def doubles(self) -> int:
        """The same for each tap of 2 or -2."""
        return sum((abs(tap) == 2) << at for at, tap in enumerate(self.taps))

    def suits(self, channels: int, steps: int) -> bool:
        return (
            0 <= self.channel < channels
            and 1 <= min(self.width, self.spacing) <= max(self.width, self.spacing) <= steps
            and 0 <= self.span <= steps
            and 1 <= len(self.taps) <= MAX_FILTER_TAPS
            and set(self.taps) <= {-2, -1, 1, 2}
        )


def responses(readings: Array, filters: Iterable[Filter]) -> Iterator[tuple[Filter, Array]]:
    """Each distinct filter and its response to (channels, time, samples), in an order that lets
    filters share their sums."""
    steps, largest = readings.shape[1], int(np.abs(readings).max(initial=0))
    for (channel, width), alike in groupby(sorted(set(filters)), lambda one: one[:2]):
        group = list(alike)
        # Narrow numbers are twice as quick.
        is_small = largest * max(one._replace(span=0).gain for one in group) < 2**31
        series = readings[channel].astype(np.int32 if is_small else np.int64, copy=False)
        padding = max(one.padding for one in group)
        sums = _sums(_extended(series, padding), width)
        for one in group:
            response = _weighed(sums[padding // 2 - one.padding // 2 :], one, steps)
            if one.span:
                sizes = np.abs(response, out=response)
                if largest * one.gain >= 2**31:
                    sizes = sizes.astype(np.int64, copy=False)
                response = _sums(_extended(sizes, one.span - 1), one.span)
            yield one, response


def per_row(join: np.ufunc, series: Array, rows: int) -> Array:
    """Join each row's time steps. Row r has those from r * steps // rows up to the next row's
    first, and at least one."""
    if rows == len(series):
        return series
    joined: Array = join.reduce(series.take(_row_steps(len(series), rows), 0))
    return joined


@lru_cache(maxsize=4)
def _row_steps(steps: int, rows: int) -> Array:
    """A column for each row. Short rows repeat their last step."""
    starts = np.arange(rows + 1) * steps // rows
    lengths = np.maximum(np.diff(starts), 1)
    table: Array = starts[:-1] + np.minimum(np.arange(lengths.max())[:, None], lengths - 1)
    return table


def _weighed(sums: Array, one: Filter, steps: int) -> Array:
    terms = [(tap, sums[at * one.spacing :][:steps]) for at, tap in enumerate(one.taps)]
    total = np.zeros_like(terms[0][1])
    for size in (2, 1):
        for tap, term in terms:
            if abs(tap) == size:
                (np.add if tap > 0 else np.subtract)(total, term, out=total)
        if size == 2:
            total += total
    return total


def _extended(series: Array, count: int) -> Array:
    before, extended = count // 2, np.empty((len(series) + count, series.shape[1]), series.dtype)
    extended[:before], extended[before + len(series) :] = series[0], series[-1]
    extended[before : before + len(series)] = series
    return extended


def _sums(series: Array, width: int) -> Array:
    """Of each `width` values, by doubling, which numpy does far quicker than a running total."""
    sums, summed = series, 1
    for bit in f"{width:b}"[1:]:
        sums, summed = sums[:-summed] + sums[summed:], 2 * summed
        if bit == "1":
            sums = sums[:-1]
            sums += series[summed:]
            summed += 1
    return sums
