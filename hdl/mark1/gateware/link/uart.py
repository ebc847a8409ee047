"""A UART: 8 data bits, no parity, 1 stop bit, with a fractional divider."""

from itertools import count
from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from mark1.spec import DesignError

from ..pipeline import register

MIN_CLOCKS_A_BIT = 8
_RATE_TOLERANCE = 0.001
_FRAME_BITS = 10


def _phase_step(clock_hz: float, baud: int) -> tuple[int, int]:
    """The fewest bits of phase, and its step each cycle, that wrap at the baud rate."""
    if not 0 < baud * MIN_CLOCKS_A_BIT <= clock_hz:
        raise DesignError(
            f"baud must be from 1 to {int(clock_hz // MIN_CLOCKS_A_BIT)} at a clock of "
            f"{clock_hz / 1e6:g} MHz, not {baud}"
        )
    exact = ((bits, baud / clock_hz * 2**bits) for bits in count(3))
    return next((b, round(x)) for b, x in exact if abs(round(x) / x - 1) <= _RATE_TOLERANCE)


class UartReceiver(wiring.Component):
    """Samples each bit in its middle, after a vote of three cycles that removes spikes.

    A start bit that does not last, a byte without its stop bit and a break give nothing. A byte
    that is not taken before the next one's first data bit is lost.
    """

    rx: In(1, init=1)
    bytes: Out(stream.Signature(8))

    def __init__(self, *, clock_hz: float, baud: int) -> None:
        self._bits, self._step = _phase_step(clock_hz, baud)
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        recent = Signal(3, init=-1)
        synchronised = Signal(init=1)
        level = Signal(init=1)
        m.submodules.synchroniser = FFSynchronizer(self.rx, synchronised, init=1)
        a, b, c = recent
        m.d.sync += [recent.eq(Cat(synchronised, recent)), level.eq(a & b | b & c | a & c)]

        phase = register(self._bits + 1, "phase")
        middle = phase[-1]
        m.d.sync += phase.eq(phase[:-1] + self._step)
        bits_left = register(3, "bits_left")
        with m.If(self.bytes.ready):
            m.d.sync += self.bytes.valid.eq(0)
        with m.FSM():
            with m.State("Idle"):
                # Start half a bit in, and two steps more for the delays in seeing the start edge
                # and the phase's wrap.
                m.d.sync += phase.eq((1 << self._bits - 1) + 2 * self._step)
                with m.If(~level):
                    m.next = "Start bit"
            with m.State("Start bit"), m.If(middle):
                m.d.sync += bits_left.eq(7)
                with m.If(level):
                    m.next = "Idle"
                with m.Else():
                    m.next = "Data bits"
            with m.State("Data bits"), m.If(middle):
                m.d.sync += [
                    self.bytes.payload.eq(Cat(self.bytes.payload[1:], level)),
                    self.bytes.valid.eq(0),
                    bits_left.eq(bits_left - 1),
                ]
                with m.If(bits_left == 0):
                    m.next = "Stop bit"
            with m.State("Stop bit"), m.If(middle):
                m.d.sync += self.bytes.valid.eq(level)
                with m.If(level):
                    m.next = "Idle"
                with m.Else():
                    m.next = "Break"
            with m.State("Break"), m.If(level):
                m.next = "Idle"
        return m


class UartTransmitter(wiring.Component):
    """Sends bytes back to back."""

    bytes: In(stream.Signature(8))
    tx: Out(1, init=1)

    def __init__(self, *, clock_hz: float, baud: int) -> None:
        self._bits, self._step = _phase_step(clock_hz, baud)
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        phase = Signal(self._bits + 1)
        m.d.sync += phase.eq(phase[:-1] + self._step)
        # The stop bit, a 1, is shifted out last, so this is zero once the whole byte is sent.
        unsent = Signal(_FRAME_BITS - 1)
        idle = Signal()
        m.d.sync += idle.eq(unsent == 0)
        m.d.comb += self.bytes.ready.eq(phase[-1] & idle)
        with m.If(phase[-1]):
            with m.If(~idle):
                m.d.sync += Cat(self.tx, unsent).eq(unsent)
            with m.Elif(self.bytes.valid):
                m.d.sync += Cat(self.tx, unsent).eq(Cat(0, self.bytes.payload, 1))
        return m
