"""An epoch's order: a keyed permutation that gateware can produce with one adder."""

import numpy as np
from numpy.typing import NDArray

from mark1.spec.order import ROUNDS, epoch_key, order_bits


def epoch_order(count: int, seed: int, epoch: int) -> NDArray[np.int64]:
    """The order in which an epoch visits the samples, as their indices.

    Parameters
    ----------
    count : int
        The number of samples.
    seed : int
        The run's seed.
    epoch : int
        Counted from 0.
    """
    mask = (1 << order_bits(count)) - 1
    key = epoch_key(seed, epoch) & mask
    index = np.arange(mask + 1, dtype=np.int64)
    for _ in range(ROUNDS):
        index = (index * 5 ^ key) & mask
        index ^= index >> 3
    return index[index < count]
