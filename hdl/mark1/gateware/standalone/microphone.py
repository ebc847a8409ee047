"""An INMP441 microphone as a sensor of spoken words."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from mark1.spec import Design, DesignError
from mark1.spec.hearing import RATE, Hearing

from ..pipeline import register
from ..sound import WordFinder

FRAME_CLOCKS = 64
"""The microphone needs this many cycles of SCK in each cycle of WS."""
STARTUP_FRAMES = 2**18 // FRAME_CLOCKS
"""It works only after 2**18 cycles of SCK."""
GAIN_BITS = 4
"""Of its 24 bits, these top ones are dropped. A reading then clips at 96 dB SPL, speech at a metre
peaks at several hundred, and the microphone's own noise is still above the last bit."""
_READING_BITS = 16
_FEWEST_CYCLES = 6
"""In a cycle of SCK. Its data must pass the synchroniser before the next bit is launched."""
_RATE_TOLERANCE = 0.02
"""SCK must be at least 500 kHz, which is 2.3% below the rate that gives 8,000 readings."""


class I2sReceiver(wiring.Component):
    """Clocks the microphone at 8,000 frames a second, and gives the left channel's readings.

    The microphone's own filter follows its frame rate, and so does all the decimation. SCK is the
    clock divided by a whole number, because jitter would add noise. A reading that is not taken
    before the next frame is lost.
    """

    sck: Out(1)
    ws: Out(1)
    sd: In(1)
    readings: Out(stream.Signature(signed(_READING_BITS)))

    def __init__(self, clock_hz: float) -> None:
        exact = clock_hz / (RATE * FRAME_CLOCKS)
        self._period = round(exact)
        if self._period < _FEWEST_CYCLES or abs(self._period / exact - 1) > _RATE_TOLERANCE:
            raise DesignError(
                f"a clock of {clock_hz / 1e6:g} MHz cannot be divided down to the microphone's "
                "512 kHz: use 13 MHz or more"
            )
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.synchroniser = FFSynchronizer(self.sd, bit := Signal())
        phase, falling = Signal(range(self._period)), Signal()
        m.d.sync += [phase.eq(Mux(falling, 0, phase + 1)), falling.eq(phase == self._period - 2)]
        with m.If(phase == self._period // 2 - 1):
            m.d.sync += self.sck.eq(1)

        # Its low bits are the clock within the frame, and its top bit stays set after the startup.
        clocks = Signal(range(2 * STARTUP_FRAMES * FRAME_CLOCKS))
        slot, started = clocks[: FRAME_CLOCKS.bit_length() - 1], clocks[-1]
        m.d.comb += self.ws.eq(slot[-1])
        # The sign comes one clock after WS falls. Bits are taken as SCK falls again.
        sign_slot, last_slot = 1, GAIN_BITS + _READING_BITS
        reading = register(_READING_BITS, "reading")
        sign, clipped = register(1, "sign"), register(1, "clipped")
        at_sign, at_last, in_gain, in_reading = (Signal() for _ in range(4))
        m.d.sync += [at_sign.eq(slot == sign_slot), at_last.eq(slot == last_slot)]
        m.d.comb += self.readings.payload.eq(reading)
        with m.If(self.readings.ready):
            m.d.sync += self.readings.valid.eq(0)
        with m.If(falling):
            m.d.sync += [self.sck.eq(0), clocks.eq((clocks + 1) | started << len(clocks) - 1)]
            with m.If(at_sign):
                m.d.sync += [sign.eq(bit), clipped.eq(0), in_gain.eq(1), self.readings.valid.eq(0)]
            with m.If(in_gain):
                m.d.sync += [clipped.eq(clipped | bit ^ sign), reading.eq(Cat(sign, reading))]
                with m.If(slot == sign_slot + GAIN_BITS):
                    m.d.sync += [in_gain.eq(0), in_reading.eq(1)]
            with m.If(in_reading):
                m.d.sync += reading.eq(Cat(Mux(clipped, ~sign, bit), reading))
                with m.If(at_last):
                    m.d.sync += [in_reading.eq(0), self.readings.valid.eq(started)]
        return m


class Microphone(wiring.Component):
    """The sensor of `--microphone`: a picture for each word that is spoken."""

    sck: Out(1)
    ws: Out(1)
    sd: In(1)
    pictures: Out(stream.Signature(8))

    def __init__(self, design: Design, clock_hz: float) -> None:
        self._receiver, self._finder = I2sReceiver(clock_hz), WordFinder(Hearing.of(design))
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.receiver = receiver = self._receiver
        m.submodules.finder = finder = self._finder
        wiring.connect(m, receiver.readings, finder.i)
        m.d.comb += [
            self.sck.eq(receiver.sck),
            self.ws.eq(receiver.ws),
            receiver.sd.eq(self.sd),
            self.pictures.valid.eq(finder.o.valid),
            self.pictures.payload.eq(finder.o.payload.data),
            finder.o.ready.eq(self.pictures.ready),
        ]
        return m
