"""A signal's tests for a design that counts: of many random filters and cuts, a draw that favours
those that tell the classes apart.

The filters of nine taps, at spacings on a log scale, are those of MiniRocket (Dempster, Schmidt and
Webb, 2021).
"""

import math

import numpy as np

from ..encode.filters import DIFFERENCES, MAX_FILTER_TAPS, Filter, per_row, responses
from ..encode.signal import SignalTest
from .signal_sample import SignalSample

HALVES = 2
"""Stretches of time that a stencil is counted over."""
_FILTERS = 320
"""For one channel. More channels get more, by the square root of their number."""
_CUTS_A_SIDE = 3
_FAVOUR = 3
"""A test's chance goes by this power of its merit."""

# The shares of the kinds of filter; the rest have nine taps. Several channels differ in their
# levels more often than one does.
_LEVELS, _LEVELS_OF_SEVERAL, _DIFFERENCES, _ENERGIES = 0.08, 0.25, 0.15, 0.25
_SMOOTHED = 0.6
"""The share of the nine-tap filters that sum the readings between their taps."""


def drawn_tests(sample: SignalSample, rows: int, count: int) -> list[SignalTest]:
    random = np.random.default_rng(0)
    channels, steps, _ = sample.readings.shape
    wanted = round(_FILTERS * math.sqrt(channels))
    filters = {_random_filter(random, n % channels, channels, steps) for n in range(wanted)}
    cuts_a_side = max(_CUTS_A_SIDE, -(-count // len(filters)))
    tally = np.min_scalar_type(rows // HALVES + 1)

    tests, times = [], []
    for candidate, response in responses(sample.readings, filters):
        for below, join, passes in ((False, np.maximum, np.greater), (True, np.minimum, np.less)):
            peaks = per_row(join, response, rows)
            cuts = peaks.take(random.integers(peaks.size, size=cuts_a_side))
            tests += [SignalTest(candidate, below, cut) for cut in cuts.tolist()]
            lit = passes(peaks, cuts[:, None, None]).view(np.uint8)
            halves = lit[:, : rows // HALVES], lit[:, rows // HALVES :]
            times.append([np.einsum("crs->cs", half, dtype=tally) for half in halves])
    first, second = np.concatenate(times, 1).astype(np.float32)
    merits = sample.merit(np.stack([first, second, first + second]).transpose(1, 2, 0))
    # With Gumbel noise, the highest ranks are a weighted draw without replacement.
    ranks = _FAVOUR * np.log(merits + 1e-3) + random.gumbel(size=len(tests))
    return [tests[pick] for pick in random.permutation(np.argsort(-ranks)[:count])]


def _random_filter(random: np.random.Generator, channel: int, channels: int, steps: int) -> Filter:
    scale, kind, coin, order = random.random(4).tolist()
    # The widest filters reach from one end of the signal to the other.
    spacing = int((max(1, (steps - 1) / (MAX_FILTER_TAPS - 1)) + 1) ** scale)
    nine = tuple(2 if rank < 3 else -1 for rank in random.permutation(MAX_FILTER_TAPS).tolist())
    difference = DIFFERENCES[1 + (order < 0.5)]
    if (kind := kind - (_LEVELS if channels == 1 else _LEVELS_OF_SEVERAL)) < 0:
        return Filter.of_order(channel, spacing if coin < 0.5 else 1, 0, 0)
    if (kind := kind - _DIFFERENCES) < 0:
        return Filter(channel, spacing, difference, spacing, 0)
    if kind < _ENERGIES:
        width, taps = (1, nine) if coin < 0.5 else (spacing, difference)
        return Filter(channel, width, taps, spacing, min(steps, max(4 * spacing, steps // 16)))
    return Filter(channel, spacing if coin < _SMOOTHED else 1, nine, spacing, 0)
