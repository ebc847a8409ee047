"""The steps from a window of a signal to S-units. Readings come time step by time step."""

from collections.abc import Sequence
from typing import Any

from amaranth import Const, Module, Shape, Signal, signed

from ..curves import clipped
from ..pipeline import less, registered
from .numbers import Number
from .passes import Boxes, Replay, Step, finish, lookup, odometer, stalling, table


class Readings(Step):
    """A reading is floor(number * 2**exponent), by its channel's exponent, clipped to `bits`."""

    def __init__(self, number: Number, exponents: Sequence[int], steps: int, bits: int) -> None:
        self._number, self._exponents = number, exponents
        super().__init__(number.bits, signed(bits), len(exponents) * steps)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        mantissa, exponent = self._number.unpacked(self.i.payload)
        bits = len(self.o.payload)
        limit = (1 << bits - 1) - 1
        with stalling(m, self.i, self.o):
            (channel,), _ = odometer(m, self.i.valid, channel=len(self._exponents))
            # One right shift serves every exponent, since the mantissa is first shifted so far left
            # that any value but zero would be clipped.
            raised = registered(m, mantissa, "mantissa").shift_left(bits)
            down = bits - exponent - lookup(channel, self._exponents)
            down = clipped(down, 0, len(raised))[: len(raised).bit_length()]
            scaled = registered(m, raised >> registered(m, down.as_unsigned(), "down"), "scaled")
            finish(m, self.o, self.i.valid, 2, clipped(scaled, -limit, limit))
        return m


class Crossings(Step):
    """Takes each test's response in turn, and gives the picture, a band of `columns` tests at a
    time: for each row of time steps and each test, whether the response passed its (cut, is it to
    be below) at any of them."""

    def __init__(
        self, shape: Shape, steps: int, rows: int, columns: int, tests: Sequence[tuple[int, bool]]
    ) -> None:
        self._steps, self._rows, self._columns, self._tests = steps, rows, columns, tests
        super().__init__(shape, 1, len(tests) * (2 * steps + rows))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        steps, tests = self._steps, self._tests
        m.submodules.passed = passed = Replay(1, self._columns * steps, {"ends_row": 1})
        with stalling(m, self.i, passed.i):
            (tested, _), _ = odometer(m, self.i.valid, tested=len(tests), moment=steps)
            response = registered(m, self.i.payload, "response")
            # x < cut equals not (x > cut - 1), so one comparison serves both directions.
            entries = [{"cut": cut - below, "below": below} for cut, below in tests]
            test = table(m, "cuts", entries, tested, Const(1))
            finish(m, passed.i, self.i.valid, 1, less(test.cut, response) ^ test.below)

        time = Boxes(m, "time", Const(steps), steps, self._rows)
        (column,), ends_row = odometer(m, passed.step & time.at_box_end, column=self._columns)
        with m.If(passed.step):
            m.d.sync += time.onward()
            with m.If(time.at_box_end & ends_row):
                m.d.sync += time.next_box()
        m.d.comb += [
            passed.address.eq(column * steps + time.place),
            passed.tag.eq(time.at_box_end),
            passed.last.eq(time.at_box_end & ends_row & time.in_last_box),
        ]

        read = passed.o.payload
        lit_so_far = Signal()
        with stalling(m, passed.o, self.o):
            lit = lit_so_far | read.item
            with m.If(passed.o.valid):
                m.d.sync += lit_so_far.eq(lit & ~read.ends_row)
            finish(m, self.o, passed.o.valid & read.ends_row, 0, lit)
        return m
