"""The steps from a window of a signal to S-units. Readings come time step by time step."""

from collections.abc import Sequence
from math import comb
from typing import Any, NamedTuple

from amaranth import Cat, Const, Module, Mux, Shape, Signal, signed
from amaranth.lib import wiring

from ..curves import clipped
from ..pipeline import register, registered
from .numbers import Number
from .passes import Boxes, Replay, Step, finish, lookup, odometer, stalling

READING = signed(32)
_LIMIT = (1 << READING.width - 1) - 1


class Readings(Step):
    """A reading is floor(number * 2**exponent), by its channel's exponent, clipped to 32 bits."""

    def __init__(self, number: Number, exponents: Sequence[int], steps: int) -> None:
        self._number, self._exponents = number, exponents
        super().__init__(number.bits, READING, len(exponents) * steps)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        mantissa, exponent = self._number.unpacked(self.i.payload)
        with stalling(m, self.i, self.o):
            (channel,), _ = odometer(m, self.i.valid, channel=len(self._exponents))
            # One right shift serves every exponent, since the mantissa is first shifted so far left
            # that any value but zero would be clipped.
            raised = registered(m, mantissa, "mantissa").shift_left(READING.width)
            down = READING.width - exponent - lookup(channel, self._exponents)
            down = clipped(down, 0, len(raised))[: len(raised).bit_length()]
            scaled = registered(m, raised >> registered(m, down.as_unsigned(), "down"), "scaled")
            finish(m, self.o, self.i.valid, 2, clipped(scaled, -_LIMIT, _LIMIT))
        return m


class BoxFilter(NamedTuple):
    """Sums of `width` readings, then their differences `width` apart, `order` times."""

    channel: int
    width: int
    order: int
    rectified: bool = False


class Filters(Step):
    """Gives each filter's whole response in turn, with the signal's ends repeated.

    Each filter reads the same stored window, or with `own_input` one of its own. From one time
    step to the next a response changes by order + 2 readings, whatever the width.
    """

    def __init__(
        self, shape: Shape, channels: int, steps: int, filters: Sequence[BoxFilter], own_input: bool
    ) -> None:
        self._channels, self._steps, self._filters = channels, steps, filters
        self._own_input = own_input
        growth = max((f.width << f.order).bit_length() for f in filters)
        reads = sum((steps + (f.order + 1) * f.width) * (f.order + 2) + 16 for f in filters)
        stores = channels * steps * (len(filters) if own_input else 1)
        super().__init__(shape, signed(shape.width + growth), reads + stores)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        steps, filters = self._steps, self._filters
        tag = {"factor": signed(3), "starts": 1, "gives": 1, "rectified": 1}
        m.submodules.window = window = Replay(self.i.payload.shape(), self._channels * steps, tag)
        wiring.connect(m, wiring.flipped(self.i), window.i)

        # `newest` and `place` count along the signal with its padding; term k is k widths back.
        paddings = [(f.order + 1) * f.width - 1 for f in filters]
        newest = Signal(range(steps + max(paddings)))
        term = Signal(2)
        place = Signal(range(-max(paddings) - 1, steps + max(paddings)))
        ends_step = Signal()
        ends_filter = Signal()
        (index,), is_final = odometer(m, window.step & ends_filter, index=len(filters))
        padding, order = lookup(index, paddings), lookup(index, [f.order for f in filters])
        m.d.comb += [
            ends_step.eq(term == order + 1),
            ends_filter.eq(ends_step & (newest == padding + (steps - 1))),
        ]
        with m.If(window.step):
            with m.If(ends_step):
                following = Mux(ends_filter, 0, newest + 1)
                m.d.sync += [term.eq(0), newest.eq(following), place.eq(following)]
            with m.Else():
                width = lookup(index, [f.width for f in filters])
                m.d.sync += [term.eq(term + 1), place.eq(place - width)]
        time = clipped(place - padding[1:], 0, steps - 1)
        factors = [(-1) ** k * comb(n + 1, k) for n in range(3) for k in range(4)]
        m.d.comb += [
            window.address.eq(time * self._channels + lookup(index, [f.channel for f in filters])),
            window.last.eq(ends_filter & (is_final | self._own_input)),
            window.tag.factor.eq(
                Mux(place < 0, 0, lookup(Cat(term, order, Const(0, 1))[:4], factors))
            ),
            window.tag.starts.eq((newest == 0) & (term == 0)),
            window.tag.gives.eq(ends_step & (newest >= padding)),
            window.tag.rectified.eq(lookup(index, [f.rectified for f in filters])),
        ]

        read, response = window.o.payload, register(self.o.payload.shape(), "response")
        with stalling(m, window.o, self.o):
            with m.If(window.o.valid):
                m.d.sync += response.eq(Mux(read.starts, 0, response) + read.item * read.factor)
            negate = registered(m, read.rectified, "rectified") & response[-1]
            finish(m, self.o, window.o.valid & read.gives, 1, Mux(negate, -response, response))
        return m


class Crossings(Step):
    """Takes each test's response in turn, and gives the picture: for each row of time steps and
    each test, whether the response passed its (cut, is it to be below) at any of them."""

    def __init__(
        self, shape: Shape, steps: int, rows: int, tests: Sequence[tuple[int, bool]]
    ) -> None:
        self._steps, self._rows, self._tests = steps, rows, tests
        super().__init__(shape, 1, len(tests) * (2 * steps + rows))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        steps, tests = self._steps, self._tests
        m.submodules.passed = passed = Replay(1, len(tests) * steps, {"ends_row": 1})
        with stalling(m, self.i, passed.i):
            (tested, _), _ = odometer(m, self.i.valid, tested=len(tests), moment=steps)
            response = registered(m, self.i.payload, "response")
            # x < cut equals not (x > cut - 1), so one comparison serves both directions.
            cut = registered(m, lookup(tested, [cut - below for cut, below in tests]), "cut")
            below = registered(m, lookup(tested, [below for _, below in tests]), "below")
            finish(m, passed.i, self.i.valid, 1, (response > cut) ^ below)

        time = Boxes(m, "time", Const(steps), steps, self._rows)
        (column,), ends_row = odometer(m, passed.step & time.at_box_end, column=len(tests))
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
