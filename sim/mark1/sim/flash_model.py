"""A strict model of the Winbond and ISSI SPI flash parts, for benches and the virtual board.

It shares no constants with the gateware or the driver, so that it can catch their mistakes.
"""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from mark1.gateware.store import FLASH

from .attached import Attached
from .virtual_flash import Violation

PART = data.StructLayout({"jedec_id": 24, "quad_as_shipped": 1, "protected": 1})
ARRAY = wiring.Signature({"address": Out(24), "data": In(8), "write": Out(1), "new_data": Out(8)})
"""Whoever holds the array keeps `data` at the addressed byte, and stores `new_data` on `write`."""

WRITE_STATUS, WRITE_STATUS_2, READ_STATUS, READ_STATUS_2 = 0x01, 0x31, 0x05, 0x35
WRITE_ENABLE, VOLATILE_WRITE_ENABLE = 0x06, 0x50
QUAD_PROGRAM, QUAD_IO_READ, BLOCK_ERASE, SECTOR_ERASE, READ = 0x32, 0xEB, 0xD8, 0x20, 0x03
READ_ID, WAKE, SLEEP, LEAVE_CONTINUOUS_READ = 0x9F, 0xAB, 0xB9, 0xFF
WINBOND = 0xEF

# Pin timing is in cycles of a 100 MHz clock. The waits are far shorter than a real part's, yet
# longer than the gap between two requests. An erase takes a cycle for each byte.
READ_GAP_CYCLES, WRITE_GAP_CYCLES = 1, 5
WAKE_CYCLES, WRITE_CYCLES = 500, 200
DUMMY_CLOCKS = 4


