"""Feed a core's wide sample port from a stream of bytes."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.packets import sample_bytes

from .pipeline import register


class Widener(wiring.Component):
    """Gathers each sample's bytes into beats, the first byte lowest. It takes an item a cycle.

    A beat leaves in the cycle of its last item, so a whole sample never waits in here.

    Parameters
    ----------
    design : Design
        Gives the length of a sample, whose last beat may be short.
    beat_bytes : int
        Bytes in a beat of `o`. With as many as in an item, this is mere wires.
    item_bytes : int, default=1
        Bytes in an item of `i`, which must divide `beat_bytes`. A sample starts on a new item.
    """

    def __init__(self, design: Design, beat_bytes: int, item_bytes: int = 1) -> None:
        self._sample_items = -(-sample_bytes(design) // item_bytes)
        self._beat_items = beat_bytes // item_bytes
        super().__init__(
            {"i": In(stream.Signature(8 * item_bytes)), "o": Out(stream.Signature(8 * beat_bytes))}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if self._beat_items == 1:
            wiring.connect(m, wiring.flipped(self.i), wiring.flipped(self.o))
            return m

        count = Signal(range(self._sample_items))
        ends_sample = Signal(init=self._sample_items == 1)
        filled = Signal(self._beat_items - 1)
        bits = len(self.i.payload)
        held = register(bits * len(filled), "held")
        lanes = [
            Mux(full, held.word_select(n, bits), self.i.payload) for n, full in enumerate(filled)
        ]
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
                ends_sample.eq(count == (self._sample_items - 2) % self._sample_items),
                filled.eq(Mux(ends_beat, 0, Cat(1, filled))),
            ]
        return m
