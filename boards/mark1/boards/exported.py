"""What an exported core needs of a chip. It has AXI ports in place of the UART and the store."""

from collections.abc import Mapping as Table
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mark1.spec import Design, Geometry, Layout

from .board import FpgaBoard
from .chips import BLOCK_RAMS, CELLS, Chip, Family
from .estimates import Estimate, estimate
from .fitting import LINK_MEMORIES, Fitting, Need
from .memory import Mapping, map_memory

ENCODER_COSTS = {
    "register bits": 0.76,
    "sum bits": 0.1,
    "choice bits": 0.47,
    "lookup bits": 0.08,
    "multiplier bits": 1.64,
    "memory bits": 1.5,
    "ROM bits": 0.07,
}
"""Cells for one of each, from `python -m bench.calibrate_export`. Multipliers are made of cells."""
SHARES = {"device": 0.72}
"""How much of a part of a board's device is left in an exported core. These are set by
hand, to suit the whole cores that the same command synthesises."""
FROZEN_SHARES = {
    "device": 0.52,
    "word bits": 0.4,
    "bias bits": 0.4,
    "product bits": 0.5,
    "delta bits": 0,
}


@dataclass(frozen=True)
class Encoding:
    """An encoder in the core, as `mark1.gateware.export.census` counts it."""

    sizes: Table[str, int]
    memories: Sequence[tuple[int, int, bool]]
    """The width and depth of each, and whether it is read-only."""
    cycles: int
    """Roughly, of its slowest step."""
    remedy: str
    """What to lower if the encoder is at fault."""

    def mapped(self, family: Family) -> list[Mapping]:
        return [map_memory(family, w, d, read_only=fixed) for w, d, fixed in self.memories]

    def part_sizes(self, family: Family) -> dict[str, float]:
        sizes = {part: float(self.sizes.get(part, 0)) for part in ENCODER_COSTS}
        for (_, _, read_only), memory in zip(self.memories, self.mapped(family), strict=True):
            sizes["ROM bits" if read_only else "memory bits"] += memory.register_bits
            sizes["memory bits"] += memory.mux_bits / 2
            sizes["memory bits"] += 4 * memory.blocks * (memory.resource == CELLS)
        return sizes

    def uses(self, family: Family) -> dict[str, int]:
        cells = sum(size * ENCODER_COSTS[part] for part, size in self.part_sizes(family).items())
        blocks = sum(m.blocks for m in self.mapped(family) if m.resource == BLOCK_RAMS)
        return {CELLS: round(cells), BLOCK_RAMS: blocks}


class _CoreFitting(Fitting):
    def __init__(
        self, design: Design, chip: Chip, buffer_depth: int, frozen: bool, encoding: Encoding | None
    ) -> None:
        super().__init__(design, chip, store=False)
        self._buffer = map_memory(chip.family, 9, buffer_depth)
        self._shares = FROZEN_SHARES if frozen else SHARES
        self._encoding = encoding

    def _memories(self, layout: Layout) -> list[tuple[str, Mapping]]:
        kept = [memory for memory in super()._memories(layout) if memory[0] not in LINK_MEMORIES]
        return [*kept, ("requests", self._buffer)]

    def part_sizes(self, geometry: Geometry) -> dict[str, float]:
        sizes = super().part_sizes(geometry)
        return {part: size * self._shares.get(part, 1) for part, size in sizes.items()}

    def needs(self, geometry: Geometry) -> list[Need]:
        needs = super().needs(geometry)
        if self._encoding is None:
            return needs
        uses, counted = self._encoding.uses(self._chip.family), []
        for need in needs:
            extra = uses.get(need.resource, 0)
            # The packets' buffer is as large as it is because it holds raw inputs.
            buffer = self._buffer.blocks * (need.resource == self._buffer.resource)
            at_fault = extra + buffer > 0 and need.used - buffer <= need.available
            remedy = self._encoding.remedy if at_fault else need.remedy
            counted.append(replace(need, used=need.used + extra, remedy=remedy))
        return counted


def estimate_core(
    design: Design,
    board: FpgaBoard,
    *,
    buffer_depth: int,
    frozen: bool = False,
    encoding: Encoding | None = None,
) -> Estimate:
    """What the exported core of `design` needs of `board`: in the board's own geometry if it fits,
    and else in the best other. `buffer_depth` is the bytes that it can hold of incoming packets."""
    fitting = _CoreFitting(design, board.chip, buffer_depth, frozen, encoding)
    device = estimate(design, board)
    geometry = device.geometry
    if not all(need.fits for need in fitting.needs(geometry)):
        geometry = fitting.best_geometry(board.widest)
    cycles = encoding.cycles if encoding else 0
    return replace(device, geometry=geometry, needs=fitting.needs(geometry), encoder_cycles=cycles)
