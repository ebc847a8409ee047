"""An encoder in front of the core."""

from collections.abc import Mapping
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design

from ..link.cobs import FRAME_BYTE
from ..pipeline import register
from .numbers import Number
from .passes import Join, Step, odometer


class EncoderStage(wiring.Component):
    """Turns a packet of a header byte and `count` raw numbers into the core's sample packet.

    The numbers pass through `steps`, of which the last gives S-values. `cycles` is an upper bound
    on a packet's time if nothing stalls, and `slowest_cycles` on the time between packets.
    If it `streams`, a picture is made from many packets, and takes the header of the last.
    """

    i: In(stream.Signature(FRAME_BYTE))
    o: Out(stream.Signature(FRAME_BYTE))

    def __init__(
        self, design: Design, number: Number, count: int, steps: Mapping[str, Step]
    ) -> None:
        self._design = design
        self._steps = {"numbers": Join(8, number.bits // 8, count), **steps}
        self.streams = any(step.passed is not None for step in steps.values())
        self.packet_bytes = 1 + count * number.bits // 8
        self.cycles = sum(step.cycles for step in self._steps.values()) + 9 * design.picture_bytes
        self.slowest_cycles = max(
            8 * design.picture_bytes, *(s.cycles for s in self._steps.values())
        )
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self._design
        header = register(8, "header")
        has_header = Signal()
        in_packet = Signal()
        items = stream.Signature(8).create(path=("raw",))
        m.d.comb += [
            items.payload.eq(self.i.payload.data),
            items.valid.eq(self.i.valid & in_packet),
            self.i.ready.eq(Mux(in_packet, items.ready, ~has_header)),
        ]
        with m.If(self.i.valid & self.i.ready):
            m.d.sync += in_packet.eq(~self.i.payload.last)
            with m.If(~in_packet):
                m.d.sync += [header.eq(self.i.payload.data), has_header.eq(1)]
        for name, step in self._steps.items():
            m.submodules[name] = step
            wiring.connect(m, items, step.i)
            items = step.o
            if step.passed is not None:
                with m.If(step.passed):
                    m.d.sync += has_header.eq(0)

        # S-values enter the top of the outgoing byte a bit at a time, and zeros after the last.
        out = register(FRAME_BYTE, "out")
        shift = Signal()
        take = Signal()
        s_units = design.retina[0] * design.retina[1]
        (_, bit), ends_picture = odometer(m, take, s_unit=s_units, bit=design.s_bits)
        _, ends_byte = odometer(m, shift, filled=8)
        m.d.comb += self.o.payload.eq(out)
        with m.If(self.o.ready):
            m.d.sync += self.o.valid.eq(0)
        with m.If(shift):
            m.d.sync += out.data.eq(Cat(out.data[1:], take & items.payload.bit_select(bit, 1)))
            m.d.sync += self.o.valid.eq(ends_byte)
        free = ~self.o.valid | self.o.ready
        with m.FSM():
            with m.State("Header"), m.If(free & has_header & (items.valid | (not self.streams))):
                m.d.sync += [out.eq(header), self.o.valid.eq(1), has_header.eq(0)]
                m.next = "Picture"
            with m.State("Picture"), m.If(free):
                m.d.comb += [take.eq(items.valid), shift.eq(items.valid)]
                m.d.comb += items.ready.eq(bit == design.s_bits - 1)
                with m.If(items.valid & ends_picture):
                    m.d.sync += out.last.eq(1)
                    m.next = "Padding"
                    with m.If(ends_byte):
                        m.next = "Header"
            with m.State("Padding"):
                m.d.comb += shift.eq(1)
                with m.If(ends_byte):
                    m.next = "Header"
        return m
