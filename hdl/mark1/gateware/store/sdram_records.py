"""Records in the SDRAM: keep the host's samples, read them back, and test the memory."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.packets import FLAG, sample_bytes
from mark1.spec.store import SDRAM_ADDRESS_BITS, SDRAM_WORD_BYTES, stride_bits

from ..pipeline import delayed, register, registered
from ..widener import Widener
from .sdram import SDRAM, WORD_ADDRESS_BITS, WORD_BITS, SdramPort


def _xorshift(word: Value) -> Value:
    """The next in a sequence that visits every 16-bit word but 0."""
    word = (word ^ word << 7)[:WORD_BITS]
    word ^= word >> 9
    return (word ^ word << 8)[:WORD_BITS]


class SdramRecords(wiring.Component):
    """Reads the record at each of `addresses` to `words`, or with `keep` writes one from `bytes`.

    `taking` is high while a record is to come from `bytes`. `total` is the sum of all `words` since
    `rewind`.

    `test` writes a record of words that follow from `seed` at address 0 and at each power of two,
    and then reads them all at full speed. `tested` pulses when `passed` is known.

    Parameters
    ----------
    design : Design
        Gives the length of a record.
    clock_hz : float
        The clock.
    """

    sdram: Out(SDRAM)
    addresses: In(stream.Signature(SDRAM_ADDRESS_BITS))
    keep: In(1)
    bytes: In(stream.Signature(8))
    taking: Out(1)
    words: Out(stream.Signature(WORD_BITS))
    busy: Out(1)
    rewind: In(1)
    total: Out(32)
    test: In(1)
    seed: In(WORD_BITS)
    tested: Out(1)
    passed: Out(1)

    def __init__(self, design: Design, clock_hz: float) -> None:
        self._design, self._clock_hz = design, clock_hz
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        words, padding = divmod(sample_bytes(self._design), SDRAM_WORD_BYTES)
        m.submodules.port = port = SdramPort(words + padding, self._clock_hz)
        m.submodules.widener = widener = Widener(self._design, SDRAM_WORD_BYTES)
        wiring.connect(m, port.sdram, wiring.flipped(self.sdram))
        wiring.connect(m, wiring.flipped(self.bytes), widener.i)
        low, high = widener.o.payload[:8], widener.o.payload[8:]
        m.d.comb += [
            port.jobs.valid.eq(self.addresses.valid),
            port.jobs.payload.address.eq(self.addresses.payload[1:]),
            port.jobs.payload.write.eq(self.keep),
            self.addresses.ready.eq(port.jobs.ready),
            port.i.valid.eq(widener.o.valid),
            port.i.payload.eq(
                Cat((low | Mux(port.first, FLAG, 0))[:8], Mux(port.last & padding, 0, high))
            ),
            widener.o.ready.eq(port.i.ready),
            self.taking.eq(port.writing),
            self.words.valid.eq(port.o.valid),
            self.words.payload.eq(port.o.payload),
            port.o.ready.eq(self.words.ready),
            self.busy.eq(port.busy),
        ]
        was_given = delayed(m, port.o.valid & port.o.ready, 1, "was_given", control=True)
        given = registered(m, port.o.payload, "given")
        with m.If(self.rewind):
            m.d.sync += self.total.eq(0)
        with m.Elif(was_given):
            m.d.sync += self.total.eq(self.total + given)
        self._add_test(m, port, given, was_given)
        return m

    def _add_test(self, m: Module, port: SdramPort, given: Signal, was_given: Value) -> None:
        low_bits = stride_bits(self._design) - 1
        # Bit 0 stands for address 0, and the top bit for the end.
        marker = register(WORD_ADDRESS_BITS - low_bits + 2, "marker")
        pattern, testing, checking = register(WORD_BITS, "pattern"), Signal(), Signal()
        m.d.sync += self.tested.eq(0)
        with m.If(testing):
            m.d.comb += [
                port.jobs.valid.eq(~marker[-1]),
                port.jobs.payload.address.eq(Cat(Const(0, low_bits), marker[1:-1])),
                port.jobs.payload.write.eq(~checking),
                port.i.valid.eq(1),
                port.i.payload.eq(pattern),
                port.o.ready.eq(1),
                self.words.valid.eq(0),
            ]
            with m.If(port.jobs.ready & ~marker[-1]):
                m.d.sync += marker.eq(marker << 1)
            with m.If(port.i.ready | was_given):
                m.d.sync += pattern.eq(_xorshift(pattern))
            with m.If(was_given & (given != pattern)):
                m.d.sync += self.passed.eq(0)
        through = Signal()
        m.d.sync += through.eq(testing & marker[-1] & ~port.busy & ~through)
        with m.If(self.test | through):
            m.d.sync += [marker.eq(1), pattern.eq(self.seed)]
        with m.If(through):
            m.d.sync += [checking.eq(~checking), testing.eq(~checking), self.tested.eq(checking)]
        with m.If(self.test):
            m.d.sync += [testing.eq(1), self.passed.eq(1)]
