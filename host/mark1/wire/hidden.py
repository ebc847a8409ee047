"""The A-units as a hidden layer: whole numbers going forwards, and gradients going back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mark1.model.curves import a_unit_value
from mark1.spec import Curve, Design, Stencil, Tap
from mark1.spec.arrays import Pictures

from .adam import Adam, Floats
from .windows import Integers, Windows

MAX_LEVEL = 3
"""A coefficient is a whole number up to this size, times a power of two for a faint S-unit."""
_MAX_GAIN_BITS = 4
_GRID = 24
"""The grid that gradients are rounded to, in their mean sizes. About one in this many is left."""

Backward = Callable[[Floats, float], None]
"""Takes the loss's gradient by each A-value, and a factor on the learning rate."""


@dataclass(frozen=True)
class Budget:
    """What the wiring may spend."""

    stencils: int
    taps: int
    conjunctions: bool = False
    """Whether every stencil must be a plain AND, which takes a fraction of the logic."""


class HiddenLayer(ABC):
    """Each stencil has a real *strength* at every place, and its strongest few are its taps.

    The gradient passes straight through that choice and the rounding, to every strength, so a
    place without a tap can earn one. Subclasses say how the threshold comes about.
    """

    top_level: int
    rate: float

    def __init__(
        self, outline: Design, budget: Budget, rng: np.random.Generator, strengths: Floats
    ) -> None:
        self._rng = rng
        self._outline, self._budget, self._windows = outline, budget, Windows(outline)
        self._strengths = strengths
        self._optimiser = Adam(strengths, by_row=True)
        self._gains: Integers = np.ones(self._windows.places, np.int64)

    def forward(self, pictures: Pictures) -> tuple[Floats, Backward]:
        """A-values from 0 to 1, as (a_units, samples)."""
        levels = self._levels()
        coefficients = levels * self._gains
        excess, winners = self._pool(pictures, coefficients)

        def backward(gradient: Floats, pace: float) -> None:
            by_drive = self._slopes(excess, levels)
            by_drive *= gradient.reshape(excess.shape)
            if self._windows.cell_size > 1:
                by_drive = _thinned(by_drive, self._rng)
            by_threshold = -by_drive.sum((1, 2))
            by_tap = self._windows.gather(pictures, winners, by_drive)
            self._descend(by_tap, by_threshold, levels, pace * self.rate)

        return self._values(excess).reshape(-1, len(pictures)), backward

    def stencils(self) -> tuple[Stencil, ...]:
        coefficients = self._levels() * self._gains
        width = self._outline.window[1]
        return tuple(
            Stencil(tuple(Tap(*divmod(at, width), c) for at, c in enumerate(row) if c), threshold)
            for row, threshold in zip(
                coefficients.tolist(), self._thresholds(coefficients).tolist(), strict=True
            )
        )

    def _levels(self) -> Integers:
        """The strongest strengths, rounded. The very strongest is never lost to rounding."""
        sizes = np.abs(self._strengths)
        taps = min(self._budget.taps, self._windows.places)
        rows = np.arange(len(sizes))[:, None]
        strongest = np.argpartition(-sizes, taps - 1, axis=1)[:, :taps]
        levels = np.zeros(sizes.shape, np.int64)
        levels[rows, strongest] = np.rint(sizes[rows, strongest]).clip(0, self.top_level)
        empty = ~levels.any(1)
        levels[empty, sizes[empty].argmax(1)] = 1
        return np.where(self._strengths > 0, levels, -levels)

    def _pool(self, pictures: Pictures, coefficients: Integers) -> tuple[Integers, Integers]:
        return self._windows.pool(pictures, coefficients, self._thresholds(coefficients))

    def _values(self, excess: Integers) -> Floats:
        activation = self._outline.activation
        values = a_unit_value(activation, excess).astype(np.float32)
        values *= 1 / activation.full_scale
        return values

    @abstractmethod
    def _thresholds(self, coefficients: Integers) -> Integers: ...

    @abstractmethod
    def _slopes(self, excess: Integers, levels: Integers) -> Floats:
        """How much each A-value is taken to rise with its drive."""

    @abstractmethod
    def _descend(self, by_tap: Floats, by_threshold: Floats, levels: Integers, rate: float) -> None:
        """One step down the gradients by each coefficient and each threshold."""


def _thinned(amounts: Floats, rng: np.random.Generator) -> Floats:
    """Rounded at random to a coarse grid: no bias, and few windows are left to be gathered."""
    grid = np.abs(amounts).mean((1, 2), keepdims=True) * np.float32(_GRID) + np.float32(1e-20)
    rounded: Floats = amounts * (1 / grid)
    rounded += rng.random(amounts.shape[1:], np.float32)
    np.floor(rounded, out=rounded)
    rounded *= grid
    return rounded


