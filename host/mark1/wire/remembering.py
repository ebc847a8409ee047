"""The golden model, spared from scanning the same pictures in every epoch."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from mark1.model import GoldenModel
from mark1.model.a_units import BLOCK_SAMPLES
from mark1.spec import Design
from mark1.spec.arrays import Pictures

_MEMORY_BYTES = 1 << 29


class RememberingModel(GoldenModel):
    """Keeps each picture's A-values while memory lasts. Scanning weighted sums is most of a run."""

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self._known: dict[bytes, NDArray[np.uint8]] = {}
        self._room = _MEMORY_BYTES

    def _a_value_blocks(self, pictures: Pictures) -> Iterator[NDArray[np.uint8]]:
        rows = self._each_a_values(pictures)
        while block := list(islice(rows, BLOCK_SAMPLES)):
            yield np.array(block)

    def _each_a_values(self, pictures: Pictures) -> Iterator[NDArray[np.uint8]]:
        binary = self.design.activation.bits == 1
        keys = [picture.tobytes() for picture in pictures]
        known = [self._known.get(key) for key in keys]
        unknown = pictures[[kept is None for kept in known]]
        scanned = chain.from_iterable(super()._a_value_blocks(unknown))
        for key, kept in zip(keys, known, strict=True):
            if kept is not None:
                yield np.unpackbits(kept, count=self.design.a_units) if binary else kept
                continue
            values = next(scanned)
            if self._room > 0:
                self._known[key] = np.packbits(values) if binary else values.copy()
                self._room -= len(key) + self._known[key].nbytes
            yield values
