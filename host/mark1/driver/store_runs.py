"""Runs in which the chip feeds itself, whichever memory holds the samples."""

import time
from collections.abc import Callable
from typing import NamedTuple

from mark1.spec import Register
from mark1.spec.store import BLOCK_BITS, FLASH_ADDRESS_BITS, SHUFFLE, UPPER_HALF, StoreRegister

from .board import Board
from .errors import StoreError
from .link import PATIENCE
from .requests import Request, register_write

_FEWEST_POLLS = 200
"""Polls without progress before a timeout counts, since a simulated chip can be very slow."""


class StoredSet(NamedTuple):
    """Where a set of samples starts in its memory, and how many it has."""

    address: int
    records: int


class StoreRuns:
    """What `Store` and `Sdram` share.

    Parameters
    ----------
    board : Board
        A board that has the sample store.
    """

    _place_flags = 0

    def __init__(self, board: Board) -> None:
        self._board, self._link = board, board.link

    def rewind(self, stored: StoredSet, key: int | None = None) -> None:
        """Choose the set and the order for `run`, and go to its start.

        Parameters
        ----------
        stored : StoredSet
            A set that the memory holds.
        key : int, optional
            An epoch's key, from `mark1.spec.order.epoch_key`. By default there is no shuffling.
        """
        self._board.send(self._choose(stored, key))

    def run(
        self,
        remaining: int,
        *,
        learn: bool,
        advance: Callable[[int], object] = int,
        should_pause: Callable[[], bool] = bool,
    ) -> tuple[int, int]:
        """Let the chip feed itself, from where it last stopped.

        Parameters
        ----------
        remaining : int
            How many samples of the set are left.
        learn : bool
            Whether to learn from them, or only to count mistakes.
        advance : callable, optional
            Called with the number of samples that are newly done.
        should_pause : callable, optional
            Polled during the run, which stops early once it returns true.

        Returns
        -------
        samples, mistakes : int
            How many samples the chip answered, at least one, and how many of those wrongly.
        """
        board = self._board
        first = last = board.counters()
        start = [register_write(Register.MODE, learn), register_write(StoreRegister.RUN, 0)]
        self._link.exchange(start)
        polls, deadline = 0, time.monotonic() + PATIENCE
        while (done := last.samples - first.samples) < remaining and not (done and should_pause()):
            now = board.counters()
            polls += 1
            if now.samples != last.samples:
                advance(now.samples - last.samples)
                polls, deadline = 0, time.monotonic() + PATIENCE
            elif polls > _FEWEST_POLLS and time.monotonic() > deadline:
                raise StoreError(
                    f"the sample store of {self._link.name} stopped after {done:,} of "
                    f"{remaining:,} samples: reset the board"
                )
            last = now
        board.send([register_write(StoreRegister.STOP, 0), register_write(Register.MODE, 1)])
        now = board.counters()
        advance(now.samples - last.samples)
        return now.samples - first.samples, now.mistakes - first.mistakes

    def _choose(self, stored: StoredSet, key: int | None) -> list[Request]:
        half, address = divmod(stored.address, 1 << FLASH_ADDRESS_BITS)
        flags = self._place_flags | UPPER_HALF * half | SHUFFLE * (key is not None)
        values = {
            StoreRegister.PLACE: address >> BLOCK_BITS | flags,
            StoreRegister.LAST: stored.records - 1,
            StoreRegister.KEY: key or 0,
        }
        return [register_write(*item) for item in values.items()]
