"""A signal's tests for a design that takes maxima: the rare events that best tell the classes."""

from collections.abc import Iterator

import numpy as np

from ..encode.filters import Filter, per_row, responses
from ..encode.signal import SignalTest
from .column_cuts import evenly
from .signal_sample import SignalSample

_SHARES = np.array([0.02, 0.05, 0.12, 0.25, 0.5])
"""Of S-units that a test lights. Rare tests survive a maximum over time."""
_MAX_WIDTH = 256
_QUARTERS = 4


def event_tests(sample: SignalSample, rows: int, count: int) -> list[SignalTest]:
    quarters = np.arange(rows) * _QUARTERS // rows == np.arange(_QUARTERS)[:, None]
    stretches = np.vstack([quarters, np.ones(rows)]).T.astype(np.float32)
    tests, merits = [], []
    for candidate in _filters(*sample.readings.shape[:2]):
        [(_, response)] = responses(sample.readings, [candidate])
        for below in (False, True):
            peaks = per_row(np.maximum, -response if below else response, rows).T
            ordered = np.sort(peaks.ravel()[::5])
            cuts = ordered[((1 - _SHARES) * (len(ordered) - 1)).astype(int)]
            tests += [SignalTest(candidate, below, -cut if below else cut) for cut in cuts.tolist()]
            merits.append(
                sample.merit((peaks > cuts[:, None, None]).astype(np.float32) @ stretches)
            )
    # Channels that hold only noise still score a little, and there may be many of them.
    weights = (np.concatenate(merits) + 1e-4) ** 1.5
    return [tests[pick] for pick in np.random.default_rng(0).permutation(evenly(weights, count))]


def _filters(channels: int, steps: int) -> Iterator[Filter]:
    widths = [1 << bits for bits in range(min(max(1, steps // 8), _MAX_WIDTH).bit_length())]
    for channel in range(channels):
        for width in widths:
            span = min(steps, max(4 * width, steps // 16))
            yield from (Filter.of_order(channel, width, order, 0) for order in (0, 1, 2))
            yield from (Filter.of_order(channel, width, order, span) for order in (1, 2))
