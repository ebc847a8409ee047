"""Turn each PACKED request into the SAMPLE requests that it stands for."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.packets import sample_bytes
from mark1.spec.protocol import LENGTH_BYTES, MASK_BITS, PACKED, SEQUENCE_BYTES, Kind

from ..pipeline import register
from ..skid import Skid
from .cobs import FRAME_BYTE


class Expander(wiring.Component):
    """Passes other requests on as they are. It gives a byte a cycle, and a mask takes a cycle.

    If a request ends inside a sample, the rest of that sample is zeros. `idle` is high while no
    request is inside.
    """

    i: In(stream.Signature(FRAME_BYTE))
    o: Out(stream.Signature(FRAME_BYTE))
    idle: Out(1)

    def __init__(self, design: Design) -> None:
        self._sample_bytes = sample_bytes(design)
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        # Registers on both sides keep the buffer's memory and the core's stalls out of each path.
        m.submodules.skid = skid = Skid(FRAME_BYTE)
        wiring.connect(m, skid.o, wiring.flipped(self.o))
        item, waits, take = register(FRAME_BYTE, "item"), Signal(), Signal()
        m.d.comb += self.i.ready.eq(~waits | take)
        with m.If(self.i.ready):
            m.d.sync += [item.eq(self.i.payload), waits.eq(self.i.valid)]

        out, room = register(FRAME_BYTE, "out"), skid.i.ready
        m.d.comb += skid.i.payload.eq(out)
        with m.If(room):
            m.d.sync += skid.i.valid.eq(0)

        def give(byte: Any, last: Any = 0) -> None:
            m.d.sync += [skid.i.valid.eq(1), out.data.eq(byte), out.last.eq(last)]

        sequence, mask = register(8 * SEQUENCE_BYTES, "sequence"), register(MASK_BITS, "mask")
        count = register(range(max(self._sample_bytes, MASK_BITS)), "count")
        ends_sample, ended = register(1, "ends_sample"), register(1, "ended")
        with m.If(take & waits):
            m.d.sync += ended.eq(item.last)

        with m.FSM() as fsm:
            with m.State("Opcode"), m.If(waits & room):
                m.d.comb += take.eq(1)
                m.d.sync += count.eq(0)
                with m.If(item.data == PACKED):
                    m.next = "Header"
                with m.Else():
                    give(item.data)
                    m.next = "Pass"
            with m.State("Pass"), m.If(waits & room):
                m.d.comb += take.eq(1)
                give(item.data, item.last)
                with m.If(item.last):
                    m.next = "Opcode"
            with m.State("Header"), m.If(waits):
                m.d.comb += take.eq(1)
                m.d.sync += count.eq(count + 1)
                with m.If(count[:3] < SEQUENCE_BYTES):
                    m.d.sync += sequence.eq(Cat(sequence[8:], item.data))
                with m.If(count[:3] == SEQUENCE_BYTES + LENGTH_BYTES - 1):
                    m.next = "Sample"
            with m.State("Sample"), m.If(room):
                give(Kind.SAMPLE)
                m.d.sync += [count.eq(0), ends_sample.eq(0)]
                m.next = "Sequence 0"
            for place in range(SEQUENCE_BYTES):
                with m.State(f"Sequence {place}"), m.If(room):
                    give(sequence.word_select(place, 8))
                    m.next = f"Sequence {place + 1}" if place + 1 < SEQUENCE_BYTES else "Mask"
            with m.State("Mask"), m.If(waits | ended):
                m.d.comb += take.eq(~ended)
                m.d.sync += mask.eq(item.data)
                m.next = "Bytes"
            sent = mask[0] & ~ended
            with m.State("Bytes"), m.If(room & (waits | ~sent)):
                m.d.comb += take.eq(sent)
                give(Mux(sent, item.data, 0), ends_sample)
                m.d.sync += [
                    mask.eq(mask >> 1),
                    count.eq(count + 1),
                    ends_sample.eq(count == self._sample_bytes - 2),
                ]
                with m.If(ends_sample):
                    m.next = "Next"
                with m.Elif(count % MASK_BITS == MASK_BITS - 1):
                    m.next = "Mask"
            with m.State("Next"):
                m.d.sync += sequence.eq(sequence + 1)
                m.next = "Sample"
                with m.If(ended):
                    m.next = "Opcode"
        m.d.comb += self.idle.eq(fsm.ongoing("Opcode") & ~waits & ~skid.o.valid)
        return m
