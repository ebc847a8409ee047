"""The frames for an exchange's requests. Samples share PACKED frames where that is shorter."""

import struct
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from mark1.spec.protocol import LENGTH_BYTES, MASK_BITS, PACKED, SEQUENCE_BYTES, Kind

from .frames import frame
from .requests import Request

SEQUENCES = 1 << 8 * SEQUENCE_BYTES
_HEADER = struct.Struct("<BH")


def without_zeros(samples: Sequence[bytes]) -> list[bytes]:
    """Each of some samples of one length, as masks that are each followed by the bytes it marks."""
    rows = np.frombuffer(b"".join(samples), np.uint8).reshape(len(samples), -1)
    groups = np.pad(rows, [(0, 0), (0, -rows.shape[1] % MASK_BITS)])
    groups = groups.reshape(len(rows), -1, MASK_BITS)
    masked = np.concatenate([np.packbits(groups != 0, axis=2, bitorder="little"), groups], axis=2)
    sent = masked != 0
    sent[..., 0] = True
    data, ends = masked[sent].tobytes(), np.cumsum(sent.sum(axis=(1, 2))).tolist()
    return [data[start:end] for start, end in pairwise([0, *ends])]


class RequestFrames:
    """Frames any of an exchange's requests, as often as they are to be sent.

    Parameters
    ----------
    requests : sequence of Request
        The exchange.
    first : int
        The sequence number of its first request.
    packed_bytes : int, default=0
        The most bytes of samples in a PACKED request, or 0 for a device that takes none.
    """

    def __init__(self, requests: Sequence[Request], first: int, packed_bytes: int = 0) -> None:
        self._requests, self._first, self._packed_bytes = requests, first, packed_bytes
        samples = {at: r.payload for at, r in enumerate(requests) if r.opcode == Kind.SAMPLE}
        self._packed: dict[int, bytes] = {}
        if samples and packed_bytes:
            self._packed = dict(zip(samples, without_zeros([*samples.values()]), strict=True))

    @property
    def packs(self) -> bool:
        return bool(self._packed)

    def frames(self, indices: Sequence[int], together: int = 1) -> bytes:
        """The frames for these requests, with up to `together` samples in each."""
        return b"".join(map(self._shortest, self._runs(indices, together)))

    def _runs(self, indices: Sequence[int], together: int) -> Iterator[list[int]]:
        run: list[int] = []
        room = 0
        for index in indices:
            size = len(self._packed[index]) if index in self._packed else self._packed_bytes + 1
            if run and (size > room or index != run[-1] + 1 or len(run) == together):
                yield run
                run = []
            room = (room if run else self._packed_bytes) - size
            run.append(index)
        if run:
            yield run

    def _shortest(self, run: list[int]) -> bytes:
        plain = b"".join([self._frame(index, *self._requests[index]) for index in run])
        data = b"".join([self._packed.get(index, b"") for index in run])
        if not 0 < len(data) <= self._packed_bytes:
            return plain
        length = (len(data) - 1).to_bytes(LENGTH_BYTES, "little")
        return min(plain, self._frame(run[0], PACKED, length + data), key=len)

    def _frame(self, index: int, opcode: int, payload: bytes) -> bytes:
        return frame(_HEADER.pack(opcode, (self._first + index) % SEQUENCES) + payload)
