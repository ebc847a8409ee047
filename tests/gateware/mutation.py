"""Small mistakes that the gateware's source could have, many of them built into one simulation.

A mutant belongs to a line of source, so it acts in every copy of that line's logic, whenever the
rig's `mutant` input holds its number.
"""

import hashlib
import linecache
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from amaranth import Cat, Const, Mux
from amaranth.hdl._ast import Assign, Concat, Operator, Switch, SwitchValue
from amaranth.hdl._xfrm import ValueTransformer

from mark1 import gateware
from tests.hierarchy import Hierarchy, operands

_SOURCE = Path(gateware.__file__).parent
_SWAPS = {
    "+": "-", "-": "+", "*": "+", "&": "|", "|": "&", "^": "|", "==": "!=", "!=": "==",
    "<": "<=", "<=": "<", ">": ">=", ">=": ">",
}  # fmt: skip


class Mutant(NamedTuple):
    file: str
    line: str
    """Its text, which outlasts edits that move it."""
    change: str

    def __str__(self):
        return f"{self.file}: {self.change} in `{self.line}`"


def draw(mutants, per_file, salt):
    """So many from each file, by a hash, so that nobody chooses them. A new salt draws anew."""
    files = defaultdict(list)
    for mutant in sorted(mutants, key=lambda m: hashlib.sha256(f"{salt}{m}".encode()).digest()):
        files[mutant.file].append(mutant)
    return [mutant for _, own in sorted(files.items()) for mutant in own[:per_file]]


def mutate(top, numbers):
    """Build the mutants that have `numbers` into a rig's top, and give all that it could have."""
    hierarchy = Hierarchy(top.fragment)
    live = hierarchy.live_signals([top.in_ready, top.out_valid, top.out_payload])
    mutator = _Mutator(top.mutant, numbers, live)
    for part in hierarchy.parts:
        for statements in part.fragment.statements.values():
            statements[:] = [mutator.on_statement(statement) for statement in statements]
    return mutator.possible


def _shaped_like(value, model):
    bits = (value | Const(0, len(model)))[: len(model)]
    return bits.as_signed() if model.shape().signed else bits


def _nth(value):
    """Tells the operators of a chain such as a & b & c apart."""
    twins = (v for v in operands(value) if isinstance(v, Operator) and v.src_loc == value.src_loc)
    return 1 + max((_nth(v) for v in twins if v.operator == value.operator), default=0)


class _Mutator(ValueTransformer):
    def __init__(self, selector, numbers, live):
        self._selector, self._numbers, self._live = selector, numbers, live
        self.possible, self._done = set(), {}

    def _active(self, place, change):
        """When this mutant acts, or None if it is not built in."""
        path = Path(place[0])
        if not path.is_relative_to(_SOURCE):
            return None
        line = linecache.getline(*place).strip()
        mutant = Mutant(path.relative_to(_SOURCE).as_posix(), line, change)
        self.possible.add(mutant)
        return self._selector == self._numbers[mutant] if mutant in self._numbers else None

    def on_value(self, value):
        if id(value) not in self._done:
            result = right = super().on_value(value)
            for change, wrong in self._mistakes(value, right) if len(value) else ():
                if (active := self._active(value.src_loc, change)) is not None:
                    result = Mux(active, _shaped_like(wrong, right), result)
            self._done[id(value)] = value, result
        return self._done[id(value)][1]

    @staticmethod
    def _mistakes(original, value):
        if isinstance(value, SwitchValue) and len(value.cases) == 2:
            (first, one), (second, other) = value.cases
            yield "choices swapped", SwitchValue(value.test, [(first, other), (second, one)])
        if not isinstance(value, Operator):
            return
        symbol, sides = value.operator, value.operands
        name = symbol if _nth(original) == 1 else f"{symbol} number {_nth(original)}"
        if symbol == "~":
            yield f"{name} dropped", sides[0]
        elif symbol in ("r|", "r&"):
            yield "any and all swapped", sides[0].all() if symbol == "r|" else sides[0].any()
        elif symbol in _SWAPS and len(sides) == 2:
            yield f"{name} made {_SWAPS[symbol]}", Operator(_SWAPS[symbol], sides)
            if isinstance(sides[1], Const) and symbol not in "&|^":
                yield f"1 added after {name}", Operator(symbol, [sides[0], sides[1].value + 1])

    def on_statement(self, statement):
        if not any(target in self._live for target in statement._lhs_signals()):
            return statement
        if isinstance(statement, Assign):
            assign = Assign(statement.lhs, self.on_value(statement.rhs))
            active = self._active(statement.src_loc, "assignment dropped")
            return assign if active is None else Switch(active, [(0, [assign], None)])
        test = self.on_value(statement.test)
        if isinstance(test, Concat):  # an If, with a bit for each of its conditions
            conditions = list(test.parts)
            for n, (_, _, place) in enumerate(statement.cases[: len(conditions)]):
                for change, value in (("condition always true", 1), ("condition never true", 0)):
                    if (active := self._active(place, change)) is not None:
                        conditions[n] = Mux(active, value, conditions[n])
            test = Cat(conditions)
        cases = [(keys, [*map(self.on_statement, body)], at) for keys, body, at in statement.cases]
        return Switch(test, cases)
