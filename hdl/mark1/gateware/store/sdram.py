"""Drive the SDRAM: start it, refresh it, and read or write one record at a time."""

from enum import IntEnum
from math import ceil
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.fifo import SyncFIFOBuffered
from amaranth.lib.wiring import In, Out

from mark1.spec.store import SDRAM_ADDRESS_BITS, SDRAM_WORD_BYTES

from ..pipeline import delayed, register

WORD_BITS = 8 * SDRAM_WORD_BYTES
WORD_ADDRESS_BITS = SDRAM_ADDRESS_BITS - 1
_COLUMN_BITS, _BANK_BITS, _ROW_BITS = 9, 2, 13

SDRAM = wiring.Signature(
    {
        "ras": Out(1),
        "cas": Out(1),
        "we": Out(1),
        "bank": Out(_BANK_BITS),
        "address": Out(_ROW_BITS),
        "mask": Out(1, init=1),
        "dq_o": Out(WORD_BITS),
        "dq_oe": Out(1),
        "dq_i": In(WORD_BITS),
    }
)
"""Commands are active high. Each signal goes through one more register at its pad, and the part's
clock is the inverse of the core's."""

JOB = data.StructLayout({"address": WORD_ADDRESS_BITS, "write": 1})

# The slowest figure of any part that the ULX3S ships with, in nanoseconds.
_POWER_UP, _REFRESH_PERIOD = 200_000, 64e6 / 8192
_RCD, _RP, _RAS, _RC, _WR = 21, 21, 45, 70, 20
_FIRST_REFRESHES = 8
_CAS_LATENCY = 3
_MODE = _CAS_LATENCY << 4
"""Bursts of one word, so that reading can stop at any word."""
_ALL_BANKS = 1 << 10
_READ_CYCLES = _CAS_LATENCY + 3
"""From the choice to read until `dq_i`: this module's register, and the pads' both ways."""
_REFRESH_SLACK = 24
"""Cycles by which a refresh falls due early, since an open row must first be closed."""
_BUFFER_WORDS = 32


class _Command(IntEnum):
    """RAS, CAS and WE, from the top bit down."""

    NOP = 0b000
    READ = 0b010
    WRITE = 0b011
    ACTIVATE = 0b100
    PRECHARGE = 0b101
    REFRESH = 0b110
    SET_MODE = 0b111


