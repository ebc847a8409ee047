"""From readings to a level for each band, row after row."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import data

from mark1.spec.hearing import FLOOR_BITS, FRACTION_BITS, HOP, MAX_KERNEL_TAPS, ROW_READINGS, Band

from ..export.passes import Step, lookup, odometer, rom
from ..pipeline import delayed, ram, register, registered, select

READING = signed(16)
LEVEL = 8
_DIGITS = 4
_HOPS = ROW_READINGS // HOP
_HISTORY = MAX_KERNEL_TAPS - HOP
"""Readings of the row before that a row's first hop reaches."""


def _in_digits(coefficient: int) -> int:
    """Digits of -2 to 1 in base 4, as two's complement pairs, the highest in the lowest bits."""
    word = 0
    for _ in range(_DIGITS):
        word, coefficient = word << 2 | coefficient & 3, coefficient + 2 >> 2
    return word


class FilterBank(Step):
    """One adder works through the kernels, a tap a cycle, once for each digit of their
    coefficients. Meanwhile half of the next row can arrive, so readings that come evenly never
    wait if a row lasts twice `cycles`. A reset is followed by silence.
    """

    def __init__(self, bands: tuple[Band, ...]) -> None:
        self._bands = bands
        largest = max(sum(map(abs, band.kernels[0] + band.kernels[1])) for band in bands)
        self._magnitude_bits = (_HOPS * largest << READING.width - 1).bit_length()
        taps = sum(2 * len(band.kernels[0]) for band in bands)
        super().__init__(READING, LEVEL, _HOPS * _DIGITS * taps + 32 * len(bands) + ROW_READINGS)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bands = self._bands
        m.submodules.readings = readings = ram(READING, 2 * ROW_READINGS)
        write_port, read_port = readings.write_port(), readings.read_port()
        written = Signal(range(2 * ROW_READINGS), init=2 * ROW_READINGS - _HISTORY)
        primed, busy = Signal(), Signal()
        m.d.comb += [
            self.i.ready.eq(primed & ~(busy & written[-2])),
            write_port.addr.eq(written),
            write_port.data.eq(Mux(primed, self.i.payload, 0)),
            write_port.en.eq(~primed | self.i.valid & self.i.ready),
        ]
        with m.If(write_port.en):
            m.d.sync += written.eq(written + 1)
            with m.If(written[:-1].all()):
                m.d.sync += [primed.eq(1), busy.eq(primed)]

        issuing = Signal()
        (band,), last_band = odometer(m, self.o.valid & self.o.ready, band=len(bands))
        tap, kernel_start = (
            Signal(range(MAX_KERNEL_TAPS)),
            Signal(range(2 * MAX_KERNEL_TAPS * len(bands))),
        )
        last_tap = Signal()
        (kernel, hop, digit), ends_band = odometer(
            m, issuing & last_tap, kernel=2, hop=_HOPS, digit=_DIGITS
        )
        nearly = registered(m, lookup(band, [len(b.kernels[0]) - 2 for b in bands]), "last_but_one")
        address = kernel_start + tap
        with m.If(issuing):
            m.d.sync += [tap.eq(Mux(last_tap, 0, tap + 1)), last_tap.eq(tap == nearly)]
            with m.If(last_tap & Cat(digit, hop).all()):
                m.d.sync += kernel_start.eq(Mux(last_band & kernel, 0, address + 1))
        words = [_in_digits(c) for band in bands for kernel in band.kernels for c in kernel]
        digits = rom(m, "kernels", 2 * _DIGITS, words, address, Const(1))
        newest = Cat(Const(HOP - 1, range(HOP)), hop, ~written[-1])
        m.d.comb += read_port.addr.eq(newest - tap)

        flags = Signal(data.StructLayout({"valid": 1, "first_tap": 1, "ends_response": 1}))
        m.d.comb += flags.eq(Cat(issuing, tap == 0, issuing & last_tap & digit.all()))
        this_digit = digits.word_select(registered(m, digit, "digit_read"), 2)
        response, ended = self._responses(m, read_port.data, this_digit, flags)

        magnitude = Signal(self._magnitude_bits)
        octave = Signal(range(self._magnitude_bits - FLOOR_BITS))
        # A negative response is a complement here, and gets its 1 as the adder's carry.
        sign = response[-1]
        absolute = registered(m, response[:-1] ^ sign.replicate(len(response) - 1), "absolute")
        carry = registered(m, sign, "was_negative")
        with m.If(ended := delayed(m, ended, 1, "adding", control=True)):
            m.d.sync += magnitude.eq(_added(Cat(magnitude, 0), Cat(absolute, 0), carry))
        fraction = Mux(magnitude[-1], magnitude[-1 - FRACTION_BITS : -1], 0)
        gain = registered(m, lookup(band, [b.gain for b in bands]), "gain")
        m.d.sync += self.o.payload.eq(Cat(fraction[:FRACTION_BITS], octave) + gain)
        with m.FSM():
            with m.State("Idle"):
                m.d.sync += [magnitude.eq(0), octave.eq(self._magnitude_bits - FLOOR_BITS - 1)]
                with m.If(busy):
                    m.next = "Filter"
            with m.State("Filter"):
                m.d.comb += issuing.eq(1)
                with m.If(last_tap & ends_band):
                    m.next = "Drain"
            with m.State("Drain"), m.If(ended):
                m.next = "Logarithm"
            with m.State("Logarithm"):
                with m.If(magnitude[-1] | (octave == 0)):
                    m.next = "Give"
                with m.Else():
                    m.d.sync += [magnitude.eq(magnitude.shift_left(1)), octave.eq(octave - 1)]
            with m.State("Give"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready):
                    m.next = "Idle"
                    with m.If(last_band):
                        m.d.sync += busy.eq(0)
        return m

    def _responses(
        self, m: Module, reading: Value, digit: Value, flags: Any
    ) -> tuple[Value, Value]:
        """A kernel's response by Horner's rule, and the cycle in which it is whole."""
        # A negative term is a complement here, and gets its 1 as the adder's carry.
        terms = [Const(0, READING), reading, ~reading.shift_left(1), ~reading]
        term = register(signed(READING.width + 1), "term")
        m.d.sync += term.eq(select(digit, terms))
        carry = registered(m, digit[1], "carry")
        valid, first_tap, ends = (
            delayed(m, flags[name], 2, name, control=True) for name, _ in flags.shape()
        )
        # The sums on the way may wrap around, since the whole response fits.
        response = register(signed(self._magnitude_bits - (_HOPS.bit_length() - 1) + 1), "response")
        ended = delayed(m, ends, 1, "ended", control=True)
        so_far = Mux(ended, 0, Mux(first_tap, response.shift_left(2), response))
        m.d.sync += response.eq(Mux(valid, _added(so_far, term, carry), 0))
        return response, ended


def _added(this: Value, that: Value, carry: Value) -> Value:
    """`this + that + carry` in one carry chain."""
    return (Cat(1, this).as_signed() + Cat(carry, that).as_signed()).shift_right(1)
