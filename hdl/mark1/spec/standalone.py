"""What a standalone board keeps in its flash, and how a host talks to it.

docs/standalone.md explains both. Words have 16 bits, and their low byte comes first.
"""

from enum import IntEnum, IntFlag
from typing import NamedTuple

from .design import Design
from .errors import DesignError
from .flash import PAGE_BYTES, SECTOR_BYTES

WORD_BITS = 16

# The flash. Pages are counted from `data_start`.
MAGIC = b"mark1 A1"
"""With the design's fingerprint after it, this is the seal, at page 0."""
HEADER_PAGE, KEYS_PAGE = 1, 2
MARKS_PAGE = SECTOR_BYTES // PAGE_BYTES
"""A mark for each slot of the log, alone in their sector."""
MOST_SLOTS = PAGE_BYTES
TALLY_PAGE, MOST_FORGETTINGS = 2 * MARKS_PAGE, 4 * SECTOR_BYTES
"""A mark for each time that the board has forgotten. The chip never erases these."""
FIRST_FREE_PAGE = TALLY_PAGE + MOST_FORGETTINGS // PAGE_BYTES

BEGUN, DONE = 0x0F, 0x00
"""A mark is erased, then BEGUN before its work starts, then DONE. Its work is complete if any of
BEGUN's bits is clear, so a mark that was itself cut short still tells the truth."""


class Header(NamedTuple):
    """A word for each field."""

    known: int
    """The classes that the flashed model has weights for."""
    weights_page: int
    records_block: int
    kept: int
    """The records before the log's, which are the kept samples and blanks up to a whole sector."""
    log_page: int
    log_sectors: int
    slots: int
    passes: int
    """Of rehearsal, at most. Each has a key on KEYS_PAGE."""
    rule: int
    step: int
    shift: int
    margin_low: int
    margin_high: int
    reject_low: int
    reject_high: int


def seal(design: Design) -> bytes:
    return MAGIC + design.fingerprint.to_bytes(8, "little")


def weight_bytes(design: Design) -> int:
    return -(-design.weight_bits // 8)


# The pins.
CLASS_PINS = 6
NO_CLASS_PINS = (1 << CLASS_PINS) - 1


class Button(IntFlag):
    NEXT = 1
    TEACH = 2
    FORGET = 4


class Light(IntFlag):
    """The LEDs, above those of the class."""

    ANSWER = 1 << CLASS_PINS
    FULL = 2 << CLASS_PINS


class Output(IntFlag):
    """The output pins, above those of the class."""

    STROBE = 1 << CLASS_PINS
    READY = 2 << CLASS_PINS


FORGET_SECONDS = 2
"""How long FORGET must be held."""


def check_standalone(design: Design) -> None:
    """Refuse a design that is too large for 16-bit words or for the class pins."""
    if design.regression or design.is_vector:
        raise DesignError(
            f"a standalone board shows one class at a time, and design {design.name} answers with "
            f"{'a number' if design.regression else 'a bit for each R-unit'}: use it with a host"
        )
    limits = {
        "r_units": (design.r_units, NO_CLASS_PINS),
        "weight_bits": (design.weight_bits, WORD_BITS),
        "stencils x cells": (design.a_units, (1 << WORD_BITS) - 2),
    }
    for name, (value, most) in limits.items():
        if value > most:
            raise DesignError(
                f"{name} is {value} in design {design.name}, and a standalone board takes at most "
                f"{most}: lower it"
            )


# The sequencer's addresses, which a host reads and writes too.
MEMORY_WORDS = 2048
FINGERPRINT = 1
"""Four words."""
EVENT_COUNT = FINGERPRINT + 4
EVENTS, EVENTS_KEPT = EVENT_COUNT + 1, 16
"""Event n is at EVENTS + n % EVENTS_KEPT. Its high byte is an `Event`, and its low byte a class."""
BUS = MEMORY_WORDS
"""The register bus's first 128 words start here. Reads give a word's low 16 bits."""
PORTS = BUS + 1024


class Port(IntEnum):
    """Each has an address bit of its own. A read and a write may be different things."""

    FAR = BUS + 512
    """The bus word at FAR_LOW and FAR_HIGH. Each access adds one to FAR_LOW."""
    FLAGS = PORTS + 1
    """Reads `Flag`s and, in the low bits, the `Button`s. A write clears TICK."""
    LINE = PORTS + 2
    """The UART. A write waits for the byte before."""
    SAMPLES = PORTS + 4
    """Reads the sensor's next byte, and writes the core's. Both wait."""
    ANSWER = PORTS + 8
    """Reads the core's next class, and waits for it."""
    SWAPPED = PORTS + 16
    """Reads the accumulator with its bytes swapped."""
    PANEL = PORTS + 32
    """Writes the LEDs from the low byte, and the output pins from the high one."""
    FAR_LOW = PORTS + 64
    FAR_HIGH = PORTS + 128
    UPPER = PORTS + 256
    """The high 16 bits of every write to the bus."""
    RESET = PORTS + 512
    """A write resets the core, which zeroes the weights."""


class Flag(IntFlag):
    RECEIVED = 8
    PICTURE = 16
    TICK = 32
    FEEDING = 64


class Event(IntEnum):
    HEARD = 0
    """With NO_CLASS_PINS for a picture that it does not know."""
    CHOSEN = 1
    WAITING = 2
    TAUGHT = 3
    FORGOT = 4
    REFUSED = 5
    """The log is full, or the flash takes no writes."""


# The line.
BAUD = 1_000_000
CLOCKS_A_BIT = 16
"""The fewest with which the sequencer keeps up."""
START = 0xA5
MOST_BODY_BYTES = 768
HOLD_SECONDS = 5
"""How long a board that a host holds waits for its next frame."""


class Access(IntFlag):
    """The first byte of an access in a frame. Its address and a byte of count follow."""

    READ = 0
    WRITE = 1
    WIDE = 2
    """A word travels whole, not as its low byte."""
    STEP = 4
    """The address goes up by one for each word."""


class Reply(IntFlag):
    REPEAT = 1
    """The frame had been carried out already, so no data follows."""
    WAS_HELD = 2
