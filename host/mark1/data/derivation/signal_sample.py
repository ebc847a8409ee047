"""The readings that a signal's tests are chosen on, and how well a test tells their classes."""

import math
from typing import NamedTuple, Self

import numpy as np

from ..dataset import Dataset
from ..encode.signal import to_readings
from ..inputs import Array, Signals, is_whole
from ..parts import limit

_CLASS_SAMPLES = 10
_FEWEST_BITS, _MOST_BITS = 16, 32


class SignalSample(NamedTuple):
    exponents: tuple[int, ...]
    bits: int
    readings: Array
    """(channels, time, samples)."""
    members: Array
    """(classes, samples), and 1 where the sample is of the class."""

    @classmethod
    def of(cls, train: Dataset, count: int, spread_bits: int) -> Self:
        """About `count` samples. Fractions are scaled to spread over `spread_bits`."""
        sample = limit(train, max(_CLASS_SAMPLES * len(train.classes), count))
        assert isinstance(sample.inputs, Signals) and isinstance(train.inputs, Signals)
        values, every = sample.inputs.values, train.inputs.values
        exponents = tuple(_exponent(values[:, c], spread_bits) for c in range(values.shape[1]))
        ends = np.stack([every.min((0, 2)), every.max((0, 2))], 1)[None]
        # One bit for the sign, and one so that new readings may be twice as large.
        bits = int(np.abs(to_readings(ends, exponents, _MOST_BITS)).max()).bit_length() + 2
        bits = min(max(bits, _FEWEST_BITS), _MOST_BITS)
        members = (sample.labels == np.unique(sample.labels)[:, None]).astype(np.float32)
        return cls(exponents, bits, to_readings(values, exponents, bits), members)

    def merit(self, times: Array) -> Array:
        """For each test, the share of the variance in how long it is lit that the class explains.

        `times` is (tests, samples, stretches of time), and the best stretch counts.
        """
        members, times = self.members, times - times.mean(1, keepdims=True)
        explained = ((members @ times) ** 2 / members.sum(1)[:, None]).sum(1)
        share = explained / ((times**2).sum(1) + 1e-6)
        by_chance = (len(members) - 1) / members.shape[1]
        merit: Array = np.maximum(share.max(1) - by_chance, 0)
        return merit


def _exponent(values: Array, spread_bits: int) -> int:
    """Whole readings stay as they are. Others get fine steps, and room to stray."""
    low, middle, high = np.quantile(values.astype(np.float64), [0.01, 0.5, 0.99]).tolist()
    size = max(-float(values.min()), float(values.max()))
    if size < 2**30 and is_whole(values):
        return 0
    spread = high - low or abs(middle) or size
    return min(spread_bits - math.frexp(spread)[1], 28 - math.frexp(max(-low, high) or size)[1])