class SdramPort(wiring.Component):
    """For each of `jobs`, writes a record from `i` or reads one to `o`, at a word a cycle.

    Jobs wait for the part's power-up. `writing` is high until a write has taken its last word, and
    `first` and `last` mark the word that it takes next. `busy` lasts until all is handed on.

    Parameters
    ----------
    record_words : int
        Words in a record. It may span rows.
    clock_hz : float
        The clock, from which every wait is worked out.
    """

    sdram: Out(SDRAM)
    jobs: In(stream.Signature(JOB))
    i: In(stream.Signature(WORD_BITS))
    o: Out(stream.Signature(WORD_BITS))
    writing: Out(1)
    first: Out(1)
    last: Out(1)
    busy: Out(1)

    def __init__(self, record_words: int, clock_hz: float) -> None:
        self._words, self._clock_hz = record_words, clock_hz
        super().__init__()

    def _cycles(self, nanoseconds: float) -> int:
        """At least two, which also keeps a write clear of the last read's data."""
        return max(2, ceil(nanoseconds * self._clock_hz / 1e9))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        pins, cycles = self.sdram, self._cycles
        period = int(_REFRESH_PERIOD * self._clock_hz / 1e9) - _REFRESH_SLACK
        timer, due = Signal(range(-1, period), init=period - 2), Signal()
        m.d.sync += timer.eq(Mux(timer[-1], timer.init, timer - 1))

        address, active = register(WORD_ADDRESS_BITS, "address"), Signal()
        column, bank = address[:_COLUMN_BITS], address[_COLUMN_BITS:][:_BANK_BITS]
        left, ends_row = register(range(self._words), "left"), register(1, "ends_row")
        m.d.comb += self.jobs.ready.eq(~active)
        with m.If(~active):
            m.d.sync += [
                active.eq(self.jobs.valid),
                self.writing.eq(self.jobs.valid & self.jobs.payload.write),
                address.eq(self.jobs.payload.address),
                left.eq(self._words - 1),
                self.first.eq(1),
                self.last.eq(self._words == 1),
            ]
        read = Signal()
        room = self._buffer_reads(m, read, active)

        # Each is a row of ones that shifts out, so that the test for the end of a wait is one bit.
        waiting, held_open = Signal(cycles(_RC)), Signal(cycles(_RC))
        command = Cat(pins.we, pins.cas, pins.ras)
        m.d.sync += [
            waiting.eq(waiting >> 1),
            held_open.eq(held_open >> 1),
            command.eq(_Command.NOP),
            pins.bank.eq(bank),
            pins.dq_o.eq(self.i.payload),
            pins.dq_oe.eq(0),
        ]

        def ones(count: int) -> int:
            return (1 << count - 1) - 1

        def issue(name: _Command, wait: int) -> None:
            m.d.sync += [command.eq(name), waiting.eq(ones(wait))]

        periods = ceil(cycles(_POWER_UP) / period)
        steps = Signal(range(periods + _FIRST_REFRESHES + 1))
        with m.FSM():
            with m.State("Power up"):
                m.d.sync += steps.eq(steps + timer[-1])
                with m.If(steps == periods):
                    issue(_Command.PRECHARGE, cycles(_RP))
                    m.d.sync += [pins.address.eq(_ALL_BANKS), steps.eq(0)]
                    m.next = "First refreshes"
            with m.State("First refreshes"), m.If(~waiting[0]):
                issue(_Command.REFRESH, cycles(_RC))
                m.d.sync += steps.eq(steps + 1)
                with m.If(steps == _FIRST_REFRESHES - 1):
                    m.next = "Set mode"
            with m.State("Set mode"), m.If(~waiting[0]):
                issue(_Command.SET_MODE, cycles(_RP))
                m.d.sync += [pins.address.eq(_MODE), pins.bank.eq(0)]
                m.next = "Closed"
            with m.State("Closed"), m.If(~waiting[0]):
                m.d.sync += [
                    pins.mask.eq(0),
                    pins.address.eq(address[-_ROW_BITS:]),
                    ends_row.eq(column.all()),
                ]
                with m.If(due):
                    issue(_Command.REFRESH, cycles(_RC))
                    m.d.sync += due.eq(0)
                with m.Elif(active):
                    issue(_Command.ACTIVATE, cycles(_RCD))
                    m.d.sync += held_open.eq(ones(max(cycles(_RAS), cycles(_RC) - cycles(_RP))))
                    m.next = "Open"
            with m.State("Open"):
                m.d.sync += pins.address.eq(column)
                free = ~waiting[0] & ~due
                m.d.comb += [
                    self.i.ready.eq(free & self.writing),
                    read.eq(free & ~self.writing & room),
                ]
                with m.If(due):
                    m.next = "Close"
                with m.If(read | self.i.ready & self.i.valid):
                    m.d.sync += [
                        command.eq(Mux(self.writing, _Command.WRITE, _Command.READ)),
                        pins.dq_oe.eq(self.writing),
                        held_open.eq(held_open >> 1 | Mux(self.writing, ones(cycles(_WR)), 0)),
                        address.eq(address + 1),
                        ends_row.eq(column == (1 << _COLUMN_BITS) - 2),
                        left.eq(left - 1),
                        self.first.eq(0),
                        self.last.eq(left == 1),
                    ]
                    with m.If(self.last):
                        m.d.sync += [active.eq(0), self.writing.eq(0)]
                    with m.If(self.last | ends_row):
                        m.next = "Close"
            with m.State("Close"), m.If(~held_open[0]):
                issue(_Command.PRECHARGE, cycles(_RP))
                m.d.sync += pins.address.eq(_ALL_BANKS)
                m.next = "Closed"
        with m.If(timer[-1]):
            m.d.sync += due.eq(1)
        return m

    def _buffer_reads(self, m: Module, read: Signal, active: Signal) -> Signal:
        """Catch the word that each `read` brings. Give whether there is room to ask for another."""
        m.submodules.buffer = buffer = SyncFIFOBuffered(width=WORD_BITS, depth=_BUFFER_WORDS)
        wiring.connect(m, buffer.r_stream, wiring.flipped(self.o))
        asked, room = Signal(range(_BUFFER_WORDS + 1)), Signal()
        was_read = delayed(m, read, 1, "was_read", control=True)
        was_taken = delayed(m, self.o.valid & self.o.ready, 1, "was_taken", control=True)
        m.d.sync += [asked.eq(asked + was_read - was_taken), room.eq(asked < _BUFFER_WORDS - 4)]
        m.d.comb += [
            buffer.w_en.eq(delayed(m, was_read, _READ_CYCLES - 1, "arriving", control=True)),
            buffer.w_data.eq(self.sdram.dq_i),
            self.busy.eq(active | was_read | asked.any()),
        ]
        return room
