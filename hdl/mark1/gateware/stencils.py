"""Stage 4: the fixed wiring. Every stencil's value at one window position."""

from collections.abc import Callable
from functools import partial
from operator import add, and_
from typing import Any

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Curve, Design, Stencil, Tap

from .curves import a_unit_value, curve_delay
from .pipeline import delayed, register, registered, tree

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
            m.d.sync += sums[group].eq(self._group_sum(group))
        values = Cat(
            self._value(m, stencil, sums, f"stencil_{index}")
            for index, stencil in enumerate(design.stencils)
        )
        return Mux(delayed(m, self.enabled, self.delay, "enabled", control=True), values, 0)

    def _reach(self, taps: tuple[Tap, ...]) -> int:
        return sum(abs(tap.coefficient) for tap in taps) * ((1 << self._design.s_bits) - 1)

    def _group_sum(self, group: tuple[Tap, ...]) -> Value:
        if self._design.s_bits == 1:
            # Each bit of the sum is one LUT, where adders would take several.
            bits = range(self._reach(group).bit_length())
            return Cat(self._lut(group, partial(_bit_of, bit)) for bit in bits)
        terms = ((self._literal(tap), abs(tap.coefficient)) for tap in group)
        return tree(add, [seen if weight == 1 else seen * weight for seen, weight in terms])

    def _value(
        self, m: Module, stencil: Stencil, sums: dict[tuple[Tap, ...], Value], name: str
    ) -> Value:
        parts = [(sums[group], self._reach(group)) for group in stencil.groups]
        for level in range(self._sum_levels):
            merged: list[tuple[Value, int]] = []
            for at in range(0, len(parts), _SUMS_A_CYCLE):
                terms, reaches = zip(*parts[at : at + _SUMS_A_CYCLE], strict=True)
                total = register(range(sum(reaches) + 1), f"{name}_sum_{level}_{len(merged)}")
                m.d.sync += total.eq(tree(add, terms))
                merged.append((total, sum(reaches)))
            parts = merged
        threshold = self._raised_threshold(stencil)
        return a_unit_value(m, self._design.activation, parts[0][0], threshold, name)
