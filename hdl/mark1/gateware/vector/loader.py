"""The way in to a design that settles. Its picture is the R-units' first state, so it needs no
retina and no A-units."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.packets import vector_bytes

from ..pipeline import ram, register
from ..ports import header_layout


class Loader(wiring.Component):
    """Takes a sample only while `free`, a bit a cycle. It keeps which units are held, and gives the
    picture as `bit`, with `shift` for each unit. The header follows, and stays until it is taken.

    `held` is that of the `unit` of the cycle before.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        super().__init__(
            {
                "samples": In(stream.Signature(8)),
                "headers": Out(stream.Signature(header_layout(design))),
                "free": In(1),
                "shift": Out(1),
                "bit": Out(1),
                "unit": In(range(design.r_units)),
                "held": Out(1),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        units, samples = self._design.r_units, self.samples
        places = 8 * vector_bytes(self._design)
        m.submodules.held = held = ram(1, places)
        write_port, read_port = held.write_port(), held.read_port()
        byte, place, in_picture = register(8, "byte"), Signal(range(places)), Signal()
        m.d.comb += [
            write_port.addr.eq(place),
            write_port.data.eq(byte[0]),
            read_port.addr.eq(self.unit),
            self.held.eq(read_port.data),
        ]
        m.d.sync += [self.shift.eq(0), self.bit.eq(byte[0])]
        with m.FSM() as fsm:
            with m.State("Header"):
                m.d.comb += samples.ready.eq(self.free)
                m.d.sync += self.headers.payload.eq(samples.payload)
                with m.If(samples.valid & self.free):
                    m.next = "Byte"
            with m.State("Byte"):
                m.d.comb += samples.ready.eq(1)
                m.d.sync += byte.eq(samples.payload)
                with m.If(samples.valid):
                    m.next = "Bits"
            with m.State("Bits"):
                m.d.comb += write_port.en.eq(~in_picture)
                m.d.sync += [byte.eq(byte[1:]), place.eq(place + 1)]
                m.d.sync += self.shift.eq(in_picture & (place < units))
                with m.If(place[:3].all()):
                    m.next = "Byte"
                with m.If(place == places - 1):
                    m.d.sync += [place.eq(0), in_picture.eq(~in_picture)]
                    with m.If(in_picture):
                        m.next = "Whole"
            with m.State("Whole"):
                m.d.comb += self.headers.valid.eq(1)
                with m.If(self.headers.ready):
                    m.next = "Header"
        m.d.comb += self.busy.eq(~fsm.ongoing("Header"))
        return m
