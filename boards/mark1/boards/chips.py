"""What each FPGA has, as the open tools count it."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from mark1.spec.errors import choose

CELLS = "logic cells"
BLOCK_RAMS = "block RAMs"
SPRAMS = "SPRAMs"


class Family(StrEnum):
    ICE40 = "ice40"
    ECP5 = "ecp5"
    GOWIN = "gowin"


@dataclass(frozen=True)
class Chip:
    """An FPGA's resources.

    Parameters
    ----------
    name : str
        What messages call it.
    family : {"ice40", "ecp5", "gowin"}
        Which tools and primitives it takes.
    cells, block_rams : int
        How many logic cells (4-input LUTs) and block RAMs it has.
    sprams : int, default 0
        How many of the iCE40 UltraPlus's large single-port RAMs it has.
    """

    name: str
    family: Family
    cells: int
    block_rams: int
    sprams: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "family", choose("family", self.family, Family))


UP5K = Chip("iCE40UP5K", Family.ICE40, cells=5280, block_rams=30, sprams=4)
HX8K = Chip("iCE40HX8K", Family.ICE40, cells=7680, block_rams=32)
ECP5_12F = Chip("LFE5U-12F", Family.ECP5, cells=12096, block_rams=32)
ECP5_25F = Chip("LFE5U-25F", Family.ECP5, cells=24288, block_rams=56)
ECP5_45F = Chip("LFE5U-45F", Family.ECP5, cells=43848, block_rams=108)
ECP5_85F = Chip("LFE5U-85F", Family.ECP5, cells=83640, block_rams=208)
GW1NR_9 = Chip("GW1NR-9", Family.GOWIN, cells=8640, block_rams=26)
GW2AR_18 = Chip("GW2AR-18", Family.GOWIN, cells=20736, block_rams=46)

_PARTS = {
    "iCE40UP5K": UP5K,
    "iCE40(HX|LP)8K": HX8K,
    "iCE40(HX|LP)4K": Chip("iCE40HX4K", Family.ICE40, cells=3520, block_rams=20),
    "iCE40(HX|LP)1K": Chip("iCE40HX1K", Family.ICE40, cells=1280, block_rams=16),
    "LFE5U-12F": ECP5_12F,
    "LFE5U(M|M5G)?-25F": ECP5_25F,
    "LFE5U(M|M5G)?-45F": ECP5_45F,
    "LFE5U(M|M5G)?-85F": ECP5_85F,
    "GW1NR?-[LU]V1[A-Z].*": Chip("GW1N-1", Family.GOWIN, cells=1152, block_rams=4),
    "GW1NR?-[LU]V4[A-Z].*": Chip("GW1N-4", Family.GOWIN, cells=4608, block_rams=10),
    "GW1NR?-[LU]V9[A-Z].*": GW1NR_9,
    "GW2AR?-LV18[A-Z].*": GW2AR_18,
}


def chip_of(part: str) -> Chip | None:
    """The chip with the resources of the part that an Amaranth platform names, if there is one."""
    chip = next((chip for name, chip in _PARTS.items() if re.fullmatch(name, part)), None)
    return chip and replace(chip, name=part)
