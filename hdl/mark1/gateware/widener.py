"""Feed a core's wide sample port from a stream of bytes."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.packets import sample_bytes

from .pipeline import register


class Widener(wiring.Component):
    """Gathers each sample's bytes into beats, the first byte lowest. It takes a byte a cycle.

    A beat leaves in the cycle of its last byte, so a whole sample never waits in here.

    Parameters
    ----------
    design : Design
        Gives the length of a sample, whose last beat may be short.
    beat_bytes : int
        Bytes in a beat of `o`. With 1, this is mere wires.
    """

    def __init__(self, design: Design, beat_bytes: int) -> None:
        self._sample_bytes, self._beat_bytes = sample_bytes(design), beat_bytes
        super().__init__({"i": In(stream.Signature(8)), "o": Out(stream.Signature(8 * beat_bytes))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if self._beat_bytes == 1:
            wiring.connect(m, wiring.flipped(self.i), wiring.flipped(self.o))
            return m

        count = Signal(range(self._sample_bytes))
        ends_sample = Signal()
        filled = Signal(self._beat_bytes - 1)
        held = register(8 * len(filled), "held")
        lanes = [Mux(full, held.word_select(n, 8), self.i.payload) for n, full in enumerate(filled)]
        ends_beat = filled[-1] | ends_sample
        m.d.sync += held.eq(Cat(lanes))
        m.d.comb += [
            self.o.payload.eq(Cat(*lanes, self.i.payload)),
            self.o.valid.eq(self.i.valid & ends_beat),
            self.i.ready.eq(self.o.ready | ~ends_beat),
        ]
        with m.If(self.i.valid & self.i.ready):
            m.d.sync += [
                count.eq(Mux(ends_sample, 0, count + 1)),
                ends_sample.eq(count == self._sample_bytes - 2),
                filled.eq(Mux(ends_beat, 0, Cat(1, filled))),
            ]
        return m
