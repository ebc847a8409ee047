"""The sequencer's routines that bring the weights up to date, as `mark1.model.rehearsed` does.

They start from the flashed weights each time, so the result depends on the flash alone.
"""

from mark1.spec import Design, Register
from mark1.spec.packets import FLAG
from mark1.spec.registers import weight_address
from mark1.spec.standalone import KEYS_PAGE, WORD_BITS, Flag, Port, weight_bytes
from mark1.spec.store import SHUFFLE, StoreRegister

from .assembler import Assembler, bus, routine
from .flash_routines import QUAD, STOP, FlashRoutines
from .log_routines import LogRoutines


class LearningRoutines:
    """`knows` is zero while no R-unit stands for a class."""

    def __init__(
        self, p: Assembler, flash: FlashRoutines, log: LogRoutines, design: Design
    ) -> None:
        self.p, self._flash, self._log, self._design = p, flash, log, design
        self.knows, self._r_unit = p.variable(), p.variable()

    @routine
    def relearn(self) -> None:
        p, header = self.p, self._log.header
        p.store(Port.RESET)
        for register in Register.MARGIN, Register.REJECT:
            p.set(Port.UPPER, header[f"{register.name.lower()}_high"])
            p.set(bus(register), header[f"{register.name.lower()}_low"])
        p.set(Port.UPPER, 0)
        for register in Register.RULE, Register.STEP, Register.SHIFT:
            p.set(bus(register), header[register.name.lower()])
        self._load_weights()
        with p.when(self._log.used):
            self._rehearse()
        p.store(STOP)

    def _load_weights(self) -> None:
        p, flash, design, known = self.p, self._flash, self._design, self._log.header["known"]
        low, high, flashed = p.variable(), p.variable(), p.variable()
        span = weight_address(design, 0)
        p.set(self.knows, known)
        p.store(flashed)
        p.load(0)
        p.store(low, high)
        flash.go_to(self._log.header["weights_page"])
        flash.begin_reading()
        with p.count(design.r_units, self._r_unit):
            p.set(low, low, plus=span)
            with p.unless():
                p.increase(high, max(1, span >> WORD_BITS))
            p.set(Port.FAR_LOW, low)
            p.set(Port.FAR_HIGH, high)
            with p.unless(flashed):
                self._start_spare()
            with p.when(flashed):
                p.increase(flashed, -1)
                with p.count(design.a_units + 1):
                    if weight_bytes(design) == 1:
                        p.load(QUAD)
                    else:
                        flash.read_word()
                    p.store(Port.FAR)

    @routine
    def _start_spare(self) -> None:
        """An R-unit that was taught keeps its zeros. Any other is silenced."""
        p, log = self.p, self._log
        with p.count(log.used) as slot:
            log.go_to_record(slot)
            self._flash.read_byte()
            p.change(xor=FLAG)
            with p.unless(xor=self._r_unit):
                p.set(self.knows, 1)
                p.jump(p.caller)
        with p.count(self._design.a_units + 1):
            p.set(Port.FAR, self._design.weight_range[0])

    @routine
    def _rehearse(self) -> None:
        p, flash, header = self.p, self._flash, self._log.header
        corrections, distance = p.variable(), p.variable()
        p.load(flash.first_page)
        p.swap()
        p.change(plus=header["records_block"], xor=SHUFFLE)
        p.store(bus(StoreRegister.PLACE))
        p.load(header["kept"], plus=self._log.used)
        p.change(plus=-1)
        p.store(bus(StoreRegister.LAST))
        with p.count(header["passes"]) as index:
            p.set(distance, index, plus=index)
            flash.go_to(KEYS_PAGE, distance)
            flash.begin_reading()
            flash.read_word()
            p.store(bus(StoreRegister.KEY))
            p.set(corrections, bus(Register.CORRECTIONS))
            p.store(bus(StoreRegister.RUN))
            with p.loop() as fed:
                p.load(Port.FLAGS, mask=Flag.FEEDING)
                p.jump_if_zero(fed)
            # After a pass that corrects nothing, no later one would.
            p.load(bus(Register.CORRECTIONS), xor=corrections)
            p.jump_if_zero(p.caller)
