"""The R-units: stages 7 to 10, and the order in which they work on a sample."""

from typing import Any

from amaranth import Cat, Module, Signal, Value, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design, Layout
from mark1.spec.packets import NO_CLASS_CODE

from .bank import WeightBank, Weights, access_layout
from .corrector import Corrector
from .curves import curve_delay, r_unit_output
from .lockstep import Lockstep
from .pipeline import delayed, ram, register, registered
from .ports import answer_layout, header_layout, score_layout, settings_layout, units_signature
from .readout import ReadoutUnit
from .scorer import Scorer


def weight_port_signature(layout: Layout) -> wiring.Signature:
    """The port through which the bus reads and writes weights, between samples.

    Raise `hold` and wait for `held`. Each `visit` then makes one access, to be kept steady until
    `done`, which comes with the `weight` that was in `lane`.
    """
    return wiring.Signature(
        {
            "hold": Out(1),
            "held": In(1),
            "visit": Out(1),
            "access": Out(access_layout(layout)),
            "word": Out(range(layout.words)),
            "lane": Out(range(layout.lanes)),
            "done": In(1),
            "weight": In(signed(layout.design.weight_bits)),
        }
    )


def r_unit_ports(layout: Layout, *, banks: bool = True) -> dict[str, Any]:
    design, count = layout.design, len(layout.bank_stencils) * banks
    return {
        **{f"units_{bank}": In(units_signature(layout, bank)) for bank in range(count)},
        "replay": Out(1),
        "release": Out(1),
        "headers": In(stream.Signature(header_layout(design))),
        "answers": Out(stream.Signature(answer_layout(design))),
        "settings": In(settings_layout(design)),
        "weight_port": In(weight_port_signature(layout)),
        "output_index": In(range(design.r_units)),
        "output": Out(signed(design.score_bits + 8)),
        "learned": Out(1),
        "mistaken": Out(1),
    }


def keep_outputs(m: Module, design: Design, score: Any, index: Value, kept: Value) -> Value:
    """Store each R-unit's output, and give it as it passes. `kept` is that of `index`."""
    output = r_unit_output(m, design.output, score.excess)
    lag = curve_delay(design.output)
    m.submodules.outputs = outputs = ram(output.shape(), design.r_units)
    write_port = outputs.write_port()
    read_port = outputs.read_port()
    m.d.comb += [
        write_port.addr.eq(delayed(m, score.r_unit, lag, "output_unit")),
        write_port.en.eq(delayed(m, score.valid, lag, "output_valid")),
        write_port.data.eq(output),
        read_port.addr.eq(index),
        kept.eq(read_port.data),
    ]
    return output


