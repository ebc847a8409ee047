"""The list, kept in the store's first block, by which mark1 recognises the blocks that it wrote.

Each entry is a line of text with a block's number and a hash of its contents. A block that anything
else has changed since no longer matches its entry.
"""

import hashlib
import re
from collections.abc import Mapping

from mark1.spec.flash import BLOCK_BYTES, PAGE_BYTES

from .flash import BLANK_BLOCK
from .store_image import SEAL_MAGIC, StoreImage

LEDGER_OFFSET = PAGE_BYTES
"""The seal has the first page."""

_ENTRY = re.compile(rb"mark1 ([0-9a-f]{2}) [0-9a-f]{22}\n")
"""32 bytes, so that no entry spans two pages."""
_SEAL_PAGE = re.compile(rb"(%b.{32})?\xff*" % re.escape(SEAL_MAGIC), re.DOTALL)


def whole_block(data: bytes) -> bytes:
    """What an erased block reads as, once `data` is programmed into its start."""
    return data + BLANK_BLOCK[len(data) :]


def _entry(address: int, data: bytes) -> bytes:
    digest = hashlib.sha256(whole_block(data)).hexdigest()
    return f"mark1 {address // BLOCK_BYTES:02x} {digest[:22]}\n".encode()


class Ledger:
    """Tells mark1's blocks from other data, before an image is written over them.

    Parameters
    ----------
    image : StoreImage
        What is about to be written.
    found : mapping of int to bytes
        What each of the image's blocks holds now, the seal's included, by address.
    """

    def __init__(self, image: StoreImage, found: Mapping[int, bytes]) -> None:
        self._image, self._found = image, found
        self._addresses = {
            match[0]: int(match[1], 16) * BLOCK_BYTES
            for match in _ENTRY.finditer(found[image.start], LEDGER_OFFSET)
        }

    def foreign_blocks(self) -> list[int]:
        """The addresses of the blocks that are neither blank nor known to be mark1's."""
        return [
            address
            for address, data in self._found.items()
            if data != BLANK_BLOCK and not self._is_own(address, data)
        ]

    def updated(self) -> bytes:
        """The ledger to write ahead of the image, which stays true if that write is cut off.

        It lists the image's blocks, those of mark1's that they replace, and those beyond the image.
        """
        present = {_entry(*block) for block in self._found.items()}
        kept = {
            entry
            for entry, address in self._addresses.items()
            if entry in present or address not in self._found
        }
        return b"".join(sorted(kept | {_entry(*block) for block in self._image.blocks.items()}))

    def _is_own(self, address: int, data: bytes) -> bool:
        if address == self._image.start:
            unlisted = _ENTRY.sub(b"", data[LEDGER_OFFSET:])
            return bool(_SEAL_PAGE.fullmatch(data[:LEDGER_OFFSET])) and not unlisted.strip(b"\xff")
        wanted = self._image.blocks[address]
        if data == whole_block(wanted) or _entry(address, data) in self._addresses:
            return True
        # An earlier write of this same block may have been cut off.
        return _entry(address, wanted) in self._addresses and wanted.startswith(
            data.rstrip(b"\xff")
        )
