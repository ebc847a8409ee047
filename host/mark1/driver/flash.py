"""The board's SPI flash, through the sample store's pass-through."""

import time
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mark1.spec.flash import (
    BITSTREAM_BYTES,
    BLOCK_BYTES,
    ERASED,
    ISSI_QUAD,
    PAGE_BYTES,
    SECOND_BITSTREAM,
    WINBOND,
    WINBOND_QUAD,
    Command,
    data_start,
)
from mark1.spec.protocol import ADDRESS_BYTES, LONG_BURST, LONG_WRITE, MAX_BURST
from mark1.spec.store import PAGE_STEPS, SCAN_BYTES, Step, StoreRegister

from .errors import StoreError
from .link import Requester
from .requests import Request, read_requests, write_requests

BLANK_BLOCK = bytes([ERASED]) * BLOCK_BYTES
BUSY_SECONDS = 5.0
"""Well over the longest that a block's erase may take."""

_READ_BYTES = 1024
"""The longest single read. It is short because a lost reply repeats all of it."""
_BUSY, _PROTECTION = 0x01, 0x3C
_NO_CONTINUOUS_READ = b"\xff"
_DUMMY_BYTES = 2
_ECP5_PREAMBLE = bytes.fromhex("ffffbdb3")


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
_UNTIL_DONE = DESELECT + serial(Command.READ_STATUS) + _put(StoreRegister.WAIT) + DESELECT
"""The chip polls the flash itself: a round trip takes far longer than programming a page."""
_NIBBLES_SWAPPED = bytes(byte >> 4 | byte << 4 & 0xF0 for byte in range(256))


class _Scan(NamedTuple):
    crc: bytes
    blank: bool


def _crc(data: bytes) -> bytes:
    """What the chip gives for `data`. It takes and gives each byte's high nibble first."""
    crc = zlib.crc32(data.translate(_NIBBLES_SWAPPED)) ^ 0xFFFFFFFF
    return crc.to_bytes(4, "little").translate(_NIBBLES_SWAPPED)


def _begin_read(address: int) -> list[Request]:
    mode = _NO_CONTINUOUS_READ
    return serial(Command.QUAD_IO_READ) + _put(StoreRegister.QUAD, address.to_bytes(3) + mode)


def _next_page(*begin: int) -> list[Request]:
    """Wait for the page before, enable writing, and send the command and address in `begin`."""
    sent = iter([Command.READ_STATUS, Command.WRITE_ENABLE, *begin])
    words = bytes(next(sent) if step is Step.BYTE else 0 for step in PAGE_STEPS)
    return write_requests(StoreRegister.PAGE, words, wide=False)


def _page_data(page: bytes) -> list[Request]:
    """A page's bytes in the fewest requests. The erased bytes at its end need not be sent."""
    if MAX_BURST < len(page.rstrip(bytes([ERASED]))) <= LONG_BURST:
        data = (page + BLANK_BLOCK[:LONG_BURST])[:LONG_BURST]
        return [Request(LONG_WRITE, StoreRegister.QUAD.to_bytes(ADDRESS_BYTES, "little") + data)]
    return _put(StoreRegister.QUAD, page)


