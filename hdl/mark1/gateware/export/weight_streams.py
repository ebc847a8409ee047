"""All the weights as one packet, out and in, for a core that has no processor beside it."""

from typing import Any

from amaranth import Cat, Module, Signal, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.registers import address_bits, page_bits

from ..ports import bus_signature


def beat_bits(bits: int) -> int:
    """The width of the narrowest beat of 8, 16, 32... bits that holds so many bits."""
    return max(8, 1 << (bits - 1).bit_length())


def weight_layout(design: Design) -> data.StructLayout:
    return data.StructLayout({"data": signed(beat_bits(design.weight_bits)), "last": 1})


class WeightStreams(wiring.Component):
    """Moves the weights between streams and the core's `bus`: R-unit by R-unit, each bias last.

    A pulse of `send` starts a packet on `o`. A packet on `i` is written as it comes; if its length
    is wrong, `misfit` pulses, and the next packet starts at the first weight again. `busy` asks
    that samples be held back, and nothing moves until `may_start` says that none is inside.

    Parameters
    ----------
    design : Design
        The design of the core whose `bus` this drives.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        super().__init__(
            {
                "i": In(stream.Signature(weight_layout(design))),
                "o": Out(stream.Signature(weight_layout(design))),
                "send": In(1),
                "busy": Out(1),
                "may_start": In(1),
                "misfit": Out(1),
                "bus": Out(bus_signature(address_bits(design))),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, bus = self._design, self.bus
        a_unit = Signal(page_bits(design))
        page = Signal(range(design.r_units + 1), init=1)
        at_bias = a_unit == design.a_units
        final = at_bias & (page == design.r_units)
        weight = Signal(signed(design.weight_bits), reset_less=True)
        wanted = Signal()
        m.d.sync += [wanted.eq(wanted | self.send), self.misfit.eq(0)]
        m.d.comb += [
            bus.address.eq(Cat(a_unit, page)),
            bus.write_data.eq(self.i.payload.data),
            self.o.payload.data.eq(weight),
            self.o.payload.last.eq(final),
        ]

        def go_on() -> None:
            m.d.sync += a_unit.eq(a_unit + 1)
            with m.If(at_bias):
                m.d.sync += [a_unit.eq(0), page.eq(page + 1)]

        with m.FSM() as fsm:
            with m.State("Idle"):
                m.d.sync += [a_unit.eq(0), page.eq(1)]
                with m.If(self.may_start & wanted):
                    m.d.sync += wanted.eq(0)
                    m.next = "Read"
                with m.Elif(self.may_start & self.i.valid):
                    m.next = "Write"
            with m.State("Read"):
                m.d.comb += bus.valid.eq(1)
                with m.If(bus.ready):
                    m.d.sync += weight.eq(bus.read_data)
                    m.next = "Give"
            with m.State("Give"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready):
                    go_on()
                    m.next = "Read"
                    with m.If(final):
                        m.next = "Idle"
            with m.State("Write"):
                m.d.comb += [
                    bus.valid.eq(self.i.valid),
                    bus.write.eq(1),
                    self.i.ready.eq(bus.ready),
                ]
                with m.If(bus.ready):
                    go_on()
                    m.d.sync += self.misfit.eq(self.i.payload.last != final)
                    with m.If(self.i.payload.last):
                        m.next = "Idle"
                    with m.Elif(final):
                        m.next = "Skip the rest"
            with m.State("Skip the rest"):
                m.d.comb += self.i.ready.eq(1)
                with m.If(self.i.valid & self.i.payload.last):
                    m.next = "Idle"
        m.d.comb += self.busy.eq(~fsm.ongoing("Idle") | wanted | self.i.valid)
        return m
