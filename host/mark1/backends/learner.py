"""The small interface that training code sees. The golden model and the driver both have it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mark1.data.encode.blocks import AnyPictures
from mark1.spec import Answers, Counters, Design, Settings
from mark1.spec.arrays import Pictures, Vector, Weights
from mark1.spec.packets import sample_bytes

Advance = Callable[[int], object]
"""Told how many more samples are done."""

# A call must be long beside the link's latency, yet short enough to show progress and to stop.
_CALL_SAMPLES = 4096
_CALL_BYTES = 1 << 19
_CALL_A_VALUES = 1 << 25


class Learner(Protocol):
    design: Design

    def configure(self, settings: Settings) -> None: ...
    def learn(self, pictures: Pictures, labels: Vector) -> Answers: ...
    def classify(self, pictures: Pictures, labels: Vector | None = None) -> Answers: ...
    def outputs(self, pictures: Pictures) -> Vector: ...
    def read_weights(self) -> Weights: ...
    def write_weights(self, weights: Weights) -> None: ...
    def clear_weights(self) -> None: ...
    def counters(self) -> Counters: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Samples:
    """Pictures, and their classes or a regression's targets."""

    pictures: AnyPictures
    labels: Vector

    def __len__(self) -> int:
        return len(self.labels)


def ignore(*_: object) -> None:
    """The callback of a caller that shows nothing."""


def call_samples(design: Design) -> int:
    """How many samples to hand a learner at a time."""
    return min(_CALL_SAMPLES, _CALL_BYTES // sample_bytes(design), _CALL_A_VALUES // design.a_units)


def classify(learner: Learner, pictures: AnyPictures, advance: Advance = ignore) -> Answers:
    """A learner's answers to any number of pictures, without learning."""

    def calls() -> Iterator[Answers]:
        size = call_samples(learner.design)
        for start in range(0, max(1, len(pictures)), size):
            answers = learner.classify(pictures[start : start + size])
            advance(len(answers.classes))
            yield answers

    return Answers(*map(np.concatenate, zip(*calls(), strict=True)))
