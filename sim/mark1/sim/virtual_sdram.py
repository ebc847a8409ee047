"""The simulated SDRAM: its contents, its faults, and the misuses that it reports."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from .toolchain import SimulatorError

WORDS = 1 << 24


class Misuse(IntEnum):
    """What a real part forbids. Those named TOO_SOON break one of the data sheets' times."""

    NONE = 0
    COMMAND_DURING_POWER_UP = 1
    NOT_INITIALISED = 2
    UNMODELLED_MODE = 3
    BANK_ALREADY_OPEN = 4
    BANK_NOT_OPEN = 5
    TOO_SOON_AFTER_PRECHARGE = 6
    TOO_SOON_AFTER_REFRESH = 7
    TOO_SOON_AFTER_MODE = 8
    ACTIVATE_TOO_SOON = 9
    ACCESS_TOO_SOON = 10
    PRECHARGE_TOO_SOON = 11
    PRECHARGE_TOO_SOON_AFTER_WRITE = 12
    REFRESH_MISSED = 13
    BUS_CONTENTION = 14
    FLOATING_INPUT = 15
    DATA_MASKED = 16


class SdramMisuse(SimulatorError):
    def __init__(self, misuse: Misuse) -> None:
        self.misuse = misuse
        super().__init__(
            f"the simulated SDRAM was misused ({misuse.name.lower().replace('_', ' ')}), which is "
            "a fault in mark1: train without --board"
        )


@dataclass
class VirtualSdram:
    """A simulated 32 MB SDRAM. Its contents are `array`, which starts as random 16-bit words.

    Parameters
    ----------
    clock_mhz : float
        The board's clock, which turns the part's times into cycles.
    dead_data_lines : int, default=0
        A mask of the data lines that are stuck low.
    dead_address_lines : int, default=0
        The same for the 13 address lines, and above them the 2 bank lines, in reads and writes.
    """

    clock_mhz: float
    dead_data_lines: int = 0
    dead_address_lines: int = 0
    array: NDArray[np.uint16] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.array = np.random.default_rng(0).integers(1 << 16, size=WORDS, dtype=np.uint16)

    def straps(self) -> int:
        """The value for the SDRAM model's `faults` input."""
        return self.dead_data_lines | self.dead_address_lines << 16
