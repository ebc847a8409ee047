"""Carry out each request exactly once and in order, and reply to it."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from mark1.spec import Design, protocol
from mark1.spec.packets import answer_bytes
from mark1.spec.protocol import MAX_BURST, WORD_BYTES, Kind, Status
from mark1.spec.registers import address_bits

from ..pipeline import ram, register, registered, select
from ..ports import answer_layout, bus_signature
from .cobs import FRAME_BYTE
from .replier import Replier

_SEQUENCE_BITS = 8 * protocol.SEQUENCE_BYTES
_BURST_BITS = exact_log2(MAX_BURST)


class Session(wiring.Component):
    """Samples in order flow into the core without waiting for their answers, which are kept, and
    sent as they come. Every other request first waits until all those have been sent.

    `idle` is high while there is nothing to do. With `packed`, it has that kind of device's window.
    """

    def __init__(self, design: Design, *, packed: bool = False) -> None:
        self._design, self._packed = design, packed
        super().__init__(
            {
                "requests": In(stream.Signature(FRAME_BYTE)),
                "replies": Out(stream.Signature(FRAME_BYTE)),
                "samples": Out(stream.Signature(8)),
                "answers": In(stream.Signature(answer_layout(design))),
                "bus": Out(bus_signature(address_bits(design))),
                "idle": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, requests, bus = self._design, self.requests, self.bus
        m.submodules.replier = replier = Replier(design, packed=self._packed)
        window_bits = exact_log2(protocol.window(packed=self._packed))
        wiring.connect(m, replier.replies, wiring.flipped(self.replies))
        byte, last = requests.payload.data, requests.payload.last

        # Stored inverted, so that comparing it is an addition, which needs no inverters.
        not_sequence = register(_SEQUENCE_BITS, "not_sequence")
        opcode, sequence = register(8, "opcode"), ~not_sequence
        kind, size = opcode[:2], opcode[protocol.SIZE_SHIFT :][:3]
        wide, hold = (opcode & protocol.WIDE).any(), (opcode & protocol.HOLD).any()

        # Requests up to `expected` have been accepted, up to `answered` have their answers kept,
        # and up to `replied` have been replied to.
        connection = Signal(_SEQUENCE_BITS)
        expected = Signal(_SEQUENCE_BITS)
        replied = Signal(_SEQUENCE_BITS)
        answered = Signal(window_bits + 1)
        accept = Signal()
        skip = Signal()
        connect = Signal()
        echo = Signal()
        m.d.sync += [accept.eq(0), skip.eq(0), connect.eq(0)]
        with m.If(accept):
            m.d.sync += expected.eq(expected + 1)
        with m.If(self.answers.valid | skip):
            m.d.sync += answered.eq(answered + 1)
        with m.If(replier.sent_answer | skip):
            m.d.sync += replied.eq(replied + 1)
        with m.If(connect):
            m.d.sync += connection.eq(sequence)

        m.submodules.kept = kept = ram(8 * answer_bytes(design), 1 << window_bits)
        keep = kept.write_port()
        recall = kept.read_port()
        m.d.comb += [
            self.answers.ready.eq(1),
            keep.addr.eq(answered),
            keep.data.eq(self.answers.payload),
            keep.en.eq(self.answers.valid),
            replier.sequence.eq(Mux(echo, sequence, replied)),
            replier.connection.eq(connection),
            recall.addr.eq(replier.sequence),
            replier.answer.eq(recall.data),
        ]

        behind = answered != replied[: len(answered)]
        m.d.sync += replier.answer_waits.eq(behind & ~replier.sent_answer)

        ahead = ~registered(m, (not_sequence + expected)[:_SEQUENCE_BITS], "not_ahead")
        connected = registered(m, connection.any(), "connected")
        is_new = registered(m, connected & (ahead == 0), "is_new")
        is_repeat = registered(m, connected & ahead[window_bits:].all(), "is_repeat")
        drained = registered(
            m, (expected[: len(answered)] == replied[: len(answered)]) & ~accept, "drained"
        )

        address = register(8 * protocol.ADDRESS_BYTES, "address")
        write_data = Signal(8 * WORD_BYTES, reset_less=True)
        count = register(_BURST_BITS + 1, "count")
        lane = register(range(WORD_BYTES), "lane")
        ends_word = ~wide | lane.all()
        is_final = registered(m, select(size, [count[:n].all() for n in range(8)]), "is_final")
        finished = register(1, "finished")
        m.d.comb += [
            bus.address.eq(address),
            bus.write.eq(kind[0]),
            bus.write_data.eq(write_data),
            self.samples.payload.eq(byte),
            replier.data.payload.data.eq(bus.read_data.word_select(lane, 8)),
            replier.data.payload.last.eq(is_final),
            replier.has_data.eq(kind == Kind.READ),
        ]
        with m.If(bus.ready):
            m.d.sync += bus.valid.eq(0)
            with m.If(~hold):
                m.d.sync += address[:_BURST_BITS].eq(address + 1)

        def reply(status: Any, then: str) -> None:
            # OPENED gives the next sequence number. Every other reply gives its request's.
            m.d.sync += [replier.start.eq(1), replier.status.eq(status)]
            m.d.sync += echo.eq(status is not Status.OPENED)
            m.next = then

        with m.FSM():
            with m.State("Opcode"):
                m.d.comb += [requests.ready.eq(1), self.idle.eq(drained & ~requests.valid)]
                m.d.sync += [opcode.eq(byte), count.eq(0), lane.eq(0), write_data.eq(0)]
                with m.If(requests.valid):
                    m.next = "Sequence"
            with m.State("Sequence"):
                m.d.comb += requests.ready.eq(1)
                with m.If(requests.valid):
                    m.d.sync += [not_sequence.eq(Cat(not_sequence[8:], ~byte)), count.eq(count + 1)]
                    with m.If(count[0]):
                        m.next = "Compare"
            with m.State("Compare"):
                m.d.sync += count.eq(0)
                m.next = "Classify"
            with m.State("Classify"):
                m.next = "Dispatch"
            with m.State("Dispatch"):
                with m.If((kind == Kind.SAMPLE) & is_new):
                    m.d.sync += accept.eq(1)
                    m.next = "Sample"
                with m.Elif(drained):
                    with m.If(kind == Kind.OPEN):
                        m.d.sync += connect.eq(1)
                        reply(Status.OPENED, "Reply")
                    with m.Elif(is_new):
                        m.d.sync += [accept.eq(1), skip.eq(1)]
                        m.next = "Address"
                    with m.Else():
                        m.next = "Ignore"
            with m.State("Sample"):
                m.d.comb += [
                    self.samples.valid.eq(requests.valid),
                    requests.ready.eq(self.samples.ready),
                ]
                with m.If(requests.valid & self.samples.ready & last):
                    m.next = "Opcode"
            with m.State("Ignore"):
                m.d.comb += requests.ready.eq(1)
                with m.If(requests.valid & last):
                    reply(Mux(is_repeat, Status.REPEAT, Status.OUT_OF_ORDER), "Reply")
            with m.State("Address"):
                m.d.comb += requests.ready.eq(1)
                with m.If(requests.valid):
                    m.d.sync += [address.eq(Cat(address[8:], byte)), count.eq(count + 1)]
                    with m.If(count[1]):
                        m.d.sync += count.eq(0)
                        with m.If(bus.write):
                            m.next = "Take data"
                        with m.Else():
                            m.d.sync += bus.valid.eq(1)
                            reply(Status.DONE, "Read")
            with m.State("Take data"):
                m.d.comb += requests.ready.eq(1)
                with m.If(requests.valid):
                    for n in range(WORD_BYTES):
                        with m.If(lane == n):
                            m.d.sync += write_data.word_select(n, 8).eq(byte)
                    m.d.sync += [lane.eq(lane + wide), finished.eq(last)]
                    with m.If(ends_word):
                        m.d.sync += bus.valid.eq(1)
                        m.next = "Write"
            with m.State("Write"), m.If(bus.ready):
                with m.If(finished):
                    reply(Status.DONE, "Reply")
                with m.Else():
                    m.next = "Take data"
            with m.State("Read"), m.If(~bus.valid):
                m.next = "Give data"
            with m.State("Give data"):
                m.d.comb += replier.data.valid.eq(1)
                with m.If(replier.data.ready):
                    m.d.sync += [count.eq(count + 1), lane.eq(lane + wide)]
                    with m.If(is_final):
                        m.next = "Reply"
                    with m.Else():
                        m.d.sync += bus.valid.eq(ends_word)
                        m.next = "Read"
            with m.State("Reply"), m.If(replier.done):
                m.d.sync += [replier.start.eq(0), echo.eq(0)]
                m.next = "Opcode"
        return m
