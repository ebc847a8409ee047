"""How a set of samples reaches a learner."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mark1.backends.learner import Learner, Samples, call_samples
from mark1.model import epoch_order
from mark1.model.curves import r_unit_output
from mark1.spec import Answers
from mark1.spec.arrays import Pictures, Vector
from mark1.spec.results import mistaken


@dataclass(frozen=True)
class Stretch:
    """Samples that went through a learner one after another."""

    samples: int
    loss: float
    """Mistakes, or a regression's sum of squared errors."""
    answers: Answers | None = None
    indices: Vector | None = None
    """Which samples the answers are to. A chip that feeds itself reports neither."""


class Feed(Protocol):
    """One set of samples, bound to a learner, which is idle between stretches."""

    samples: Samples

    def learn(self, seed: int | None, epoch: int, start: int) -> Iterator[Stretch]:
        """Learn an epoch from place `start` in its order. Without a seed, that is their own."""

    def score(self) -> Iterator[Stretch]:
        """Answer every sample without learning."""


class HostFeed:
    """The host sends each sample.

    Parameters
    ----------
    learner : Learner
        Where they go.
    samples : Samples
        The set.
    keeping : callable, optional
        For a board that keeps what it is sent. It is given each call's pictures and labels, and
        scoring then sends the labels too.
    """

    def __init__(
        self,
        learner: Learner,
        samples: Samples,
        keeping: Callable[[Pictures, Vector], object] | None = None,
    ) -> None:
        self.samples, self._learner, self._keeping = samples, learner, keeping

    def learn(self, seed: int | None, epoch: int, start: int) -> Iterator[Stretch]:
        count = len(self.samples)
        order = np.arange(count) if seed is None else epoch_order(count, seed, epoch)
        return self._send(order[start:], learn=True)

    def score(self) -> Iterator[Stretch]:
        return self._send(np.arange(len(self.samples)), learn=False)

    def _send(self, order: Vector, *, learn: bool) -> Iterator[Stretch]:
        design = self._learner.design
        size = call_samples(design)
        for start in range(0, len(order), size):
            indices = order[start : start + size]
            answers, labels = self._answers(indices, learn=learn), self.samples.labels[indices]
            loss: float = int(np.count_nonzero(mistaken(design, answers.classes, labels)))
            if design.regression:
                # A single R-unit's lead is what its activation is applied to.
                errors = r_unit_output(design.output, answers.leads) - labels
                loss = float(np.square(errors, dtype=np.float64).sum())
            yield Stretch(len(indices), loss, answers, indices)

    def _answers(self, indices: Vector, *, learn: bool) -> Answers:
        pictures, labels = self.samples.pictures[indices], self.samples.labels[indices]
        if learn:
            answers = self._learner.learn(pictures, labels)
        else:
            answers = self._learner.classify(pictures, labels if self._keeping else None)
        if self._keeping:
            self._keeping(pictures, labels)
        return answers
