"""Stage 4: the fixed wiring. Every stencil's value at one window position."""

from collections.abc import Callable
from functools import partial
from operator import add, and_
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Curve, Design, Stencil, Tap

from .curves import a_unit_value, curve_delay
from .pipeline import register, registered, tree

_SUMS_A_CYCLE = 4


def _bit_of(bit: int, number: int) -> int:
    return number >> bit & 1


class Stencils(wiring.Component):
    """A pipeline that never stalls: `values` follows `window` by `delay` cycles.

    The values are zero for a window that is not `enabled`. Taps are taken in groups of four, one
    LUT's worth, and stencils that have a group in common share its logic.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        self._sum_levels = 0
        while _SUMS_A_CYCLE**self._sum_levels < max(len(s.groups) for s in design.stencils):
            self._sum_levels += 1
        weighted_delay = 1 + self._sum_levels + max(1, curve_delay(design.activation))
        self._is_plain_logic = (
            design.s_bits == 1
            and design.activation.curve is Curve.STEP
            and all(s.is_conjunction or len(s.groups) == 1 for s in design.stencils)
        )
        self.delay = 1 if self._is_plain_logic else weighted_delay
        rows, columns = design.window
        super().__init__(
            {
                "window": In(data.ArrayLayout(data.ArrayLayout(design.s_bits, columns), rows)),
                "enabled": In(1),
                "values": Out(len(design.stencils) * design.activation.bits),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        build = self._plain_logic if self._is_plain_logic else self._weighted_sums
        m.d.comb += self.values.eq(build(m))
        return m

    def _literal(self, tap: Tap) -> Value:
        """A tap's S-value, inverted if the tap inhibits, so that every term of a sum is added."""
        s_unit = self.window[tap.dy][tap.dx]
        return s_unit if tap.coefficient > 0 else ~s_unit

    def _raised_threshold(self, stencil: Stencil) -> int:
        """The threshold, plus the constant that inverting the inhibitory taps adds to the drive."""
        return stencil.threshold + self._reach(tuple(t for t in stencil.taps if t.coefficient < 0))

    def _lut(self, group: tuple[Tap, ...], of_sum: Callable[[int], int]) -> Value:
        """Any one-bit function of a group's sum over binary S-units."""
        table = 0
        for case in range(1 << len(group)):
            total = sum(abs(tap.coefficient) for n, tap in enumerate(group) if case >> n & 1)
            table |= of_sum(total) << case
        return Const(table, 1 << len(group)).bit_select(Cat(map(self._literal, group)), 1)

    def _holds(self, group: tuple[Tap, ...], needed: int | None) -> Value:
        if needed is None:
            return tree(and_, [self._literal(tap) for tap in group])
        return self._lut(group, lambda total: total >= needed)

    def _plain_logic(self, m: Module) -> Value:
        """A conjunction is the AND of its groups of taps. Any other stencil here is one LUT.

        Whole vectors are ANDed, which lets a simulator treat many stencils in one word.
        """
        tests = [
            [(group, None if s.is_conjunction else self._raised_threshold(s)) for group in s.groups]
            for s in self._design.stencils
        ]
        vectors = []
        for nth in range(max(map(len, tests))):
            distinct = dict.fromkeys(own[nth] for own in tests if nth < len(own))
            bit_of = {test: bit for bit, test in enumerate(distinct)}
            holds = Cat(self._holds(*test) for test in distinct)
            held = registered(m, holds if nth else Mux(self.enabled, holds, 0), f"groups_{nth}")
            vectors.append(Cat(held[bit_of[own[nth]]] if nth < len(own) else 1 for own in tests))
        return tree(and_, vectors)

    def _weighted_sums(self, m: Module) -> Value:
        design = self._design
        distinct = dict.fromkeys(group for stencil in design.stencils for group in stencil.groups)
        sums = {}
        for index, group in enumerate(distinct):
            sums[group] = register(range(self._reach(group) + 1), f"group_{index}")
        # Idle adders stand still, which a simulator gains from when it only moves weights.
        enabled = Signal(self.delay, name="enabled_stages")
        m.d.sync += enabled.eq(Cat(self.enabled, enabled))
        for group, total in sums.items():
            m.d.sync += total.eq(Mux(self.enabled, self._group_sum(group), 0))
        parts = [[(sums[g], self._reach(g)) for g in stencil.groups] for stencil in design.stencils]
        for level in range(self._sum_levels):
            parts = [
                self._merged(m, own, enabled[level], f"sum_{n}_{level}")
                for n, own in enumerate(parts)
            ]
        values = Cat(
            a_unit_value(
                m, design.activation, own[0][0], self._raised_threshold(stencil), f"stencil_{n}"
            )
            for n, (stencil, own) in enumerate(zip(design.stencils, parts, strict=True))
        )
        return Mux(enabled[-1], values, 0)

    def _reach(self, taps: tuple[Tap, ...]) -> int:
        return sum(abs(tap.coefficient) for tap in taps) * ((1 << self._design.s_bits) - 1)

    def _group_sum(self, group: tuple[Tap, ...]) -> Value:
        if self._design.s_bits == 1:
            # Each bit of the sum is one LUT, where adders would take several.
            bits = range(self._reach(group).bit_length())
            return Cat(self._lut(group, partial(_bit_of, bit)) for bit in bits)
        terms = ((self._literal(tap), abs(tap.coefficient)) for tap in group)
        return tree(add, [seen if weight == 1 else seen * weight for seen, weight in terms])

    @staticmethod
    def _merged(
        m: Module, parts: list[tuple[Value, int]], enabled: Value, name: str
    ) -> list[tuple[Value, int]]:
        """Add up partial sums, each of which comes with its highest value, a few at a time."""
        merged: list[tuple[Value, int]] = []
        for at in range(0, len(parts), _SUMS_A_CYCLE):
            terms, reaches = zip(*parts[at : at + _SUMS_A_CYCLE], strict=True)
            total = register(range(sum(reaches) + 1), f"{name}_{len(merged)}")
            m.d.sync += total.eq(Mux(enabled, tree(add, terms), 0))
            merged.append((total, sum(reaches)))
        return merged
