"""A skid register, which cuts a chain of `ready` signals."""

from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from .pipeline import register


class Skid(wiring.Component):
    """Passes items straight through, and keeps one when `o` stalls, so `i.ready` is a register.

    Parameters
    ----------
    shape : shape-like
        The shape of an item.
    """

    def __init__(self, shape: Any) -> None:
        super().__init__({"i": In(stream.Signature(shape)), "o": Out(stream.Signature(shape))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        arriving = Value.cast(self.i.payload)
        kept = register(len(arriving), "kept")
        empty = Signal(init=1)
        m.d.comb += [
            self.i.ready.eq(empty),
            self.o.valid.eq(self.i.valid | ~empty),
            self.o.payload.eq(Mux(empty, arriving, kept)),
        ]
        m.d.sync += empty.eq(self.o.ready | ~self.o.valid)
        with m.If(empty):
            m.d.sync += kept.eq(arriving)
        return m
