"""The numbers of an epoch's records, in the order of `mark1.spec.order`."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec.order import MIN_ORDER_BITS, ROUNDS

from ..pipeline import register, registered


class Order(wiring.Component):
    """Gives each number up to `last` once after a `rewind`, and is then `finished`.

    A round takes two cycles. Every number of the order's width is tried, including those that turn
    out to be past `last`.
    """

    def __init__(self, bits: int) -> None:
        super().__init__(
            {
                "key": In(bits),
                "last": In(bits),
                "shuffle": In(1),
                "rewind": In(1),
                "indices": Out(stream.Signature(bits)),
                "finished": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bits = len(self.key)
        upper = Cat(self.last[n:].any() for n in range(MIN_ORDER_BITS, bits))
        mask = Cat(*[1] * MIN_ORDER_BITS, registered(m, upper, "upper_mask"))

        tried, index = register(bits + 1, "tried"), register(bits, "index")
        product = registered(m, ((index + (index << 2)) ^ self.key)[:bits] & mask, "product")
        # This sum carries out exactly when index > last, and a carry chain needs no LUTs.
        past_last = registered(m, (index + ~self.last)[bits], "past_last")
        overflowed = (tried[MIN_ORDER_BITS:] & ~Cat(mask[MIN_ORDER_BITS:], 0)).any()
        overflowed = registered(m, overflowed, "overflowed")

        load, update, mixing, mixed, judge = (
            Signal(name=name) for name in ("load", "update", "mixing", "mixed", "judge")
        )
        tick = register(range(2 * ROUNDS), "tick")
        last_tick = (tick & 2 * ROUNDS - 1) == 2 * ROUNDS - 1
        valid = self.indices.valid
        advance = Signal()
        m.d.comb += self.indices.payload.eq(index)
        m.d.sync += [
            advance.eq(judge & past_last & ~overflowed | valid & self.indices.ready),
            load.eq(advance),
            update.eq(advance | mixing & ~tick[0] & self.shuffle),
            mixing.eq(load | mixing & ~last_tick),
            mixed.eq(mixing & last_tick),
            judge.eq(mixed),
            valid.eq(judge & ~past_last & ~overflowed | valid & ~self.indices.ready),
            self.finished.eq(self.finished | judge & overflowed),
            tick.eq(tick + 1),
        ]
        with m.If(~mixing):
            m.d.sync += tick.eq(0)
        with m.If(advance):
            m.d.sync += tried.eq(tried + 1)
        with m.If(update):
            m.d.sync += index.eq(product ^ product >> 3)
            with m.If(load):
                m.d.sync += index.eq(tried)
        with m.If(self.rewind):
            m.d.sync += [tried.eq(0), load.eq(1), update.eq(1)]
            m.d.sync += [flag.eq(0) for flag in (advance, mixing, mixed, judge, valid)]
            m.d.sync += self.finished.eq(0)
        return m
