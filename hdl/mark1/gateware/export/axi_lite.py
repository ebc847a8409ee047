"""AXI4-Lite in front of the registers."""

from typing import Any

from amaranth import Module, Mux
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..pipeline import register
from ..ports import WORD_BITS
from .adapter_registers import access_signature

OKAY, SLVERR = 0, 2
_BYTE_ADDRESS_BITS = 2


def axi_lite_signature(word_address_bits: int) -> wiring.Signature:
    """AXI4-Lite's signals, with the directions that they have at the manager."""
    address = word_address_bits + _BYTE_ADDRESS_BITS
    return wiring.Signature(
        {
            **{"awaddr": Out(address), "awvalid": Out(1), "awready": In(1)},
            **{"wdata": Out(WORD_BITS), "wstrb": Out(4), "wvalid": Out(1), "wready": In(1)},
            **{"bresp": In(2), "bvalid": In(1), "bready": Out(1)},
            **{"araddr": Out(address), "arvalid": Out(1), "arready": In(1)},
            **{"rdata": In(WORD_BITS), "rresp": In(2), "rvalid": In(1), "rready": Out(1)},
        }
    )


class AxiLite(wiring.Component):
    """One access at a time; reads and writes that both wait take turns. A write of less than a
    whole word, or one that `bus` refuses, changes nothing and is answered SLVERR.

    No output follows an input within a cycle.
    """

    def __init__(self, address_bits: int) -> None:
        super().__init__(
            {
                "port": In(axi_lite_signature(address_bits)),
                "bus": Out(access_signature(address_bits)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        axi, bus = self.port, self.bus
        address, word = register(len(bus.address), "address"), register(WORD_BITS, "word")
        m.d.comb += [bus.address.eq(address), bus.write_data.eq(word), axi.rdata.eq(word)]

        can_write = axi.awvalid & axi.wvalid
        with m.FSM():
            with m.State("Idle"):
                with m.If(can_write & ~(axi.arvalid & bus.write)):
                    m.d.sync += [address.eq(axi.awaddr[_BYTE_ADDRESS_BITS:]), word.eq(axi.wdata)]
                    m.d.sync += bus.write.eq(1)
                    m.next = "Take write"
                with m.Elif(axi.arvalid):
                    m.d.sync += [address.eq(axi.araddr[_BYTE_ADDRESS_BITS:]), bus.write.eq(0)]
                    m.next = "Take read"
            with m.State("Take write"):
                m.d.comb += [axi.awready.eq(1), axi.wready.eq(1)]
                m.d.sync += axi.bresp.eq(Mux(axi.wstrb.all(), OKAY, SLVERR))
                m.next = "Respond"
                with m.If(axi.wstrb.all()):
                    m.next = "Access"
            with m.State("Take read"):
                m.d.comb += axi.arready.eq(1)
                m.next = "Access"
            with m.State("Access"):
                m.d.comb += bus.valid.eq(1)
                with m.If(bus.ready):
                    m.d.sync += word.eq(bus.read_data)
                    m.d.sync += axi.bresp.eq(Mux(bus.refused, SLVERR, OKAY))
                    m.next = "Respond"
            with m.State("Respond"):
                m.d.comb += [axi.bvalid.eq(bus.write), axi.rvalid.eq(~bus.write)]
                with m.If(Mux(bus.write, axi.bready, axi.rready)):
                    m.next = "Idle"
        return m