def _ramp_slopes(excess: Integers, half_width: Floats) -> Floats:
    """A step has no slope, so lend it a triangle around its edge."""
    slopes: Floats = np.abs(np.add(excess, 0.5, dtype=np.float32))
    slopes *= -1 / half_width**2
    slopes += 1 / half_width
    return slopes.clip(0, None, out=slopes)


class Conjunctions(HiddenLayer):
    """The threshold is the number of excitatory taps, so every tap must be satisfied."""

    top_level = 1
    rate = 0.007

    def __init__(self, outline: Design, budget: Budget, rng: np.random.Generator) -> None:
        shape = budget.stencils, outline.window[0] * outline.window[1]
        strengths = rng.standard_normal(shape, np.float32) * np.float32(0.15)
        # An AND of many random taps would never fire, and so never learn.
        for row in strengths:
            first = rng.permutation(len(row))[:4]
            row[first] = (1, -1, 1, -1)[: len(first)]
        super().__init__(outline, budget, rng, strengths)

    def _thresholds(self, coefficients: Integers) -> Integers:
        thresholds: Integers = np.count_nonzero(coefficients > 0, axis=1)
        return thresholds

    def _pool(self, pictures: Pictures, coefficients: Integers) -> tuple[Integers, Integers]:
        return self._windows.pool_conjunctions(pictures, coefficients)

    def _slopes(self, excess: Integers, levels: Integers) -> Floats:
        """One tap can change only an AND that fires, or that fails by one tap."""
        return (excess >= -1).astype(np.float32)

    def _descend(self, by_tap: Floats, by_threshold: Floats, levels: Integers, rate: float) -> None:
        self._optimiser.descend(by_tap + by_threshold[:, None] * (self._strengths > 0), rate)
        np.clip(self._strengths, -1, 1, out=self._strengths)


class WeightedSums(HiddenLayer):
    """The threshold is learned as a height above the mean drive, so that taps can come and go."""

    top_level = MAX_LEVEL
    rate = 0.05
    fading = 0.05
    """How fast a place without a tap forgets its gradients."""

    def __init__(
        self, outline: Design, budget: Budget, rng: np.random.Generator, sample: Pictures
    ) -> None:
        shape = budget.stencils, outline.window[0] * outline.window[1]
        super().__init__(outline, budget, rng, rng.standard_normal(shape, np.float32))
        self._examples = self._windows.one_each(sample, rng)
        self._means, deviations = self._examples.mean(0), self._examples.std(0)
        if outline.s_bits == 1:
            # The windows that win are far more evenly lit than the average one.
            self._means[:], deviations[:] = 0.5, 0.5
        self._deviation = max(0.5, float(deviations.max()))
        faintness = self._deviation / np.where(deviations > 0, deviations, self._deviation)
        self._gains = 1 << np.rint(np.log2(faintness)).clip(0, _MAX_GAIN_BITS).astype(np.int64)
        # The maximum over many positions needs a higher threshold.
        height = np.sqrt(0.7 * np.log(self._windows.cell_size)) + rng.normal(0, 0.3, shape[0])
        spreads = self._spreads(self._levels())
        self._heights: Floats = (height * spreads).astype(np.float32)
        self._height_optimiser = Adam(self._heights)

    def _spreads(self, levels: Integers) -> Floats:
        """Each drive's standard deviation. Only rows of numbers have it measured."""
        coefficients = (levels * self._gains).astype(np.float32)
        spreads: Floats = (
            np.linalg.norm(coefficients, axis=1) * np.float32(self._deviation)
            if self._outline.s_bits == 1 or self._windows.cell_size > 1
            else (self._examples @ coefficients.T).std(0)
        )
        return spreads

    def _thresholds(self, coefficients: Integers) -> Integers:
        thresholds: Integers = np.rint(coefficients @ self._means + self._heights).astype(np.int64)
        return thresholds

    def _slopes(self, excess: Integers, levels: Integers) -> Floats:
        spreads, activation = self._spreads(levels)[:, None, None], self._outline.activation
        if activation.curve is Curve.STEP:
            return _ramp_slopes(excess, np.maximum(1, spreads / 2))
        # Wide enough to span a graded curve's rounding, and to reach drives on its flat parts.
        reach = np.maximum(1 << activation.shift, spreads / 2).astype(np.int64)
        rise = self._values(excess + reach) - self._values(excess - reach)
        return (rise / (2 * reach)).astype(np.float32)

    def _descend(self, by_tap: Floats, by_threshold: Floats, levels: Integers, rate: float) -> None:
        gradient = (by_tap + by_threshold[:, None] * self._means) * self._gains
        self._optimiser.descend(gradient.astype(np.float32), rate)
        self._height_optimiser.descend(by_threshold, rate * 2 * self._deviation)
        self._strengths[levels == 0] *= 1 - rate * self.fading
        np.clip(self._strengths, -MAX_LEVEL - 0.5, MAX_LEVEL + 0.5, out=self._strengths)
