"""The sequencer's routines for the log of taught samples, which a power cut must leave whole.

The log's records follow the kept ones, so the sample store runs over both as one set. A record's
first byte has its label and the flag that it is to be learned. Clearing that byte voids it.
"""

from mark1.spec import Design
from mark1.spec.flash import ERASED, PAGE_BYTES, SECTOR_BYTES, Command
from mark1.spec.packets import FLAG
from mark1.spec.standalone import (
    BEGUN,
    DONE,
    HEADER_PAGE,
    MARKS_PAGE,
    MOST_FORGETTINGS,
    TALLY_PAGE,
    Header,
    Port,
    seal,
)
from mark1.spec.store import stride_bits

from .assembler import Assembler, At, Place, routine
from .flash_routines import QUAD, FlashRoutines

_PAGE_BITS = PAGE_BYTES.bit_length() - 1


class LogRoutines:
    """`header` has a variable for each field of the flash's, and `used` counts the log's slots."""

    def __init__(self, p: Assembler, flash: FlashRoutines, design: Design) -> None:
        self.p, self._flash, self._design = p, flash, design
        self.header: dict[str, Place] = {name: p.variable() for name in Header._fields}
        self.used, self._forgettings = p.variable(), p.variable()

    @routine
    def read_header(self) -> None:
        """Gives zero unless the flash was prepared for this design."""
        p, flash, expected = self.p, self._flash, seal(self._design)
        flash.go_to(0)
        flash.begin_reading()
        for at in range(0, len(expected), 2):
            flash.read_word()
            with p.when(xor=int.from_bytes(expected[at : at + 2], "little")):
                p.load(0)
                p.jump(p.caller)
        flash.go_to(HEADER_PAGE)
        flash.begin_reading()
        first, field = p.variable(self.header[Header._fields[0]]), p.variable()
        with p.count(len(self.header)) as index:
            p.set(field, first, plus=index)
            flash.read_word()
            p.store(At(field))
        p.load(1)

    @routine
    def recover(self) -> None:
        """Finish any forgetting that was begun, void any unfinished record, and set `used`.

        A mark that was cut short is written again, since its weak bits might read otherwise later.
        """
        p, flash, end = self.p, self._flash, Place()
        with p.count(MOST_FORGETTINGS, self._forgettings):
            flash.go_to(TALLY_PAGE, self._forgettings)
            self._read_mark(end)
            with p.when():
                with p.unless(xor=BEGUN, mask=BEGUN):
                    self._erase()
                flash.go_to(TALLY_PAGE, self._forgettings)
                flash.write_byte(DONE)
        p.mark(end)
        with p.count(self.header["slots"], self.used):
            flash.go_to(MARKS_PAGE, self.used)
            self._read_mark(p.caller)
            with p.when():
                with p.unless(xor=BEGUN, mask=BEGUN):
                    self.go_to_record(self.used)
                    flash.write_byte(0)
                self._mark_slot(DONE)

    def _read_mark(self, if_erased: Place | At) -> None:
        self._flash.read_byte()
        self.p.change(xor=ERASED)
        self.p.jump_if_zero(if_erased)
        self.p.change(xor=ERASED)

    @routine
    def _mark_slot(self) -> None:
        self.p.store(mark := self.p.variable())
        self._flash.go_to(MARKS_PAGE, self.used)
        self._flash.write_byte(mark)

    @routine
    def go_to_record(self) -> None:
        """Takes the slot."""
        p, distance, bits = self.p, self.p.variable(), stride_bits(self._design)
        whole_pages = bits >= _PAGE_BITS
        p.store(distance)
        with p.count(bits - _PAGE_BITS * whole_pages):
            p.increase(distance, distance)
        self._flash.go_to(self.header["log_page"], 0 if whole_pages else distance)
        if whole_pages:
            p.increase(self._flash.page, distance)

    @routine
    def append(self) -> None:
        """Takes the label, and writes the sensor's picture with it. `recover` must follow."""
        p, flash = self.p, self._flash
        p.change(plus=FLAG)
        p.store(first_byte := p.variable())
        self._mark_slot(BEGUN)
        self.go_to_record(self.used)
        flash.begin_writing(Command.QUAD_PROGRAM)
        p.set(QUAD, first_byte)
        with p.count(self._design.picture_bytes):
            p.set(flash.offset, flash.offset, plus=1, mask=PAGE_BYTES - 1)
            with p.unless():
                flash.finish()
                p.increase(flash.page)
                flash.begin_writing(Command.QUAD_PROGRAM)
            p.set(QUAD, Port.SAMPLES)
        flash.finish()
        self._mark_slot(DONE)

    @routine
    def ask_to_forget(self) -> None:
        """From this mark on the log counts as empty, and `recover` erases it."""
        self.p.load(self._forgettings, xor=MOST_FORGETTINGS)
        with self.p.when():
            self._flash.go_to(TALLY_PAGE, self._forgettings)
            self._flash.write_byte(BEGUN)

    @routine
    def _erase(self) -> None:
        """Every slot, since an erase that was cut off leaves the marks meaningless."""
        p, flash = self.p, self._flash
        flash.go_to(MARKS_PAGE)
        flash.erase_sector()
        flash.go_to(self.header["log_page"])
        with p.count(self.header["log_sectors"]):
            flash.erase_sector()
            p.increase(flash.page, SECTOR_BYTES // PAGE_BYTES)
