"""Tell the host what a device has beyond the plain protocol."""

from typing import Any

from amaranth import Module, Mux
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.protocol import FEATURES, Feature
from mark1.spec.registers import address_bits

from ..pipeline import register
from ..ports import bus_signature


class Features(wiring.Component):
    """Passes the bus on, and gives `features` at the word FEATURES, where the core reads as 0."""

    def __init__(self, design: Design, features: Feature) -> None:
        self._features = features
        bus = bus_signature(address_bits(design))
        super().__init__({"i": In(bus), "o": Out(bus)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        wiring.connect(m, wiring.flipped(self.i), wiring.flipped(self.o))
        asked = register(1, "asked")
        with m.If(self.i.valid):
            m.d.sync += asked.eq(self.i.address == FEATURES)
        m.d.comb += self.i.read_data.eq(self.o.read_data | Mux(asked, int(self._features), 0))
        return m
