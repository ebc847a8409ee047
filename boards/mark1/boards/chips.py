"""What each FPGA has, as the open tools count it."""

from dataclasses import dataclass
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
