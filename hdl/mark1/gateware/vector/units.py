"""The R-units of a design whose answer is a bit for each of them."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Feedback, Layout, Rule
from mark1.spec.packets import NO_CLASS_CODE

from ..bank import WeightBank, Weights
from ..corrector import MARGIN_DELAY, is_short_of_margin
from ..pipeline import delayed, less, register, registered
from ..ports import score_layout
from ..r_units import keep_outputs, r_unit_ports
from ..scorer import Scorer
from .noise import Noise
from .phases import Phases
from .state import State

_SCORE_DELAY = 2
"""Cycles from the start of a comparison until the excess is in its register."""


class VectorUnits(wiring.Component):
    """A sweep takes the R-units a word at a time: it scores them, decides each in turn, and
    corrects those that need it. A unit that flips adds its row to the scores of its word.

    The ports are those of `RUnits`. A design that settles takes its picture by `load` and `bit`,
    and asks whether each `unit` is `held`. One with feedback to the next sample gives `carried`.
    """

    def __init__(self, layout: Layout, weights: Weights | None, frozen: bool) -> None:
        self._layout, self._weights, self._frozen = layout, weights, frozen
        design = layout.design
        ports = {"restart": In(1), "unit": Out(range(design.r_units))}
        if design.settles:
            ports |= {"load": In(1), "bit": In(1), "held": In(1)}
        elif design.feedback is Feedback.NEXT_SAMPLE:
            ports |= {"carried": Out(design.r_units)}
        super().__init__(r_unit_ports(layout, banks=not design.settles) | ports)

    @property
    def units(self) -> list[Any]:
        return [self.units_0]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        layout, design, port = self._layout, self._layout.design, self.weight_port
        settings, header, answer = self.settings, self.headers.payload, self.answers.payload
        m.submodules.bank = bank = WeightBank(layout, 0, self._weights, self._frozen)
        m.submodules.scorer = scorer = Scorer(layout)
        m.submodules.state = state = State(layout)
        m.submodules.phases = phases = Phases(design)

        word, lane = register(range(layout.words), "word"), register(range(layout.lanes), "lane")
        scoring, correcting, listing, deciding, clear = (Signal() for _ in range(5))
        m.d.comb += [
            bank.word.eq(word),
            bank.scoring.eq(scoring),
            bank.correcting.eq(correcting),
            bank.visit.eq(port.visit),
            bank.access.eq(port.access),
            scorer.terms[0].eq(bank.terms),
            scorer.lane.eq(lane),
            scorer.clear.eq(clear),
            port.weight.eq(scorer.score),
            phases.settings.eq(settings),
            self.unit.eq(state.unit),
        ]
        m.d.sync += [clear.eq(port.visit), port.done.eq(port.held & bank.finished)]
        self._list_inputs(m, bank, state, listing)

        # What each unit decides. Its score is steady for long enough to register every step.
        score = Signal(score_layout(design))
        m.d.sync += score.excess.eq(scorer.score - design.r_threshold)
        m.d.comb += [score.valid.eq(deciding), score.r_unit.eq(state.unit)]
        keep_outputs(m, design, score, self.output_index, self.output)
        labelled = registered(m, header.label != NO_CLASS_CODE, "labelled")
        learning = settings.mode & header.learn & (labelled | design.settles) & (not self._frozen)
        m.d.sync += phases.learning.eq(learning)
        draw, drawn, noisy, threshold = self._noise(m, phases)
        fires = registered(m, less(threshold, score.excess), "fires")
        if design.settles:
            is_free = phases.updating & (~self.held | phases.unlearning)
            wanted = state.bits[0] ^ phases.unlearning
        else:
            is_free, wanted = Const(1), header.target.bit_select(state.unit, 1)
        is_free, wanted = registered(m, is_free, "is_free"), registered(m, wanted, "wanted")
        flips = is_free & (fires != state.bits[0]) & design.settles
        short = is_short_of_margin(m, score.excess, ~wanted, settings.margin)
        chosen = phases.teaching & (short | (settings.rule != Rule.ROSENBLATT.code))
        up, down = Signal(layout.lanes), Signal(layout.lanes)
        self._steps(m, bank, up, down, correcting, word)

        moved, corrected, wrong = (register(1, name) for name in ("moved", "corrected", "wrong"))
        decided = Signal()
        m.d.sync += [decided.eq(deciding), state.shift.eq(deciding)]
        m.d.sync += state.bit.eq(Mux(is_free, fires, state.bits[0]))
        if design.settles:
            with m.If(self.load):
                m.d.sync += [state.shift.eq(1), state.bit.eq(self.bit)]
        with m.If(deciding):
            m.d.sync += [
                up.bit_select(lane, 1).eq(chosen & wanted),
                down.bit_select(lane, 1).eq(chosen & ~wanted),
            ]
            m.d.sync += [moved.eq(moved | flips), corrected.eq(corrected | chosen)]
            m.d.sync += wrong.eq(wrong | (fires != wanted))
        if design.feedback is Feedback.NEXT_SAMPLE:
            with m.If(deciding):
                taught = Mux(phases.teaching, wanted, fires)
                m.d.sync += self.carried.eq(Cat(self.carried[1:], taught))
            with m.If(self.restart):
                m.d.sync += self.carried.eq(0)

        m.d.comb += [phases.moved.eq(moved), self.headers.ready.eq(self.release)]
        m.d.comb += answer.eq(Cat(moved, Const(0, 6), corrected, state.bits))
        m.d.sync += self.learned.eq(self.release & phases.learning)
        m.d.sync += self.mistaken.eq(self.release & labelled & wrong & (not design.settles))
        with m.If(self.release):
            m.d.sync += self.answers.valid.eq(1)
        with m.Elif(self.answers.ready):
            m.d.sync += self.answers.valid.eq(0)

        flip, begin = Signal(), Signal()
        if design.settles:
            m.d.comb += state.list_flip.eq(flip)
        pulses = listing, deciding, draw, flip, begin, self.release, phases.start, phases.swept
        m.d.sync += Cat(pulses).eq(0)
        is_steady = delayed(m, begin, _SCORE_DELAY + MARGIN_DELAY, "is_steady", control=True)
        has_flipped = registered(m, flips, "has_flipped")
        last_word = registered(m, word == layout.words - 1, "last_word")
        last_lanes = design.r_units - (layout.words - 1) * layout.lanes
        last_lane = registered(m, lane == Mux(last_word, last_lanes, layout.lanes) - 1, "last_lane")

        with m.FSM():
            with m.State("Idle"):
                m.d.sync += [word.eq(0), lane.eq(0)]
                with m.If(port.hold):
                    m.d.sync += port.held.eq(1)
                    m.next = "Held"
                with m.Elif(self.headers.valid & ~self.answers.valid):
                    m.d.sync += [corrected.eq(0), wrong.eq(0)]
                    m.next = "Read header"
            with m.State("Held"):
                m.d.sync += [word.eq(port.word), lane.eq(port.lane)]
                with m.If(~port.hold):
                    m.d.sync += port.held.eq(0)
                    m.next = "Idle"
            with m.State("Read header"):
                m.d.sync += phases.start.eq(1)
                m.next = "Choose phase"
            with m.State("Choose phase"):
                m.next = "Start sweep"
            with m.State("Start sweep"):
                with m.If(phases.over):
                    m.d.sync += self.release.eq(1)
                    m.next = "Release"
                with m.Else():
                    m.d.sync += [word.eq(0), moved.eq(0)]
                    m.next = "Start word"
            with m.State("Start word"):
                m.d.sync += [lane.eq(0), up.eq(0), down.eq(0)]
                m.d.sync += [clear.eq(1), listing.eq(1), scoring.eq(1)]
                m.next = "Score"
            with m.State("Score"), m.If(bank.finished):
                m.d.sync += [scoring.eq(0), begin.eq(1)]
                m.next = "Compare"
            with m.State("Compare"), m.If(is_steady):
                with m.If(noisy & is_free):
                    m.d.sync += draw.eq(1)
                    m.next = "Draw"
                with m.Else():
                    m.d.sync += deciding.eq(1)
                    m.next = "Decide"
            with m.State("Draw"), m.If(drawn):
                m.d.sync += deciding.eq(1)
                m.next = "Decide"
            with m.State("Decide"), m.If(decided):
                m.d.sync += lane.eq(lane + 1)
                with m.If(last_lane):
                    m.next = "Choose"
                with m.Elif(has_flipped):
                    m.d.sync += [flip.eq(1), scoring.eq(1)]
                    m.next = "Score"
                with m.Else():
                    m.d.sync += begin.eq(1)
                    m.next = "Compare"
            with m.State("Choose"):
                m.next = "End word"
                with m.If(Cat(up, down).any()):
                    m.d.sync += [listing.eq(1), correcting.eq(1)]
                    m.next = "Correct"
            with m.State("Correct"), m.If(bank.finished):
                m.d.sync += correcting.eq(0)
                m.next = "End word"
            with m.State("End word"):
                m.d.sync += [word.eq(word + 1), phases.swept.eq(last_word)]
                m.next = "Start word"
                with m.If(last_word):
                    m.next = "Choose phase"
            with m.State("Release"):
                m.next = "Idle"
        return m

    def _list_inputs(self, m: Module, bank: WeightBank, state: State, listing: Value) -> None:
        """Give the bank the inputs once for each pulse of `listing`, with the bias at their end."""
        design = self._layout.design
        if design.settles:
            wiring.connect(m, state.units, bank.units)
            m.d.comb += state.list_all.eq(listing)
            return
        [units], listed = self.units, Signal()
        m.d.comb += [bank.units.valid.eq(units.valid), units.ready.eq(bank.units.ready)]
        m.d.comb += bank.units.payload.eq(units.payload)
        with m.If(units.payload.end):
            m.d.comb += [bank.units.payload.unit.eq(design.a_units), bank.units.payload.value.eq(1)]
        m.d.sync += listed.eq((listed | listing) & ~self.release)
        m.d.comb += self.replay.eq(listing & listed)

    def _noise(self, m: Module, phases: Phases) -> tuple[Signal, Value, Value, Value]:
        """What starts a draw, its end, whether one is needed, and the threshold."""
        if not self._layout.design.noisy:
            return Signal(name="draw"), Const(0), Const(0), Const(0)
        m.submodules.noise = noise = Noise()
        noisy = registered(m, phases.temperature != 0, "noisy")
        m.d.comb += [
            noise.temperature.eq(phases.temperature),
            noise.seed.eq(self.settings.seed),
            noise.restart.eq(self.restart),
        ]
        threshold = registered(m, Mux(noisy, noise.value, 0), "threshold")
        return noise.draw, delayed(m, noise.done, 1, "drawn", control=True), noisy, threshold

    def _steps(
        self, m: Module, bank: WeightBank, up: Value, down: Value, correcting: Value, word: Value
    ) -> None:
        layout, step = self._layout, self.settings.step
        negated = registered(m, -step, "negated_step")
        for lane in range(layout.lanes):
            steps = correcting & ~self._is_unlinked(m, bank.units.payload, word, lane)
            own = Mux(steps & up[lane], step, Mux(steps & down[lane], negated, 0))
            m.d.comb += bank.steps[lane].eq(registered(m, own, f"step_{lane}"))

    def _is_unlinked(self, m: Module, listed: Any, word: Value, lane: int) -> Value:
        """Whether the unit that was listed a cycle ago has no weight to learn in this lane."""
        layout, design = self._layout, self._layout.design
        if not design.settles:
            return Const(0)
        own = registered(m, word * layout.lanes + lane, f"unit_in_{lane}")
        unlinked = ~listed.end & (listed.unit == own)
        for a, b, c, d in design.unlinked:
            for rows, columns in ((a, b), (c, d)), ((c, d), (a, b)):
                unlinked |= _is_within(listed.unit, *rows) & _is_within(own, *columns)
        return registered(m, unlinked, f"unlinked_{lane}")


def _is_within(unit: Value, start: int, stop: int) -> Value:
    return (unit >= start) & (unit < stop)
