"""The R-units' weights: scoring samples with them, and correcting them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mark1.spec import Design

_MOST_DENSE_UNITS = 1 << 14
"""A block of more A-units than this would not fit the processor's cache."""
_DENSE_SHARE = 0.125
"""With more of the A-units active, it is quicker to visit them all than to pick those out."""


class Inputs(NamedTuple):
    """The A-values of one or more samples."""

    units: NDArray[np.intp] | slice
    """The A-units that `values` has columns for. All others are zero."""
    values: NDArray[Any]


def _exact_type(design: Design) -> type[np.number]:
    """The fastest type that holds every partial sum of a score exactly.

    numpy multiplies floats far faster than integers, and whole numbers that fit a float's
    significand are never rounded.
    """
    # Biases are added as integers. A step may be as large as two weights.
    largest = max(2, design.a_units) * design.activation.full_scale << design.weight_bits - 1
    return np.float32 if largest <= 2**24 else np.float64 if largest <= 2**53 else np.int64


class RUnits:
    """`weights` is (r_units, a_units), and `biases` has one for each R-unit."""

    def __init__(self, design: Design) -> None:
        self._type, self._threshold = _exact_type(design), design.r_threshold
        self._range, self._binary = design.weight_range, design.activation.bits == 1
        self._bounds = tuple(map(self._type, self._range))
        self._suits_blocks = design.a_units <= _MOST_DENSE_UNITS and self._type is not np.int64
        self.weights: NDArray[Any] = np.zeros((design.r_units, design.a_units), self._type)
        self.biases = np.zeros(design.r_units, np.int64)

    def inputs(self, block: NDArray[np.uint8], *, together: bool) -> list[Inputs]:
        """A block of A-values as a whole if that is quicker, or else each sample's by itself."""
        if together and self._suits_blocks:
            return [Inputs(slice(None), block.astype(self._type))]
        if self._suits_blocks and np.count_nonzero(block[0]) > _DENSE_SHARE * block.shape[1]:
            return [Inputs(slice(None), row[None]) for row in block.astype(self._type)]
        actives = (row.nonzero()[0] for row in (block.view(np.bool_) if self._binary else block))
        return [
            Inputs(active, row.take(active).astype(self._type)[None])
            for row, active in zip(block, actives, strict=True)
        ]

    def excess(self, inputs: Inputs) -> NDArray[np.int64]:
        """Each score less r_threshold, as (samples, r_units)."""
        units, values = inputs
        if isinstance(units, slice):
            # One product for each R-unit: for a single matrix product, BLAS would start threads.
            sums = (values @ self.weights[:, :, None])[:, :, 0].T
        else:
            sums = values @ self.weights.take(units, axis=1).T
        excess: NDArray[np.int64] = sums.astype(np.int64) + (self.biases - self._threshold)
        return excess

    def unit_excess(self, r_unit: int, values: NDArray[Any]) -> NDArray[np.int64]:
        """The same for one R-unit, given the values of all A-units."""
        sums: NDArray[np.int64] = (values @ self.weights[r_unit]).astype(np.int64)
        return sums + (int(self.biases[r_unit]) - self._threshold)

    def correct(self, r_unit: int, step: int, inputs: Inputs, sample: int) -> None:
        """Add step x A-value to each of an R-unit's weights, and step to its bias, saturating."""
        low, high = self._range
        # Any larger step saturates just the same, but its products might overflow.
        step = max(low - high, min(step, high - low))
        weights = self.weights[r_unit]
        changed = step * inputs.values[sample]
        changed += weights[inputs.units]
        weights[inputs.units] = changed.clip(*self._bounds, out=changed)
        self.biases[r_unit] = max(low, min(int(self.biases[r_unit]) + step, high))
