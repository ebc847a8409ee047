"""The sequencer's routines for the flash, through the sample store's pass-through."""

from mark1.spec.flash import ERASED, ISSI_QUAD, WINBOND, WINBOND_QUAD, Command, data_start
from mark1.spec.store import PAGE_STEPS, Step, StoreRegister

from .assembler import Assembler, Operand, Place, bus, routine

SERIAL, QUAD, WAIT, STOP = (bus(StoreRegister[name]) for name in ("SERIAL", "QUAD", "WAIT", "STOP"))
BYTE = bus(StoreRegister.PAGE + PAGE_STEPS.index(Step.BYTE))
_SMALL_PART, _LARGE_PART = 22, 24
"""The last byte of a JEDEC ID, which is log2 of the size."""
_WAKE_LOOPS = 40
"""About 900 cycles. The parts need 3 microseconds."""


class FlashRoutines:
    """The address is in `page`, counted from the start of mark1's data, and `offset`."""

    def __init__(self, p: Assembler) -> None:
        self.p = p
        self.first_page, self.page, self.offset = p.variable(), p.variable(), p.variable()

    def _command(self, command: Operand) -> None:
        self.p.store(STOP)
        self.p.set(BYTE, command)

    @routine
    def wake(self) -> None:
        """Bring the part from any state to quad mode. Gives zero if that cannot be done."""
        p, maker, status = self.p, self.p.variable(), self.p.variable()
        self._command(Command.LEAVE_CONTINUOUS_READ)
        self._command(Command.WAKE)
        p.store(STOP)
        with p.count(_WAKE_LOOPS):
            pass
        self._read_register(Command.READ_STATUS)
        p.change(xor=ERASED)  # An absent part would never stop being busy.
        p.jump_if_zero(p.caller)
        self.finish()
        self._read_register(Command.READ_ID)
        p.store(maker)
        self._read_serial()
        self._read_serial()
        p.store(size := p.variable())
        p.set(self.first_page, data_start(1 << _LARGE_PART) >> 8)
        with p.unless(size, xor=_SMALL_PART):
            p.set(self.first_page, data_start(1 << _SMALL_PART) >> 8)
        with p.when(maker, xor=WINBOND):
            # The host has set ISSI's bit for good.
            self._read_register(Command.READ_STATUS)
            p.change(mask=ISSI_QUAD)
            p.jump(p.caller)
        self._read_register(Command.READ_STATUS_2)
        p.store(status)
        with p.unless(mask=WINBOND_QUAD):
            self._command(Command.VOLATILE_WRITE_ENABLE)
            self._command(Command.WRITE_STATUS_2)
            p.set(BYTE, status, plus=WINBOND_QUAD)
            self.finish()
        self._read_register(Command.READ_STATUS_2)
        p.change(mask=WINBOND_QUAD)

    @routine
    def _read_register(self) -> None:
        self.p.store(STOP, BYTE)
        self._read_serial()

    @routine
    def _read_serial(self) -> None:
        """A transfer has line 1 at its first clock in bit 5, and at its second in bit 1."""
        p, byte, lines = self.p, self.p.variable(), self.p.variable()
        p.set(byte, 0)
        with p.count(4):
            p.set(lines, SERIAL)
            for bit in (5, 1):
                p.increase(byte, byte)
                with p.when(lines, mask=1 << bit):
                    p.increase(byte)
        p.load(byte)

    @routine
    def finish(self) -> None:
        """End the command, and wait until the part has carried it out."""
        self._command(Command.READ_STATUS)
        self.p.store(WAIT, STOP)

    def go_to(self, page: Operand, distance: Operand = 0) -> None:
        """Set the address to `distance` bytes after the start of `page`."""
        self.p.set(self.page, page)
        self.go_on(distance)

    @routine
    def go_on(self) -> None:
        """Set the address to so many bytes after the start of its page."""
        p = self.p
        p.store(self.offset)
        p.swap()
        p.change(mask=0xFF)
        p.change(plus=self.page)
        p.store(self.page)
        p.set(self.offset, self.offset, mask=0xFF)

    def _send_address(self, lines: Place) -> None:
        p, page = self.p, self.p.variable()
        p.set(page, self.page, plus=self.first_page)
        p.swap()
        p.store(lines)
        p.set(lines, page)
        p.set(lines, self.offset)

    @routine
    def begin_reading(self) -> None:
        """Each load of QUAD then gives the next byte, with noise above it."""
        p = self.p
        self._command(Command.QUAD_IO_READ)
        self._send_address(QUAD)
        p.set(QUAD, ERASED)  # The mode bits, which must not ask for continuous reading.
        p.load(QUAD)  # The dummy clocks.
        p.load(QUAD)

    @routine
    def read_word(self) -> None:
        p, low = self.p, self.p.variable()
        p.set(low, QUAD, mask=0xFF)
        p.load(QUAD, mask=0xFF)
        p.swap()
        p.change(plus=low)

    @routine
    def read_byte(self) -> None:
        self.begin_reading()
        self.p.load(QUAD, mask=0xFF)
        self.p.store(STOP)

    @routine
    def begin_writing(self) -> None:
        """Takes the command: to erase, or to program what is then stored in QUAD."""
        self.p.store(command := self.p.variable())
        self._command(Command.WRITE_ENABLE)
        self._command(command)
        self._send_address(BYTE)

    @routine
    def write_byte(self) -> None:
        self.p.store(byte := self.p.variable())
        self.begin_writing(Command.QUAD_PROGRAM)
        self.p.set(QUAD, byte)
        self.finish()

    @routine
    def erase_sector(self) -> None:
        self.begin_writing(Command.ERASE_SECTOR)
        self.finish()
