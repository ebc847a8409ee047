"""A connection to a device, over which each request acts exactly once and in order."""

import random
import struct
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from mark1.spec import Register
from mark1.spec.protocol import (
    FEATURES,
    PACKED_BYTES,
    PROTOCOL_VERSION,
    REPLY_HEADER_BYTES,
    REQUEST_HEADER_BYTES,
    Feature,
    Kind,
    Status,
)

from .errors import LinkError, Noise, Silence
from .flight import Flight
from .frames import DELIMITER, ReplyParser
from .request_frames import SEQUENCES, RequestFrames
from .requests import Request, read_requests, reply_bytes

PATIENCE = 3.0
"""Seconds without progress after which the link fails."""
_FEWEST_TRIES = 3
_NOISE_SECONDS, _FEWEST_READS = 0.25, 4
"""Bytes that bring no progress count as a timeout after this long, and this many reads."""

_REPLY_HEADER = struct.Struct("<BHH")
_GREETING_BYTES = 3
_MOST_TOGETHER, _FEWEST_FRAMES = 32, 4
"""The most samples in a frame, and the fewest frames that those on their way are spread over."""


class ByteStream(Protocol):
    """What a `Link` needs of a line."""

    def write(self, data: bytes) -> None: ...

    def read(self) -> bytes:
        """Whatever has arrived, or b"" if nothing does in the time that a reply takes."""

    def close(self) -> None: ...


class _Reply(NamedTuple):
    status: int
    sequence: int
    connection: int
    payload: bytes


class Requester(ABC):
    """Carries out requests exactly once and in order. `name` is for error messages."""

    name: str

    @abstractmethod
    def exchange(self, requests: Sequence[Request]) -> list[bytes]:
        """Each request's reply. That of a READ is empty if it was lost on the way."""

    def transact(self, groups: Sequence[Sequence[Request]]) -> list[bytes]:
        """Run groups of requests, and give the data that each group's READs brought.

        A device does not keep what it read, so a group that lost such a reply is run again, after
        the others. Each group must be harmless to repeat.
        """
        results = [b""] * len(groups)
        unfinished = list(range(len(groups)))
        while unfinished:
            replies = iter(self.exchange([r for index in unfinished for r in groups[index]]))
            lost = []
            for index in unfinished:
                pairs = zip(groups[index], replies, strict=False)
                results[index] = b"".join([data for r, data in pairs if reply_bytes(r)])
                if len(results[index]) != sum(map(reply_bytes, groups[index])):
                    lost.append(index)
            unfinished = lost
        return results


