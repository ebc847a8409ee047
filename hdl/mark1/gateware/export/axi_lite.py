"""AXI4-Lite in front of the register bus."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..pipeline import register
from ..ports import WORD_BITS, bus_signature
from .register_map import DROPPED, MISFITS, SEND_WEIGHTS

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
    whole word, or to a frozen core, changes nothing and is answered SLVERR.

    It holds the adapter's registers too. No output follows an input within a cycle.
    """

    def __init__(self, address_bits: int, *, frozen: bool) -> None:
        self._frozen = frozen
        super().__init__(
            {
                "axi": In(axi_lite_signature(address_bits)),
                "bus": Out(bus_signature(address_bits)),
                "dropped": In(1),
                "misfit": In(1),
                "send_weights": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        axi, bus = self.axi, self.bus
        address, word = register(len(bus.address), "address"), register(WORD_BITS, "word")
        m.d.comb += [bus.address.eq(address), bus.write_data.eq(word), axi.rdata.eq(word)]

        counters = {DROPPED: Signal(WORD_BITS, name="dropped_count")}
        counters[MISFITS] = Signal(WORD_BITS, name="misfit_count")
        for count, event in zip(counters.values(), (self.dropped, self.misfit), strict=True):
            with m.If(event):
                m.d.sync += count.eq(count + 1)

        can_write = axi.awvalid & axi.wvalid
        m.d.sync += self.send_weights.eq(0)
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
                m.d.sync += axi.bresp.eq(OKAY)
                m.next = "Respond"
                with m.If(axi.wstrb.all() & (address == SEND_WEIGHTS.word)):
                    m.d.sync += self.send_weights.eq(1)
                with m.Elif(axi.wstrb.all() & (not self._frozen)):
                    m.next = "Access"
                with m.Else():
                    m.d.sync += axi.bresp.eq(SLVERR)
            with m.State("Take read"):
                m.d.comb += axi.arready.eq(1)
                m.next = "Access"
                for entry, count in counters.items():
                    with m.If(address == entry.word):
                        m.d.sync += word.eq(count)
                        m.next = "Respond"
            with m.State("Access"):
                m.d.comb += bus.valid.eq(1)
                with m.If(bus.ready):
                    m.d.sync += word.eq(bus.read_data)
                    m.next = "Respond"
            with m.State("Respond"):
                m.d.comb += [axi.bvalid.eq(bus.write), axi.rvalid.eq(~bus.write)]
                with m.If(Mux(bus.write, axi.bready, axi.rready)):
                    m.next = "Idle"
        return m
