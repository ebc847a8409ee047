"""Stage 5: the A-unit array. Pool each stencil over a cell, and drain the cell in chunks."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Layout

from .counters import VERDICT_DELAY, tallies, verdicts
from .pipeline import delayed, register, tree
from .retina import place_layout
from .scanner import view_layout
from .stencils import Stencils


def chunk_layout(layout: Layout) -> data.StructLayout:
    """The `index`-th run of a bank's A-values in a cell, which may be its picture's `last`."""
    return data.StructLayout(
        {
            "values": layout.chunk_units * layout.design.activation.bits,
            "index": range(layout.cell_chunks),
            "cell": range(layout.design.cell_count),
            "last": 1,
        }
    )


def chunk_signature(layout: Layout) -> wiring.Signature:
    """A stream of chunks with no `ready`: the receiver must take every one.

    The receiver raises `room` while it can take `layout.queue_slack` more. In return the array's
    wide registers need no stall signal, which would be the slowest net of the design.
    """
    return wiring.Signature({"valid": Out(1), "payload": Out(chunk_layout(layout)), "room": In(1)})


class AUnitArray(wiring.Component):
    """One view a cycle. A cell drains to every bank at once while the next cell is scanned, and
    the next cell's last view waits until that drain is over."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        super().__init__(
            {
                "views": In(stream.Signature(view_layout(layout))),
                "chunks": Out(chunk_signature(layout)).array(len(layout.bank_stencils)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        layout, design, view = self._layout, self._layout.design, self.views.payload
        bits, chunks = layout.pool_bits, layout.cell_chunks

        may_close = Signal()
        cooldown = Signal(range(chunks))
        closing = self.views.valid & view.place.closes & may_close
        room = Cat(port.room for port in self.chunks).all()
        room = delayed(m, room, layout.banks_are_distant, "room", control=True)
        m.d.comb += self.views.ready.eq(may_close | ~view.place.closes)
        m.d.sync += may_close.eq(room & Mux(closing, chunks == 1, cooldown <= 1))
        with m.If(closing):
            m.d.sync += cooldown.eq(chunks - 1)
        with m.Elif(cooldown != 0):
            m.d.sync += cooldown.eq(cooldown - 1)

        # A stalled view is pooled again in each cycle. That is harmless to a maximum.
        shown = self.views.valid & self.views.ready if design.counts else self.views.valid
        lanes = []
        for lane in range(layout.positions):
            m.submodules[f"position_{lane}"] = stencils = Stencils(design)
            left = lane * design.stride[1] * design.s_bits
            width = design.window[1] * design.s_bits
            m.d.comb += [
                stencils.window.eq(Cat(row.as_value()[left:][:width] for row in view.s_units)),
                stencils.enabled.eq(shown & view.inside[lane]),
            ]
            lanes.append(stencils.values)
        delay = stencils.delay + 1
        place = place_layout(layout)(delayed(m, view.place.as_value(), delay, "place"))

        # After a reset, `restart` stays high until the pipeline is empty, which clears the pools.
        settling = Signal(delay, init=-1)
        m.d.sync += settling.eq(settling >> 1)
        about_to_close = delayed(m, closing, delay - 1, "closing", control=True)
        closed = Signal()
        restart = Signal(init=1)
        m.d.sync += [closed.eq(about_to_close), restart.eq(about_to_close | settling[0])]
        if design.counts:
            pools = tallies(m, layout, restart, lanes)
        else:
            pools = register(len(lanes[0]), "pools")
            m.d.sync += pools.eq(tree(self._larger, [Mux(restart, 0, pools), *lanes]))

        draining = Signal()
        index = register(range(chunks), "index")
        drained_place = register(place_layout(layout), "drained_place")
        final = index == chunks - 1
        m.d.sync += [draining.eq(closed | (draining & ~final)), index.eq(Mux(closed, 0, index + 1))]
        with m.If(closed):
            m.d.sync += drained_place.eq(place)

        # A chunk's counts are fetched in the cycle before its tallies reach the drain's end.
        coming = (
            Mux(closed, place.cell, drained_place.cell),
            Mux(closed, 0, index + 1)[: len(index)],
        )
        wait = VERDICT_DELAY if design.counts else 0
        valid = delayed(m, draining, wait, "valid", control=True)
        about = delayed(
            m, Cat(index, drained_place.cell, drained_place.last & final), wait, "about"
        )
        for bank, (port, own) in enumerate(zip(self.chunks, layout.bank_stencils, strict=True)):
            drain = register(len(own) * bits, f"drain_{bank}")
            shifted = drain[min(len(drain), layout.chunk_units * bits) :]
            m.d.sync += drain.eq(Mux(closed, pools[own.start * bits : own.stop * bits], shifted))
            chunk = port.payload
            values = verdicts(m, layout, bank, *coming, drain) if design.counts else drain
            m.d.comb += [
                port.valid.eq(valid),
                chunk.values.eq(values),
                Cat(chunk.index, chunk.cell, chunk.last).eq(about),
            ]
        return m

    def _larger(self, these: Value, those: Value) -> Value:
        """The maximum of two vectors of A-values, stencil by stencil."""
        bits = self._layout.design.activation.bits
        if bits == 1:
            return these | those
        pairs = (
            (these[at : at + bits], those[at : at + bits]) for at in range(0, len(these), bits)
        )
        return Cat(Mux(this > that, this, that) for this, that in pairs)
