"""Turn each reply into its bytes."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from mark1.spec import Design
from mark1.spec.packets import answer_bytes
from mark1.spec.protocol import (
    PROTOCOL_VERSION,
    SEQUENCE_BYTES,
    Status,
    buffer_bytes,
    window,
)

from ..pipeline import register, registered, select
from .cobs import FRAME_BYTE

_ONE_CYCLE_CHOICES = 16


class Replier(wiring.Component):
    """Sends an ANSWER while `answer_waits`, pulsing `sent_answer` after each; or, while `start`,
    one reply of the given `status`, pulsing `done`. The two never coincide.

    A DONE reply that `has_data` takes it from `data`. `answer` may follow `sequence` by a cycle.
    """

    def __init__(self, design: Design, *, packed: bool = False) -> None:
        self._design, self._packed = design, packed
        super().__init__(
            {
                "answer_waits": In(1),
                "sent_answer": Out(1),
                "start": In(1),
                "status": In(Status),
                "done": Out(1),
                "sequence": In(8 * SEQUENCE_BYTES),
                "connection": In(8 * SEQUENCE_BYTES),
                "answer": In(8 * answer_bytes(design)),
                "has_data": In(1),
                "data": In(stream.Signature(FRAME_BYTE)),
                "replies": Out(stream.Signature(FRAME_BYTE)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        replies, out = self.replies, self.replies.payload
        status = Mux(self.start, self.status, Status.ANSWER)
        header = Cat(status, Const(0, 8 - len(status)), self.sequence, self.connection)
        limits = window(packed=self._packed), buffer_bytes(self._design, packed=self._packed)
        sizes = (PROTOCOL_VERSION, *map(exact_log2, limits))
        greeting = Cat(Const(size, 8) for size in sizes)

        has_answer = registered(m, status.matches(Status.ANSWER, Status.REPEAT), "has_answer")
        has_greeting = registered(m, status == Status.OPENED, "has_greeting")
        has_data = registered(m, (status == Status.DONE) & self.has_data, "has_data")
        spelling = Cat(header, Mux(has_greeting, greeting, self.answer))
        spelled = [spelling[at : at + 8] for at in range(0, len(spelling), 8)]
        index = register(range(len(spelled)), "index")
        final_index = Mux(
            has_answer,
            (len(header) + len(self.answer)) // 8 - 1,
            Mux(has_greeting, len(header) // 8 + len(sizes) - 1, len(header) // 8 - 1),
        )
        # Bytes go out only every other cycle, which leaves a cycle to register what `index` gives.
        at_final = registered(m, index == final_index, "at_final")
        offering = Signal()

        def finish() -> None:
            m.d.sync += [self.done.eq(self.start), self.sent_answer.eq(~self.start)]
            m.next = "Finish"

        m.d.sync += [self.done.eq(0), self.sent_answer.eq(0), offering.eq(0)]
        chooser, rested = index, Const(1)
        if len(spelled) > _ONE_CYCLE_CHOICES:
            # So long an answer takes another cycle to choose a byte of.
            groups = (select(index[:3], spelled[at : at + 8]) for at in range(0, len(spelled), 8))
            spelled = [registered(m, group, f"group_{n}") for n, group in enumerate(groups)]
            chooser, rested = index[3:], Signal()
            m.d.sync += rested.eq(0)
        byte = registered(m, select(chooser, spelled), "byte")
        m.d.comb += [replies.valid.eq(offering), out.data.eq(byte)]
        m.d.comb += out.last.eq(at_final & ~has_data)
        with m.FSM():
            with m.State("Idle"):
                m.d.sync += index.eq(0)
                with m.If(self.start | self.answer_waits):
                    m.next = "Spell"
            with m.State("Spell"):
                m.d.sync += offering.eq(rested & ~(offering & replies.ready))
                if isinstance(rested, Signal):
                    m.d.sync += rested.eq(~(offering & replies.ready))
                with m.If(offering & replies.ready):
                    m.d.sync += index.eq(index + 1)
                    with m.If(at_final & has_data):
                        m.next = "Data"
                    with m.Elif(at_final):
                        finish()
            with m.State("Data"):
                m.d.comb += [
                    replies.valid.eq(self.data.valid),
                    out.eq(self.data.payload),
                    self.data.ready.eq(replies.ready),
                ]
                with m.If(self.data.valid & replies.ready & self.data.payload.last):
                    finish()
            with m.State("Finish"):
                m.next = "Idle"
        return m
