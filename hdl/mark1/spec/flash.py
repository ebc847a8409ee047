"""The SPI flash's commands and sizes, written once for the driver and a standalone board."""

from enum import IntEnum

from .store import BLOCK_BITS

PAGE_BYTES = 256
SECTOR_BYTES = 4096
BLOCK_BYTES = 1 << BLOCK_BITS
ERASED = 0xFF

WINBOND = 0xEF
"""The first byte of that maker's JEDEC IDs."""
WINBOND_QUAD, ISSI_QUAD = 0x02, 0x40
"""The bit that turns quad mode on: in Winbond's second status byte, and in ISSI's only one."""

BITSTREAM_BYTES = 0x240000
"""Room for the largest ECP5's bitstream, uncompressed."""
SECOND_BITSTREAM = 0x200000
"""Where the ULX3S's optional bootloader keeps the user's bitstream."""


class Command(IntEnum):
    WRITE_STATUS = 0x01
    READ = 0x03
    READ_STATUS = 0x05
    WRITE_ENABLE = 0x06
    ERASE_SECTOR = 0x20
    WRITE_STATUS_2 = 0x31
    QUAD_PROGRAM = 0x32
    READ_STATUS_2 = 0x35
    VOLATILE_WRITE_ENABLE = 0x50
    READ_ID = 0x9F
    WAKE = 0xAB
    ERASE_BLOCK = 0xD8
    QUAD_IO_READ = 0xEB
    LEAVE_CONTINUOUS_READ = 0xFF


def data_start(flash_bytes: int) -> int:
    """Where mark1's data begins in a flash of that size: after two bitstreams, if they fit."""
    return BITSTREAM_BYTES + SECOND_BITSTREAM * (flash_bytes > SECOND_BITSTREAM + BITSTREAM_BYTES)
