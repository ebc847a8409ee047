"""Feed a sample port that cannot take the SDRAM's words whole."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.packets import sample_bytes

from .sdram import WORD_BITS


class Narrower(wiring.Component):
    """Gives each record's words as bytes, the low one first, and drops the byte that pads it."""

    i: In(stream.Signature(WORD_BITS))
    o: Out(stream.Signature(8))

    def __init__(self, design: Design) -> None:
        self._sample_bytes = sample_bytes(design)
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        count, ends_sample = Signal(range(self._sample_bytes)), Signal()
        m.d.comb += [
            self.o.valid.eq(self.i.valid),
            self.o.payload.eq(self.i.payload.word_select(count[0], 8)),
            self.i.ready.eq(self.o.ready & (count[0] | ends_sample)),
        ]
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += [
                count.eq(Mux(ends_sample, 0, count + 1)),
                ends_sample.eq(count == self._sample_bytes - 2),
            ]
        return m
