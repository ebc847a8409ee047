"""Stage 8: add up the banks' terms, one accumulator for each weight in a word."""

from typing import Any

from amaranth import Module, Mux, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from mark1.spec import Layout

from .bank import terms_layout
from .pipeline import register, registered, select


class Scorer(wiring.Component):
    """Terms take `delay` cycles to cross the adders that join the banks. `score` is that of the
    `lane` of the cycle before.

    In a core that scores ahead, `clear` first sets the scores aside, and `score` is one of those.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        banks = len(layout.bank_stencils)
        self.delay = ceil_log2(banks)
        super().__init__(
            {
                "terms": In(terms_layout(layout)).array(banks),
                "clear": In(1),
                "lane": In(range(layout.lanes)),
                "score": Out(signed(layout.design.score_bits)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        scores = []
        for lane in range(self._layout.lanes):
            terms = [bank[lane] for bank in self.terms]
            for level in range(self.delay):
                pairs = [terms[at : at + 2] for at in range(0, len(terms), 2)]
                terms = [
                    registered(m, sum(pair[1:], pair[0]), f"sum_{lane}_{level}_{n}")
                    for n, pair in enumerate(pairs)
                ]
            score = register(self.score.shape(), f"score_{lane}")
            m.d.sync += score.eq(Mux(self.clear, 0, score + terms[0]))
            if self._layout.scores_ahead:
                summed, score = score, register(self.score.shape(), f"kept_{lane}")
                with m.If(self.clear):
                    m.d.sync += score.eq(summed)
            scores.append(score)
        m.d.comb += self.score.eq(registered(m, select(self.lane, scores), "chosen"))
        return m
