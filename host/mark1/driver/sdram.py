"""The sample store's SDRAM, which keeps samples as they go to the core."""

import numpy as np
from numpy.typing import NDArray

from mark1.spec.protocol import Feature
from mark1.spec.store import (
    BLOCK_BITS,
    IN_SDRAM,
    SDRAM_ADDRESS_BITS,
    SDRAM_WORD_BYTES,
    StoreRegister,
    index_bits,
    stride_bits,
)

from .board import Board
from .errors import StoreError
from .packing import pack_samples
from .requests import read_requests, register_write
from .store_runs import StoredSet, StoreRuns

_TEST_SEEDS = (0x0001, 0xFFFF, 0x5A3C, 0xA5C3)


def has_sdram(board: Board) -> bool:
    """Whether the board's gateware can keep samples in an SDRAM."""
    return Feature.SDRAM in board.link.features


class Sdram(StoreRuns):
    """Room for sets of samples in a board's SDRAM. They last until another program uses it.

    Parameters
    ----------
    board : Board
        A board for which `has_sdram` is true.

    Raises
    ------
    StoreError
        If the board has no SDRAM.
    """

    _place_flags = IN_SDRAM

    def __init__(self, board: Board) -> None:
        if not has_sdram(board):
            raise StoreError(f"{board.link.name} has no SDRAM that mark1 uses: take a ULX3S")
        super().__init__(board)
        self._free = 0

    def passes_test(self) -> bool:
        """Whether every address and data line works at full speed. This overwrites samples."""
        result = read_requests(StoreRegister.TEST, 1)
        tests = [[register_write(StoreRegister.TEST, seed), *result] for seed in _TEST_SEEDS]
        return all(data[0] for data in self._link.transact(tests))

    def reserve(self, count: int) -> StoredSet | None:
        """The place for a set of `count` samples, or None if there is no room left for it."""
        design = self._board.design
        end = self._free + (count << stride_bits(design))
        if end > 1 << SDRAM_ADDRESS_BITS or count > 1 << index_bits(design, SDRAM_ADDRESS_BITS):
            return None
        stored, self._free = StoredSet(self._free, count), end + -end % (1 << BLOCK_BITS)
        return stored

    def keep(self, stored: StoredSet, key: int | None = None) -> None:
        """Keep the samples that the board is given next, with their labels.

        Parameters
        ----------
        stored : StoredSet
            Their place, from `reserve`.
        key : int, optional
            The key of the epoch in whose order they will come. By default that is their own order.
        """
        self._board.send([*self._choose(stored, key), register_write(StoreRegister.KEEP, 0)])

    def word_sum(self, pictures: NDArray[np.uint8], labels: NDArray[np.int64]) -> int:
        """What these samples add to the sum that `check` takes."""
        rows = pack_samples(self._board.design, pictures, labels, learn=True)
        words = np.pad(rows, [(0, 0), (0, -rows.shape[1] % SDRAM_WORD_BYTES)])
        return int(words.view(f"<u{SDRAM_WORD_BYTES}").sum(dtype=np.uint64))

    def check(self, word_sum: int) -> None:
        """Raise StoreError unless the words of the whole run that has just ended add up to this."""
        [found] = self._link.transact([read_requests(StoreRegister.SUM, 1)])
        if int.from_bytes(found, "little") != word_sum % (1 << 8 * len(found)):
            raise StoreError(
                f"the SDRAM of {self._link.name} gave back other samples than it was given, so "
                "this run's weights are wrong: train again from the start, with --trace FILE or "
                "--store, neither of which uses the SDRAM"
            )
