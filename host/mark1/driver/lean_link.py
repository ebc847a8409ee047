"""The lean link of a standalone board: one frame at a time, to its sequencer's addresses."""

import random
import struct
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from mark1.spec.protocol import ADDRESS_BYTES, HOLD
from mark1.spec.standalone import BUS, FINGERPRINT, MOST_BODY_BYTES, START, Access, Reply

from .errors import LinkError, Noise, Silence
from .link import ByteStream, Requester
from .requests import Request, reply_bytes

TRIES = 300
"""Each waits a tenth of a second on a serial port. A board is deaf while it learns, and for as
long as its flash takes to erase the log."""
_WAKING = bytes(4)
"""Bytes to lose while the sequencer finishes with its buttons."""
_MOST_WORDS = 255
_MOST_REPLY_BYTES = 2048
_MOST_READS = 2 * _MOST_REPLY_BYTES
"""For one frame. A line that only babbles must not hold it up for ever."""


class Step(NamedTuple):
    """An access as it travels, and how many bytes it reads."""

    body: bytes
    reads: int


def _word_bytes(kind: Access) -> int:
    return 2 if Access.WIDE in kind else 1


def _steps(kind: Access, address: int, words: int, data: bytes) -> Iterator[Step]:
    size = _word_bytes(kind)
    for first in range(0, words, _MOST_WORDS):
        count = min(_MOST_WORDS, words - first)
        head = struct.pack("<BHB", kind, address + first * (Access.STEP in kind), count)
        reads = 0 if Access.WRITE in kind else count * size
        yield Step(head + data[first * size :][: count * size], reads)


def reading(address: int, words: int = 1, kind: Access = Access.READ) -> list[Step]:
    return list(_steps(kind, address, words, b""))


def writing(address: int, data: bytes, kind: Access = Access.WRITE) -> list[Step]:
    return list(_steps(kind | Access.WRITE, address, len(data) // _word_bytes(kind), data))


def setting(address: int, word: int) -> list[Step]:
    return writing(address, (word & 0xFFFF).to_bytes(2, "little"), Access.WIDE)


def _sums(data: bytes) -> bytes:
    totals = list(accumulate(data))
    return struct.pack("<HH", totals[-1] & 0xFFFF, sum(totals) & 0xFFFF)


class LeanLink(Requester):
    """A connection to a standalone board. While `holding`, the board does nothing by itself.

    Parameters
    ----------
    stream : ByteStream
        The line: a `VirtualStandalone`, or a serial port.
    name : str, default="the board"
        What error messages call it.
    tries : int, default=300
        How often to send the first frame.
    """

    def __init__(self, stream: ByteStream, *, name: str = "the board", tries: int = TRIES) -> None:
        self.name, self._stream, self._tries = name, stream, tries
        self.holding = self._held = False
        self._number = random.SystemRandom().randrange(256)
        found = self.fetch(reading(FINGERPRINT, 4, Access.WIDE | Access.STEP))
        self.fingerprint, self._tries = int.from_bytes(found, "little"), TRIES

    def release(self) -> None:
        """Let the board start again from what its flash holds."""
        self.holding = False
        if self._held:
            self._frame([])

    def close(self) -> None:
        """A board that is still held frees itself after a few seconds."""
        self._stream.close()

    def run(self, steps: Sequence[Step]) -> list[bytes]:
        """Carry out each step once. What one read is empty if it was lost on the way."""
        results: list[bytes] = []
        frame: list[Step] = []
        sent = read = 0
        for step in steps:
            sent, read = sent + len(step.body), read + step.reads
            if sent > MOST_BODY_BYTES or read > _MOST_REPLY_BYTES:
                results += self._frame(frame)
                frame, sent, read = [], len(step.body), step.reads
            frame.append(step)
        return results + self._frame(frame)

    def fetch(self, steps: Sequence[Step]) -> bytes:
        """All that the steps read. They must be harmless to repeat together."""
        for _ in range(TRIES):
            if len(data := b"".join(self.run(steps))) == sum(step.reads for step in steps):
                return data
        raise Noise(f"the replies of {self.name} keep getting lost: try another cable or port")

    def exchange(self, requests: Sequence[Request]) -> list[bytes]:
        """Narrow READs and WRITEs of the bus's first 128 words, which is all that `Flash` asks."""
        steps = []
        for request in requests:
            address = BUS + int.from_bytes(request.payload[:ADDRESS_BYTES], "little")
            kind = Access.READ if request.opcode & HOLD else Access.STEP
            data = request.payload[ADDRESS_BYTES:]
            count = reply_bytes(request)
            steps += writing(address, data, kind) if data else reading(address, count, kind)
        return self.run(steps)

    def _frame(self, steps: Sequence[Step]) -> list[bytes]:
        self._number = (self._number + 1) % 256
        body = b"".join(step.body for step in steps)
        frame = struct.pack("<BBH", self._number, self.holding, len(body)) + body
        ends = list(accumulate(step.reads for step in steps))
        for _ in range(self._tries):
            self._stream.write(_WAKING + bytes([START]) + frame + _sums(frame))
            if reply := self._reply(ends[-1] if ends else 0):
                break
        else:
            raise Silence(
                f"{self.name} does not answer as a standalone board: check that it is powered, "
                "and that mark1 flash has loaded it with --microphone or --sensor"
            )
        status, data = reply
        if self._held and self.holding and Reply.WAS_HELD not in status:
            raise LinkError(f"{self.name} started again in mid-run: check its power, and try again")
        self._held = self.holding
        return [data[end - step.reads : end] for step, end in zip(steps, ends, strict=True)]

    def _reply(self, data_bytes: int) -> tuple[Reply, bytes] | None:
        """The reply to the last frame, wherever it lies among noise and older replies."""
        heard = b""
        for _ in range(_MOST_READS):
            if not (more := self._stream.read()):
                break
            heard = heard[-2 * _MOST_REPLY_BYTES :] + more
            at = -1
            while (at := heard.find(bytes([START, self._number]), at + 1)) >= 0:
                status = Reply(sum(heard[at + 2 : at + 3]))
                end = at + 3 + data_bytes * (Reply.REPEAT not in status)
                if heard[end : end + 4] == _sums(heard[at + 1 : end]):
                    return status, heard[at + 3 : end]
        return None
