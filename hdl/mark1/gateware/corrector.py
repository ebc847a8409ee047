"""Stage 10: the rules. Each picks one signed step for each R-unit."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Curve, Layout, Rule
from mark1.spec.packets import NO_CLASS_CODE

from .bank import saturated, steps_layout
from .curves import curve_delay
from .pipeline import delayed, less, register, registered, select
from .ports import header_layout, score_layout, settings_layout
from .readout import ReadoutUnit, ranking_layout

MARGIN_DELAY = 2
"""Cycles from a score to whether it is short of the margin: the registers `flipped` and `short`."""
_WINNER_DELAY = 1
"""From the ranking to the winner rule's choice: `close` and `rival`, side by side."""
_DELTA_DELAY = 3
"""From an R-unit's output to its step under the delta rule: `error`, `shifted` and `rounded`."""
_COLLECT_DELAY = 1
"""From the last R-unit's flag to the register that holds every R-unit's."""
_VERDICT_DELAY = 2
"""From a rule's choice to the verdict: `chosen` and `wanted`."""


def is_short_of_margin(m: Module, excess: Value, other: Value, margin: Value) -> Value:
    """Whether d x excess <= margin, where d is -1 for an `other` class's R-unit and else 1."""
    # -x <= margin equals ~x < margin, so an inversion replaces the negation. An extra low bit
    # chooses between <= and <.
    flipped = Cat(other, excess.as_unsigned() ^ other.replicate(len(excess))).as_signed()
    return registered(m, less(registered(m, flipped, "flipped"), Cat(1, margin)), "short")


