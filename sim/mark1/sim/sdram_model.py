"""A strict model of the ULX3S's SDRAM and its pads, for benches and the virtual board.

It shares no constants with the gateware, so that it can catch its mistakes.
"""

from math import ceil
from typing import Any

from amaranth import Array, Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mark1.gateware.store import SDRAM

from .virtual_sdram import Misuse

FAULTS = data.StructLayout({"data": 16, "address": 13, "bank": 2})
CELLS = wiring.Signature({"address": Out(24), "data": In(16), "write": Out(1), "new_data": Out(16)})
"""Whoever holds the array keeps `data` at the addressed word, and stores `new_data` on `write`."""

NOP, READ, WRITE, ACTIVATE, PRECHARGE, REFRESH, SET_MODE = 0b111, 0b101, 0b100, 3, 2, 1, 0
"""The levels of RAS#, CAS# and WE#."""

# Nanoseconds, each the longest of the IS42S16160G-7, MT48LC16M16A2, AS4C32M16SB-7 and W9825G6KH-6.
T_POWER_UP, T_RCD, T_RP, T_RAS, T_RC, T_RFC, T_RRD, T_WR, T_MRD = (
    2e5,
    20,
    20,
    45,
    67.5,
    70,
    15,
    20,
    15,
)
T_REFI = 64e6 / 8192
FIRST_REFRESHES, CAS_LATENCY = 8, 3


