"""What a standalone board does: start, answer, and follow its buttons."""

from mark1.spec import Design
from mark1.spec.packets import NO_CLASS_CODE
from mark1.spec.standalone import (
    EVENT_COUNT,
    EVENTS,
    EVENTS_KEPT,
    FORGET_SECONDS,
    HOLD_SECONDS,
    MOST_BODY_BYTES,
    NO_CLASS_PINS,
    WORD_BITS,
    Button,
    Event,
    Flag,
    Light,
    Output,
    Port,
)

from .assembler import Assembler, At, Operand, Place, routine
from .flash_routines import STOP, FlashRoutines
from .learning_routines import LearningRoutines
from .line_routines import LineRoutines
from .log_routines import LogRoutines

_SLOW, _FAST = 32, 8
"""Ticks for which a blinking LED is lit."""
_STROBE_TICKS = 3
"""The first tick may be overdue, and the second may follow at once."""
_POLL_CYCLES = 30
"""About what one look at the line takes. A pause of a tick ends a frame."""


class Program:
    """`words` is the sequencer's memory. The TICK flag rises every `tick_cycles`."""

    def __init__(self, design: Design, clock_hz: float, tick_cycles: int) -> None:
        fingerprint = [design.fingerprint >> WORD_BITS * n & 0xFFFF for n in range(4)]
        p = self.p = Assembler([*fingerprint, *[0] * (1 + EVENTS_KEPT)])
        self._design, self._rate = design, clock_hz / tick_cycles
        self._start, self._idle = Place(), Place()
        self._flash = FlashRoutines(p)
        self._log = LogRoutines(p, self._flash, design)
        self._learning = LearningRoutines(p, self._flash, self._log, design)
        patience = min(tick_cycles // _POLL_CYCLES, 0xFFFF)
        self._line = LineRoutines(p, self._idle, patience)
        self._prepared, self._refusing, self._chosen, self._waiting = (
            p.variable() for _ in range(4)
        )
        self._ticks, self._shown, self._blink = p.variable(), p.variable(), p.variable()
        self._outputs, self._strobe_left = p.variable(NO_CLASS_PINS), p.variable()
        self._main()
        self.words = p.words(spare=MOST_BODY_BYTES)

    def _main(self) -> None:
        p, held = self.p, self._line.held
        p.mark(self._start)
        self._be_busy()
        p.load(0)
        p.store(held, self._waiting, self._blink, self._shown, self._learning.knows)
        self._flash.wake()
        with p.when():
            self._log.read_header()
        p.store(self._prepared, STOP)
        with p.when():
            self._update()
        self._light()

        p.mark(self._idle)
        with p.when(Port.FLAGS, mask=Flag.RECEIVED):
            self._line.serve()
            with p.when():
                p.set(held, round(HOLD_SECONDS * self._rate))
                self._be_busy()
                p.jump(self._idle)
            with p.when(held):
                p.jump(self._start)
        with p.when(Port.FLAGS, mask=Flag.TICK):
            p.store(Port.FLAGS)
            with p.when(held):
                p.increase(held, -1)
                p.jump_if_zero(self._start)
                p.jump(self._idle)
            self._tick()
        with p.when(Port.FLAGS, mask=Flag.PICTURE), p.unless(held):
            with p.when(self._waiting):
                self._teach()
                p.jump(self._idle)
            self._answer()
        p.jump(self._idle)

    @routine
    def _update(self) -> None:
        p, log = self.p, self._log
        log.recover()
        self._learning.relearn()
        p.set(self._refusing, 0)
        with p.unless(log.used, xor=log.header["slots"]):
            p.set(self._refusing, Light.FULL)

    def _answer(self) -> None:
        p, choice = self.p, self.p.variable()
        p.set(Port.SAMPLES, NO_CLASS_CODE)
        with p.count(self._design.picture_bytes):
            p.set(Port.SAMPLES, Port.SAMPLES)
        p.set(choice, Port.ANSWER, mask=NO_CLASS_PINS)
        with p.unless(self._learning.knows):
            p.set(choice, NO_CLASS_PINS)
        p.set(self._outputs, choice)
        p.store(self._shown)
        with p.when(xor=NO_CLASS_PINS):
            p.increase(self._shown, Light.ANSWER)
        p.set(self._blink, 0)
        # The class is on its pins before the strobe rises.
        p.store(self._strobe_left)
        self._light()
        p.set(self._strobe_left, _STROBE_TICKS)
        self._tell(Event.HEARD, choice)

    def _teach(self) -> None:
        p, log = self.p, self._log
        self._be_busy()
        p.set(before := p.variable(), log.used)
        log.append(self._chosen)
        self._update()
        self._show_chosen(0)
        p.load(log.used, xor=before)
        self._refuse_if_zero()
        p.increase(self._shown, Light.ANSWER)
        self._tell(Event.TAUGHT, self._chosen)

    def _forget(self) -> None:
        p, log = self.p, self._log
        self._be_busy()
        self._show_chosen(0)
        with p.when(log.used):
            log.ask_to_forget()
            self._update()
        with p.when(log.used):
            self._refuse_if_zero(0)
        p.set(self._shown, 0)
        self._tell(Event.FORGOT, 0)

    @routine
    def _refuse_if_zero(self) -> None:
        with self.p.unless():
            self.p.set(self._refusing, Light.FULL)
            self._tell(Event.REFUSED, self._chosen)
            self.p.jump(self._idle)

    @routine
    def _tick(self) -> None:
        """A button counts once two ticks in a row have found the same, which debounces it."""
        p = self.p
        last, steady, pressed, forget_ticks = (p.variable() for _ in range(4))
        p.increase(self._ticks)
        with p.when(self._strobe_left):
            p.increase(self._strobe_left, -1)
        self._light()
        p.set(pressed, last)
        p.set(last, Port.FLAGS, mask=~Button(0))
        with p.when(xor=pressed):
            p.jump(p.caller)
        p.load(self._prepared)
        p.jump_if_zero(p.caller)
        p.set(pressed, last, xor=steady, mask=last)
        p.set(steady, last)

        with p.when(pressed, mask=Button.NEXT):
            p.increase(self._chosen)
            with p.unless(xor=self._design.classes):
                p.store(self._chosen)
            self._show_chosen(_SLOW)
            self._tell(Event.CHOSEN, self._chosen)
        with p.when(pressed, mask=Button.TEACH):
            p.load(self._refusing, xor=Light.FULL)
            self._refuse_if_zero()
            self._show_chosen(_FAST)
            p.set(self._waiting, 1)
            self._tell(Event.WAITING, self._chosen)
        with p.when(steady, mask=Button.FORGET):
            p.load(forget_ticks, plus=1)
        p.store(forget_ticks)
        with p.unless(xor=round(FORGET_SECONDS * self._rate)):
            self._forget()

    @routine
    def _show_chosen(self) -> None:
        """Takes how to blink, and ends any wait for a sample to teach."""
        self.p.store(self._blink)
        self.p.set(self._shown, self._chosen)
        self.p.set(self._waiting, 0)

    def _tell(self, event: Event, number: Operand) -> None:
        self.p.load(number, plus=event << 8)
        self._post()

    @routine
    def _post(self) -> None:
        p, event, place, count = self.p, self.p.variable(), self.p.variable(), Place(EVENT_COUNT)
        p.store(event)
        p.load(count, mask=EVENTS_KEPT - 1)
        p.change(plus=EVENTS)
        p.store(place)
        p.set(At(place), event)
        p.increase(count)
        self._light()

    @routine
    def _be_busy(self) -> None:
        """Every LED goes dark, and READY falls."""
        self.p.set(self._strobe_left, 0)
        self.p.load(self._outputs)
        self.p.swap()
        self.p.store(Port.PANEL)

    @routine
    def _light(self) -> None:
        p, panel = self.p, self.p.variable()
        p.load(self._outputs, plus=Output.READY)
        p.swap()
        p.change(plus=self._shown, xor=self._refusing)
        p.store(panel)
        with p.when(self._strobe_left):
            p.increase(panel, Output.STROBE << 8)
        with p.when(self._ticks, mask=self._blink):
            p.increase(panel, Light.ANSWER)
        with p.unless(self._prepared), p.when(self._ticks, mask=_SLOW):
            p.set(panel, panel, xor=Light.FULL)
        p.set(Port.PANEL, panel)
