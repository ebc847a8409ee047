"""The sweeps that a sample gets, and the temperature of each."""

from typing import Any

from amaranth import Cat, Module, Mux
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design, Rule
from mark1.spec.feedback import COOLING_BITS, MAX_TEMPERATURE

from ..pipeline import register, registered
from ..ports import settings_layout


class Phases(wiring.Component):
    """In a sweep that is `updating`, units take the side of their thresholds; in one that is
    `teaching`, they are corrected. A design that does not settle does both in its only sweep.

    One that settles updates until nothing has `moved`. To learn, it teaches its picture; or by the
    delta rule it settles, teaches, settles with no unit held, and teaches the opposite.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        flags = ("updating", "teaching", "unlearning", "over")
        super().__init__(
            {
                "settings": In(settings_layout(design)),
                **{name: In(1) for name in ("learning", "start", "swept", "moved")},
                **{name: Out(1) for name in flags},
                "temperature": Out(range(MAX_TEMPERATURE + 1 if design.noisy else 1)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, settings = self._design, self.settings
        if not design.settles:
            m.d.comb += [self.updating.eq(1), self.teaching.eq(self.learning)]
            m.d.comb += self.temperature.eq(settings.temperature)
            m.d.sync += self.over.eq(self.swept | self.over & ~self.start)
            return m

        two_phases = (settings.rule == Rule.DELTA.code) & (Rule.DELTA in design.rules)
        left = register(len(settings.sweeps), "left")
        heat = register(len(self.temperature) + COOLING_BITS * design.noisy, "heat")
        cooled = registered(m, heat - settings.cooling, "cooled")
        is_last = registered(m, left[1:] == 0, "is_last")
        at_rest = registered(m, self.temperature == 0, "is_cold") & ~self.moved
        m.d.comb += [self.temperature.eq(heat[COOLING_BITS:]), self.updating.eq(~self.teaching)]
        with m.If(self.start | self.teaching):
            m.d.sync += left.eq(settings.sweeps)
            m.d.sync += heat.eq(settings.temperature.shift_left(COOLING_BITS))
        with m.Elif(self.swept):
            m.d.sync += [left.eq(left - 1), heat.eq(Mux(cooled[-1], 0, cooled))]
        with m.If(self.start):
            m.d.sync += Cat(self.unlearning, self.over).eq(0)
            m.d.sync += self.teaching.eq(self.learning & ~two_phases)
        with m.Elif(self.swept & self.teaching):
            m.d.sync += [self.teaching.eq(0), self.unlearning.eq(1)]
            m.d.sync += self.over.eq(self.unlearning | ~two_phases)
        with m.Elif(self.swept & (is_last | at_rest)):
            m.d.sync += [self.teaching.eq(self.learning), self.over.eq(~self.learning)]
        return m
