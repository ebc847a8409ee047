"""The simulated flash: its kind, its contents, and the misuses that it reports."""

import weakref
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from mark1.spec import cached_folder

from .toolchain import SimulatorError


class Violation(IntEnum):
    """Misuses that a real part would ignore, or that would give wrong data or do damage."""

    NONE = 0
    COMMAND_WHILE_ASLEEP = 1
    COMMAND_WHILE_BUSY = 2
    UNKNOWN_COMMAND = 3
    WRITE_NOT_ENABLED = 4
    QUAD_NOT_ENABLED = 5
    ADDRESS_PAST_THE_END = 6
    CONTINUOUS_READ_MODE = 7
    WRONG_DUMMY_CLOCKS = 8
    PAGE_WRAP = 9
    PROGRAM_WITHOUT_ERASE = 10
    COMMAND_CUT_SHORT = 11
    COMMAND_TOO_LONG = 12
    BUS_CONTENTION = 13
    FLOATING_INPUT = 14
    HOLD_OR_PROTECT_NOT_HIGH = 15
    NO_SETUP_TIME = 16
    DESELECTED_TOO_BRIEFLY = 17
    STATUS_BITS_CHANGED = 18


class FlashViolation(SimulatorError):
    def __init__(self, violation: Violation) -> None:
        self.violation = violation
        super().__init__(
            f"the simulated flash was misused ({violation.name.lower().replace('_', ' ')}), which "
            "is a fault in mark1 or in the program that drives it: train without --store"
        )


@dataclass(frozen=True)
class FlashPart:
    jedec_id: int
    quad_as_shipped: bool = False

    @property
    def size(self) -> int:
        return 1 << (self.jedec_id & 0xFF)


PARTS = {
    "W25Q128JV-IM": FlashPart(0xEF7018),
    "W25Q128JV-IQ": FlashPart(0xEF4018, quad_as_shipped=True),
    "IS25LP128F": FlashPart(0x9D6018),
    "IS25LP032D": FlashPart(0x9D6016),
}


@dataclass
class VirtualFlash:
    """A simulated flash part. It powers up asleep, as an iCE40 may leave it.

    Its contents are `array`, which starts erased. To simulate a power cut, give the same flash to a
    new board.

    Parameters
    ----------
    part : FlashPart, optional
        One of `PARTS`. The default is the iCEBreaker's W25Q128JV.
    protected : bool, default=False
        Whether its block protection is on, so that it ignores erases and programs.
    """

    part: FlashPart = PARTS["W25Q128JV-IM"]
    protected: bool = False
    array: NDArray[np.uint8] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.array = np.full(self.part.size, 0xFF, np.uint8)

    @classmethod
    def kept(cls) -> "VirtualFlash":
        """The flash that the cache keeps from run to run, or a blank one while that is in use."""
        from filelock import FileLock, Timeout

        flash = cls()
        folder = cached_folder(
            "flash", lambda into: flash.array.tofile(into / "array.bin"), checksums=False
        )
        lock = FileLock(folder / "array.lock", thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            return flash
        flash.array = np.memmap(folder / "array.bin", np.uint8, "r+", shape=flash.part.size)
        weakref.finalize(flash.array, lock.release)
        return flash

    def straps(self) -> int:
        """The value for the flash model's `part` input."""
        return self.part.jedec_id | self.part.quad_as_shipped << 24 | self.protected << 25