class SdramModel(wiring.Component):
    """Watches `pins` at each cycle, and latches the first `misuse`.

    It models bursts of one word at a CAS latency of 3, and refuses other modes. Read data is valid
    for one cycle, after the pads' registers both ways. No two refreshes may be further apart than
    the data sheets' mean interval, which also bounds how long a row stays open.

    Parameters
    ----------
    clock_hz : float
        The clock.
    pads : bool, default=True
        Whether to add the registers of the FPGA's pads. Without them, it runs on the part's clock.
    """

    pins: In(SDRAM)
    faults: In(FAULTS)
    cells: Out(CELLS)
    misuse: Out(range(len(Misuse)))

    def __init__(self, clock_hz: float, *, pads: bool = True) -> None:
        self._period, self._pads = 1e9 / clock_hz, pads
        super().__init__()

    def _forbid(self, condition: Any, misuse: Misuse) -> None:
        with self._m.If(Value.cast(condition).any() & (self.misuse == Misuse.NONE)):
            self._m.d.sync += self.misuse.eq(misuse)

    def _within(self, nanoseconds: float, event: Value, least_cycles: int = 1) -> Value:
        """Whether less than that time has passed since `event`."""
        cycles = max(least_cycles, ceil(nanoseconds / self._period))
        left = Signal(range(cycles + 1))
        self._m.d.sync += left.eq(Mux(event, cycles - 1, left - left.any()))
        return left.any()

    def _pad(self, value: Value, init: int = 0) -> Value:
        return self._delayed(value, init) if self._pads else value

    def _delayed(self, value: Value, init: int = 0) -> Signal:
        held = Signal(len(value), init=init)
        self._m.d.sync += held.eq(value)
        return held

    def elaborate(self, platform: Any) -> Module:
        m = self._m = Module()
        pins, cells, forbid, within = self.pins, self.cells, self._forbid, self._within
        command = self._pad(~Cat(pins.we, pins.cas, pins.ras), NOP)
        address, bank, masked = (
            self._pad(pins.address),
            self._pad(pins.bank),
            self._pad(pins.mask, 1),
        )
        driven, written = self._pad(pins.dq_oe), self._pad(pins.dq_o)
        any_command, access = command != NOP, command.matches(READ, WRITE)
        needs_all_closed = command.matches(REFRESH, SET_MODE)

        self._check_start_and_refresh(command, address, bank, masked)
        forbid(any_command & within(T_RFC, command == REFRESH), Misuse.TOO_SOON_AFTER_REFRESH)
        forbid(any_command & within(T_MRD, command == SET_MODE, 2), Misuse.TOO_SOON_AFTER_MODE)
        activate = command == ACTIVATE
        forbid(activate & within(T_RRD, activate, 2), Misuse.ACTIVATE_TOO_SOON)
        forbid((command == 0b110) | access & address[10], Misuse.UNMODELLED_MODE)

        rows = Array(Signal(13, name=f"row_{number}") for number in range(4))
        for number, row in enumerate(rows):
            is_open, chosen = Signal(name=f"open_{number}"), bank == number
            opens = activate & chosen
            closes = (command == PRECHARGE) & (chosen | address[10])
            forbid((opens | needs_all_closed) & is_open, Misuse.BANK_ALREADY_OPEN)
            forbid(access & chosen & ~is_open, Misuse.BANK_NOT_OPEN)
            forbid(opens & within(T_RC, opens), Misuse.ACTIVATE_TOO_SOON)
            closing = within(T_RP, closes)
            forbid((opens | needs_all_closed) & closing, Misuse.TOO_SOON_AFTER_PRECHARGE)
            forbid(access & chosen & within(T_RCD, opens), Misuse.ACCESS_TOO_SOON)
            forbid(closes & within(T_RAS, opens), Misuse.PRECHARGE_TOO_SOON)
            recovering = within(T_WR, (command == WRITE) & chosen, 2)
            forbid(closes & recovering, Misuse.PRECHARGE_TOO_SOON_AFTER_WRITE)
            m.d.sync += is_open.eq(opens | is_open & ~closes)
            with m.If(opens):
                m.d.sync += row.eq(address)

        dead = self.faults
        m.d.comb += [
            cells.address.eq(
                Cat((address & ~dead.address)[:9], bank & ~dead.bank, rows[bank] & ~dead.address)
            ),
            cells.write.eq(command == WRITE),
            cells.new_data.eq(written),
        ]
        # The part drives the lines around its third clock after a READ, and then lets go of them.
        reading, word = Signal(CAS_LATENCY + 1), cells.data
        m.d.sync += reading.eq(Cat(command == READ, reading))
        for _ in reading:
            word = self._delayed(word)
        m.d.comb += pins.dq_i.eq(Mux(reading[-1], word, ~word) & ~dead.data)
        forbid(driven & reading[CAS_LATENCY - 2 :].any(), Misuse.BUS_CONTENTION)
        forbid((command == WRITE) & ~driven, Misuse.FLOATING_INPUT)
        forbid(masked & ((command == WRITE) | reading[0]), Misuse.DATA_MASKED)
        return m

    def _check_start_and_refresh(
        self, command: Value, address: Value, bank: Value, masked: Value
    ) -> None:
        m, forbid = self._m, self._forbid
        power_up = ceil(T_POWER_UP / self._period)
        powering = Signal(range(power_up + 1), init=power_up)
        m.d.sync += powering.eq(powering - powering.any())
        forbid(powering.any() & ((command != NOP) | ~masked), Misuse.COMMAND_DURING_POWER_UP)

        precharged, has_mode, refreshes = Signal(), Signal(), Signal(range(FIRST_REFRESHES + 1))
        ready = has_mode & (refreshes == FIRST_REFRESHES)
        forbid(command.matches(REFRESH, SET_MODE) & ~precharged, Misuse.NOT_INITIALISED)
        forbid(command.matches(ACTIVATE, READ, WRITE) & ~ready, Misuse.NOT_INITIALISED)
        with m.If((command == PRECHARGE) & address[10]):
            m.d.sync += precharged.eq(1)
        with m.If(command == SET_MODE):
            forbid(Cat(address, bank) != CAS_LATENCY << 4, Misuse.UNMODELLED_MODE)
            m.d.sync += has_mode.eq(1)

        longest = int(T_REFI / self._period)
        age = Signal(range(longest + 1))
        m.d.sync += age.eq(age + refreshes.any())
        forbid(age == longest, Misuse.REFRESH_MISSED)
        with m.If(command == REFRESH):
            m.d.sync += [age.eq(0), refreshes.eq(refreshes + (refreshes != FIRST_REFRESHES))]
