"""The sample store: samples go into the board's flash once, and the chip feeds itself from it."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from mark1.spec.flash import BLOCK_BYTES, SECTOR_BYTES
from mark1.spec.store import stride_bits

from .board import Board
from .errors import StoreError
from .flash import BLANK_BLOCK, Flash
from .store_backup import restore_advice, save_backup
from .store_image import Labelled, StoreImage
from .store_ledger import LEDGER_OFFSET, Ledger, whole_block
from .store_runs import StoredSet, StoreRuns

_PROBE_BYTES = 30
"""How much `holds` reads of each sector, which is the smallest area that can be erased."""
_BLOCKS_AT_ONCE = 8
"""Enough to make a round trip negligible, and few enough to show progress."""
_READING_SHARE = 16
"""One part in this many of a write's progress is given to reading what is there."""


def _to_stderr(message: str) -> None:
    print(message, file=sys.stderr)


def _adjoining(blocks: Mapping[int, bytes]) -> Iterator[list[int]]:
    """The blocks' addresses, a few at a time, and never across the end of a set."""
    some: list[int] = []
    for address, data in blocks.items():
        some.append(address)
        if len(some) == _BLOCKS_AT_ONCE or len(data) < BLOCK_BYTES:
            yield some
            some = []
    if some:
        yield some


class StaleStore(StoreError):
    """The flash does not hold these samples, or not all of them."""


class Store(StoreRuns):
    """Sets of samples, and their place in a board's flash. Nothing is written until `write`.

    Parameters
    ----------
    board : Board
        A board that has the sample store.
    sets : sequence of (pictures, labels)
        Each as `Board.learn` takes them. `image.sets` gives their places, in the same order.

    Raises
    ------
    StoreError
        If the board has no store, or the samples do not fit.
    """

    def __init__(self, board: Board, sets: Sequence[Labelled]) -> None:
        super().__init__(board)
        self.flash = Flash(board.link)
        self.image = StoreImage(board.design, self.flash.part, sets)
        self._checked = False

    def holds(self) -> bool:
        """Whether the flash holds these samples, by its seal and the start of every sector."""
        image = self.image
        self._checked = self.flash.read(image.start, len(image.seal)) == image.seal
        if self._checked:
            probes = {
                address + offset: data[offset : offset + _PROBE_BYTES]
                for address, data in image.blocks.items()
                for offset in range(0, len(data), SECTOR_BYTES)
            }
            found = self.flash.read_spans([(at, len(data)) for at, data in probes.items()])
            self._checked = found == list(probes.values())
        return self._checked

    def write(
        self,
        advance: Callable[[int], object] = int,
        announce: Callable[[str], object] = _to_stderr,
    ) -> Path | None:
        """Save any other data that is in the way, then erase, program and verify.

        The old seal is erased first and the new one is written last, so a write that is cut off
        leaves a stale store.

        Parameters
        ----------
        advance : callable, optional
            Called with each step of progress. The steps add up to the number of samples.
        announce : callable, optional
            Told where a backup is and how to put it back, before anything is erased. By default
            that goes to standard error.

        Returns
        -------
        Path or None
            The backup, or None if the area was blank or mark1's.

        Raises
        ------
        StoreError
            If the backup cannot be saved, or the flash does not verify.
        """
        image, flash = self.image, self.flash
        if flash.crowded:
            raise StoreError(
                f"the {flash.part.name} flash holds a bootloader's second bitstream, which leaves "
                "no room for samples: train without --store"
            )
        record_bits = stride_bits(self._board.design)
        samples = {address: len(data) >> record_bits for address, data in image.blocks.items()}
        found: dict[int, bytes] = {}
        addresses = [image.start, *samples]
        for first in range(0, len(addresses), _BLOCKS_AT_ONCE):
            some = addresses[first : first + _BLOCKS_AT_ONCE]
            found.update(zip(some, flash.read_blocks(some), strict=True))
            advance(sum(samples.get(address, 0) // _READING_SHARE for address in some))

        ledger, backup = Ledger(image, found), None
        if foreign := ledger.foreign_blocks():
            span = range(min(foreign), max(foreign) + 1, BLOCK_BYTES)
            backup = save_backup(span.start, b"".join(found[address] for address in span))
            announce(restore_advice(span.start, backup))

        self._checked = False
        flash.erase_block(image.start)
        self._program(image.start + LEDGER_OFFSET, ledger.updated())
        missing = {at: data for at, data in image.blocks.items() if found[at] != whole_block(data)}
        for some in _adjoining(image.blocks):
            for address in some:
                if address in missing and found[address] != BLANK_BLOCK:
                    flash.erase_block(address)
            flash.program({address: missing[address] for address in some if address in missing})
            advance(sum(samples[at] - samples[at] // _READING_SHARE for at in some))
        self._verify(missing)
        self._program(image.start, image.seal)
        self._checked = True
        return backup

    def rewind(self, stored: StoredSet, key: int | None = None) -> None:
        """As `StoreRuns.rewind`, for one of `image.sets`. Raises StaleStore if unwritten."""
        if not self._checked and not self.holds():
            raise StaleStore(
                f"the flash of {self._link.name} does not hold these samples: write them first"
            )
        super().rewind(stored, key)

    def _program(self, address: int, data: bytes) -> None:
        self.flash.program({address: data})
        self._verify({address: data})

    def _verify(self, written: Mapping[int, bytes]) -> None:
        if (address := self.flash.first_difference(written)) is not None:
            remedy = (
                "it is write-protected, so unprotect it with your programmer"
                if self.flash.protected
                else "try again"
            )
            raise StoreError(
                f"the flash of {self._link.name} does not read back what was written at "
                f"{address:#x}: {remedy}, or train without --store"
            )
