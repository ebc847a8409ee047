"""How a core with many banks is laid out on the ECP5 85F.

Left to itself, nextpnr scatters each bank's block RAMs along a row of the chip. Every weight then
travels along that row, whose wires run out. And Yosys lets the banks share logic, so that a signal
crosses the chip once to reach that logic, and again to reach a bank.
"""

from typing import NamedTuple

from mark1.spec import Layout

from .chips import ECP5_85F, Chip
from .memory import map_memory

_ROWS = (46, 70, 82, 22)
"""The ECP5 85F's rows of block RAMs. The two with the most logic around them come first."""
_ROW = [
    (first + 2 * nth, nth) for first in (*range(4, 59, 9), *range(69, 115, 9)) for nth in range(4)
]
"""The column of each block in a row, and its place in its group of four."""
_KEPT_APART = "*.bank_? *.bank_?? *.queue_? *.queue_??"


class Floorplan(NamedTuple):
    """Yosys commands to run before synthesis, and after it."""

    before: list[str]
    after: list[str]


def _sites(blocks: int) -> list[str]:
    """Sites spread evenly along one row and back along the next, so that neighbours in the scorer's
    tree of adders are neighbours on the chip."""
    rows = sorted(_ROWS[: max(2, -(-blocks // len(_ROW)))])
    sites = [
        f"X{column}/Y{row}/EBR{nth}"
        for turn, row in enumerate(rows)
        for column, nth in (_ROW[::-1] if turn % 2 else _ROW)
    ]
    return [sites[block * len(sites) // blocks] for block in range(blocks)]


def plan_floor(layout: Layout, chip: Chip) -> Floorplan | None:
    """None leaves everything to the tools."""
    same_die = (chip.family, chip.block_rams) == (ECP5_85F.family, ECP5_85F.block_rams)
    if not (same_die and layout.banks_are_distant):
        return None
    banks = (size for name, *size in layout.memories() if name.startswith("weights_"))
    cells = [
        f"*.bank_{bank}.weights.0.{block}"
        for bank, (width, depth) in enumerate(banks)
        for block in range(map_memory(chip.family, width, depth, layout.geometry.ram_style).blocks)
    ]
    pins = zip(_sites(len(cells)), cells, strict=True)
    return Floorplan(
        before=[f"setattr -mod -set keep_hierarchy 1 {_KEPT_APART}"],
        after=[
            f"setattr -mod -unset keep_hierarchy {_KEPT_APART}",
            "flatten -noscopeinfo",
            *(f'setattr -set BEL "{site}" c:{cell}' for site, cell in pins),
        ],
    )
