"""Sets of samples, laid out as they lie in the flash."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mark1.spec import Design, check_samples
from mark1.spec.flash import BLOCK_BYTES, ERASED, data_start
from mark1.spec.packets import sample_bytes
from mark1.spec.store import index_bits, stride_bits

from .errors import StoreError
from .flash import Part
from .packing import pack_samples
from .store_runs import StoredSet

SEAL_MAGIC = b"mark1 store 1\n"

Labelled = tuple[NDArray[np.uint8], NDArray[np.int64]]
"""Pictures, and their labels."""


class StoreImage:
    """A block for the `seal` and the ledger, then each of the `sets` from the start of a block.

    The seal is a hash of all the rest. `blocks` gives each block of records by its address.
    """

    def __init__(self, design: Design, part: Part, sets: Sequence[Labelled]) -> None:
        self.start = data_start(part.size)
        # The last block is left alone: an ECP5 keeps its multiboot commands there.
        room = part.size - BLOCK_BYTES - self.start
        stride = 1 << stride_bits(design)
        self.sets: list[StoredSet] = []
        end = self.start + BLOCK_BYTES
        for pictures, _ in sets:
            self.sets.append(StoredSet(end, len(pictures)))
            end += -(-len(pictures) * stride // BLOCK_BYTES) * BLOCK_BYTES
        most = 1 << index_bits(design)
        if end > self.start + room or any(stored.records > most for stored in self.sets):
            blocks_each = (room - BLOCK_BYTES) // BLOCK_BYTES // len(sets)
            raise StoreError(
                f"{sum(stored.records for stored in self.sets):,} samples of {stride} bytes do not "
                f"fit the {part.name} flash, which has {room / 2**20:.3g} MiB "
                f"for up to {most:,} a part: train without --store, or with "
                f"--limit {min(most, blocks_each * BLOCK_BYTES // stride)}"
            )

        self.blocks: dict[int, bytes] = {}
        digest = hashlib.sha256(repr([sample_bytes(design), *map(tuple, self.sets)]).encode())
        for stored, (pictures, labels) in zip(self.sets, sets, strict=True):
            check_samples(design, pictures, labels)
            for first in range(0, stored.records, BLOCK_BYTES // stride):
                block = slice(first, first + BLOCK_BYTES // stride)
                packets = pack_samples(design, pictures[block], labels[block], learn=True)
                padding = [(0, 0), (0, stride - packets.shape[1])]
                data = np.pad(packets, padding, constant_values=ERASED).tobytes()
                self.blocks[stored.address + first * stride] = data
                digest.update(data)
        self.seal = SEAL_MAGIC + digest.digest()
