"""The R-units' bits, and in a design that settles the list of inputs that they make."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Layout

from ..pipeline import register
from ..ports import units_signature


class State(wiring.Component):
    """The bits are a ring, so that no unit needs a multiplexer: `bits[0]` is that of `unit`, and
    `shift` replaces it with `bit` and moves on to the next. After a whole turn, unit 0 is first.

    `list_all` gives every unit as a value of 1 or -1, in one turn of the ring, and then the bias.
    `list_flip` gives the unit that was last shifted, twice, which is what its flip adds to a score.
    """

    def __init__(self, layout: Layout) -> None:
        self._count, self._settles = layout.design.r_units, layout.design.settles
        ports = {"shift": In(1), "bit": In(1), "bits": Out(self._count)}
        lists = {"list_all": In(1), "list_flip": In(1), "units": Out(units_signature(layout, 0))}
        super().__init__(
            ports | {"unit": Out(range(self._count))} | (lists if self._settles else {})
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        count, turn = self._count, Signal()
        ring, shifted = register(count, "ring"), register(len(self.unit), "shifted")
        m.d.comb += self.bits.eq(ring)
        with m.If(self.shift | turn):
            m.d.sync += ring.eq(Cat(ring[1:], Mux(self.shift, self.bit, ring[0])))
            m.d.sync += [self.unit.eq(Mux(self.unit == count - 1, 0, self.unit + 1))]
            m.d.sync += shifted.eq(self.unit)
        if not self._settles:
            return m

        # The listed unit is the one that the ring has just moved past.
        item, left = self.units.payload, Signal(range(count + 1))
        is_bias, is_flip, flipping = Signal(), Signal(), Signal()
        turning, ending = Signal(), Signal()
        free = ~self.units.valid | self.units.ready
        m.d.comb += [
            turn.eq(turning & free),
            item.unit.eq(Mux(is_bias, count, shifted)),
            item.value.eq(Mux(is_bias | ring[-1], 1, -1)),
            item.end.eq(is_bias | is_flip),
        ]
        with m.If(free):
            m.d.sync += self.units.valid.eq(turning | ending | flipping)
            m.d.sync += [is_bias.eq(ending), is_flip.eq(flipping), ending.eq(0), flipping.eq(0)]
        with m.If(turn):
            m.d.sync += left.eq(left - 1)
            with m.If(left == 1):
                m.d.sync += [turning.eq(0), ending.eq(1)]
        with m.If(self.list_all):
            m.d.sync += [turning.eq(1), left.eq(count)]
        with m.If(self.list_flip):
            m.d.sync += [self.units.valid.eq(1), flipping.eq(1)]
        return m
