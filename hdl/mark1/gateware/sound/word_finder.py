"""The whole way from a microphone's readings to the core's pictures."""

from typing import Any

from amaranth import Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec.hearing import Hearing

from ..export.passes import Join, Step, odometer
from ..export.planes import Planes
from ..link.cobs import FRAME_BYTE
from .filter_bank import READING, FilterBank
from .word_frames import WordFrames


def sound_steps(hearing: Hearing) -> dict[str, Step]:
    """From readings to the S-values of each word."""
    return {
        "bank": FilterBank(hearing.bands),
        "frames": WordFrames(hearing),
        "planes": Planes(hearing.size, hearing.planes),
    }


class WordFinder(wiring.Component):
    """Takes 8,000 readings a second, and gives the packed picture of each word among them.

    A picture comes when its frame is whole, which is about half a second after the word's loudest
    moment. A row of 128 readings takes about 27,000 cycles. If pictures are not taken, readings
    come to wait.
    """

    i: In(stream.Signature(READING))
    o: Out(stream.Signature(FRAME_BYTE))

    def __init__(self, hearing: Hearing) -> None:
        self._hearing = hearing
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        rows, columns = self._hearing.retina
        count, items = rows * columns // 8, wiring.flipped(self.i)
        for name, step in (sound_steps(self._hearing) | {"bytes": Join(1, 8, count)}).items():
            m.submodules[name] = step
            wiring.connect(m, items, step.i)
            items = step.o
        _, last = odometer(m, items.valid & items.ready, byte=count)
        m.d.comb += [self.o.valid.eq(items.valid), items.ready.eq(self.o.ready)]
        m.d.comb += [self.o.payload.data.eq(items.payload), self.o.payload.last.eq(last)]
        return m