class Link(Requester):
    """A connection to a device, opened whatever state the device and the line were left in.

    `errors` counts the times that something had to be sent again.

    Parameters
    ----------
    stream : ByteStream
        The line: a `VirtualBoard`, or a serial port as `open_serial` opens it.
    name : str, default="the device"
        What error messages call the device.
    patience : float, default=3.0
        Seconds to wait for its first reply.

    Raises
    ------
    LinkError
        If the device does not answer, or speaks another version of the protocol.
    """

    def __init__(
        self, stream: ByteStream, *, name: str = "the device", patience: float = PATIENCE
    ) -> None:
        self.name, self.errors = name, 0
        self._stream, self._patience = stream, patience
        self._parser = ReplyParser()
        self._interrupted = False
        self.features = Feature.NONE
        """What the device has beyond the plain protocol. Reading `fingerprint` finds that out."""
        self._connection = random.SystemRandom().randrange(1, SEQUENCES)
        self.next_sequence, greeting = self._open()
        self._window, self._buffer_bytes = 1 << greeting[1], 1 << greeting[2]
        self._pace = float(self._window)
        self._patience = PATIENCE

    @cached_property
    def fingerprint(self) -> int:
        """The fingerprint of the design that the device was built from."""
        groups = [read_requests(Register.FINGERPRINT_LOW, 2), read_requests(FEATURES, 1)]
        data, features = self.transact(groups)
        self.features = Feature(features[0])
        return int.from_bytes(data, "little")

    def close(self) -> None:
        self._stream.close()

    def exchange(self, requests: Sequence[Request]) -> list[bytes]:
        """Each request's reply. That of a READ is empty if it was lost on the way."""
        if self._interrupted:
            raise LinkError(f"an earlier exchange with {self.name} was cut off: open it again")
        self._interrupted = True
        flight = Flight(len(requests), self._window, self._pace)
        limit, first = self._most_at_once(requests), self.next_sequence
        outgoing = RequestFrames(requests, first, PACKED_BYTES * (Feature.PACKED in self.features))
        most_together = _MOST_TOGETHER if outgoing.packs else 1
        self._note_progress()
        while flight.oldest < len(requests):
            # A lost frame loses all its samples, so frames shrink with the pace.
            together = max(1, min(most_together, int(min(flight.pace, limit)) // _FEWEST_FRAMES))
            if indices := flight.to_send(limit, together):
                self._stream.write(outgoing.frames(indices, together))
            replies = self._receive()
            if replies is None:
                flight.timed_out()
                continue
            progressed = False
            for status, sequence, connection, payload in replies:
                if connection != self._connection:
                    raise self._lost_connection(connection)
                index = flight.oldest + (sequence - first - flight.oldest) % SEQUENCES
                if status == Status.OPENED or index >= len(requests):
                    continue
                if status == Status.REPEAT and requests[index].opcode != Kind.SAMPLE:
                    payload = b""
                refused = status == Status.OUT_OF_ORDER
                progressed |= flight.received(index, None if refused else payload)
            if progressed:
                self._note_progress()
        self.next_sequence, self._pace = first + len(requests), flight.pace
        self.errors += flight.losses
        self._interrupted = False
        return [reply or b"" for reply in flight.replies]

    def _most_at_once(self, requests: Sequence[Request]) -> int:
        """How many requests may be in flight.

        If the replies are longer than the requests, the requests wait in the device's buffer, and
        must not overflow it.
        """
        reading = sum(reply_bytes(r) for r in requests if r.opcode != Kind.SAMPLE)
        sending = sum(len(request.payload) for request in requests)
        if 2 * reading <= sending:
            return self._window
        mean_size = REQUEST_HEADER_BYTES + sending // len(requests) + 1
        return max(1, self._buffer_bytes * 3 // 4 // mean_size)

    def _open(self) -> tuple[int, bytes]:
        """The device's next sequence number, and its greeting."""
        self._note_progress()
        self._stream.write(DELIMITER)
        while True:
            self._stream.write(
                RequestFrames([Request(Kind.OPEN, b"")], self._connection).frames([0])
            )
            while (replies := self._receive()) is not None:
                for status, sequence, connection, greeting in replies:
                    if status == Status.OPENED and connection == self._connection and greeting:
                        self._check_version(greeting)
                        return sequence, greeting

    def _check_version(self, greeting: bytes) -> None:
        if greeting[0] != PROTOCOL_VERSION or len(greeting) != _GREETING_BYTES:
            raise LinkError(
                f"{self.name} speaks protocol version {greeting[0]}, and this mark1 speaks "
                f"{PROTOCOL_VERSION}: run mark1 flash to load matching gateware"
            )

    def _note_progress(self) -> None:
        self._progressed_at = self._tried_at = time.monotonic()
        self._tries = self._reads = 0
        self._heard = False

    def _receive(self) -> list[_Reply] | None:
        """The replies that have come, or None if it is time to send again."""
        only_noise = (
            self._reads > _FEWEST_READS and time.monotonic() > self._tried_at + _NOISE_SECONDS
        )
        data = b"" if only_noise else self._stream.read()
        self._reads += 1
        if data:
            self._heard = True
            return [
                _Reply._make((*_REPLY_HEADER.unpack_from(body), body[REPLY_HEADER_BYTES:]))
                for body in self._parser.feed(data)
            ]
        self._parser.abandon()
        self._tries += 1
        self._tried_at, self._reads = time.monotonic(), 0
        if self._tries >= _FEWEST_TRIES and self._tried_at > self._progressed_at + self._patience:
            raise self._no_reply()
        self._stream.write(DELIMITER)
        return None

    def _no_reply(self) -> LinkError:
        if self._heard:
            return Noise(
                f"{self.name} sends noise, not replies, which most likely means a wrong baud rate: "
                "pass the --baud that the board was flashed with, or run mark1 flash again"
            )
        return Silence(
            f"{self.name} is silent: check that the board is powered, that mark1 flash has loaded "
            "it, and that --baud is what it was flashed with"
        )

    def _lost_connection(self, connection: int) -> LinkError:
        what, remedy = (
            ("taken over by another host", "close the other program")
            if connection
            else ("reset or reflashed", "check its power, and that no programmer is running")
        )
        return LinkError(f"{self.name} was {what} in mid-run, so its weights are gone: {remedy}")
