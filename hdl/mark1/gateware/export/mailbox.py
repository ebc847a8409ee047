"""Samples and answers a word at a time, for a processor."""

from typing import Any

from amaranth import Module, Mux, Signal, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.packets import answer_bytes
from mark1.spec.protocol import WORD_BYTES

from ..link.cobs import FRAME_BYTE
from ..pipeline import register
from ..ports import WORD_BITS

KEPT_ANSWERS = 2
"""Enough for the core to scan one sample while it decides another."""


def _answer_signature(design: Design) -> stream.Signature:
    return stream.Signature(signed(8 * answer_bytes(design)))


def mailbox_signature(design: Design) -> wiring.Signature:
    """The mailbox, as the registers see it. Offer a word only while there is `room`."""
    return wiring.Signature(
        {
            "words": Out(stream.Signature(data.StructLayout({"data": WORD_BITS, "last": 1}))),
            "answers": In(_answer_signature(design)),
            **{status: In(1) for status in ("room", "begun", "pending")},
        }
    )


class Mailbox(wiring.Component):
    """Cuts words into a packet's `bytes`, one a cycle, and keeps `answers` until they are read.

    A processor cannot read an answer while it waits for another access, so no access may wait for
    that. Hence there is `room` only while the packets' buffer holds fewer than `capacity`, and
    `full` holds a sample back from the core unless its answer will have a place here.
    """

    def __init__(self, design: Design, packet_bytes: int, capacity: int) -> None:
        self._last_byte, self._capacity = (packet_bytes - 1) % WORD_BYTES, capacity
        super().__init__(
            {
                "port": In(mailbox_signature(design)),
                "bytes": Out(stream.Signature(FRAME_BYTE)),
                "passed": In(1),  # The buffer has passed a packet on.
                "dropped": In(1),  # It has dropped one.
                "admitted": In(1),  # A sample's last byte enters the core.
                "full": Out(1),
                "answers": In(_answer_signature(design)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        port, words, out = self.port, self.port.words, self.bytes

        byte = Signal(range(WORD_BYTES))
        ends_word = byte == Mux(words.payload.last, self._last_byte, WORD_BYTES - 1)
        with m.If(out.ready):
            m.d.sync += out.valid.eq(0)
        with m.If(words.valid & (out.ready | ~out.valid)):
            m.d.comb += words.ready.eq(ends_word)
            m.d.sync += [
                out.valid.eq(1),
                out.payload.data.eq(words.payload.data.word_select(byte, 8)),
                out.payload.last.eq(words.payload.last & ends_word),
                byte.eq(Mux(ends_word, 0, byte + 1)),
            ]

        buffered = Signal(range(self._capacity + 1))
        # A packet that the stream left in the buffer was never counted.
        gone = Mux(buffered.any(), self.passed + self.dropped, 0)
        m.d.sync += buffered.eq(buffered + (words.ready & words.payload.last) - gone)
        with m.If(words.ready):
            m.d.sync += port.begun.eq(~words.payload.last)
        m.d.comb += port.room.eq(buffered != self._capacity)

        # A bit for each sample that has entered the core, and whose answer has not been read.
        owed = Signal(KEPT_ANSWERS)
        taken = port.answers.valid & port.answers.ready
        with m.If(self.admitted & ~taken):
            m.d.sync += owed.eq(owed << 1 | 1)
        with m.Elif(taken & ~self.admitted):
            m.d.sync += owed.eq(owed >> 1)
        m.d.comb += [self.full.eq(owed[-1]), port.pending.eq(owed[0] | buffered.any())]

        source = self.answers
        for place in range(KEPT_ANSWERS):
            source = _kept(m, source, f"answer_{place}")
        m.d.comb += [
            port.answers.payload.eq(source.payload),
            port.answers.valid.eq(source.valid),
            source.ready.eq(port.answers.ready),
        ]
        return m


def _kept(m: Module, source: Any, name: str) -> Any:
    """The same items, after a register that takes one only when it is empty."""
    kept = stream.Signature(source.payload.shape()).create(path=(name,))
    item = register(source.payload.shape(), name)
    m.d.comb += [source.ready.eq(~kept.valid), kept.payload.eq(item)]
    m.d.sync += kept.valid.eq(Mux(kept.valid, ~kept.ready, source.valid))
    with m.If(~kept.valid):
        m.d.sync += item.eq(source.payload)
    return kept
