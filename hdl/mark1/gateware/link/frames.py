"""The device's end of the serial line's frames: receive and check them, and send them."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.crc.catalog import CRC32_ISO_HDLC
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from mark1.spec import Design
from mark1.spec.protocol import (
    CRC_BYTES,
    LENGTH_BYTES,
    PACKED,
    PACKED_BYTES,
    REQUEST_HEADER_BYTES,
    SIZE_SHIFT,
    buffer_bytes,
    request_lengths,
)

from ..fifo import CommitFifo
from ..pipeline import register, registered, select
from .cobs import FRAME_BYTE, CobsDecoder, CobsEncoder


def _checksum(m: Module, restart: Signal, data_width: int = 8) -> Any:
    """A CRC-32 that restarts by a reset, which costs far less logic than its `start` input."""
    crc = CRC32_ISO_HDLC(data_width=data_width).create()
    m.submodules.crc = ResetInserter(restart)(crc)
    return crc


def _length_less_two(opcode: Value, lengths: dict[int, int]) -> Value:
    """Only the top bit, the kind and the size decide a length, which keeps this table shallow."""

    def choice(bits: list[int], base: int) -> Value:
        sizes = {
            sum((code >> bit & 1) << at for at, bit in enumerate(bits)): size - 2
            for code, size in lengths.items()
            if code & 0x80 == base
        }
        spare = max(sizes.values())
        table = [sizes.get(key, sizes.get(key & 3, spare)) for key in range(1 << len(bits))]
        return select(Cat(opcode[bit] for bit in bits), [Const(size) for size in table])

    return Mux(opcode[7], choice([1], 0x80), choice([0, 1, *range(SIZE_SHIFT, 7)], 0))


class FrameReceiver(wiring.Component):
    """Passes a request on, without its checksum, only once all of it has proved sound.

    That means whole COBS blocks, a known opcode, that opcode's length and the right checksum.
    Other frames are dropped. One byte a cycle, and two more cycles for each frame. With `packed`
    it also knows PACKED requests, which give their own length.
    """

    def __init__(self, design: Design, *, packed: bool = False) -> None:
        self._design, self._packed = design, packed
        super().__init__(
            {"rx": In(stream.Signature(8)), "requests": Out(stream.Signature(FRAME_BYTE))}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        lengths = request_lengths(self._design)
        if self._packed:
            lengths[PACKED] = REQUEST_HEADER_BYTES + LENGTH_BYTES
        size = buffer_bytes(self._design, packed=self._packed)
        m.submodules.decoder = decoder = CobsDecoder()
        m.submodules.buffer = buffer = CommitFifo(FRAME_BYTE, size)
        wiring.connect(m, wiring.flipped(self.rx), decoder.i)
        wiring.connect(m, buffer.o, wiring.flipped(self.requests))
        byte = decoder.o.payload

        judging = Signal()
        whole = Signal()
        crc = _checksum(m, judging)
        matches = registered(m, crc.match_detected, "matches")
        taken = decoder.o.valid & decoder.o.ready
        arrived = taken & ~byte.end
        m.d.sync += judging.eq(taken & byte.end)
        m.d.comb += [
            decoder.o.ready.eq(buffer.i.ready & ~judging),
            crc.data.eq(byte.data),
            crc.valid.eq(arrived),
            buffer.i.payload.data.eq(byte.data),
            buffer.commit.eq(judging & whole & matches),
            buffer.discard.eq(judging & ~(whole & matches)),
        ]

        # Bytes of the body that follow the next one.
        left = register(range(max(*lengths.values(), PACKED_BYTES * self._packed)), "left")
        checksum_bytes = register(range(CRC_BYTES), "checksum_bytes")
        known = register(1, "known")
        gives_length = register(int(self._packed), "gives_length")
        with m.FSM() as fsm:
            with m.State("Opcode"):
                m.d.sync += [
                    left.eq(_length_less_two(byte.data, lengths)),
                    known.eq(byte.data.matches(*lengths)),
                    checksum_bytes.eq(0),
                    gives_length.eq(byte.data == PACKED),
                ]
                with m.If(arrived):
                    m.d.comb += buffer.i.valid.eq(1)
                    m.next = "Body"
            with m.State("Body"):
                m.d.comb += [
                    buffer.i.valid.eq(arrived),
                    buffer.i.payload.last.eq((left == 0) & ~gives_length.any()),
                ]
                with m.If(arrived):
                    m.d.sync += left.eq(left - 1)
                    with m.If(left == 0):
                        m.next = "Checksum"
                    if self._packed:
                        earlier = register(8, "earlier")
                        length = Cat(earlier, byte.data)
                        m.d.sync += earlier.eq(byte.data)
                        with m.If((left == 0) & gives_length):
                            m.d.sync += [left.eq(length), gives_length.eq(0)]
                            m.next = "Body"
                            # A longer frame might fill the buffer, and so could never end.
                            with m.If(length[exact_log2(PACKED_BYTES) :].any()):
                                m.next = "Spoilt"
                with m.If(judging):
                    m.next = "Opcode"
            with m.State("Checksum"):
                with m.If(arrived):
                    m.d.sync += checksum_bytes.eq(checksum_bytes + 1)
                    with m.If(checksum_bytes == CRC_BYTES - 1):
                        m.next = "Whole"
                with m.If(judging):
                    m.next = "Opcode"
            with m.State("Whole"):
                with m.If(arrived):
                    m.next = "Spoilt"
                with m.If(judging):
                    m.next = "Opcode"
            with m.State("Spoilt"), m.If(judging):
                m.next = "Opcode"
        m.d.sync += whole.eq(fsm.ongoing("Whole") & known & ~byte.cut)
        return m


class FrameSender(wiring.Component):
    """Adds the checksum to each reply, and frames it. One byte every third cycle."""

    replies: In(stream.Signature(FRAME_BYTE))
    tx: Out(stream.Signature(8))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.encoder = encoder = CobsEncoder()
        wiring.connect(m, encoder.o, wiring.flipped(self.tx))
        out = register(FRAME_BYTE, "out")
        checking = Signal()
        restart = Signal()
        checksum_bytes = Signal(range(CRC_BYTES))
        # A nibble at a time takes half the logic, and is still far faster than any line.
        crc = _checksum(m, restart, data_width=4)

        # Feeding a CRC its own low byte shifts it down by a byte, so no multiplexer is needed to
        # send its four bytes.
        fresh, second = Signal(), Signal()
        nibble = out.data.word_select(second, 4)
        of_checksum = register(1, "of_checksum")
        m.d.sync += [fresh.eq(0), second.eq(fresh), restart.eq(second & out.last)]
        m.d.comb += [
            encoder.i.payload.eq(out),
            self.replies.ready.eq(~encoder.i.valid & ~second & ~checking),
            crc.data.eq(Mux(of_checksum, ~nibble, nibble)),
            crc.valid.eq(fresh | second),
        ]
        with m.If(encoder.i.valid):
            m.d.sync += encoder.i.valid.eq(~encoder.i.ready)
        with m.Elif(~second):
            m.d.sync += [
                encoder.i.valid.eq(checking | self.replies.valid),
                fresh.eq(checking | self.replies.valid),
                of_checksum.eq(checking),
                out.data.eq(Mux(checking, crc.crc[:8], self.replies.payload.data)),
                out.last.eq(checksum_bytes == CRC_BYTES - 1),
            ]
            with m.If(checking):
                m.d.sync += checksum_bytes.eq(checksum_bytes + 1)
                m.d.sync += checking.eq(checksum_bytes != CRC_BYTES - 1)
            with m.Else():
                m.d.sync += checking.eq(self.replies.valid & self.replies.payload.last)
        return m
