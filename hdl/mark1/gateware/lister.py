"""List the active A-units of one chunk after another, one a cycle."""

from dataclasses import dataclass
from operator import or_
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Layout

from .a_units import chunk_layout
from .pipeline import interleaved, register, tree
from .ports import units_signature
from .skid import Skid

_MOST_PARTS = 4
"""Parts that a stage chooses among. More would not fit a cycle, so stages are chained instead."""


@dataclass(frozen=True)
class _Piece:
    """Some A-values, which are the `index`-th such piece of their cell, or a picture's `end`."""

    valid: Value
    values: Value
    index: Value
    cell: Value
    end: Value


class UnitLister(wiring.Component):
    """A chain of stages, each of which holds a piece and passes on its non-zero parts in turn.

    Every chunk must have an active unit, or be a picture's last. No cycle is lost between chunks.
    Units are numbered within the bank, and an `end` follows the last chunk's units.
    """

    def __init__(self, layout: Layout, bank: int) -> None:
        self._layout = layout
        super().__init__(
            {
                "chunks": In(stream.Signature(chunk_layout(layout))),
                "units": Out(units_signature(layout, bank)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        chunk, design = self.chunks.payload, self._layout.design
        piece = _Piece(self.chunks.valid, chunk.values, chunk.index, chunk.cell, chunk.last)
        taken, units, stage = self.chunks.ready, self._layout.chunk_units, 0
        while stage == 0 or units > 1:
            parts, part_taken = min(units, _MOST_PARTS), Signal(name=f"part_taken_{stage}")
            piece = self._split(m, stage, piece, parts, taken, part_taken)
            taken, units, stage = part_taken, units // parts, stage + 1
            if stage == 1 and units > _MOST_PARTS:
                piece, taken = self._cut_stalls(m, piece, taken)

        listed = self.units
        if self._layout.banks_are_distant:
            # A stall could not come from the far side of the chip and cross the stages in a cycle.
            m.submodules.to_bank = to_bank = Skid(self.units.payload.shape())
            wiring.connect(m, to_bank.o, wiring.flipped(self.units))
            listed = to_bank.i
        unit = register(listed.payload.shape(), "unit")
        m.d.comb += [taken.eq(~listed.valid | listed.ready), listed.payload.eq(unit)]
        with m.If(taken):
            m.d.sync += [
                listed.valid.eq(piece.valid),
                unit.unit.eq(interleaved(piece.index, design.cell_count, piece.cell)),
                unit.value.eq(piece.values),
                unit.end.eq(piece.end),
            ]
        return m

    @staticmethod
    def _cut_stalls(m: Module, piece: _Piece, taken: Signal) -> tuple[_Piece, Signal]:
        """Buffer `piece`, since a stall could not cross three stages and the queue in one cycle."""
        fields = {name: len(getattr(piece, name)) for name in ("values", "index", "cell", "end")}
        m.submodules.skid = skid = Skid(data.StructLayout(fields))
        held = register(skid.o.payload.shape(), "held")
        valid = Signal()
        later_taken = Signal()
        m.d.comb += [
            skid.i.valid.eq(piece.valid),
            skid.i.payload.eq(Cat(getattr(piece, name) for name in fields)),
            taken.eq(skid.i.ready),
            skid.o.ready.eq(later_taken),
        ]
        with m.If(later_taken):
            m.d.sync += [valid.eq(skid.o.valid), held.eq(skid.o.payload)]
        return _Piece(valid, *(held[name] for name in fields)), later_taken

    @staticmethod
    def _split(
        m: Module, stage: int, piece: _Piece, parts: int, taken: Value, part_taken: Value
    ) -> _Piece:
        """Hold `piece` once it is `taken`, and give its first waiting part."""
        values, index, cell = (
            register(len(getattr(piece, name)), f"{name}_{stage}")
            for name in ("values", "index", "cell")
        )
        size = len(values) // parts
        waiting = register(parts, f"waiting_{stage}")
        end = register(1, f"end_{stage}")
        valid = Signal(name=f"valid_{stage}")
        first = Cat(waiting[n] & ~waiting[:n].any() for n in range(parts))
        later = waiting & ~first
        # Only the first stage can hold both active parts and the picture's end. It sends the end
        # after them as a piece of its own.
        end_waits = end & waiting.any() if stage == 0 else Const(0)

        # Even an empty stage stalls when the later ones do, which keeps the stall logic shallow.
        m.d.comb += taken.eq(part_taken & ~later.any() & ~end_waits)
        with m.If(taken):
            active = Cat(piece.values.word_select(n, size).any() for n in range(parts))
            m.d.sync += [
                valid.eq(piece.valid),
                waiting.eq(Mux(piece.valid, active, 0)),
                end.eq(piece.end),
                values.eq(piece.values),
                index.eq(piece.index),
                cell.eq(piece.cell),
            ]
        with m.Elif(part_taken):
            m.d.sync += waiting.eq(later)

        part = tree(or_, [Mux(first[n], values.word_select(n, size), 0) for n in range(parts)])
        number = tree(or_, [Mux(first[n], n, 0) for n in range(parts)])
        index = Cat(number[: (parts - 1).bit_length()], index)
        return _Piece(valid, part, index, cell, end & ~end_waits)
