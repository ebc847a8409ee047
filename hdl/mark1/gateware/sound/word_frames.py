"""From rows of levels to the frame of grey values around each word."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.utils import ceil_log2

from mark1.spec.hearing import DEPTH, FAINTEST, QUIET, Hearing

from ..export.passes import Step, odometer
from ..pipeline import delayed, less, ram, register, registered
from .filter_bank import LEVEL


class WordFrames(Step):
    """After each row, reads the last frame of rows once to see whether it holds a word, and if so
    again to give it. `passed` pulses for a row that ends no word. A reset is followed by silence.
    """

    def __init__(self, hearing: Hearing) -> None:
        self._hearing = hearing
        self.passed: Signal = Signal()
        super().__init__(LEVEL, LEVEL, 5 * hearing.rows * (len(hearing.bands) + 1))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        (rows, bands), peak_row = self._hearing.size, self._hearing.peak_row
        m.submodules.levels = levels = ram(LEVEL, 1 << ceil_log2(rows) + ceil_log2(bands))
        write_port, read_port = levels.write_port(), levels.read_port()
        next_band, next_row, scanning, giving = (Signal() for _ in range(4))
        (band,), last_band = odometer(m, next_band, band=bands)
        (row,), last_row = odometer(m, next_row, row=rows)
        head = Signal(ceil_log2(rows))  # where the next row goes
        m.d.comb += write_port.addr.eq(Cat(band, head))
        m.d.comb += read_port.addr.eq(Cat(band, (head + (row - rows))[: len(head)]))
        m.d.comb += read_port.en.eq(~write_port.en)
        with m.If(write_port.en):
            m.d.comb += next_band.eq(1)
            m.d.sync += head.eq(head + last_band)

        loudness, row_ended = _loudness(m, read_port.data, band == 0, scanning & last_band)
        # The row after the peak's is the peak's in the next frame, so one reading is enough.
        peak, next_peak = Signal(LEVEL), Signal(LEVEL)
        above = register(signed(LEVEL + 1), "above")
        m.d.sync += above.eq(Mux(giving, read_port.data, loudness) - peak)
        grey = above + DEPTH
        m.d.comb += self.o.payload.eq(Mux(grey[-1], 0, grey))
        beaten, quiet_before, quiet_after = (register(1, n) for n in ("beaten", "before", "after"))
        quiet = less(above, 1 - QUIET)

        with m.FSM():
            with m.State("Clear"):
                m.d.comb += write_port.en.eq(1)
                with m.If(last_band & head.all()):
                    m.next = "Fill"
            with m.State("Fill"):
                m.d.comb += [self.i.ready.eq(1), write_port.en.eq(self.i.valid)]
                m.d.comb += write_port.data.eq(self.i.payload)
                m.d.sync += [peak.eq(next_peak), Cat(quiet_before, quiet_after).eq(0)]
                m.d.sync += beaten.eq(less(next_peak, FAINTEST))
                with m.If(self.i.valid & last_band):
                    m.next = "Scan"
            with m.State("Scan"):
                m.d.comb += [scanning.eq(1), next_band.eq(1)]
                with m.If(last_band):
                    m.next = "Weigh"
            with m.State("Weigh"), m.If(delayed(m, row_ended, 2, "weighed", control=True)):
                # `loudness` is that of the row before the one just read.
                m.d.comb += next_row.eq(1)
                with m.If(row > peak_row + 1):
                    m.d.sync += beaten.eq(beaten | (above > 0))
                    m.d.sync += quiet_after.eq(quiet_after | quiet)
                with m.Elif((row >= 2) & (row != peak_row + 1)):
                    m.d.sync += beaten.eq(beaten | ~above[-1])
                    m.d.sync += quiet_before.eq(quiet_before | quiet)
                with m.If(row == peak_row + 2):
                    m.d.sync += next_peak.eq(loudness)
                m.next = "Scan"
                with m.If(last_row):
                    m.next = "Judge"
            with m.State("Judge"):
                m.next = "Read"
                with m.If(beaten | ~quiet_before | ~quiet_after):
                    m.d.comb += self.passed.eq(1)
                    m.next = "Fill"
            with m.State("Read"):
                m.next = "Subtract"
            with m.State("Subtract"):
                m.d.comb += giving.eq(1)
                m.next = "Give"
            with m.State("Give"):
                m.d.comb += [giving.eq(1), self.o.valid.eq(1)]
                with m.If(self.o.ready):
                    m.d.comb += [next_band.eq(1), next_row.eq(last_band)]
                    m.next = "Read"
                    with m.If(last_band & last_row):
                        m.next = "Fill"
        return m


def _loudness(m: Module, level: Value, starts_row: Value, ends_row: Value) -> tuple[Value, Value]:
    """The least of the last three rows' highest levels, and the cycle before it is renewed.

    The flags go with the address that `level` is read from.
    """
    highest, last_highest, lower, loudness = (
        register(LEVEL, name) for name in ("highest", "last_highest", "lower", "loudness")
    )
    with m.If(registered(m, starts_row, "starts_row") | less(highest, level)):
        m.d.sync += highest.eq(level)
    row_ended = delayed(m, ends_row, 2, "row_ended", control=True)
    with m.If(row_ended):
        m.d.sync += [
            last_highest.eq(highest),
            lower.eq(Mux(less(highest, last_highest), highest, last_highest)),
            loudness.eq(Mux(less(highest, lower), highest, lower)),
        ]
    return loudness, row_ended
