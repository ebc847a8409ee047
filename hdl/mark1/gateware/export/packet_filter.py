"""Let only whole packets of the right length through."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec.packets import CLASS_BITS, NO_CLASS_CODE

from ..fifo import CommitFifo
from ..link.cobs import FRAME_BYTE

_STREAM_BYTES = 512
"""A sensor goes on while a picture is being made. This much takes only the smallest block RAM."""


def buffer_depth(length: int, streams: bool = False) -> int:
    """The FIFO stops taking bytes while it has up to four places free."""
    return max(1 << (length + 4).bit_length(), _STREAM_BYTES * streams)


class PacketFilter(wiring.Component):
    """Keeps each packet until its last byte shows that it is a sample. One that is too short or
    too long, or whose label is no class, is dropped, and `dropped` pulses.

    One byte a cycle, and one more cycle for each packet.
    """

    i: In(stream.Signature(FRAME_BYTE))
    o: Out(stream.Signature(FRAME_BYTE))
    dropped: Out(1)

    def __init__(self, length: int, classes: int | None, streams: bool = False) -> None:
        self._length, self._classes, self._depth = length, classes, buffer_depth(length, streams)
        self.capacity = max(1, (self._depth - 5) // length) if streams else 1
        """The packets that it is sure to take while none leaves."""
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.buffer = buffer = CommitFifo(FRAME_BYTE, self._depth)
        wiring.connect(m, buffer.o, wiring.flipped(self.o))
        byte, label = self.i.payload, self.i.payload.data[:CLASS_BITS]

        count = Signal(range(self._length))
        spoilt = Signal()
        final = count == self._length - 1
        judging = buffer.commit | buffer.discard
        m.d.comb += [
            self.i.ready.eq(buffer.i.ready & ~judging),
            buffer.i.valid.eq(self.i.valid & ~judging & ~spoilt),
            buffer.i.payload.eq(byte),
            self.dropped.eq(buffer.discard),
        ]
        m.d.sync += Cat(buffer.commit, buffer.discard).eq(0)
        with m.If(self.i.valid & self.i.ready):
            m.d.sync += count.eq(count + 1)
            with m.If(byte.last):
                m.d.sync += [count.eq(0), spoilt.eq(0)]
                m.d.sync += [buffer.commit.eq(final & ~spoilt), buffer.discard.eq(~final | spoilt)]
            with m.Elif(final):
                m.d.sync += spoilt.eq(1)
            if self._classes is not None:
                no_class = (label >= self._classes) & (label != NO_CLASS_CODE)
                with m.If((count == 0) & ~byte.last & no_class):
                    m.d.sync += spoilt.eq(1)
        return m
