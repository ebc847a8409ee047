"""Stage 6: keep a picture's active A-units, and list them as often as the R-units ask."""

from typing import Any

from amaranth import Module, ResetInserter, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from mark1.spec import Layout

from .a_units import chunk_layout, chunk_signature
from .fifo import read_out, unread
from .lister import UnitLister
from .pipeline import ram, register
from .ports import units_signature


class UnitQueue(wiring.Component):
    """Stores only the chunks that have an active unit, and gives one unit a cycle, then an end.

    After an end has been taken, `replay` lists the same picture again and `release` goes on to
    the next. Units are numbered within the bank.

    In a core that scores ahead, the next picture follows unasked, but no third before `release`.
    `replay` may then come at any time. It drops what was being listed, and starts again from the
    first picture that has not been released.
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
        lister = UnitLister(layout, self._bank)
        m.submodules.lister = ResetInserter(self.replay)(lister) if layout.scores_ahead else lister
        wiring.connect(m, lister.units, wiring.flipped(self.units))
        m.submodules.entries = entries = ram(chunk_layout(layout), layout.queue_depth)
        write_port = entries.write_port()
        read_port = entries.read_port()
        bits = exact_log2(layout.queue_depth)
        written = Signal(bits)
        picture_start = Signal(bits)
        read = Signal(bits)

        # Every chunk is written, but the pointer stays at an empty one, so the next replaces it.
        worth_keeping = Signal()
        m.d.comb += [
            write_port.addr.eq(written + worth_keeping),
            write_port.en.eq(self.chunks.valid),
            write_port.data.eq(chunk),
        ]
        used = Signal(bits)
        m.d.sync += [
            worth_keeping.eq(self.chunks.valid & (chunk.values.any() | chunk.last)),
            written.eq(write_port.addr),
            used.eq(written - picture_start),
            self.chunks.room.eq(used < layout.queue_depth - layout.queue_slack),
        ]

        paused = Signal()
        at_end = lister.chunks.valid & lister.chunks.payload.last
        reading = Signal()
        stocked = unread(m, read, reading, written)
        available = stocked & ~paused & ~at_end
        read_out(m, read_port, read, available, lister.chunks)
        m.d.comb += reading.eq(available & read_port.en)
        with m.If(at_end):
            m.d.sync += paused.eq(1)
        if layout.scores_ahead:
            ahead = Signal()
            next_start = register(bits, "next_start")
            with m.If(paused & ~at_end & ~ahead):
                m.d.sync += [paused.eq(0), ahead.eq(1), next_start.eq(read)]
            with m.If(self.release):
                m.d.sync += [ahead.eq(0), picture_start.eq(next_start)]
            with m.If(self.replay):
                m.d.sync += [ahead.eq(0), lister.chunks.valid.eq(0)]
        else:
            with m.If(self.release):
                m.d.sync += [paused.eq(0), picture_start.eq(read)]
        with m.If(self.replay):
            m.d.sync += [paused.eq(0), read.eq(picture_start)]
            # Only a core that scores ahead can replay with no picture in the queue.
            m.d.sync += stocked.eq(not layout.scores_ahead)
        return m
