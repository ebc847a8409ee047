"""At power-up, play a host's frames from the flash into the link."""

from typing import Any

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import Out

from mark1.spec.flash import Command
from mark1.spec.preset import RECORDING_ADDRESS

from ..pipeline import register
from ..store import FLASH

_HEADER = bytes([Command.READ]) + RECORDING_ADDRESS.to_bytes(3)
_FIRST_DATA = 64
"""Byte times from the one that wakes the flash. It needs 3 microseconds, and gets 1,000 cycles."""


class Player(wiring.Component):
    """Gives the `length` bytes at RECORDING_ADDRESS, and is `playing` until then.

    It reads on one line, which every flash can do with no setting up. The store's reader needs
    quad mode, which each maker turns on in its own way. A byte takes 18 cycles.
    """

    flash: Out(FLASH)
    bytes: Out(stream.Signature(8))
    playing: Out(1, init=1)

    def __init__(self, length: int) -> None:
        self._length = length
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        flash, last = self.flash, _FIRST_DATA + self._length
        clocks = Signal(range(8 * last + 8))
        bit, byte = clocks[:3], clocks[3:]
        high, moving, in_data = Signal(), Signal(), Signal()
        waking, reading = Signal(init=1), Signal()
        received = register(8, "received")
        wake, header = Const(Command.WAKE, 8), Const(int.from_bytes(_HEADER), 8 * len(_HEADER))
        line_0 = waking & wake.bit_select(~bit, 1) | reading & header.bit_select(~clocks[:5], 1)
        m.d.comb += [
            self.bytes.payload.eq(received),
            flash.dq_o.eq(Cat(line_0, Const(0b110, 3))),
            flash.dq_oe.eq(Cat(flash.enable, 0, flash.enable, flash.enable)),
        ]
        m.d.sync += [
            flash.cs.eq((waking | reading) & self.playing),
            flash.enable.eq(self.playing | flash.cs),
            # Each byte starts a cycle late, so the select changes only while the clock is low.
            moving.eq(self.playing & ~(high & bit.all()) & ~self.bytes.valid),
            high.eq(moving & ~high),
            flash.clk.eq(moving & ~high & flash.cs & self.playing),
        ]
        with m.If(self.bytes.ready):
            m.d.sync += self.bytes.valid.eq(0)
        with m.If(high):
            m.d.sync += [clocks.eq(clocks + 1), received.eq(Cat(flash.dq_i[1], received))]
            with m.If(bit.all()):
                m.d.sync += [waking.eq(0), self.bytes.valid.eq(in_data)]
                with m.If(byte[:6] == _FIRST_DATA - len(_HEADER) - 1):
                    m.d.sync += reading.eq(1)
                with m.If(byte[:6].all()):
                    m.d.sync += in_data.eq(1)
        with m.If(((byte & last) == last) & ~self.bytes.valid):
            m.d.sync += self.playing.eq(0)
        return m
