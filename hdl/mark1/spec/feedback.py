"""R-units that drive S-units, and the noise in their thresholds. docs/feedback.md defines both."""

import math
from enum import StrEnum
from functools import cache

MAX_VECTOR_UNITS = 256
MAX_SWEEPS = 2**16 - 1
MAX_TEMPERATURE = 2**14 - 1
COOLING_BITS = 16
"""A temperature falls by `cooling` / 2**16 after each sweep."""
NOISE_INDEX_BITS = 9
NOISE_FRACTION_BITS = 7


class Feedback(StrEnum):
    """When R-unit i drives S-unit i, counting the retina row by row."""

    NEXT_SAMPLE = "next-sample"
    SETTLE = "settle"
    """Again and again on the same sample."""


@cache
def noise_sizes() -> tuple[int, ...]:
    """Evenly spaced quantiles of the size of logistic noise, in 128ths."""
    count = 1 << NOISE_INDEX_BITS
    shares = ((index + 0.5) / count for index in range(count))
    return tuple(round(2 * math.atanh(share) * 2**NOISE_FRACTION_BITS) for share in shares)
