"""Samples whose A-values the golden model works out once, and not in every epoch."""

from functools import cached_property

import numpy as np

from mark1.backends.learner import Samples, call_samples
from mark1.model import GoldenModel, a_values
from mark1.spec import Answers, Design
from mark1.spec.arrays import Pictures, Vector

from .feed import HostFeed


def is_worth_keeping(design: Design) -> bool:
    """Counting takes longer than learning does. The A-values, at a bit each, must take no more
    memory than the picture does at a byte for each S-unit."""
    return (
        bool(design.counts and not design.is_vector)
        and design.a_units <= 8 * design.retina[0] * design.retina[1]
    )


class ScannedFeed(HostFeed):
    def __init__(self, model: GoldenModel, samples: Samples) -> None:
        super().__init__(model, samples)
        self._model = model

    @cached_property
    def _packed(self) -> Pictures:
        design, pictures = self._model.design, self.samples.pictures
        size = call_samples(design)
        blocks = (
            a_values(design, pictures[at : at + size]) for at in range(0, len(pictures), size)
        )
        return np.concatenate([np.packbits(block, axis=1) for block in blocks])

    def _answers(self, indices: Vector, *, learn: bool) -> Answers:
        values = np.unpackbits(self._packed[indices], axis=1, count=self._model.design.a_units)
        return self._model.answer_scanned(values, self.samples.labels[indices] if learn else None)
