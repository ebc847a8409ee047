"""The serial protocol's numbers, written once for the gateware and the driver.

docs/protocol.md is the specification.
"""

from enum import IntEnum, IntFlag

from .design import Design
from .packets import sample_bytes

PROTOCOL_VERSION = 1
WINDOW = 128
"""Answers that a device keeps, and so the most requests that may be unanswered at once."""
_PACKED_WINDOW = 512
"""Packed samples are short, so more must be on their way to cover a USB bridge's latency."""

SEQUENCE_BYTES = 2
ADDRESS_BYTES = 3
CRC_BYTES = 4
REQUEST_HEADER_BYTES = 1 + SEQUENCE_BYTES
REPLY_HEADER_BYTES = 1 + 2 * SEQUENCE_BYTES
WORD_BYTES = 4
MAX_BURST = 128
"""The most data bytes in one READ or WRITE, and the block of words that its address stays in."""


class Kind(IntEnum):
    """Bits 1..0 of an opcode."""

    OPEN = 0
    SAMPLE = 1
    READ = 2
    WRITE = 3


WIDE = 1 << 2
"""In a READ or WRITE opcode: a word travels as four bytes, not as its low byte."""
HOLD = 1 << 3
"""In a READ or WRITE opcode: every word has the same address."""
SIZE_SHIFT = 4
"""Bits 6..4 of a READ or WRITE opcode are log2 of its number of data bytes."""
LONG_WRITE = 1 << 7 | HOLD | Kind.WRITE
"""The opcode of a WRITE of LONG_BURST single bytes to one address."""
LONG_BURST = 228
"""With the short request before it, this nearly fills the smallest request buffer."""
PACKED = 1 << 7 | Kind.SAMPLE
"""The opcode of several samples without their zero bytes. Each takes a sequence number."""
LENGTH_BYTES = 2
"""A PACKED payload starts with the number of bytes that follow, less one."""
PACKED_BYTES = 1024
"""The most bytes that may follow it."""
MASK_BITS = 8
"""A packed sample has a mask for each group of this many bytes, and then the bytes it marks."""

FEATURES = 0x7F
"""The word that gives a device's `Feature`s."""


class Feature(IntFlag):
    NONE = 0
    PACKED = 1
    SDRAM = 2
    PRESET = 4


class Status(IntEnum):
    OPENED = 0
    ANSWER = 1
    DONE = 2
    REPEAT = 3
    OUT_OF_ORDER = 4


def bus_opcode(kind: Kind, data_bytes: int, *, wide: bool, hold: bool) -> int:
    return kind | WIDE * wide | HOLD * hold | (data_bytes.bit_length() - 1) << SIZE_SHIFT


def request_lengths(design: Design) -> dict[int, int]:
    """Every opcode but PACKED, and the length of its request without the checksum."""
    payloads: dict[int, int] = {Kind.OPEN: 0, Kind.SAMPLE: sample_bytes(design)}
    for size in (1 << power for power in range(MAX_BURST.bit_length())):
        for wide in (False, True) if size >= WORD_BYTES else (False,):
            for hold in (False, True):
                payloads[bus_opcode(Kind.READ, size, wide=wide, hold=hold)] = ADDRESS_BYTES
                payloads[bus_opcode(Kind.WRITE, size, wide=wide, hold=hold)] = ADDRESS_BYTES + size
    payloads[LONG_WRITE] = ADDRESS_BYTES + LONG_BURST
    return {int(opcode): REQUEST_HEADER_BYTES + size for opcode, size in payloads.items()}


def window(*, packed: bool) -> int:
    return _PACKED_WINDOW if packed else WINDOW


def buffer_bytes(design: Design, *, packed: bool = False) -> int:
    """The size of a device's request buffer, which holds at least two samples."""
    least = 2 * PACKED_BYTES if packed else 256
    return max(least, 1 << (2 * (REQUEST_HEADER_BYTES + sample_bytes(design)) - 1).bit_length())
