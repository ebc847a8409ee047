"""What a design needs of a chip, and the geometry that suits them both."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from mark1.spec import Design, Geometry, Layout

from .chips import BLOCK_RAMS, CELLS, SPRAMS, Chip
from .logic import measure_wiring, part_cells, part_sizes
from .memory import Mapping, map_memory

ROOMY = 0.7
"""The share of the logic that a geometry wider than the default may fill, to route well."""
BANK_STENCILS = 128
"""The fewest stencils for each bank. With fewer, a bank would mostly be idle."""
BANK_UNITS_A_CYCLE = 8
"""A core that scores ahead may have more: a bank for this many A-units a cycle."""
QUEUE_BITS = (16, 32, 64)
COUNTING_QUEUE_BITS = (8, *QUEUE_BITS)
"""Each bit of a counting design's queue also takes a comparator, and a count's width of ROM."""
_ROM_BITS_A_REGISTER = 24
"""Bits of a ROM in logic that cost as much as one bit of a RAM in flip-flops."""

_WIRING = "stencils, or their taps"
_WEIGHTS = "stencils, cells or weight_bits"
_REMEDIES = {
    "tap groups": _WIRING,
    "adder bits": f"{_WIRING}, or s_bits",
    "pool bits": "stencils",
    "maximum bits": "stencils or activation.bits",
    "tally bits": "stencils",
    "table bits": "stencils or activation.bits",
    "retina bits": "window, retina or s_bits",
    "word bits": "weight_bits or r_units",
    "bias bits": "weight_bits or r_units",
    "product bits": "activation.bits or weight_bits",
    "weights": _WEIGHTS,
    "counts": "stencils or cells",
    "queue": "stencils, cells or activation.bits",
    "pictures": "retina or s_bits",
    "requests": "retina or s_bits",
}
LINK_MEMORIES = ("requests", "answers", "replies")


@dataclass(frozen=True)
class Need:
    resource: str
    used: int
    available: int
    remedy: str
    """The design's parameters that use the most of this resource, and so are the ones to lower."""
    exact: bool = True

    @property
    def fits(self) -> bool:
        return self.used <= self.available


class Fitting:
    def __init__(
        self, design: Design, chip: Chip, *, store: bool, sdram: bool = False, packed: bool = False
    ) -> None:
        self._design, self._chip = design, chip
        self._adapters = {"store": store, "sdram": sdram, "packed": packed}
        self._wiring = measure_wiring(design)

    def _memories(self, layout: Layout) -> list[tuple[str, Mapping]]:
        mapped = []
        for name, width, depth in layout.memories():
            kind = name.partition("_")[0]
            style = layout.geometry.ram_style if kind == "weights" else None
            memory = map_memory(self._chip.family, width, depth, style, read_only=kind == "counts")
            if kind == "counts":
                memory = replace(memory, register_bits=memory.register_bits // _ROM_BITS_A_REGISTER)
            mapped.append((kind, memory))
        return mapped

    def part_sizes(self, geometry: Geometry) -> dict[str, float]:
        layout = Layout(self._design, geometry)
        memories = [memory for _, memory in self._memories(layout)]
        return part_sizes(layout, self._wiring, memories, **self._adapters)

    def needs(self, geometry: Geometry) -> list[Need]:
        """Logic first, then each kind of memory that the chip has."""
        chip = self._chip
        cells = part_cells(self.part_sizes(geometry))
        needs = [Need(CELLS, round(sum(cells.values())), chip.cells, _remedy(cells), exact=False)]
        memories = self._memories(Layout(self._design, geometry))
        for resource, available in ((BLOCK_RAMS, chip.block_rams), (SPRAMS, chip.sprams)):
            blocks: Counter[str] = Counter()
            for kind, memory in memories:
                blocks[kind] += memory.blocks * (memory.resource == resource)
            if available:
                needs.append(Need(resource, blocks.total(), available, _remedy(blocks)))
        return needs

    def best_geometry(self, widest: Geometry) -> Geometry:
        """The fastest that fits; if none does, the one that comes nearest."""
        overflows = {}
        for geometry in self._geometries(widest):
            logic, *memories = self.needs(geometry)
            extras = geometry.positions * geometry.strips * geometry.banks + geometry.score_ahead
            room = ROOMY if extras > 1 else 1
            shares = [need.used / need.available for need in memories]
            overflows[geometry] = max(logic.used / logic.available / room, *shares)
            if overflows[geometry] <= 1:
                return geometry
        return min(overflows, key=overflows.__getitem__)

    def _geometries(self, widest: Geometry) -> Iterator[Geometry]:
        """Fastest first: narrow the queue, then the shape, then the word."""
        design, shapes = self._design, self._shapes(widest)
        all_words = sorted({-(-design.r_units // lanes) for lanes in range(1, design.r_units + 1)})
        style = "huge" if self._chip.sprams else "block"
        for words in all_words:
            for shape in shapes:
                folded = replace(shape, words=words, ram_style=style)
                for queue_bits in self._queue_bits(folded):
                    yield replace(folded, queue_bits=queue_bits)

    def _shapes(self, widest: Geometry) -> list[Geometry]:
        """Ever fewer positions and banks, and at last the default, with the port left as it is."""
        design, layout = self._design, Layout(self._design, widest)
        if design.is_vector:  # its decisions set its pace
            return [Geometry()]
        cycles = max(layout.load_cycles, layout.scan_cycles, layout.decision_cycles)
        useful = len(design.stencils) // BANK_STENCILS
        if widest.score_ahead:
            useful = max(useful, -(-design.a_units // (BANK_UNITS_A_CYCLE * cycles)))
        banks = min(widest.banks, max(1, useful))
        # A scan that outruns the other stages would only take logic.
        scans = (
            replace(widest, positions=positions + 1, strips=strips + 1, banks=banks)
            for positions, strips in product(range(layout.positions), range(layout.strips))
        )
        shape = next(scan for scan in scans if Layout(design, scan).scan_cycles <= cycles)
        shapes = [shape]
        while shape.positions * shape.banks > 1:
            positions, banks = max(1, shape.positions - 1), max(1, shape.banks // 2)
            shapes.append(shape := replace(shape, positions=positions, banks=banks))
        return [*shapes, Geometry(sample_bytes=widest.sample_bytes)]

    def _queue_bits(self, shape: Geometry) -> tuple[int, ...]:
        """From the narrowest queue that drains a cell while the next is scanned, downwards."""
        widths = COUNTING_QUEUE_BITS if self._design.counts else QUEUE_BITS
        for count, bits in enumerate(widths):
            layout = Layout(self._design, replace(shape, queue_bits=bits))
            cell_cycles = len(self._design.cell_spans(0)[-1]) * self._design.stride[0]
            if layout.cell_chunks <= cell_cycles * layout.sweep_cycles:
                return widths[count::-1]
        return widths[::-1]


def _remedy(shares: dict[str, float] | Counter[str]) -> str:
    return _REMEDIES[max(shares.keys() & _REMEDIES.keys(), key=lambda part: (shares[part], part))]