class RUnits(wiring.Component):
    """Scores a picture once for each word of a row, decides, and corrects the words that need it.

    The next sample starts only when this one's correction is written and its answer is taken, so
    every sample sees every correction before it. `release` pulses once for each sample,
    and `learned` and `mistaken` may follow it.

    In a core that scores ahead, the banks go on to the next picture during the decision. Before a
    correction or a bus access they rewind, and what they had summed is thrown away.
    """

    def __init__(self, layout: Layout, weights: Weights | None, frozen: bool) -> None:
        self._layout, self._weights, self._frozen = layout, weights, frozen
        super().__init__(r_unit_ports(layout))

    @property
    def units(self) -> list[Any]:
        """Each bank's stream of active A-units."""
        return [getattr(self, f"units_{n}") for n in range(len(self._layout.bank_stencils))]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        layout, design, port = self._layout, self._layout.design, self.weight_port
        header, answer = self.headers.payload, self.answers.payload
        m.submodules.scorer = scorer = Scorer(layout)
        m.submodules.readout = readout = ReadoutUnit(design)

        word, lane = register(range(layout.words), "word"), register(range(layout.lanes), "lane")
        r_unit = register(range(design.r_units), "r_unit")
        scoring = Signal()
        correcting = Signal()
        emitting = Signal()
        banks = []
        for index, units in enumerate(self.units):
            bank = WeightBank(layout, index, self._weights, self._frozen)
            m.submodules[f"bank_{index}"] = bank
            wiring.connect(m, wiring.flipped(units), bank.units)
            m.d.comb += [
                bank.word.eq(word),
                bank.scoring.eq(scoring),
                bank.correcting.eq(correcting),
                bank.visit.eq(port.visit),
                bank.access.eq(port.access),
                scorer.terms[index].eq(bank.terms),
            ]
            banks.append(bank)
        ahead = layout.scores_ahead
        if ahead:
            m.submodules.lockstep = lockstep = Lockstep(layout, scorer.delay)
            m.d.comb += [
                lockstep.parked.eq(Cat(bank.parked for bank in banks)),
                lockstep.visit.eq(port.visit),
                *(bank.resume.eq(lockstep.resume) for bank in banks),
            ]
            finished = delayed(m, lockstep.summed, 1, "finished", control=True)
        else:
            finished = self._all_finished(m, [bank.finished for bank in banks], scorer.delay)

        score = Signal(score_layout(design))
        last_unit = r_unit == design.r_units - 1
        excess = scorer.score - design.r_threshold if design.r_threshold else scorer.score
        lag = 1 + bool(design.r_threshold)
        m.d.comb += [
            scorer.lane.eq(lane),
            score.excess.eq(delayed(m, excess, lag - 1, "excess")),
            score.valid.eq(delayed(m, emitting, lag, "score_valid", control=True)),
            score.r_unit.eq(delayed(m, r_unit, lag, "score_unit")),
            score.last.eq(delayed(m, last_unit, lag, "score_last")),
            readout.score.eq(score),
            readout.reject.eq(self.settings.reject),
            port.weight.eq(scorer.score),
        ]
        output = keep_outputs(m, design, score, self.output_index, self.output)

        wanted = Signal(layout.words)
        decided = readout.done
        if not self._frozen:
            m.submodules.corrector = corrector = Corrector(layout)
            decided = delayed(m, score.valid & score.last, corrector.delay, "decided", control=True)
            m.d.comb += [
                corrector.settings.eq(self.settings),
                corrector.header.eq(header),
                corrector.score.eq(score),
                corrector.output.eq(output),
                corrector.ranking.eq(readout.ranking),
                corrector.word.eq(word),
                corrector.correcting.eq(correcting),
                wanted.eq(corrector.wanted),
                *(bank.steps.eq(corrector.steps) for bank in banks),
            ]
            m.d.sync += self.learned.eq(self.release & corrector.learning)
        if not design.regression:
            wrong = (header.label != NO_CLASS_CODE) & (header.label != readout.ranking.choice)
            m.d.sync += self.mistaken.eq(self.release & registered(m, wrong, "wrong"))

        corrected = register(1, "corrected")
        m.d.comb += [
            answer.choice.eq(readout.ranking.choice),
            answer.lead.eq(readout.ranking.lead),
            answer.corrected.eq(corrected),
            self.headers.ready.eq(self.release),
        ]
        with m.If(self.release):
            m.d.sync += self.answers.valid.eq(1)
        with m.Elif(self.answers.ready):
            m.d.sync += self.answers.valid.eq(0)

        # These pulses are registered because each drives many flip-flops.
        start = Signal()
        clear = Signal()
        m.d.sync += [start.eq(0), clear.eq(port.visit), self.replay.eq(0), self.release.eq(0)]
        m.d.sync += port.done.eq(port.held & finished)
        m.d.comb += [readout.start.eq(start), scorer.clear.eq(clear)]
        last_word = word == layout.words - 1
        if ahead:
            m.d.sync += [
                lockstep.rewind.eq(0),
                self.replay.eq(lockstep.rewind),
                clear.eq(lockstep.summed),
            ]
            m.d.comb += lockstep.allow.eq(start)

        def rewind(then: str) -> None:
            m.d.sync += [scoring.eq(0), lockstep.rewind.eq(1)]
            m.next = then

        def next_word_or_finish() -> None:
            m.d.sync += [word.eq(word + 1), self.release.eq(last_word)]
            with m.If(last_word):
                m.next = "Release"
            with m.Else():
                m.next = "Choose word"

        with m.FSM():
            with m.State("Idle"):
                m.d.sync += [word.eq(0), lane.eq(0), r_unit.eq(0)]
                m.d.sync += clear.eq(~scoring if ahead else 1)
                with m.If(port.hold):
                    m.d.sync += port.held.eq(1)
                    m.next = "Held"
                with m.Elif(self.headers.valid & ~self.answers.valid):
                    m.d.sync += [start.eq(1), scoring.eq(1)]
                    m.next = "Score"
                if ahead:
                    with m.If(port.hold & scoring):
                        m.d.sync += port.held.eq(0)
                        rewind("Rewind to hold")
            with m.State("Held"):
                m.d.sync += [word.eq(port.word), lane.eq(port.lane)]
                with m.If(~port.hold):
                    m.d.sync += port.held.eq(0)
                    m.next = "Idle"
            with m.State("Score"), m.If(finished):
                m.d.sync += [scoring.eq(ahead), emitting.eq(1)]
                m.next = "Emit"
            with m.State("Emit"):
                m.d.sync += emitting.eq(0)
                with m.If(~emitting):
                    m.d.sync += [lane.eq(lane + 1), r_unit.eq(r_unit + 1)]
                    with m.If(last_unit):
                        m.next = "Decide"
                    with m.Elif(lane == layout.lanes - 1):
                        m.d.sync += [lane.eq(0), word.eq(word + 1), clear.eq(1)]
                        m.d.sync += [self.replay.eq(1), scoring.eq(1)]
                        m.next = "Score"
                    with m.Else():
                        m.d.sync += emitting.eq(1)
            with m.State("Decide"), m.If(decided):
                m.d.sync += [word.eq(0), corrected.eq(wanted.any())]
                m.next = "Choose word"
            with m.State("Choose word"):
                with m.If(wanted.bit_select(word, 1)):
                    if ahead:
                        rewind("Rewind to correct")
                    else:
                        m.d.sync += [self.replay.eq(1), correcting.eq(1)]
                        m.next = "Correct"
                with m.Else():
                    next_word_or_finish()
            with m.State("Correct"), m.If(finished):
                m.d.sync += correcting.eq(0)
                next_word_or_finish()
            with m.State("Release"):
                m.next = "Idle"
            if ahead:
                with m.State("Rewind to hold"), m.If(lockstep.rewound):
                    m.next = "Idle"
                with m.State("Rewind to correct"), m.If(lockstep.rewound):
                    m.d.sync += correcting.eq(1)
                    m.d.comb += lockstep.allow.eq(1)
                    m.next = "Correct"
        if ahead:
            # The next picture's units must not be corrected.
            with m.If(lockstep.resume):
                m.d.sync += correcting.eq(0)
        return m

    @staticmethod
    def _all_finished(m: Module, pulses: list[Value], delay: int) -> Value:
        """A pulse once every bank has pulsed, and the adders that join them have caught up."""
        if len(pulses) == 1:
            return pulses[0]
        seen = Signal(len(pulses))
        m.d.sync += seen.eq(Cat(pulses) | (seen & ~seen.all().replicate(len(pulses))))
        return delayed(m, seen.all(), delay - 1, "finished", control=True)
