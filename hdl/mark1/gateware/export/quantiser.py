"""From numbers to levels, by comparing them with cuts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.lib import data, wiring

from ..pipeline import delayed, registered
from .numbers import Number
from .passes import Replay, Step, finish, odometer, rom, stalling

Cuts = tuple[int, ...]
"""2**bits - 1 keys in rising order. A level is the number of them that a key exceeds."""


def within(cuts: Sequence[int], low: int, high: int, bits: int) -> Cuts:
    """The same cuts for keys above `low`, up to `high`, filled up with some that none exceeds."""
    return tuple(min(max(cut, low), high) for cut in cuts) + (high,) * ((1 << bits) - 1 - len(cuts))


def level_of(
    m: Module, key: Value, shape: Shape, table: Value, tables: Sequence[Cuts]
) -> tuple[Value, Value, int]:
    """A binary search in a `stalling` pipeline: the level, whether the key equals the last cut
    that it met, and the cycles that this takes."""
    bits, level = len(tables[0]).bit_length(), Const(0, 0)
    for found in range(bits):
        apart = 1 << bits - found
        words = [cut for cuts in tables for cut in cuts[apart // 2 - 1 :: apart]]
        cut = rom(m, f"cuts_{found}", shape, words, Cat(level, table), 1)
        key = registered(m, key, f"key_{found}")
        level = Cat(key > cut, registered(m, level, f"earlier_bits_{found}"))
        level, equal = registered(m, level, f"level_{found}"), registered(m, key == cut, "equal")
        key = registered(m, key, f"compared_key_{found}")
        table = delayed(m, table, 2, f"table_{found}")
    return level, equal, 2 * bits


class Levels(Step):
    """Each number's level among the cuts, one a cycle."""

    def __init__(self, number: Number, cuts: Cuts, count: int) -> None:
        self._number, self._cuts = number, cuts
        super().__init__(number.bits, len(cuts).bit_length(), count)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        with stalling(m, self.i, self.o):
            key = registered(m, self._number.key(self.i.payload), "key")
            level, _, cycles = level_of(m, key, self._number.key_shape, Const(0, 0), [self._cuts])
            finish(m, self.o, self.i.valid, cycles + 1, level)
        return m


class FeatureTest(NamedTuple):
    """One S-unit: a feature's level among the cuts; or whether it `equals` the only cut."""

    feature: int
    cuts: Cuts
    equals: bool = False
    if_missing: bool = False
    inverted: bool = False


class FeatureTests(Step):
    """Stores a sample's features, then makes one S-unit a cycle by testing one of them."""

    def __init__(self, number: Number, features: int, tests: Sequence[FeatureTest]) -> None:
        self._number, self._features, self._tests = number, features, tests
        super().__init__(number.bits, len(tests[0].cuts).bit_length(), features + len(tests))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        number, tests = self._number, self._tests
        tables = {cuts: n for n, cuts in enumerate(dict.fromkeys(test.cuts for test in tests))}
        how = {"table": range(len(tables)), "equals": 1, "if_missing": 1, "inverted": 1}
        m.submodules.features = features = Replay(number.bits, self._features, how)
        wiring.connect(m, wiring.flipped(self.i), features.i)

        # The list of tests is read one ahead, starting in the cycle after a reset.
        entries = [
            {
                "feature": test.feature,
                "how": dict(zip(how, (tables[test.cuts], *test[2:]), strict=True)),
                "last": n == len(tests) - 1,
            }
            for n, test in enumerate(tests)
        ]
        layout = {"feature": range(self._features), "how": data.StructLayout(how), "last": 1}
        started = Signal()
        m.d.sync += started.eq(1)
        fetch = features.step | ~started
        (ahead,), _ = odometer(m, fetch, ahead=len(tests))
        entry = rom(m, "tests", data.StructLayout(layout), entries, ahead, fetch)
        m.d.comb += [
            features.address.eq(entry.feature),
            features.tag.eq(entry.how),
            features.last.eq(entry.last),
        ]

        read = features.o.payload
        with stalling(m, features.o, self.o):
            key, table = (
                registered(m, number.key(read.item), "key"),
                registered(m, read.table, "table"),
            )
            level, equal, cycles = level_of(m, key, number.key_shape, table, list(tables))
            flags = Cat(number.is_nan(read.item), read.equals, read.if_missing, read.inverted)
            missing, equals, if_missing, inverted = delayed(m, flags, cycles + 1, "flags")
            result = Mux(missing, if_missing, Mux(equals, equal, level)) ^ inverted
            finish(m, self.o, features.o.valid, cycles + 1, result)
        return m
