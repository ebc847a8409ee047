"""Where Yosys will put each memory. It takes the cheapest mapping, by the costs repeated here."""

from dataclasses import dataclass
from typing import NamedTuple

from .chips import BLOCK_RAMS, CELLS, SPRAMS, Family


class _Shape(NamedTuple):
    resource: str
    depth: int
    width: int
    byte: int
    """Bits under one write enable. Slices of a deep memory can share a block in whole bytes."""
    cost: int


_ICE40 = tuple(_Shape(BLOCK_RAMS, 4096 // width, width, 1, 64) for width in (2, 4, 8, 16))
_SPRAM = _Shape(SPRAMS, 16384, 16, 4, 2048)
_BLOCKS_OF_18K = tuple(
    _Shape(BLOCK_RAMS, 16384 >> n, width, min(width, 9), 128)
    for n, width in enumerate((1, 2, 4, 9, 18, 36))
)
_LUT_RAM = _Shape(CELLS, 16, 4, 4, 4)
_MUX_COST = 0.5
_PORT_COST = 2
_ROM_BIT_COST = 1 / 16


@dataclass(frozen=True)
class Mapping:
    resource: str
    blocks: int = 0
    """Block RAMs, SPRAMs, or LUT RAMs of 16 x 4 bits."""
    mux_bits: int = 0
    """Two-way choices between slices, on the way out."""
    register_bits: int = 0
    """Bits kept in flip-flops."""


def map_memory(
    family: Family, width: int, depth: int, ram_style: str | None = None, *, read_only: bool = False
) -> Mapping:
    shapes = _ICE40 if family is Family.ICE40 else (_LUT_RAM, *_BLOCKS_OF_18K)
    options: list[tuple[float, Mapping]] = []
    if ram_style is None:
        bit_cost = _ROM_BIT_COST if read_only else 1
        options.append((width * depth * bit_cost, Mapping(CELLS, register_bits=width * depth)))
    for shape in (_SPRAM,) if ram_style == "huge" else shapes:
        if (ram_style or read_only) and shape is _LUT_RAM:
            continue
        slices = -(-depth // shape.depth)
        blocks = -(-slices * (width + -width % shape.byte) // shape.width)
        mux_bits = (slices - 1) * width
        cost = blocks * shape.cost + _MUX_COST * (mux_bits + slices * (slices > 1)) + _PORT_COST
        options.append((cost, Mapping(shape.resource, blocks, mux_bits)))
    return min(options, key=lambda option: option[0])[1]
