"""Feedback to the next sample: the last one's state replaces the first S-units of its picture."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.packets import header_bytes

from ..pipeline import select


class Carrier(wiring.Component):
    """Passes the bytes of one sample, and those of the next once the first has been `answered`."""

    def __init__(self, design: Design) -> None:
        self._design = design
        super().__init__(
            {
                "i": In(stream.Signature(8)),
                "o": Out(stream.Signature(8)),
                "state": In(design.r_units),
                "answered": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self._design
        # Counted so that the picture's first byte is 0.
        count = Signal(
            range(-header_bytes(design), design.picture_bytes), init=-header_bytes(design)
        )
        waiting, replacing = Signal(), Signal()
        bits = [
            Cat(self.state[at : at + 8], self.i.payload[design.r_units - at :][:8])
            for at in range(0, design.r_units, 8)
        ]
        replaced = select(count[: (len(bits) - 1).bit_length()], bits)
        m.d.comb += [
            self.o.payload.eq(Mux(replacing, replaced, self.i.payload)),
            self.o.valid.eq(self.i.valid & ~waiting),
            self.i.ready.eq(self.o.ready & ~waiting),
        ]
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += count.eq(count + 1)
            m.d.sync += replacing.eq((count == -1) | replacing & (count != len(bits) - 1))
            with m.If(count == design.picture_bytes - 1):
                m.d.sync += [count.eq(count.init), waiting.eq(1)]
        with m.If(self.answered):
            m.d.sync += waiting.eq(0)
        return m
