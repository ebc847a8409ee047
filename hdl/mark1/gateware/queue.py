"""Stage 6: keep a picture's active A-units, and list them as often as the R-units ask."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from mark1.spec import Layout

from .a_units import chunk_layout, chunk_signature
from .fifo import read_out
from .lister import UnitLister
from .pipeline import ram
from .ports import units_signature


class UnitQueue(wiring.Component):
    """Stores only the chunks that have an active unit, and gives one unit a cycle, then an end.

    After an end has been taken, `replay` lists the same picture again and `release` goes on to
    the next. Units are numbered within the bank.
    """

    def __init__(self, layout: Layout, bank: int) -> None:
        self._layout, self._bank = layout, bank
        super().__init__(
            {
                "chunks": In(chunk_signature(layout)),
                "units": Out(units_signature(layout, bank)),
                "replay": In(1),
                "release": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        layout, chunk = self._layout, self.chunks.payload
        m.submodules.lister = lister = UnitLister(layout, self._bank)
        wiring.connect(m, lister.units, wiring.flipped(self.units))
        m.submodules.entries = entries = ram(chunk_layout(layout), layout.queue_depth)
        write_port = entries.write_port()
        read_port = entries.read_port()
        bits = exact_log2(layout.queue_depth)
        written = Signal(bits)
        picture_start = Signal(bits)
        read = Signal(bits)

        # Every chunk is written, but the pointer stays at an empty one, so the next replaces it.
        m.d.comb += [
            write_port.addr.eq(written),
            write_port.en.eq(self.chunks.valid),
            write_port.data.eq(chunk),
        ]
        with m.If(self.chunks.valid & (chunk.values.any() | chunk.last)):
            m.d.sync += written.eq(written + 1)
        used = Signal(bits)
        m.d.sync += [
            used.eq(written - picture_start),
            self.chunks.room.eq(used < layout.queue_depth - layout.queue_slack),
        ]

        paused = Signal()
        at_end = lister.chunks.valid & lister.chunks.payload.last
        read_out(m, read_port, read, (read != written) & ~paused & ~at_end, lister.chunks)
        with m.If(at_end):
            m.d.sync += paused.eq(1)
        with m.If(self.replay):
            m.d.sync += [paused.eq(0), read.eq(picture_start)]
        with m.If(self.release):
            m.d.sync += [paused.eq(0), picture_start.eq(read)]

        return m
