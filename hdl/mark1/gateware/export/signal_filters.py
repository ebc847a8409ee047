"""One filter after another over a window of a signal, which may slide."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import data

from ..pipeline import delayed, less, ram, register, registered
from .passes import Step, finish, odometer, table

_TERM = data.StructLayout(dict.fromkeys(("negative", "doubled", "starts", "gives", "rectified"), 1))


class TapFilter(NamedTuple):
    """Sums of `width` readings, weighed `spacing` apart by `taps` of 1, 2, -1 or -2."""

    channel: int
    width: int
    taps: tuple[int, ...] = (1,)
    spacing: int = 0
    rectified: bool = False

    def reads(self, steps: int) -> int:
        return len(self.taps) * (steps + self.width - 1 + (steps - 1) * (self.width > 1))

    def entry(self) -> dict[str, int]:
        padding = (len(self.taps) - 1) * self.spacing + self.width - 1
        return {
            "channel": self.channel,
            "lead": padding // 2,
            "lag": self.width - 1,
            "spacing": self.spacing,
            "last_tap": len(self.taps) - 1,
            "negative": sum((tap < 0) << at for at, tap in enumerate(self.taps)),
            "doubled": sum((abs(tap) == 2) << at for at, tap in enumerate(self.taps)),
            "rectified": self.rectified,
        }


class Filters(Step):
    """Stores a window, time step by time step, and gives each filter's whole response in turn,
    with the signal's ends repeated. With `own_input`, each filter takes a window of its own.

    With a `hop`, each later window is the last one, moved on by that many new steps, and `passed`
    pulses for each step that completes none.

    It reads one reading a cycle. From one time step to the next, a reading enters each tap's sum
    and another leaves it, whatever the width.
    """

    def __init__(
        self,
        shape: Shape,
        channels: int,
        steps: int,
        filters: Sequence[TapFilter],
        *,
        own_input: bool = False,
        hop: int | None = None,
    ) -> None:
        self._channels, self._steps, self._filters = channels, steps, filters
        self._own_input, self._hop = own_input, hop or steps
        gain = max(f.width * sum(map(abs, f.taps)) for f in filters)
        reads = sum(f.reads(steps) + 16 for f in filters)
        stores = channels * max(steps, self._hop) * (len(filters) if own_input else 1)
        # No reading is the most negative number, so a gain of 2**n takes only n more bits.
        super().__init__(shape, signed(shape.width + (gain - 1).bit_length()), reads + stores)
        if hop:
            self.passed = Signal()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        size = self._channels * self._steps
        m.submodules.window = window = ram(self.i.payload.shape(), size)
        read_port, advance = window.read_port(), ~self.o.valid | self.o.ready
        is_full, is_spent = Signal(), Signal()
        oldest = self._store(m, window.write_port(), is_full, is_spent)
        m.d.comb += read_port.en.eq(advance)

        with m.If(advance):
            valid, ends_pass, place, channel, term = self._terms(m, is_full, is_spent)
            address, cycles = self._address(m, place, channel, oldest)
            ended = delayed(m, ends_pass, cycles + 1, "ends_pass", control=True)
            m.d.comb += [read_port.addr.eq(address), is_spent.eq(ended)]

            # A reading is negated by inverting it, and carrying one into the sum.
            read = _TERM(delayed(m, term, cycles + 1, "term"))
            item = Mux(read.doubled, read_port.data.shift_left(1), read_port.data)
            item = registered(m, Mux(read.negative, ~item, item), "item")
            summed = _TERM(registered(m, read.as_value(), "summed"))
            valid = delayed(m, valid, cycles + 2, "reading", control=True)
            response = register(self.o.payload.shape(), "response")
            so_far = Cat(summed.negative, Mux(summed.starts, 0, response))
            with m.If(valid):
                m.d.sync += response.eq((so_far + Cat(1, item).as_signed())[1:])
            negate = registered(m, summed.rectified, "rectified") & response[-1]
            given = Mux(negate, ~response, response) + negate
            finish(m, self.o, valid & summed.gives, 1, given)
        return m

    def _store(self, m: Module, port: Any, is_full: Signal, is_spent: Value) -> Value:
        """Write readings round and round the memory. Gives the place of the oldest."""
        (written,), _ = odometer(m, port.en, written=self._channels * self._steps)
        _, ends_step = odometer(m, port.en, channel=self._channels)
        # It counts down to -1, so that its sign says when the window is due.
        wait = Signal(range(-1, max(self._steps, self._hop)), init=self._steps - 2)
        m.d.comb += [
            self.i.ready.eq(~is_full),
            port.en.eq(self.i.valid & ~is_full),
            port.addr.eq(written),
            port.data.eq(self.i.payload),
        ]
        with m.If(port.en & ends_step):
            m.d.sync += [wait.eq(Mux(wait[-1], self._hop - 2, wait - 1)), is_full.eq(wait[-1])]
        with m.If(is_spent):
            m.d.sync += is_full.eq(0)
        if self.passed is not None:
            m.d.sync += self.passed.eq(port.en & ends_step & ~wait[-1])
        return written

    def _terms(self, m: Module, is_full: Value, is_spent: Value) -> tuple[Value, ...]:
        """For each term of each response: `valid`, whether it ends the pass over this window, its
        time step, which may lie outside the signal, its channel, and what is done with it."""
        steps, filters = self._steps, self._filters
        ends_filter = Signal()
        (index,), is_final = odometer(m, ends_filter, index=len(filters))
        entry = table(m, "filters", [f.entry() for f in filters], index, Const(1))
        reach = max(f.entry()["lead"] for f in filters) + 2
        origin, place = (register(range(-reach, steps + reach), n) for n in ("origin", "place"))
        tap = register(len(entry.last_tap), "tap")
        # Both count down to -1: the steps until the sums are whole, and those left to give.
        warming = register(signed(len(entry.lag) + 1), "warming")
        left = register(range(-1, max(2, steps)), "left")
        ends_sweep, leaving, starts = (register(1, n) for n in ("ends_sweep", "leaving", "starts"))
        is_summed, ends_pass = register(1, "is_summed"), registered(m, is_final, "is_final")
        ends_pass = Const(1) if self._own_input else ends_pass
        gives = ends_sweep & ~leaving & warming[-1]

        with m.FSM() as fsm:
            with m.State("Wait"), m.If(is_full):
                m.next = "Fetch"
            with m.State("Fetch"):
                m.next = "Begin"
            with m.State("Begin"):
                m.d.sync += [origin.eq(-entry.lead), place.eq(-entry.lead), tap.eq(0)]
                m.d.sync += [warming.eq(entry.lag - 1), left.eq(steps - 2), leaving.eq(0)]
                m.d.sync += [ends_sweep.eq(entry.last_tap == 0), is_summed.eq(entry.lag != 0)]
                m.d.sync += starts.eq(1)
                m.next = "Sweep"
            with m.State("Sweep"):
                # A sweep visits every tap, for the readings that leave or for those that enter.
                m.d.sync += [tap.eq(tap + 1), place.eq(place + entry.spacing), starts.eq(0)]
                m.d.sync += ends_sweep.eq((tap + 1)[: len(tap)] == entry.last_tap)
                with m.If(ends_sweep):
                    m.d.sync += [tap.eq(0), ends_sweep.eq(entry.last_tap == 0), leaving.eq(0)]
                    with m.If(leaving):
                        m.d.sync += place.eq(origin)
                    with m.Else():
                        m.d.sync += [origin.eq(origin + 1), place.eq(origin + 1)]
                        with m.If(~warming[-1]):
                            m.d.sync += warming.eq(warming - 1)
                        with m.Else():
                            m.d.sync += [left.eq(left - 1), starts.eq(~is_summed)]
                            with m.If(is_summed):
                                m.d.sync += [leaving.eq(1), place.eq(origin - entry.lag)]
                with m.If(gives & left[-1]):
                    m.d.comb += ends_filter.eq(1)
                    m.next = "Fetch"
                    with m.If(ends_pass):
                        m.next = "End"
            with m.State("End"), m.If(is_spent):
                m.next = "Wait"

        negative, doubled = entry.negative.bit_select(tap, 1), entry.doubled.bit_select(tap, 1)
        term = Cat(negative ^ leaving, doubled, starts, gives, entry.rectified)
        return fsm.ongoing("Sweep"), ends_filter & ends_pass, place, entry.channel, term

    def _address(self, m: Module, place: Value, channel: Value, oldest: Value) -> tuple[Value, int]:
        """Where the nearest time step's reading is, and the cycles that this takes."""
        steps, size = self._steps, self._channels * self._steps
        early, late = registered(m, place[-1], "early"), registered(m, ~less(place, steps), "late")
        time = Mux(early, 0, Mux(late, steps - 1, registered(m, place, "placed")))
        time = registered(m, time[: (steps - 1).bit_length()], "time")
        address = register(range(size), "address")
        m.d.sync += address.eq(time * self._channels + delayed(m, channel, 2, "channel"))
        if self._hop % steps == 0:
            return address, 3
        turned = registered(m, address + oldest, "turned")
        wrapped = turned - size
        return registered(m, Mux(wrapped[-1], turned, wrapped)[: len(address)], "wrapped"), 5
