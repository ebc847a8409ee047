"""Samples, weights and settings that put every part of a design to work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from mark1.backends.learner import Learner
from mark1.data.derivation.rules import training_for
from mark1.model import GoldenModel
from mark1.spec import NO_CLASS, Answers, Design, Rule, Settings
from mark1.spec.arrays import Pictures, Vector, Weights
from mark1.spec.feedback import COOLING_BITS, MAX_TEMPERATURE

TRIAL_SAMPLES = 64
"""The weights are compared at least this often."""
_SATURATING_SAMPLES = 4
_SATURATING_DRAWS = 10
_SATURATING_ROUNDS = 20


@dataclass(frozen=True, eq=False)
class Trial:
    """Samples that go to a learner back to back, from known weights."""

    purpose: str
    design: Design
    weights: Weights | None
    """None has the learner clear its own."""
    settings: Settings | None
    """None classifies without learning."""
    pictures: Pictures
    labels: Vector
    operating: bool = False
    """Whether it only answers, although it has settings."""

    @property
    def learns(self) -> bool:
        return self.settings is not None and not self.operating

    def __len__(self) -> int:
        return len(self.labels)

    def first(self, count: int) -> "Trial":
        return replace(self, pictures=self.pictures[:count], labels=self.labels[:count])

    def set_up(self, learner: Learner) -> None:
        if self.weights is None:
            learner.clear_weights()
        else:
            learner.write_weights(self.weights)
        if self.settings is not None:
            learner.configure(self.settings)

    def feed(self, learner: Learner, part: slice = slice(None)) -> Answers:
        run = learner.learn if self.learns else learner.classify
        return run(self.pictures[part], self.labels[part])

    def play(self, learner: Learner) -> tuple[Answers, Weights]:
        self.set_up(learner)
        return self.feed(learner), learner.read_weights()

    @cached_property
    def expected(self) -> tuple[Answers, Weights]:
        answers, weights = self.play(GoldenModel(self.design))
        # A long check keeps hundreds of these.
        return answers, weights.astype(np.min_scalar_type(self.design.weight_range[0]))

    @property
    def saturated(self) -> tuple[Weights, Weights]:
        """Where weights that began next to the lower bound, and the upper one, ran into it."""
        start, end = 0 if self.weights is None else self.weights, self.expected[1]
        low, high = self.design.weight_range
        return (start == low + 1) & (end == low), (start == high - 1) & (end == high)


def make_trials(design: Design, samples: int, seed: int) -> list[Trial]:
    """Classifying, and then each rule for at least `samples` samples."""
    maker = _Maker(design, seed)
    if design.is_vector:
        return list(maker.on_vectors(samples))
    made = list(maker.classifying())
    for rule in design.rules:
        made += maker.learning(rule, samples)
        made += maker.saturating(rule)
        if rule in (Rule.WINNER, Rule.ROSENBLATT):
            made += maker.at_the_margin(rule)
    return made


class _Maker:
    def __init__(self, design: Design, seed: int) -> None:
        self._design, self._random = design, np.random.default_rng(seed)
        self._shape = design.a_units + 1, design.r_units
        self._top = (1 << design.s_bits) - 1
        self._planted = 0
        self._spans = design.cell_spans(0), design.cell_spans(1)

    def classifying(self) -> Iterator[Trial]:
        low, high = self._design.weight_range
        trial = self._trial("classifying", self._any_weights(), None, 4 * TRIAL_SAMPLES)
        trial.pictures[0], trial.pictures[1] = 0, self._top
        yield trial
        extremes = np.broadcast_to(np.resize([low, high], self._design.r_units), self._shape)
        yield self._trial("the largest scores", extremes, None, 16)

    def learning(self, rule: Rule, samples: int) -> Iterator[Trial]:
        design = self._design
        usual = training_for(design, design.training, self._pictures(16), rule=rule).settings()
        yield self._trial(f"rule {rule} from cleared weights", None, usual, TRIAL_SAMPLES)
        weights = self._any_weights()
        # About the size of a lead, so that the margin spares some samples and not others.
        lead = int(np.abs(weights).mean() * design.activation.full_scale * design.a_units**0.5)
        for done in range(TRIAL_SAMPLES, samples, TRIAL_SAMPLES):
            settings = replace(
                usual,
                step=int(self._random.integers(1, design.max_step, endpoint=True)),
                margin=int(self._random.integers(min(lead, design.max_margin), endpoint=True)),
                reject=min(lead // 4, design.max_margin) * design.rejects,
            )
            count = min(TRIAL_SAMPLES, samples - done)
            yield self._trial(f"rule {rule} from random weights", weights, settings, count)

    def saturating(self, rule: Rule) -> Iterator[Trial]:
        """Trials until the golden model has run weights and biases into both bounds."""
        design = self._design
        low, high = design.weight_range
        # With several R-units, Hebb's rule only ever adds.
        bounds = [1] if rule is Rule.HEBB and design.r_units > 1 else [0, 1]
        wanted = set(product(bounds, ("weight", "bias")))
        settings = Settings(rule=rule, step=3, margin=design.max_margin)

        def draw() -> Trial:
            weights = self._random.choice([low, low + 1, high - 1, high], self._shape)
            weights[-1] = self._random.choice([low + 1, high - 1], design.r_units)
            count = int(self._random.integers(1, _SATURATING_SAMPLES, endpoint=True))
            return self._trial(f"rule {rule} at the weights' bounds", weights, settings, count)

        def reached(trial: Trial) -> set[tuple[int, str]]:
            return wanted & {
                (bound, kind)
                for bound, where in enumerate(trial.saturated)
                for kind, rows in (("weight", where[:-1]), ("bias", where[-1]))
                if rows.any()
            }

        for _ in range(_SATURATING_ROUNDS):
            # Moving a trial's weights takes the gateware far longer than drawing several.
            trial = max((draw() for _ in range(_SATURATING_DRAWS)), key=lambda t: len(reached(t)))
            if found := reached(trial):
                yield trial
                wanted -= found
            if not wanted:
                return

    def at_the_margin(self, rule: Rule) -> Iterator[Trial]:
        """A right answer that only just earns a correction, and one that only just escapes."""
        design = self._design
        weights = np.zeros(self._shape, np.int64)
        excess = np.where(np.arange(design.r_units) == design.r_units - 1, 2, -2)
        weights[-1] = np.clip(design.r_threshold + excess, *design.weight_range)
        lead = 4 if rule is Rule.WINNER and design.r_units > 1 else 2
        for margin in (lead, lead - 1):
            # The first is also only just refused an answer, and the second only just given one.
            settings = Settings(rule=rule, margin=margin, reject=(margin + 1) * design.rejects)
            trial = self._trial(f"rule {rule} at the margin", weights, settings, 1)
            trial.labels[0] = design.classes - 1
            yield trial

    def on_vectors(self, samples: int) -> Iterator[Trial]:
        """Answering, and then each rule, with and without noise. A sample may take many sweeps."""
        design, random = self._design, self._random
        count = samples if not design.settles else max(4, 8 * samples // design.r_units)
        for rule, is_hot in product((None, *design.rules), range(1 + design.noisy)):
            weights = self._any_weights()
            if design.settles and not is_hot:  # symmetric weights come to rest
                weights[:-1] = np.triu(weights[:-1], 1) + np.triu(weights[:-1], 1).T
            usual = np.abs(weights).mean() * design.activation.full_scale * design.a_units**0.5
            temperature = min(int(usual) + 1, MAX_TEMPERATURE) * is_hot
            settings = Settings(
                rule=rule or design.rules[0],
                step=int(random.integers(1, min(design.max_step, 5), endpoint=True)),
                margin=min(int(usual) // 4, design.max_margin),
                sweeps=int(random.integers(3, 6)) if is_hot else 12,
                temperature=temperature,
                cooling=int((temperature << COOLING_BITS) * random.uniform(0.2, 0.6)),
                seed=int(random.integers(1, 2**32)),
            )
            purpose = f"rule {rule}" if rule else "answering"
            pictures = (
                self._pictures(count) if not design.settles else self._bits(count, design.retina)
            )
            labels = self._bits(count, (design.r_units,)).astype(np.int64)
            purpose += " with noise" * is_hot
            yield Trial(purpose, design, weights, settings, pictures, labels, operating=not rule)
        for rule in design.rules:
            # The first sample has every score at 0, which is just on the margin.
            settings = Settings(rule=rule, sweeps=3)
            yield Trial(
                f"rule {rule} from cleared weights", design, None, settings, pictures, labels
            )

    def _bits(self, count: int, shape: tuple[int, ...]) -> Pictures:
        shares = self._random.random((count, *(1 for _ in shape)))
        return (self._random.random((count, *shape)) < shares).astype(np.uint8)

    def _trial(
        self, purpose: str, weights: Weights | None, settings: Settings | None, count: int
    ) -> Trial:
        if self._design.regression:
            labels = self._random.integers(-(2**31), 2**31, count)
            labels >>= self._random.integers(24, size=count)
        else:
            labels = self._random.integers(self._design.classes, size=count)
            labels[self._random.random(count) < 0.05] = NO_CLASS
        return Trial(purpose, self._design, weights, settings, self._pictures(count), labels)

    def _any_weights(self) -> Weights:
        return self._random.integers(*self._design.weight_range, self._shape, endpoint=True)

    def _pictures(self, count: int) -> Pictures:
        """Noise from sparse to dense, with the patterns that the stencils respond to most."""
        design, random = self._design, self._random
        shape = count, *design.retina
        lit = random.random(shape) < random.random((count, 1, 1))
        greys = random.integers(1, self._top, shape, np.uint8, endpoint=True)
        greys[random.random(count) < 0.5] = self._top
        pictures: Pictures = greys * lit
        plant = self._plant_count if design.counts else self._plant
        for picture in pictures:
            for _ in range(min(len(design.stencils), design.cell_count + 8)):
                plant(picture)
        return pictures

    def _plant(self, picture: Pictures) -> None:
        design = self._design
        stencil = design.stencils[self._planted % len(design.stencils)]
        self._planted += 1
        top, left = self._random.integers(design.positions) * design.stride
        for dy, dx, coefficient in stencil.taps:
            picture[top + dy, left + dx] = self._top * (coefficient > 0)

    def _plant_count(self, picture: Pictures) -> None:
        """Make one A-unit's stencil hold just often enough, or once too seldom, as far as its
        positions do not overlap."""
        design = self._design
        visit, self._planted = self._planted, self._planted + 1
        # Cell after cell, so that one picture's plantings seldom meet.
        number, cell = divmod(visit % design.a_units, design.cell_count)
        row, column = divmod(cell, design.cells[1])
        tops, lefts = np.meshgrid(self._spans[0][row], self._spans[1][column])
        tops, lefts = tops.ravel() * design.stride[0], lefts.ravel() * design.stride[1]
        count = design.unit_counts[number * design.cell_count + cell]
        holds = self._random.permutation(len(tops)) < count - self._random.integers(2)
        for dy, dx, coefficient in design.stencils[number].taps:
            picture[tops + dy, lefts + dx] = self._top * (holds == (coefficient > 0))
