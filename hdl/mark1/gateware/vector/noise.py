"""The noise that is added to an R-unit's threshold."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from mark1.spec.feedback import MAX_TEMPERATURE, NOISE_FRACTION_BITS, NOISE_INDEX_BITS, noise_sizes

from ..pipeline import register

_SEED_BITS = 32
_SIZE_BITS = max(noise_sizes()).bit_length()
_HEAT_BITS = MAX_TEMPERATURE.bit_length()


class Noise(wiring.Component):
    """After `draw`, and until the next, `value` is logistic noise times `temperature`, from the
    cycle of `done`. `restart` loads the `seed` of the generator, which is Marsaglia's xorshift.
    """

    temperature: In(_HEAT_BITS)
    seed: In(_SEED_BITS)
    restart: In(1)
    draw: In(1)
    done: Out(1)
    value: Out(signed(_HEAT_BITS + _SIZE_BITS - NOISE_FRACTION_BITS + 1))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        state = Signal(_SEED_BITS, init=1)
        mixed = state ^ (state << 13)[:_SEED_BITS]
        mixed ^= mixed >> 17
        with m.If(self.restart):
            m.d.sync += state.eq(self.seed)
        with m.Elif(self.draw):
            m.d.sync += state.eq(mixed ^ (mixed << 5))

        m.submodules.sizes = sizes = Memory(
            shape=_SIZE_BITS, depth=len(noise_sizes()), init=noise_sizes()
        )
        size = sizes.read_port()
        m.d.comb += size.addr.eq(state[-1 - NOISE_INDEX_BITS : -1])

        # Long multiplication, a bit a cycle. The product moves into `low` as the size leaves it.
        high, low = register(_HEAT_BITS, "high"), register(_SIZE_BITS, "low")
        steps = Signal(2 + _SIZE_BITS)
        m.d.sync += [steps.eq(Cat(self.draw, steps)), self.done.eq(steps[-1])]
        multiplying = Signal()
        m.d.sync += multiplying.eq(steps[1] | multiplying & ~steps[-1])
        with m.If(steps[1]):
            m.d.sync += [high.eq(0), low.eq(size.data)]
        with m.Elif(multiplying):
            m.d.sync += Cat(low, high).eq(Cat(low[1:], high + Mux(low[0], self.temperature, 0)))
        # A complement in place of a negation makes a tie as likely to fire as not.
        product = Cat(Cat(low, high)[NOISE_FRACTION_BITS:], 0)
        m.d.comb += self.value.eq(product ^ state[-1].replicate(len(product)))
        return m
