"""Tell the host which weights the device powered up with, and whether it still has them."""

from typing import Any

from amaranth import Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design, Register
from mark1.spec.preset import TAG, UNCHANGED
from mark1.spec.registers import address_bits, page_bits

from ..pipeline import register, select
from ..ports import bus_signature


class PresetTag(wiring.Component):
    """Passes the bus on, and gives the words TAG and UNCHANGED, where the core reads as 0.

    Weights that are `built_in` are there from power-up, and a reset neither clears nor restores
    them. `learned` is the core's pulse.
    """

    def __init__(self, design: Design, tag: bytes, *, built_in: bool) -> None:
        self._design, self._tag, self._built_in = design, tag, built_in
        bus = bus_signature(address_bits(design))
        super().__init__({"i": In(bus), "o": Out(bus), "learned": In(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bus, address = self.i, self.i.address
        wiring.connect(m, wiring.flipped(bus), wiring.flipped(self.o))
        unchanged = Signal(init=self._built_in, reset_less=self._built_in)
        is_mine, is_flag = address[4:] == TAG >> 4, (address & UNCHANGED - TAG).any()
        tag = select(address[:3], [Const(byte, 8) for byte in self._tag])
        word = register(8, "word")
        with m.If(bus.valid):
            m.d.sync += word.eq(Mux(is_mine, Mux(is_flag, unchanged, tag), 0))
        m.d.comb += bus.read_data.eq(self.o.read_data | word)

        changes = address[page_bits(self._design) :].any() | (address == Register.CLEAR)
        with m.If(self.learned | bus.valid & bus.write & changes):
            m.d.sync += unchanged.eq(0)
        with m.Elif(bus.valid & bus.write & is_mine):
            m.d.sync += unchanged.eq(1)
        return m
