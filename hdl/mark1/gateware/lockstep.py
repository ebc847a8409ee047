"""Keep the banks on the same picture while they score ahead of the decision."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Layout

from .pipeline import delayed

_GROUP_BANKS = 4
"""Banks whose flags meet in one register. All of them at once would not fit a cycle."""
_BANK_CYCLES = 5
"""From the last cycle of a bank's `scoring` until its terms are zero again, at most."""


class Lockstep(wiring.Component):
    """Each bank stops at a picture's end, and is `parked` there until all of them `resume`.

    Once every bank is parked, a pulse of `allow` leads to one `resume`. A cycle after `summed`,
    the scorer has added the picture's last terms, or those of a `visit`, and none of the next.

    `rewind` comes in the first cycle in which the banks are not scoring, and also frees those that
    are parked. `rewound` pulses when their last terms have reached the scorer.
    """

    def __init__(self, layout: Layout, adder_delay: int) -> None:
        self._adder_delay = adder_delay
        super().__init__(
            {
                "parked": In(len(layout.bank_stencils)),
                "allow": In(1),
                "resume": Out(1),
                "visit": In(1),
                "summed": Out(1),
                "rewind": In(1),
                "rewound": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        starts = range(0, len(self.parked), _GROUP_BANKS)
        groups = Cat(self.parked[at : at + _GROUP_BANKS].all() for at in starts)
        all_parked = delayed(m, groups, 1, "groups", control=True).all()
        allowed = Signal()
        passed = Signal()
        m.d.sync += [
            allowed.eq(self.allow | (allowed & ~all_parked)),
            passed.eq(allowed & all_parked),
            self.resume.eq(allowed & all_parked | self.rewind),
        ]

        # An end leads to `resume` in three cycles at the soonest, and a visit is as slow as an end.
        ended = passed | delayed(m, self.visit, 3, "visited", control=True)
        summing, emptying = self._adder_delay + 1, self._adder_delay + _BANK_CYCLES
        m.d.comb += [
            self.summed.eq(delayed(m, ended, summing, "summed", control=True)),
            self.rewound.eq(delayed(m, self.rewind, emptying, "rewound", control=True)),
        ]
        return m
