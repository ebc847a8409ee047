"""The sample store's registers and records, written once for the gateware and the driver.

A record is a sample packet whose learn flag is set. Records lie a power of two apart, from the
start of a block of the flash or the SDRAM.
"""

from enum import Enum, IntEnum, auto

from .design import Design
from .order import MIN_ORDER_BITS
from .packets import sample_bytes
from .registers import ADAPTER_BASE

FLASH_ADDRESS_BITS = 24
SDRAM_ADDRESS_BITS = 25
SDRAM_WORD_BYTES = 2
BLOCK_BITS = 16
MAX_INDEX_BITS = 20
"""A longer adder would limit the clock."""
SHUFFLE = 1 << FLASH_ADDRESS_BITS - BLOCK_BITS
"""In PLACE: take the records in the order that KEY gives, not one after another."""
IN_SDRAM = SHUFFLE << 1
"""In PLACE: the records are in the SDRAM, not in the flash."""
UPPER_HALF = IN_SDRAM << 1
"""In PLACE: the ninth bit of the block's number, which only the SDRAM needs."""
SCAN_BYTES = 128
"""Bytes of the flash that one read of SCAN takes into the checksum."""


class StoreRegister(IntEnum):
    """Word addresses. Any access first pauses the run, and waits for its last answer.

    A transfer selects the flash and gives it two clocks. Its byte holds the four data lines at the
    first clock in bits 7..4, and at the second in bits 3..0. All else deselects the flash.
    """

    SERIAL = ADAPTER_BASE
    """A transfer that sends on line 0, listens on line 1, and holds lines 2 and 3 high."""
    QUAD = ADAPTER_BASE + 1
    """A transfer that drives all four lines if it is a write, and none if it is a read."""
    WAIT = ADAPTER_BASE + 2
    """Serial transfers until a byte from the flash ends in 0, as its status does when not busy."""
    STOP = ADAPTER_BASE + 3
    RUN = ADAPTER_BASE + 4
    """Feed the core, from where the run was paused to the end of the order."""
    PLACE = ADAPTER_BASE + 5
    """The block of the first record, and SHUFFLE. Like the next two, it rewinds the order."""
    LAST = ADAPTER_BASE + 6
    """The number of records less one."""
    KEY = ADAPTER_BASE + 7
    """The epoch's key."""
    SCAN = ADAPTER_BASE + 8
    """After a quad read's header: each read takes the next SCAN_BYTES into the checksum."""
    CHECKSUM = ADAPTER_BASE + 9
    """After a scan: four reads give the CRC, and later ones 0xff if all was erased, or else 0."""
    KEEP = ADAPTER_BASE + 10
    """Write the host's next samples into the SDRAM too, each as the order's next record."""
    TEST = ADAPTER_BASE + 11
    """A write tests the SDRAM with words that follow from its low 16 bits. Reads 1 if it passed."""
    SUM = ADAPTER_BASE + 12
    """The sum of the words that were read from the SDRAM since the order was rewound."""
    PAGE = ADAPTER_BASE + 16
    """The first of the words of PAGE_STEPS."""


class Step(Enum):
    """What a write to one of the PAGE words does."""

    STOP = auto()
    WAIT = auto()
    BYTE = auto()
    """Sends the whole byte on line 0."""


PAGE_STEPS = (
    *(Step.STOP, Step.BYTE, Step.WAIT),
    *(Step.STOP, Step.BYTE),
    *[Step.STOP] * 7,
    *[Step.BYTE] * 4,
)
"""One request can end a page, wait until it is programmed, enable writing, and begin the next."""


def stride_bits(design: Design) -> int:
    return (sample_bytes(design) - 1).bit_length()


def index_bits(design: Design, address_bits: int = FLASH_ADDRESS_BITS) -> int:
    """The width of a record's number, in a memory whose bytes have `address_bits`."""
    return max(MIN_ORDER_BITS, min(address_bits - stride_bits(design), MAX_INDEX_BITS))