class Corrector(wiring.Component):
    """Takes a sample's scores in turn, and decides its correction `delay` cycles after the last.

    `wanted` then has a bit for each word of a row that needs correcting. While `correcting`,
    `steps` are those of `word`, two cycles late; otherwise they are zero.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        design = layout.design
        output_delay = curve_delay(design.output) if Rule.DELTA in design.rules else 0
        self.delay = _VERDICT_DELAY + max(
            MARGIN_DELAY + _COLLECT_DELAY,
            ReadoutUnit.delay + _WINNER_DELAY,
            output_delay + _DELTA_DELAY + _COLLECT_DELAY,
        )
        super().__init__(
            {
                "settings": In(settings_layout(design)),
                "header": In(header_layout(design)),
                "score": In(score_layout(design)),
                "output": In(signed(design.score_bits + 8)),
                "ranking": In(ranking_layout(design)),
                "word": In(range(layout.words)),
                "correcting": In(1),
                "learning": Out(1),
                "wanted": Out(layout.words),
                "steps": Out(steps_layout(layout)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        layout, design, settings = self._layout, self._layout.design, self.settings
        labelled = design.regression or self.header.label != NO_CLASS_CODE
        m.d.sync += self.learning.eq(settings.mode & self.header.learn & labelled)

        # A single R-unit stands for class 1, and its only rival is the threshold.
        single = design.r_units == 1
        is_true = Cat(self.header.label == unit + single for unit in range(design.r_units))
        is_true = registered(m, is_true, "is_true")
        choices: dict[Rule, Value] = {}
        if Rule.ROSENBLATT in design.rules or (single and Rule.WINNER in design.rules):
            choices[Rule.ROSENBLATT] = self._short_of_margin(m, is_true)
        if Rule.WINNER in design.rules:
            choices[Rule.WINNER] = choices[Rule.ROSENBLATT] if single else self._winner(m, is_true)
        choices[Rule.HEBB] = is_true | single
        if Rule.DELTA in design.rules:
            choices[Rule.DELTA], delta_steps = self._delta(m, is_true)

        chosen = register(design.r_units, "chosen")
        m.d.sync += chosen.eq(0)
        for rule in design.rules:
            with m.If(self.learning & (settings.rule == rule.code)):
                m.d.sync += chosen.eq(choices[rule])
        words = [slice(at, at + layout.lanes) for at in range(0, design.r_units, layout.lanes)]
        m.d.sync += self.wanted.eq(Cat(chosen[word].any() for word in words))

        def in_word(flags: Value, name: str) -> Value:
            own = select(self.word, [Cat(flags[w], Const(0, layout.lanes)) for w in words])
            return registered(m, Mux(self.correcting, own[: layout.lanes], 0), name)

        up, down = in_word(chosen & is_true, "up"), in_word(chosen & ~is_true, "down")
        negated_step = registered(m, -settings.step, "negated_step")
        for lane in range(layout.lanes):
            step = Mux(up[lane], settings.step, Mux(down[lane], negated_step, 0))
            if Rule.DELTA in design.rules:
                graded = select(self.word, delta_steps[lane :: layout.lanes])
                fixed = settings.rule != Rule.DELTA.code if len(design.rules) > 1 else 0
                step = Mux(fixed, step, Mux(up[lane] | down[lane], graded, 0))
            m.d.comb += self.steps[lane].eq(registered(m, step, f"step_{lane}"))
        return m

    def _winner(self, m: Module, is_true: Value) -> Value:
        ranking = self.ranking
        right = registered(m, is_true.bit_select(ranking.best, 1), "right")
        # `close` matters only if the true class is ahead. Otherwise there is always a correction.
        close = registered(
            m, less(Cat(0, ranking.lead[:-1]), Cat(1, self.settings.margin)), "close"
        )
        rival = registered(m, Mux(right, ranking.second, ranking.best), "rival")
        is_rival = Cat(rival == unit for unit in range(len(is_true)))
        return Mux(close | ~right, is_true | is_rival, 0)

    def _short_of_margin(self, m: Module, is_true: Value) -> Value:
        other = ~is_true.bit_select(self.score.r_unit, 1)
        short = is_short_of_margin(m, self.score.excess, other, self.settings.margin)
        return self._collected(m, short, MARGIN_DELAY, "short_units")

    def _collected(self, m: Module, flag: Value, delay: int, name: str) -> Value:
        """Gather a flag that comes `delay` cycles after each score."""
        flags = register(self._layout.design.r_units, name)
        with m.If(delayed(m, self.score.valid, delay, f"{name}_valid")):
            m.d.sync += flags.eq(Cat(flags[1:], flag))
        return flags

    def _delta(self, m: Module, is_true: Value) -> tuple[Value, list[Value]]:
        """For each R-unit, whether its step is not zero, and the step."""
        design, settings = self._layout.design, self.settings
        lag = curve_delay(design.output)
        true = delayed(m, is_true.bit_select(self.score.r_unit, 1), lag, "true")
        if design.regression:
            target = self.header.target
        elif design.output.curve is Curve.IDENTITY:
            target = Mux(true, settings.margin, registered(m, -settings.margin, "negated_margin"))
        else:
            target = Mux(true, design.output.full_scale, 0)
        error = registered(m, target - self.output, "error")

        # Round half to even, from the first bit shifted out and whether any lower bit was set.
        shifted = registered(m, Cat(0, error).as_signed() >> settings.shift, "shifted")
        below_half = Cat(settings.shift > bit + 1 for bit in range(len(error)))
        inexact = registered(m, (error & registered(m, below_half, "below_half")).any(), "inexact")
        quotient = shifted[1:].as_signed()
        rounded = registered(m, quotient + (shifted[0] & (inexact | quotient[0])), "rounded")

        bits = len(self.steps[0])
        step = saturated(Cat(rounded, rounded[-1].replicate(bits)), bits)
        steps = [register(signed(bits), f"delta_{unit}") for unit in range(design.r_units)]
        with m.If(delayed(m, self.score.valid, lag + _DELTA_DELAY, "delta_valid")):
            m.d.sync += Cat(steps).eq(Cat(*steps[1:], step))
        return self._collected(m, rounded.any(), lag + _DELTA_DELAY, "moved_units"), steps
