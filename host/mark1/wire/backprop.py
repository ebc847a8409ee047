"""Back-propagation through a softmax layer, which is thrown away, into the wiring."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import softmax

from mark1.backends.learner import Samples
from mark1.data.derivation.rules import spread_sample
from mark1.output.meter import Meter
from mark1.spec import Design, Stencil
from mark1.spec.arrays import Vector

from .adam import Adam, Floats
from .distortions import Distortions
from .hidden import Budget, Conjunctions, HiddenLayer, WeightedSums

BATCH = 64
_DRAWN_BATCHES = 50
_OUTPUT_RATE = 5
"""Over the root of units x steps. Any faster, and a few stencils take over while the rest die."""
_OUTPUT_DECAY = 6
"""The sum of every step's weight decay."""
_DROPOUT = 0.25
_PLENTY_OF_UNITS = 2048
_UNHURRIED_BATCHES = 7500
"""A shorter run must move its taps faster."""
_ATTEMPTED_UNITS = 64
"""A layer of few A-units often sticks in a poor minimum, so it gets this many over all attempts."""


def default_batches(samples: int, *, distorted: bool) -> int:
    """Some epochs' worth, but enough for a small set to settle. Distorted samples last longer."""
    epochs = 20 if distorted else 8
    return min(max(min(300 + 4 * samples, 1500), epochs * samples // BATCH), 20_000)


class _Network:
    def __init__(self, layer: HiddenLayer, units: int, classes: int, batches: int) -> None:
        self.layer = layer
        self._weights = np.zeros((units, classes), np.float32)
        self._biases = np.zeros(classes, np.float32)
        self._optimisers = Adam(self._weights), Adam(self._biases)
        # Dropout and decay spread the evidence over many A-units, which the margin rule feeds on.
        plenty = min(1, units / _PLENTY_OF_UNITS)
        self._dropout = _DROPOUT * math.sqrt(plenty)
        self._rate = _OUTPUT_RATE / math.sqrt(units * batches)
        self._decay = min(0.1, _OUTPUT_DECAY * plenty / batches)
        self._speed_up = max(1, math.sqrt(_UNHURRIED_BATCHES / batches))

    def learn(
        self, batch: Samples, shares: Floats, price: float, done: float, rng: np.random.Generator
    ) -> Floats:
        """One step. Gives the probability that each sample's class was denied."""
        values, backward = self.layer.forward(batch.pictures[:])
        lots = rng.bit_generator.random_raw(values.size // 8).view(np.uint8).reshape(values.shape)
        kept = (lots >= round(256 * self._dropout)).astype(np.float32)
        kept *= 1 / (1 - self._dropout)
        values *= kept
        by_score = softmax(values.T @ self._weights + self._biases, axis=1)
        truth = np.arange(len(batch)), batch.labels
        by_score[truth] -= 1
        misses: Floats = -by_score[truth]
        by_score *= shares[:, None]

        pace = (1 + math.cos(math.pi * done)) / 2
        by_value = self._weights @ by_score.T
        by_value *= kept
        by_value += price * shares
        backward(by_value, pace * self._speed_up)
        self._optimisers[0].descend(values @ by_score, pace * self._rate)
        self._optimisers[1].descend(by_score.sum(0), pace * self._rate)
        self._weights *= 1 - pace * self._decay
        return misses

    def mistakes(self, samples: Samples) -> int:
        values = (
            self.layer.forward(p)[0]
            for p in np.array_split(samples.pictures[:], -(-len(samples) // BATCH))
        )
        answers = [(value.T @ self._weights + self._biases).argmax(1) for value in values]
        return int(np.count_nonzero(np.concatenate(answers) != samples.labels))


def _hard_batches(misses: Floats, rng: np.random.Generator) -> Iterator[tuple[Vector, Floats]]:
    """Samples, drawn the more often the worse they were last answered, and each one's share.

    Most samples soon have next to no gradient. The shares undo the bias of passing them over.
    """
    while True:
        chances = misses.astype(np.float64) + misses.mean() + 1e-9
        chances /= chances.sum()
        for drawn in rng.choice(len(misses), (_DRAWN_BATCHES, BATCH), p=chances):
            yield drawn, (1 / (chances[drawn] * len(misses) * BATCH)).astype(np.float32)


def learn_stencils(
    outline: Design,
    budget: Budget,
    samples: Samples,
    *,
    batches: int,
    price: float,
    distortion: float,
    seed: int,
    meter: Meter,
) -> tuple[Stencil, ...]:
    """Stencils for `outline`'s retina, window, cells and activation; its own are ignored.

    The loss is the cross-entropy plus `price` for each active A-unit. `distortion` is how far
    the pictures are moved about, if they are images.
    """
    # Once glibc has freed one block this large, it keeps each step's arrays' pages for the next.
    np.empty(30 << 20, np.uint8)
    rng = np.random.default_rng(seed)
    units = budget.stencils * outline.cell_count
    distort = Distortions(outline.retina, distortion, rng) if distortion else np.asarray

    def attempt(stage: str) -> _Network:
        layer = (
            Conjunctions(outline, budget, rng)
            if budget.conjunctions
            else WeightedSums(outline, budget, rng, spread_sample(samples.pictures))
        )
        network = _Network(layer, units, outline.classes, batches)
        misses = np.ones(len(samples), np.float32)
        meter.stage(stage, 0, batches * BATCH)
        for step, (drawn, shares) in zip(range(batches), _hard_batches(misses, rng), strict=False):
            batch = Samples(distort(samples.pictures[drawn]), samples.labels[drawn])
            misses[drawn] = network.learn(batch, shares, price, step / batches, rng)
            meter.advance(BATCH)
        return network

    best = attempt("wiring")
    attempts = _ATTEMPTED_UNITS // max(2, units)
    fewest = best.mistakes(samples) if attempts > 1 else 0
    for number in range(2, attempts + 1):
        if not fewest:
            break
        network = attempt(f"wiring, attempt {number}")
        if (mistakes := network.mistakes(samples)) < fewest:
            best, fewest = network, mistakes
    return best.layer.stencils()
