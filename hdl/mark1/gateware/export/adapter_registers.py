"""The registers that an exported core has beside the core's own, whatever bus it is on."""

from operator import or_
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.packets import NO_CLASS_CODE
from mark1.spec.registers import address_bits

from ..pipeline import registered, tree
from ..ports import WORD_BITS, bus_signature
from .mailbox import mailbox_signature
from .register_map import (
    ADAPTER_MAP,
    ANSWER,
    ANSWER_WORDS,
    CONTROL,
    DROPPED,
    MISFITS,
    SAMPLE,
    SAMPLE_END,
    SEND_WEIGHTS,
    STATUS,
    Control,
    Entry,
    Status,
)


def access_signature(address_bits: int) -> wiring.Signature:
    """The register bus, but `read_data` holds only with `ready`, and a write may be `refused`."""
    return wiring.Signature({**bus_signature(address_bits).members, "refused": In(1)})


class AdapterRegisters(wiring.Component):
    """Serves ADAPTER_MAP within six cycles, and passes every other access on to `core`.

    It refuses a sample's word that the mailbox has no room for. For a `frozen` core it refuses
    every write but those to its own writable registers.
    """

    def __init__(self, design: Design, *, frozen: bool) -> None:
        self._frozen = frozen
        super().__init__(
            {
                "bus": In(access_signature(address_bits(design))),
                "core": Out(bus_signature(address_bits(design))),
                "mailbox": Out(mailbox_signature(design)),
                "dropped": In(1),
                "misfit": In(1),
                **{name: Out(1) for name in ("send_weights", "uses_mailbox", "irq")},
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bus, core, mailbox = self.bus, self.core, self.mailbox
        # The request is steady, so its decoding can take a cycle of its own.
        at = {e: registered(m, bus.address == e.word, f"at_{e.name.lower()}") for e in ADAPTER_MAP}
        is_own = Cat(*at.values()).any()
        is_writable = Cat(hit for e, hit in at.items() if "w" in e.access).any()

        control = Signal(len(Control))
        enabled = dict(zip(Control, control, strict=True))
        m.d.comb += self.uses_mailbox.eq(enabled[Control.REGISTERS])
        m.d.sync += self.irq.eq(enabled[Control.INTERRUPT] & mailbox.answers.valid)
        m.d.sync += self.send_weights.eq(0)

        words = [Mux(at[entry], word, 0) for entry, word in self._readable(m, control).items()]
        m.d.comb += [
            core.address.eq(bus.address),
            core.write.eq(bus.write),
            core.write_data.eq(bus.write_data),
            mailbox.words.payload.data.eq(bus.write_data),
            mailbox.words.payload.last.eq(at[SAMPLE_END]),
            bus.read_data.eq(tree(or_, [*words, Mux(is_own, 0, core.read_data)])),
        ]

        with m.FSM():
            with m.State("Idle"), m.If(bus.valid):
                m.next = "Decode"
            with m.State("Decode"):
                m.next = "Own"
                with m.If(bus.write & (at[SAMPLE] | at[SAMPLE_END])):
                    m.next = "Refuse"
                    with m.If(self.uses_mailbox & mailbox.room):
                        m.next = "Mailbox"
                with m.Elif(bus.write & ~is_writable & self._frozen):
                    m.next = "Refuse"
                with m.Elif(~is_own):
                    m.next = "Core"
            with m.State("Own"):
                m.d.comb += [bus.ready.eq(1), mailbox.answers.ready.eq(at[ANSWER] & ~bus.write)]
                m.d.sync += self.send_weights.eq(at[SEND_WEIGHTS] & bus.write)
                with m.If(at[CONTROL] & bus.write):
                    m.d.sync += control.eq(bus.write_data)
                m.next = "Idle"
            with m.State("Mailbox"):
                m.d.comb += [mailbox.words.valid.eq(1), bus.ready.eq(mailbox.words.ready)]
                with m.If(bus.ready):
                    m.next = "Idle"
            with m.State("Core"):
                m.d.comb += [core.valid.eq(1), bus.ready.eq(core.ready)]
                with m.If(bus.ready):
                    m.next = "Idle"
            with m.State("Refuse"):
                m.d.comb += [bus.ready.eq(1), bus.refused.eq(1)]
                m.next = "Idle"
        return m

    def _readable(self, m: Module, control: Value) -> dict[Entry, Value]:
        mailbox = self.mailbox
        words = {entry: Signal(WORD_BITS, name=entry.name.lower()) for entry in (DROPPED, MISFITS)}
        for count, event in zip(words.values(), (self.dropped, self.misfit), strict=True):
            with m.If(event):
                m.d.sync += count.eq(count + 1)
        status = {
            Status.ANSWER: mailbox.answers.valid,
            Status.ROOM: self.uses_mailbox & mailbox.room,
            Status.BEGUN: mailbox.begun,
            Status.PENDING: self.uses_mailbox & mailbox.pending,
            Status.REGISTERS: self.uses_mailbox,
        }
        answer = Signal(signed(len(ANSWER_WORDS) * WORD_BITS))
        m.d.comb += answer.eq(Mux(mailbox.answers.valid, mailbox.answers.payload, NO_CLASS_CODE))
        return {
            **words,
            CONTROL: control,
            STATUS: Cat(status[flag] for flag in Status),
            **{entry: answer.word_select(n, WORD_BITS) for n, entry in enumerate(ANSWER_WORDS)},
        }