class FlashModel(wiring.Component):
    """Watches `pins` at each cycle, and latches the first `violation`.

    Its output is valid only in the second cycle after the clock falls. Lines that nobody drives
    are pulled up. `working` is high while it is busy or waking. `programs` and `erases` count
    pages and blocks, so that a benchmark can add a real part's times.
    """

    pins: In(FLASH)
    part: In(PART)
    array: Out(ARRAY)
    working: Out(1)
    programs: Out(32)
    erases: Out(32)
    violation: Out(range(len(Violation)))

    def elaborate(self, platform: Any) -> Module:
        m = self._m = Module()
        pins, part, array = self.pins, self.part, self.array
        self._winbond = part.jedec_id[16:] == WINBOND
        self._asleep, self._waking = Signal(init=1), Signal(range(WAKE_CYCLES + 1))
        self._busy, self._write_enabled, self._volatile_enabled = Signal(), Signal(), Signal()
        self._quad_bit = Signal()
        self._quad = self._quad_bit | part.quad_as_shipped
        self._command, self._taken, self._bits = Signal(8), Signal(32), Signal(6)
        self._out, self._driving = Signal(4), Signal(4)
        self._bytes_left, self._wait = Signal(17), Signal(range(WRITE_CYCLES + 1))
        self._gap_needed = Signal(range(WRITE_GAP_CYCLES))
        m.submodules.page = page = Memory(shape=8, depth=256, init=[])
        self._page_in, self._page_out = page.write_port(), page.read_port(domain="comb")

        was_clk, was_cs, was_sent = Signal(), Signal(), Signal(4)
        m.d.sync += [was_clk.eq(pins.clk), was_cs.eq(pins.cs), was_sent.eq(pins.dq_o)]
        self._rising, self._falling = pins.clk & ~was_clk, was_clk & ~pins.clk
        self._changed = was_sent ^ pins.dq_o
        settled = Mux(self._falling, ~self._out, self._out)
        m.d.comb += [
            pins.dq_i.eq(pins.dq_o & pins.dq_oe | (settled | ~self._driving) & ~pins.dq_oe),
            self.working.eq(self._busy | (self._waking != 0)),
            self._page_out.addr.eq(array.address),
        ]

        self._forbid(pins.dq_oe & self._driving, Violation.BUS_CONTENTION)
        self._forbid((pins.cs | was_cs) & ~pins.enable, Violation.FLOATING_INPUT)
        self._forbid((pins.cs != was_cs) & pins.clk, Violation.NO_SETUP_TIME)
        self._forbid(pins.cs & (self._gap_needed != 0), Violation.DESELECTED_TOO_BRIEFLY)
        with m.If(self._gap_needed != 0):
            m.d.sync += self._gap_needed.eq(self._gap_needed - 1)
        with m.If(self._waking != 0):
            m.d.sync += [self._waking.eq(self._waking - 1), self._asleep.eq(self._waking != 1)]
        with m.If(self._busy):
            self._work()
        with m.If(pins.cs | was_cs):
            self._converse()
        with m.If(was_cs & ~pins.cs):
            gap = Mux(self._command == QUAD_IO_READ, READ_GAP_CYCLES, WRITE_GAP_CYCLES)
            m.d.sync += [self._driving.eq(0), self._bits.eq(0), self._gap_needed.eq(gap - 1)]
        return m

    def _forbid(self, condition: Any, violation: Violation) -> None:
        with self._m.If(condition.any() & (self.violation == Violation.NONE)):
            self._m.d.sync += self.violation.eq(violation)

    def _take(self, lines: int, bits: int) -> Any:
        """Shift in at rising clocks. Give the context in which the last of `bits` arrives."""
        m, pins = self._m, self.pins
        with m.If(self._rising):
            self._forbid(~pins.dq_oe[:lines], Violation.FLOATING_INPUT)
            self._forbid(self._changed[:lines], Violation.NO_SETUP_TIME)
            if lines == 1:
                low = ~(pins.dq_o & pins.dq_oe)[2:].all()
                self._forbid(low & ~self._quad, Violation.HOLD_OR_PROTECT_NOT_HIGH)
            m.d.sync += [
                self._taken.eq(self._with(lines)),
                self._bits.eq(Mux(self._bits == bits - lines, 0, self._bits + lines)),
            ]
        return m.If(self._rising & (self._bits == bits - lines))

    def _with(self, lines: int) -> Any:
        """What has been shifted in, with this clock's bits."""
        return Cat(self.pins.dq_o[:lines], self._taken)

    def _ending(
        self, early: Any = None, violation: Violation = Violation.COMMAND_CUT_SHORT
    ) -> None:
        with self._m.If(~self.pins.cs):
            if early is not None:
                self._forbid(early, violation)
            self._m.next = "Command"

    def _set_address(self, address: Any) -> None:
        self._forbid(address >> self.part.jedec_id[:5], Violation.ADDRESS_PAST_THE_END)
        self._m.d.sync += self.array.address.eq(address)

    def _converse(self) -> None:
        m, pins, address, bits = self._m, self.pins, self.array.address, self._bits
        deselected = ~pins.cs
        with m.FSM():
            with m.State("Command"):
                with self._take(1, 8):
                    self._begin(self._with(1)[:8])
                self._ending(bits)
            with m.State("Address"):
                with self._take(1, 24):
                    self._set_address(self._with(1)[:24])
                    m.d.sync += self._bytes_left.eq(0)
                    with m.If(self._command == QUAD_PROGRAM):
                        m.next = "Take page"
                    with m.Elif(self._command == READ):
                        m.next = "Give bits"
                    with m.Else():
                        m.next = "Complete"
                self._ending(deselected)
            with m.State("Take page"):
                with self._take(4, 8):
                    place = address[:8] + self._bytes_left
                    self._forbid(place[8:], Violation.PAGE_WRAP)
                    m.d.sync += self._bytes_left.eq(self._bytes_left + 1)
                    m.d.comb += [
                        self._page_in.addr.eq(place),
                        self._page_in.data.eq(self._with(4)),
                        self._page_in.en.eq(1),
                    ]
                with m.If(deselected):
                    m.d.sync += self.programs.eq(self.programs + 1)
                    self._start_work()
                self._ending(bits)
            with m.State("Take status"):
                with self._take(1, 8):
                    m.next = "Complete"
                self._ending(deselected)
            with m.State("Complete"):
                self._forbid(self._rising, Violation.COMMAND_TOO_LONG)
                with m.If(deselected):
                    self._carry_out()
                self._ending()
            with m.State("Give register"):
                self._give_register()
                self._ending()
            with m.State("Give bits"):
                with m.If(self._falling):
                    bit = self.array.data.bit_select(~bits[:3], 1)
                    m.d.sync += [self._out.eq(bit << 1), self._driving.eq(0b0010)]
                with m.If(self._rising):
                    m.d.sync += [bits.eq(bits + 1), address.eq(address + bits[:3].all())]
                self._ending()
            with m.State("Quad address"):
                with self._take(4, 32):
                    mode = self._with(4)[:8]
                    stays = Mux(self._winbond, mode[4:6] == 0b10, mode[4:] == 0xA)
                    self._forbid(stays, Violation.CONTINUOUS_READ_MODE)
                    self._set_address(self._with(4)[8:32])
                    m.next = "Dummy clocks"
                self._ending(bits)
            with m.State("Dummy clocks"):
                with m.If(self._rising):
                    m.d.sync += bits.eq(bits + 1)
                    with m.If(bits == DUMMY_CLOCKS - 1):
                        m.d.sync += bits.eq(0)
                        m.next = "Give data"
                self._ending(bits, Violation.WRONG_DUMMY_CLOCKS)
            with m.State("Give data"):
                with m.If(self._falling):
                    nibble = self.array.data.word_select(~bits[0], 4)
                    m.d.sync += [self._out.eq(nibble), self._driving.eq(0b1111)]
                with m.If(self._rising):
                    m.d.sync += [bits.eq(bits + 1), address.eq(address + bits[0])]
                self._ending(bits[0], Violation.WRONG_DUMMY_CLOCKS)

    def _begin(self, command: Any) -> None:
        m = self._m
        m.d.sync += self._command.eq(command)
        # A host cannot know at first whether the part is asleep or busy, and both parts ignore
        # these two where they do not apply.
        with m.If(~command.matches(WAKE, LEAVE_CONTINUOUS_READ)):
            self._forbid(self._asleep, Violation.COMMAND_WHILE_ASLEEP)
            self._forbid(self._busy & (command != READ_STATUS), Violation.COMMAND_WHILE_BUSY)
        # To an ISSI part, 35h means "take all commands on four lines from now on".
        winbond_only = command.matches(READ_STATUS_2, WRITE_STATUS_2, VOLATILE_WRITE_ENABLE)
        self._forbid(winbond_only & ~self._winbond, Violation.UNKNOWN_COMMAND)
        needs_quad = command.matches(QUAD_IO_READ, QUAD_PROGRAM)
        self._forbid(needs_quad & ~self._quad, Violation.QUAD_NOT_ENABLED)
        with m.Switch(command):
            with m.Case(WAKE, SLEEP, LEAVE_CONTINUOUS_READ, WRITE_ENABLE, VOLATILE_WRITE_ENABLE):
                m.next = "Complete"
            with m.Case(READ_ID, READ_STATUS, READ_STATUS_2):
                m.next = "Give register"
            with m.Case(WRITE_STATUS, WRITE_STATUS_2):
                enabled = self._write_enabled | self._volatile_enabled
                self._forbid(~enabled, Violation.WRITE_NOT_ENABLED)
                m.next = "Take status"
            with m.Case(READ):
                m.next = "Address"
            with m.Case(BLOCK_ERASE, SECTOR_ERASE, QUAD_PROGRAM):
                self._forbid(~self._write_enabled, Violation.WRITE_NOT_ENABLED)
                m.next = "Address"
            with m.Case(QUAD_IO_READ):
                m.next = "Quad address"
            with m.Default():
                self._forbid(self.pins.cs, Violation.UNKNOWN_COMMAND)

    def _status(self) -> Any:
        protection = self.part.protected.replicate(3)
        issi_quad = self._quad & ~self._winbond
        return Cat(self._busy, self._write_enabled, protection, 0, issi_quad, 0)

    def _give_register(self) -> None:
        m, bits = self._m, self._bits
        word = Signal(32)
        with m.Switch(self._command):
            with m.Case(READ_ID):
                m.d.comb += word.eq(self.part.jedec_id << 8)
            with m.Case(READ_STATUS):
                m.d.comb += word.eq(self._status().replicate(4))
            with m.Case(READ_STATUS_2):
                m.d.comb += word.eq((self._quad << 1) * 0x01010101)
        with m.If(self._falling):
            bit = word.bit_select(~bits[:5], 1)
            m.d.sync += [self._out.eq(bit << 1), self._driving.eq(0b0010), bits.eq(bits + 1)]

    def _carry_out(self) -> None:
        m, value = self._m, self._taken[:8]
        m.d.sync += self._volatile_enabled.eq(self._command == VOLATILE_WRITE_ENABLE)
        with m.Switch(self._command):
            with m.Case(WAKE), m.If(self._asleep):
                m.d.sync += self._waking.eq(WAKE_CYCLES)
            with m.Case(SLEEP):
                m.d.sync += self._asleep.eq(1)
            with m.Case(WRITE_ENABLE):
                m.d.sync += self._write_enabled.eq(1)
            for command, bits in (BLOCK_ERASE, 16), (SECTOR_ERASE, 12):
                with m.Case(command):
                    m.d.sync += [self.array.address[:bits].eq(0), self._bytes_left.eq(1 << bits)]
                    m.d.sync += self.erases.eq(self.erases + 1)
                    self._start_work()
            with m.Case(WRITE_STATUS, WRITE_STATUS_2):
                # The other bits guard a user's data, and some can be set only once.
                with m.If(self._command == WRITE_STATUS_2):
                    self._forbid(value & ~0x02, Violation.STATUS_BITS_CHANGED)
                    m.d.sync += self._quad_bit.eq(value[1])
                with m.Else():
                    others = Mux(self._winbond, 0xFC, 0xBC)
                    self._forbid((value ^ self._status()) & others, Violation.STATUS_BITS_CHANGED)
                    with m.If(~self._winbond):
                        m.d.sync += self._quad_bit.eq(value[6])
                with m.If(~self._volatile_enabled):
                    m.d.sync += self._bytes_left.eq(0)
                    self._start_work()

    def _start_work(self) -> None:
        self._m.d.sync += [self._busy.eq(1), self._wait.eq(WRITE_CYCLES)]

    def _work(self) -> None:
        m, array = self._m, self.array
        erasing = Signal()
        with m.If(self._wait == WRITE_CYCLES):
            m.d.sync += erasing.eq(self._command.matches(BLOCK_ERASE, SECTOR_ERASE))
        with m.If(self._wait != 0):
            m.d.sync += self._wait.eq(self._wait - 1)
        with m.Elif(self._bytes_left != 0):
            wanted = self._page_out.data
            m.d.comb += [
                array.write.eq(~self.part.protected),
                array.new_data.eq(Mux(erasing, 0xFF, array.data & wanted)),
            ]
            with m.If(array.write & ~erasing):
                self._forbid(wanted & ~array.data, Violation.PROGRAM_WITHOUT_ERASE)
            m.d.sync += [
                array.address.eq(array.address + 1),
                self._bytes_left.eq(self._bytes_left - 1),
            ]
        with m.Else():
            m.d.sync += [self._busy.eq(0), self._write_enabled.eq(0)]


def with_flash(inner: Any) -> Attached:
    """A component whose `flash` pins go to a flash model, which a reset does not reach."""
    return Attached(inner, "flash", FlashModel(), resets=False)
