"""Choosing a signal's tests: of many filters and cuts, those that best tell the classes apart."""

import math
from collections.abc import Iterator

import numpy as np

from ..dataset import Dataset
from ..encode.signal import Filter, SignalEncoder, SignalTest, per_row, to_readings
from ..inputs import Array, Signals, is_whole
from ..parts import limit
from .column_cuts import evenly

_SHARES = np.array([0.02, 0.05, 0.12, 0.25, 0.5])
"""Of S-units that a test lights. Rare tests mark events, and survive pooling over time."""
_SAMPLES = 600
_READINGS = 2_000_000
_READING_BITS = 15
_MAX_WIDTH = 256
_QUARTERS = 4


def fit_signal_encoder(train: Dataset, retina: tuple[int, int]) -> SignalEncoder:
    assert isinstance(train.inputs, Signals)
    rows, columns = retina
    _, channels, steps = train.inputs.values.shape
    count = max(10 * len(train.classes), min(_SAMPLES, _READINGS // (channels * steps)))
    sample = limit(train, count)
    assert isinstance(sample.inputs, Signals)
    exponents = tuple(_exponent(sample.inputs.values[:, c]) for c in range(channels))
    readings = to_readings(sample.inputs.values, exponents)
    members = (sample.labels == np.unique(sample.labels)[:, None]).astype(np.float32)

    tests, merits = [], []
    for candidate in _filters(channels, steps):
        response = candidate.response(readings)
        for below in (False, True):
            peaks = per_row(np.maximum, -response if below else response, rows)
            ordered = np.sort(peaks.ravel()[::5])
            cuts = ordered[((1 - _SHARES) * (len(ordered) - 1)).astype(int)]
            tests += [SignalTest(candidate, below, -cut if below else cut) for cut in cuts.tolist()]
            merits.append(_merit(peaks > cuts[:, None, None], members))
    # Channels that hold only noise still score a little, and there may be many of them.
    weights = (np.concatenate(merits) + 1e-4) ** 1.5
    picks = np.random.default_rng(0).permutation(evenly(weights, columns))
    chosen = tuple(tests[pick] for pick in picks)
    return SignalEncoder(rows, steps, exponents, chosen, train.inputs.schema)


def _exponent(values: Array) -> int:
    """Whole readings stay as they are. Others get fine steps, and room to stray."""
    low, middle, high = np.quantile(values.astype(np.float64), [0.01, 0.5, 0.99]).tolist()
    size = max(-float(values.min()), float(values.max()))
    if size < 2**30 and is_whole(values):
        return 0
    spread = high - low or abs(middle) or size
    return min(_READING_BITS - math.frexp(spread)[1], 28 - math.frexp(max(-low, high) or size)[1])


def _filters(channels: int, steps: int) -> Iterator[Filter]:
    widths = [1 << bits for bits in range(min(max(1, steps // 8), _MAX_WIDTH).bit_length())]
    for channel in range(channels):
        for width in widths:
            span = min(steps, max(4 * width, steps // 16))
            yield from (Filter(channel, width, order, 0) for order in (0, 1, 2))
            yield from (Filter(channel, width, order, span) for order in (1, 2))


def _merit(lit: Array, members: Array) -> Array:
    """For each test, the share of the variance in how long it is lit that the class explains.

    `lit` is (tests, samples, rows). The best of the whole signal and of each quarter counts.
    """
    rows = lit.shape[2]
    quarters = np.arange(rows) * _QUARTERS // rows == np.arange(_QUARTERS)[:, None]
    stretches = np.vstack([quarters, np.ones(rows)]).T.astype(np.float32)
    times = lit.astype(np.float32) @ stretches
    times -= times.mean(1, keepdims=True)
    explained = ((members @ times) ** 2 / members.sum(1)[:, None]).sum(1)
    share = explained / ((times**2).sum(1) + 1e-6)
    by_chance = (len(members) - 1) / members.shape[1]
    merit: Array = np.maximum(share.max(1) - by_chance, 0)
    return merit
