"""What the sequencer reaches outside its memory: the register bus, and `Port`s."""

from operator import or_
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.registers import OUTPUTS_BASE, address_bits
from mark1.spec.standalone import BUS, PORTS, WORD_BITS, Button, Flag, Port

from ..pipeline import register, registered, tree
from ..ports import answer_layout, bus_signature
from .sequencer import OUTSIDE


class Ports(wiring.Component):
    """TICK rises every 2**`tick_bits` cycles. A received byte waits until the next replaces it."""

    def __init__(self, design: Design, tick_bits: int) -> None:
        self._tick_bits = tick_bits
        byte_stream = stream.Signature(8)
        super().__init__(
            {
                "sequencer": In(OUTSIDE),
                "bus": Out(bus_signature(address_bits(design))),
                "samples": Out(byte_stream),
                "answers": In(stream.Signature(answer_layout(design))),
                "feeding": In(1),
                "reset_core": Out(1),
                "pictures": In(byte_stream),
                "received": In(byte_stream),
                "sent": Out(byte_stream),
                "buttons": In(len(Button)),
                "panel": Out(WORD_BITS),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        access, value = self.sequencer, self.sequencer.accumulator
        is_port = (access.address & PORTS - BUS).any()
        # A port is asked from the cycle after `valid`, so that its decoding has a cycle of its own.
        asked, done = Signal(), Signal()
        m.d.sync += asked.eq(access.valid & is_port & ~done & ~access.ready)

        def named(port: Port) -> Value:
            return (access.address & port - PORTS).any()

        def reading(port: Port) -> Value:
            return asked & named(port) & ~access.write

        def writing(port: Port) -> Value:
            return asked & named(port) & access.write

        tick, has_byte, byte = Signal(), Signal(), register(8, "byte")
        cycles = Signal(self._tick_bits + 1)
        m.d.sync += [
            cycles.eq(cycles[:-1] + 1),
            tick.eq(cycles[-1] | tick & ~writing(Port.FLAGS)),
            has_byte.eq(self.received.valid | has_byte & ~reading(Port.LINE)),
            # A cycle after the byte was read, since a sensor may pass `ready` far back.
            self.pictures.ready.eq(reading(Port.SAMPLES) & self.pictures.valid),
            self.reset_core.eq(writing(Port.RESET)),
        ]
        with m.If(self.received.valid):
            m.d.sync += byte.eq(self.received.payload)
        with m.If(writing(Port.PANEL)):
            m.d.sync += self.panel.eq(value)
        m.d.comb += [
            self.received.ready.eq(1),
            self.sent.payload.eq(value),
            self.sent.valid.eq(writing(Port.LINE)),
            self.samples.payload.eq(value),
            self.samples.valid.eq(writing(Port.SAMPLES)),
            self.answers.ready.eq(reading(Port.ANSWER) | self.feeding),
        ]
        waits = [
            named(Port.LINE) & access.write & ~self.sent.ready,
            named(Port.SAMPLES) & ~Mux(access.write, self.samples.ready, self.pictures.valid),
            named(Port.ANSWER) & ~self.answers.valid,
        ]
        m.d.comb += done.eq(asked & ~Cat(waits).any())

        buttons = Signal.like(self.buttons)
        m.submodules.buttons = FFSynchronizer(self.buttons, buttons)
        flags = {
            Flag.RECEIVED: has_byte,
            Flag.PICTURE: self.pictures.valid,
            Flag.TICK: tick,
            Flag.FEEDING: self.feeding,
        }
        readable = {
            Port.FLAGS: Cat(buttons, *(flags[flag] for flag in Flag)),
            Port.LINE: byte,
            Port.SAMPLES: self.pictures.payload,
            Port.ANSWER: self.answers.payload.choice,
            Port.SWAPPED: Cat(value[8:], value[:8]),
        }
        word = tree(or_, [Mux(named(port), source, 0) for port, source in readable.items()])
        m.d.comb += access.read_data.eq(
            Mux(is_port, registered(m, word, "word"), self.bus.read_data)
        )
        ended = Signal()
        m.d.sync += ended.eq(done)
        m.d.comb += access.ready.eq(ended | self.bus.ready)

        bus, is_far = self.bus, (access.address & Port.FAR - BUS).any()
        far, upper = register(len(bus.address), "far"), register(WORD_BITS, "upper")
        near = access.address[: (OUTPUTS_BASE - 1).bit_length()]
        m.d.sync += bus.valid.eq(access.valid & ~is_port & ~bus.ready)
        m.d.comb += [
            bus.address.eq(registered(m, Mux(is_far, far, near), "bus_address")),
            bus.write.eq(access.write),
            bus.write_data.eq(Cat(value, upper)),
        ]
        with m.If(bus.ready & is_far):
            m.d.sync += far[:WORD_BITS].eq(far + 1)
        with m.If(writing(Port.FAR_LOW)):
            m.d.sync += far[:WORD_BITS].eq(value)
        with m.If(writing(Port.FAR_HIGH)):
            m.d.sync += far[WORD_BITS:].eq(value)
        with m.If(writing(Port.UPPER)):
            m.d.sync += upper.eq(value)
        return m
