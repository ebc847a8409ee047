"""Stage 9: find the best two scores, and from them the answer."""

from typing import Any

from amaranth import Const, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design, Readout
from mark1.spec.packets import CLASS_BITS, NO_CLASS_CODE, lead_bits

from .pipeline import delayed, less, register, registered
from .ports import score_layout, settings_layout


def ranking_layout(design: Design) -> data.StructLayout:
    r_unit = range(design.r_units)
    return data.StructLayout(
        {"choice": CLASS_BITS, "lead": signed(lead_bits(design)), "best": r_unit, "second": r_unit}
    )


class ReadoutUnit(wiring.Component):
    """Takes a score every other cycle: one to compare it, one to keep it. The first wins a tie.

    `done` pulses when `ranking` is ready, which then stays until after the next `start`. In a
    design that rejects, the choice and `done` come a cycle after the lead.
    """

    delay = 3
    """Cycles from the last score to `done`: to compare it, to keep it, and to work out the lead."""

    def __init__(self, design: Design) -> None:
        self._design = design
        super().__init__(
            {
                "start": In(1),
                "reject": In(settings_layout(design)["reject"].shape),
                "score": In(score_layout(design)),
                "ranking": Out(ranking_layout(design)),
                "done": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, score = self._design, self.score
        ranking = register(ranking_layout(design), "found")
        best, second = (register(score.excess.shape(), name) for name in ("best", "second"))
        delay = self.delay + design.rejects
        m.d.comb += [
            self.ranking.eq(ranking),
            self.done.eq(delayed(m, score.valid & score.last, delay, "done", control=True)),
        ]
        if design.rejects:
            too_close = less(ranking.lead, self.reject)
            if design.r_units == 1:
                too_close &= less(registered(m, -self.reject, "negated_reject"), ranking.lead)
            with m.If(registered(m, too_close, "too_close")):
                m.d.comb += self.ranking.choice.eq(NO_CLASS_CODE)

        if design.r_units == 1:
            with m.If(score.valid):
                m.d.sync += best.eq(score.excess)
            m.d.sync += [ranking.choice.eq(best > 0), ranking.lead.eq(best)]
            return m

        beats_best = Signal()
        beats_second = Signal()
        m.d.sync += [
            beats_best.eq(score.valid & less(best, score.excess)),
            beats_second.eq(score.valid & less(second, score.excess)),
        ]
        with m.If(beats_best):
            m.d.sync += [best.eq(score.excess), ranking.best.eq(score.r_unit)]
        with m.If(beats_second):
            m.d.sync += [
                second.eq(Mux(beats_best, best, score.excess)),
                ranking.second.eq(Mux(beats_best, ranking.best, score.r_unit)),
            ]
        with m.If(self.start):
            below_any_score = Const(1 << (design.score_bits - 1), signed(design.score_bits))
            m.d.sync += [best.eq(below_any_score), second.eq(below_any_score)]

        alone = (best > 0) & (second <= 0) if design.readout is Readout.THRESHOLD else 1
        m.d.sync += ranking.choice.eq(Mux(alone, ranking.best, NO_CLASS_CODE))
        # The lead is never negative, so its top bits are left zero, which saves logic.
        m.d.sync += ranking.lead.eq((best - second)[: design.score_bits])
        return m