class Flash:
    """Wakes the part from whatever state it was left in, identifies it and turns quad mode on.

    Each exchange ends with the part deselected and in plain SPI mode, as a programmer needs it.
    """

    def __init__(self, link: Requester) -> None:
        self._link = link
        # A separate exchange, so that its round trip gives the part time to wake.
        link.exchange(DESELECT + command(Command.LEAVE_CONTINUOUS_READ) + command(Command.WAKE))
        if self._register(Command.READ_STATUS) != 0xFF:  # An absent part reads as 0xFF.
            self._wait()
        jedec_id = self._register(Command.READ_ID, 3)
        self.part = self._identify(jedec_id)
        self._enable_quad(winbond=jedec_id >> 16 == WINBOND)
        self.scans = self._scan([(0, 0)])[0].blank
        """Whether the gateware has SCAN, PAGE and the long WRITE, which mark1 0.1's lacks."""

    @property
    def protected(self) -> bool:
        """Whether its block protection covers anything."""
        return bool(self._register(Command.READ_STATUS) & _PROTECTION)

    @property
    def crowded(self) -> bool:
        """Whether a bootloader's second bitstream may reach into the room for mark1's data."""
        shares_room = data_start(self.part.size) < SECOND_BITSTREAM + BITSTREAM_BYTES
        return shares_room and _ECP5_PREAMBLE in self.read(SECOND_BITSTREAM, 1024)

    def erase_block(self, address: int) -> None:
        self._link.exchange(_WRITE_ENABLE + command(Command.ERASE_BLOCK, *address.to_bytes(3)))
        self._wait()

    def program(self, spans: Mapping[int, bytes]) -> None:
        """Write data to erased pages, each from the start of the page at its address."""
        requests = []
        pages = {
            address + start: data[start : start + PAGE_BYTES]
            for address, data in spans.items()
            for start in range(0, len(data), PAGE_BYTES)
        }
        for address, page in pages.items():
            begin = Command.QUAD_PROGRAM, *address.to_bytes(3)
            if self.scans:
                requests += _next_page(*begin) + _page_data(page)
            else:
                requests += _UNTIL_DONE + _WRITE_ENABLE + serial(*begin)
                requests += _put(StoreRegister.QUAD, page)
        self._link.exchange(requests + _UNTIL_DONE)

    def read_blocks(self, addresses: Sequence[int]) -> list[bytes]:
        """What each block holds. One that the chip finds blank does not cross the line."""
        blank = set()
        if self.scans:
            scans = self._scan([(address, BLOCK_BYTES) for address in addresses])
            blank = {address for address, scan in zip(addresses, scans, strict=True) if scan.blank}
        return [BLANK_BLOCK if at in blank else self.read(at, BLOCK_BYTES) for at in addresses]

    def first_difference(self, written: Mapping[int, bytes]) -> int | None:
        """The first of these addresses that does not hold its data, with erased bytes after it."""
        if self.scans:
            padded = [data + BLANK_BLOCK[: -len(data) % SCAN_BYTES] for data in written.values()]
            scans = self._scan(list(zip(written, map(len, padded), strict=True)))
            sound = [scan.crc == _crc(data) for scan, data in zip(scans, padded, strict=True)]
        else:
            sound = [self.read(address, len(data)) == data for address, data in written.items()]
        return next((at for at, holds in zip(written, sound, strict=True) if not holds), None)

    def read(self, address: int, count: int) -> bytes:
        starts = range(address, address + count, _READ_BYTES)
        return b"".join(self.read_spans([(n, min(_READ_BYTES, starts.stop - n)) for n in starts]))

    def read_spans(self, spans: Sequence[tuple[int, int]]) -> list[bytes]:
        """The bytes at each (address, count), by the same command as the gateware reads with."""
        groups = [
            _begin_read(address) + _get(StoreRegister.QUAD, _DUMMY_BYTES + count) + DESELECT
            for address, count in spans
        ]
        return [data[_DUMMY_BYTES:] for data in self._link.transact(groups)]

    def _scan(self, spans: Sequence[tuple[int, int]]) -> list[_Scan]:
        """Let the chip read each (address, count), where count is a multiple of SCAN_BYTES."""
        groups = [
            _begin_read(address)
            + _get(StoreRegister.QUAD, _DUMMY_BYTES)
            + _get(StoreRegister.SCAN, count // SCAN_BYTES)
            + _get(StoreRegister.CHECKSUM, 8)
            + DESELECT
            for address, count in spans
        ]
        return [
            _Scan(data[-8:-4], blank=data[-4:] == BLANK_BLOCK[:4])
            for data in self._link.transact(groups)
        ]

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
            (Command.READ_STATUS_2, WINBOND_QUAD) if winbond else (Command.READ_STATUS, ISSI_QUAD)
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
