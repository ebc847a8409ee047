"""The board's SPI flash, through the sample store's pass-through."""

import time
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from mark1.spec import Mark1Error
from mark1.spec.store import BLOCK_BITS, StoreRegister

from .link import Link
from .requests import Request, read_requests, write_requests

PAGE_BYTES = 256
BLOCK_BYTES = 1 << BLOCK_BITS
ERASED = 0xFF
BUSY_SECONDS = 5.0
"""Well over the longest that a block's erase may take."""

_READ_BYTES = 1024
"""The longest single read. It is short because a lost reply repeats all of it."""
_BUSY, _PROTECTION, _ISSI_QUAD, _WINBOND_QUAD = 0x01, 0x3C, 0x40, 0x02
_WINBOND = 0xEF
_NO_CONTINUOUS_READ = b"\xff"
_DUMMY_BYTES = 2


class StoreError(Mark1Error):
    """The sample store, or the flash behind it, cannot do what was asked."""


class Part(NamedTuple):
    name: str
    size: int


PARTS = {
    0xEF7018: Part("W25Q128JV", 16 << 20),
    0xEF4018: Part("W25Q128JV", 16 << 20),
    0x9D6018: Part("IS25LP128F", 16 << 20),
    0x9D6016: Part("IS25LP032D", 4 << 20),
}
"""By JEDEC ID."""


class Command(IntEnum):
    WRITE_STATUS = 0x01
    READ_STATUS = 0x05
    WRITE_ENABLE = 0x06
    WRITE_STATUS_2 = 0x31
    QUAD_PROGRAM = 0x32
    READ_STATUS_2 = 0x35
    VOLATILE_WRITE_ENABLE = 0x50
    READ_ID = 0x9F
    WAKE = 0xAB
    ERASE_BLOCK = 0xD8
    QUAD_IO_READ = 0xEB
    LEAVE_CONTINUOUS_READ = 0xFF


def _put(register: StoreRegister, data: bytes = b"\0") -> list[Request]:
    return write_requests(register, data, wide=False, hold=True)


def _get(register: StoreRegister, count: int) -> list[Request]:
    return read_requests(register, count, wide=False, hold=True)


DESELECT = _put(StoreRegister.STOP)
_TRANSFERS = [
    bytes((byte >> n + 1 & 1) << 4 | byte >> n & 1 for n in (6, 4, 2, 0)) for byte in range(256)
]
"""Each byte as the four transfers that send it on line 0."""


def serial(*data: int) -> list[Request]:
    """Send bytes on one line, and leave the flash selected."""
    return _put(StoreRegister.SERIAL, b"".join(_TRANSFERS[byte] for byte in data))


def command(*data: int) -> list[Request]:
    return serial(*data) + DESELECT


_WRITE_ENABLE = command(Command.WRITE_ENABLE)
_UNTIL_DONE = serial(Command.READ_STATUS) + _put(StoreRegister.WAIT) + DESELECT
"""The chip polls the flash itself: a round trip takes far longer than programming a page."""


class Flash:
    """Wakes the part from whatever state it was left in, identifies it and turns quad mode on.

    Each exchange ends with the part deselected and in plain SPI mode, as a programmer needs it.
    """

    def __init__(self, link: Link) -> None:
        self._link = link
        # A separate exchange, so that its round trip gives the part time to wake.
        link.exchange(DESELECT + command(Command.LEAVE_CONTINUOUS_READ) + command(Command.WAKE))
        if self._register(Command.READ_STATUS) != 0xFF:  # An absent part reads as 0xFF.
            self._wait()
        jedec_id = self._register(Command.READ_ID, 3)
        self.part = self._identify(jedec_id)
        self._enable_quad(winbond=jedec_id >> 16 == _WINBOND)

    @property
    def protected(self) -> bool:
        """Whether its block protection covers anything."""
        return bool(self._register(Command.READ_STATUS) & _PROTECTION)

    def erase_block(self, address: int) -> None:
        self._link.exchange(_WRITE_ENABLE + command(Command.ERASE_BLOCK, *address.to_bytes(3)))
        self._wait()

    def program(self, address: int, data: bytes) -> None:
        """Write erased pages, from the start of one."""
        requests = []
        for start in range(0, len(data), PAGE_BYTES):
            requests += _WRITE_ENABLE + serial(Command.QUAD_PROGRAM, *(address + start).to_bytes(3))
            requests += _put(StoreRegister.QUAD, data[start : start + PAGE_BYTES])
            requests += DESELECT + _UNTIL_DONE
        self._link.exchange(requests)

    def read(self, address: int, count: int) -> bytes:
        starts = range(address, address + count, _READ_BYTES)
        return b"".join(self.read_spans([(n, min(_READ_BYTES, starts.stop - n)) for n in starts]))

    def read_spans(self, spans: Sequence[tuple[int, int]]) -> list[bytes]:
        """The bytes at each (address, count), by the same command as the gateware reads with."""
        groups = [
            serial(Command.QUAD_IO_READ)
            + _put(StoreRegister.QUAD, address.to_bytes(3) + _NO_CONTINUOUS_READ)
            + _get(StoreRegister.QUAD, _DUMMY_BYTES + count)
            + DESELECT
            for address, count in spans
        ]
        return [data[_DUMMY_BYTES:] for data in self._link.transact(groups)]

    def _register(self, read: Command, size: int = 1) -> int:
        group = serial(read) + _get(StoreRegister.SERIAL, 4 * size) + DESELECT
        [transfers] = self._link.transact([group])
        value = 0
        for lines in transfers:
            value = value << 2 | lines >> 4 & 2 | lines >> 1 & 1
        return value

    def _wait(self) -> None:
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            overdue = time.monotonic() > deadline
            if not self._register(Command.READ_STATUS) & _BUSY:
                return
            if overdue:
                raise StoreError(
                    f"the flash of {self._link.name} stays busy: unplug the board, and try again"
                )

    def _identify(self, jedec_id: int) -> Part:
        if jedec_id in PARTS:
            return PARTS[jedec_id]
        name = self._link.name
        if not jedec_id:
            raise StoreError(
                f"{name} has no sample store: train without --store, or use an iCEBreaker, "
                "a ULX3S or mark1 serve --store"
            )
        known = ", ".join(sorted({part.name for part in PARTS.values()}))
        raise StoreError(
            f"the flash of {name} gives JEDEC ID {jedec_id:06X}, and the sample store knows only "
            f"{known}: train without --store"
        )

    def _enable_quad(self, *, winbond: bool) -> None:
        read, bit = (
            (Command.READ_STATUS_2, _WINBOND_QUAD) if winbond else (Command.READ_STATUS, _ISSI_QUAD)
        )
        status = self._register(read)
        if status & bit:
            return
        if winbond:  # Set the volatile copy of the bit, so that the change does not last.
            enable, write = Command.VOLATILE_WRITE_ENABLE, Command.WRITE_STATUS_2
        else:
            enable, write = Command.WRITE_ENABLE, Command.WRITE_STATUS
        self._link.exchange(command(enable) + command(write, status | bit))
        self._wait()
        if not self._register(read) & bit:
            raise StoreError(
                f"the {self.part.name} flash of {self._link.name} has its status locked, so quad "
                "mode stays off: unlock it with your programmer, or train without --store"
            )
