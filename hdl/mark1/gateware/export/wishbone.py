"""Wishbone in front of the registers."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..pipeline import register
from ..ports import WORD_BITS
from .adapter_registers import access_signature


def wishbone_signature(address_bits: int) -> wiring.Signature:
    """Wishbone's signals, with a slave's names and the directions that they have at the master."""
    return wiring.Signature(
        {
            **{"cyc_i": Out(1), "stb_i": Out(1), "we_i": Out(1), "adr_i": Out(address_bits)},
            **{"sel_i": Out(4), "dat_i": Out(WORD_BITS), "dat_o": In(WORD_BITS)},
            **{"ack_o": In(1), "err_o": In(1)},
        }
    )


class Wishbone(wiring.Component):
    """A Wishbone B4 classic slave, addressed in words. A write of less than a whole word, or one
    that `bus` refuses, changes nothing and ends with `err_o`.

    An access that the master abandons is still carried out, but is not acknowledged.
    """

    def __init__(self, address_bits: int) -> None:
        super().__init__(
            {
                "port": In(wishbone_signature(address_bits)),
                "bus": Out(access_signature(address_bits)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        port, bus = self.port, self.bus
        address, word = register(len(bus.address), "address"), register(WORD_BITS, "word")
        m.d.comb += [bus.address.eq(address), bus.write_data.eq(word), port.dat_o.eq(word)]

        asking = port.cyc_i & port.stb_i
        awaited = Signal()
        refused = Signal()
        m.d.sync += awaited.eq(awaited & asking)
        with m.FSM():
            with m.State("Idle"), m.If(asking):
                m.d.sync += [address.eq(port.adr_i), word.eq(port.dat_i), bus.write.eq(port.we_i)]
                m.d.sync += [awaited.eq(1), refused.eq(1)]
                m.next = "Respond"
                with m.If(port.sel_i.all() | ~port.we_i):
                    m.next = "Access"
            with m.State("Access"):
                m.d.comb += bus.valid.eq(1)
                with m.If(bus.ready):
                    m.d.sync += [word.eq(bus.read_data), refused.eq(bus.refused)]
                    m.next = "Respond"
            with m.State("Respond"):
                m.d.comb += port.ack_o.eq(asking & awaited & ~refused)
                m.d.comb += port.err_o.eq(asking & awaited & refused)
                m.next = "Idle"
        return m
