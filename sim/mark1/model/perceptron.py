"""The whole machine: scores, answers and corrections, one sample after another."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from mark1.spec import (
    NO_CLASS,
    Answers,
    Counters,
    Design,
    Settings,
    check_samples,
    check_weights,
)
from mark1.spec.results import mistaken

from . import rules
from .a_units import BLOCK_SAMPLES, a_value_blocks
from .curves import r_unit_output
from .r_units import Inputs, RUnits
from .vectors import VectorUnits

Vector = NDArray[np.int64]


class GoldenModel:
    """A learner in numpy. Its methods take and give what those of `mark1.driver.Board` do.

    Parameters
    ----------
    design : Design
        The perceptron to model. It starts with zero weights and the design's settings.
    """

    def __init__(self, design: Design) -> None:
        self.design = design
        self._settings = design.training.settings()
        self._r_units = RUnits(design)
        self._vectors = VectorUnits(design, self._r_units)
        self._samples = self._mistakes = self._corrections = 0

    def configure(self, settings: Settings) -> None:
        """Use the rule, step, margin and shift of `settings` from the next sample on."""
        self.design.check_settings(settings)
        self._settings = settings
        self._vectors.configure(settings)

    def learn(self, pictures: NDArray[np.uint8], labels: Vector) -> Answers:
        """Answer each sample in turn, then correct the weights if the rule asks for it."""
        return self._run(pictures, labels, learning=True)

    def classify(self, pictures: NDArray[np.uint8], labels: Vector | None = None) -> Answers:
        """Answer `pictures` without learning. `labels` only serve to count mistakes."""
        return self._run(pictures, labels, learning=False)

    def answer_scanned(self, values: NDArray[np.uint8], labels: Vector | None) -> Answers:
        """`learn`, or without labels `classify`, for pictures whose A-values are known."""
        blocks = (values[at : at + BLOCK_SAMPLES] for at in range(0, len(values), BLOCK_SAMPLES))
        return self._answer(blocks, len(values), labels, learning=labels is not None)

    def outputs(self, pictures: NDArray[np.uint8]) -> Vector:
        """Each R-unit's output, (samples, r_units). By default an output is the score."""
        check_samples(self.design, pictures, None)
        self._samples += len(pictures)
        excess = [np.empty((0, self.design.r_units), np.int64)]
        if self.design.is_vector:
            answered = self._vectors.answer(pictures, None, learning=False)
            excess += (self._vectors.excess[None].copy() for _ in answered)
            return r_unit_output(self.design.output, np.concatenate(excess))
        for block in self._a_value_blocks(pictures):
            excess += map(self._r_units.excess, self._r_units.inputs(block, together=True))
        return r_unit_output(self.design.output, np.concatenate(excess))

    def read_weights(self) -> Vector:
        """A copy of the weights, as (a_units + 1, r_units). The last row has the biases."""
        weights = np.empty((self.design.a_units + 1, self.design.r_units), np.int64)
        weights[:-1], weights[-1] = self._r_units.weights.T, self._r_units.biases
        return weights

    def write_weights(self, weights: Vector) -> None:
        """Replace every weight. `weights` is laid out as `read_weights` gives them."""
        check_weights(self.design, weights)
        self._r_units.weights[:], self._r_units.biases[:] = weights[:-1].T, weights[-1]

    def clear_weights(self) -> None:
        self._r_units.weights[:], self._r_units.biases[:] = 0, 0

    def counters(self) -> Counters:
        """The samples, mistakes and corrections since the model was made."""
        return Counters(self._samples, self._mistakes, self._corrections)

    def close(self) -> None:
        """There is nothing to release."""

    def _a_value_blocks(self, pictures: NDArray[np.uint8]) -> Iterator[NDArray[np.uint8]]:
        return a_value_blocks(self.design, pictures)

    def _run(self, pictures: NDArray[np.uint8], labels: Vector | None, learning: bool) -> Answers:
        check_samples(self.design, pictures, labels)
        if not self.design.is_vector:
            return self._answer(self._a_value_blocks(pictures), len(pictures), labels, learning)
        count = len(pictures)
        bits, moving = np.zeros((count, self.design.r_units), np.int64), np.zeros(count, np.int64)
        corrected = np.zeros(count, np.bool_)
        for at, answer in enumerate(self._vectors.answer(pictures, labels, learning)):
            bits[at], moving[at], corrected[at] = answer
        return self._counted(Answers(bits, moving, corrected), labels)

    def _counted(self, answers: Answers, labels: Vector | None) -> Answers:
        self._samples += len(answers.leads)
        self._corrections += int(answers.corrected.sum())
        if labels is not None:
            self._mistakes += int(mistaken(self.design, answers.classes, labels).sum())
        return answers

    def _answer(
        self, blocks: Iterator[NDArray[np.uint8]], count: int, labels: Vector | None, learning: bool
    ) -> Answers:
        design = self.design
        labels = np.full(count, NO_CLASS) if labels is None else labels
        excess = np.empty((count, design.r_units), np.int64)
        steps = np.zeros(count, np.int64)
        done = 0
        for block in blocks:
            # Scoring a block at once pays only while few R-units need scoring again.
            recent_steps = sum(steps[max(0, done - len(block)) : done].tolist())
            for inputs in self._r_units.inputs(block, together=recent_steps <= len(block)):
                own = slice(done, done := done + len(inputs.values))
                excess[own] = self._r_units.excess(inputs)
                if learning:
                    self._correct_in_turn(inputs, labels[own], excess[own], steps[own])
        classes, leads = rules.read_out(design, excess, self._settings.reject)
        return self._counted(Answers(classes, leads, steps > 0), labels)

    def _correct_in_turn(
        self, inputs: Inputs, labels: Vector, excess: Vector, counts: Vector
    ) -> None:
        """Keep the later samples' `excess` up to date, and count the R-units that each corrects."""
        design, r_units = self.design, self._r_units
        for sample, label in enumerate(labels.tolist()):
            if label == NO_CLASS and not design.regression:
                continue
            steps = rules.steps(design, self._settings, excess[sample].tolist(), label)
            for r_unit, step in steps.items():
                counts[sample] += 1
                r_units.correct(r_unit, step, inputs, sample)
                if (later := sample + 1) < len(labels):
                    excess[later:, r_unit] = r_units.unit_excess(r_unit, inputs.values[later:])
