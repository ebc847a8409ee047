"""The serial protocol's numbers, written once for the gateware and the driver.

docs/protocol.md is the specification.
"""

from enum import IntEnum

from .design import Design
from .packets import sample_bytes

PROTOCOL_VERSION = 1
WINDOW = 128
"""Answers that a device keeps, and so the most requests that may be unanswered at once."""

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


class Status(IntEnum):
    OPENED = 0
    ANSWER = 1
    DONE = 2
    REPEAT = 3
    OUT_OF_ORDER = 4


def bus_opcode(kind: Kind, data_bytes: int, *, wide: bool, hold: bool) -> int:
    return kind | WIDE * wide | HOLD * hold | (data_bytes.bit_length() - 1) << SIZE_SHIFT


def request_lengths(design: Design) -> dict[int, int]:
    """Every valid opcode, and the length of its request without the checksum."""
    payloads: dict[int, int] = {Kind.OPEN: 0, Kind.SAMPLE: sample_bytes(design)}
    for size in (1 << power for power in range(MAX_BURST.bit_length())):
        for wide in (False, True) if size >= WORD_BYTES else (False,):
            for hold in (False, True):
                payloads[bus_opcode(Kind.READ, size, wide=wide, hold=hold)] = ADDRESS_BYTES
                payloads[bus_opcode(Kind.WRITE, size, wide=wide, hold=hold)] = ADDRESS_BYTES + size
    payloads[LONG_WRITE] = ADDRESS_BYTES + LONG_BURST
    return {int(opcode): REQUEST_HEADER_BYTES + size for opcode, size in payloads.items()}


def buffer_bytes(design: Design) -> int:
    """The size of a device's request buffer, which holds at least two samples."""
    return max(256, 1 << (2 * (REQUEST_HEADER_BYTES + sample_bytes(design)) - 1).bit_length())
