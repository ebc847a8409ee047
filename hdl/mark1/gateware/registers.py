"""The register bus: settings, counters, outputs and weights."""

from enum import IntEnum
from operator import or_
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Layout, Register
from mark1.spec.registers import (
    OUTPUTS_BASE,
    FeedbackRegister,
    address_bits,
    feedback_registers,
    page_bits,
)

from .pipeline import register, registered, select, tree
from .ports import WORD_BITS, bus_signature, settings_layout
from .r_units import weight_port_signature

COUNTERS = (Register.SAMPLES, Register.MISTAKES, Register.CORRECTIONS, Register.BUSY_CYCLES)


class Registers(wiring.Component):
    """Counters and settings are read at once. Writes, outputs and weights wait for the gap after
    the current sample. An address that means nothing reads as zero and ignores writes.

    `events` has a bit for each of COUNTERS. Unless the weights are `preset`, a reset clears them
    before any sample or access is served.
    """

    def __init__(self, layout: Layout, *, preset: bool, frozen: bool) -> None:
        self._layout, self._preset, self._frozen = layout, preset, frozen
        design = layout.design
        super().__init__(
            {
                "bus": In(bus_signature(address_bits(design))),
                "events": In(len(COUNTERS)),
                "settings": Out(settings_layout(design)),
                "weight_port": Out(weight_port_signature(layout)),
                **({"restart": Out(1)} if design.is_vector else {}),
                "output_index": Out(range(design.r_units)),
                "output": In(signed(design.score_bits + 8)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        layout, design, bus, port = self._layout, self._layout.design, self.bus, self.weight_port
        offset, page = bus.address[: page_bits(design)], bus.address[page_bits(design) :]
        extras = feedback_registers(design)
        number = offset[: max(*Register, *extras).bit_length()]

        defaults = design.training.reset_settings(trained=self._preset)
        settings = {
            name: Signal(bits, name=name.name.lower(), init=init if bits else 0)
            for name, init in (
                (Register.MODE, not self._frozen),
                (Register.RULE, defaults.rule.code),
                (Register.STEP, defaults.step),
                (Register.MARGIN, defaults.margin),
                (Register.SHIFT, defaults.shift),
                *[(Register.REJECT, defaults.reject)] * design.rejects,
                *((name, getattr(defaults, name.name.lower())) for name in extras),
            )
            for bits in [len(self.settings[name.name.lower()])]
        }
        m.d.comb += [self.settings[name.name.lower()].eq(held) for name, held in settings.items()]
        readable: dict[IntEnum, Value] = {
            **{name: self._counter(m, name, self.events[n]) for n, name in enumerate(COUNTERS)},
            Register.FINGERPRINT_LOW: Const(design.fingerprint, 2 * WORD_BITS)[:WORD_BITS],
            Register.FINGERPRINT_HIGH: Const(design.fingerprint, 2 * WORD_BITS)[WORD_BITS:],
            **settings,
        }

        # The request is steady, so its decoding can take a cycle of its own.
        is_register = registered(m, bus.address[len(number) :] == 0, "is_register")
        output_word = bus.address - OUTPUTS_BASE
        is_output = (bus.address >= OUTPUTS_BASE) & (
            bus.address < OUTPUTS_BASE + 2 * design.r_units
        )
        is_output = registered(m, is_output, "is_output")
        is_weight = (page != 0) & (page <= design.r_units) & (offset <= design.a_units)
        is_weight = registered(m, is_weight, "is_weight")
        m.d.comb += self.output_index.eq(output_word[1:])

        output = Signal(signed(2 * WORD_BITS))
        m.d.comb += output.eq(self.output)
        sources = [
            *((is_register & (number == name), value) for name, value in readable.items()),
            (is_output & ~offset[0], output[:WORD_BITS]),
            (is_output & offset[0], output[WORD_BITS:]),
            (is_weight, port.weight),
        ]
        chosen = registered(m, Cat(condition for condition, _ in sources), "chosen")
        word = tree(or_, [Mux(chosen[n], value, 0) for n, (_, value) in enumerate(sources)])
        read_data = register(WORD_BITS, "read_data")
        capture = Signal()
        m.d.comb += bus.read_data.eq(read_data)
        m.d.sync += [capture.eq(0), bus.ready.eq(capture), port.visit.eq(0)]
        with m.If(capture):
            m.d.sync += read_data.eq(word)

        places = [divmod(unit, layout.lanes) for unit in (0, *range(design.r_units))]
        words = [Const(place[0], len(port.word)) for place in places]
        lanes = [Const(place[1], len(port.lane)) for place in places]
        if design.is_vector:  # so many pages take a cycle of their own to look up
            r_unit = registered(m, (page - 1)[: (design.r_units - 1).bit_length()], "r_unit")
            word_of_page, lane_of_page = select(r_unit, words[1:]), select(r_unit, lanes[1:])
        else:
            word_of_page, lane_of_page = select(page, words), select(page, lanes)
        access = Signal(port.access.shape())
        at_biases = registered(m, access.unit == design.a_units, "at_biases")
        writing = bus.write & (not self._frozen)
        m.d.comb += port.access.eq(access)

        store = Signal()
        m.d.sync += store.eq(0)
        for name, held in settings.items():
            with m.If(store & chosen[list(readable).index(name)]):
                m.d.sync += held.eq(bus.write_data)
        if design.is_vector:
            m.d.sync += self.restart.eq(store & chosen[list(readable).index(FeedbackRegister.SEED)])
        is_clear = registered(m, is_register & writing & (number == Register.CLEAR), "is_clear")

        def answer() -> None:
            m.d.sync += capture.eq(1)
            m.next = "Answer"

        with m.FSM(init="Idle" if self._preset else "Start clearing"):
            with m.State("Idle"):
                m.d.sync += [port.hold.eq(0), access.lanes.eq(0)]
                with m.If(bus.valid & ~port.held):
                    m.next = "Decode"
            with m.State("Decode"):
                m.d.sync += [
                    access.unit.eq(offset),
                    access.weight.eq(bus.write_data),
                    port.word.eq(word_of_page),
                    port.lane.eq(lane_of_page),
                ]
                with m.If(is_register & ~bus.write):
                    answer()
                with m.Else():
                    m.d.sync += port.hold.eq(1)
                    m.next = "Wait for a gap"
            with m.State("Wait for a gap"), m.If(port.held):
                with m.If(is_weight):
                    m.d.sync += [port.visit.eq(1), access.lanes.eq(Mux(writing, 1 << port.lane, 0))]
                    m.next = "Visit"
                with m.Elif(is_clear):
                    m.d.sync += capture.eq(1)
                    m.next = "Start clearing"
                with m.Else():
                    m.d.sync += store.eq(writing)
                    answer()
            with m.State("Visit"), m.If(port.done):
                answer()
            with m.State("Answer"), m.If(bus.ready):
                m.d.sync += [port.hold.eq(0), access.lanes.eq(0)]
                m.next = "Idle"
            with m.State("Start clearing"):
                m.d.sync += [
                    port.hold.eq(1),
                    port.word.eq(0),
                    access.unit.eq(0),
                    access.weight.eq(0),
                ]
                with m.If(port.held):
                    m.d.sync += access.lanes.eq(-1)
                    m.next = "Clear a word"
            with m.State("Clear a word"):
                m.d.sync += port.visit.eq(1)
                m.next = "Clearing"
            with m.State("Clearing"), m.If(port.done):
                m.d.sync += port.word.eq(port.word + 1)
                m.next = "Clear a word"
                with m.If(port.word == layout.words - 1):
                    m.d.sync += [port.word.eq(0), access.unit.eq(access.unit + 1)]
                    with m.If(at_biases):
                        m.next = "Idle"
        return m

    @staticmethod
    def _counter(m: Module, name: Register, event: Value) -> Signal:
        count = Signal(WORD_BITS, name=name.name.lower())
        with m.If(event):
            m.d.sync += count.eq(count + 1)
        return count
