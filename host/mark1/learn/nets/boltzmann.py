"""The Boltzmann machine."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mark1.spec import Mark1Error, Rule, Settings
from mark1.spec.arrays import Pictures, Vector
from mark1.spec.coupled import net
from mark1.spec.feedback import COOLING_BITS, MAX_SWEEPS, MAX_TEMPERATURE, MAX_VECTOR_UNITS
from mark1.spec.settings import MAX_EPOCHS

from .arguments import bit_rows, blocks, numbers, visible_units, whole
from .net import Floats, Net

_LEARNING_SCALE = 256
"""Unless the weights are narrow and the net small. One step of learning is its reciprocal."""
_LARGEST_WRITTEN = 1024
"""On the chip. Wider weights would leave no room for a temperature as high as the scores."""
_TEMPERATURE_TOLERANCE = 0.02


class Boltzmann(Net):
    """Units that flip at random, so that a state is as likely as exp(-energy / temperature).

    Its weights start at zero.

    Parameters
    ----------
    units : int
        Up to 256. Those that no pattern names are hidden.
    unlinked : sequence of pairs of range, default=()
        Two groups of units, between which no weight is learned. This is built into the design.
    weight_bits : int, default=None
        None gives 16 bits up to 128 units, and 8 to more, so that the design fits the iCEBreaker.
    seed : int, default=0
        Sets the noise and the starting states, which are the same on every back end.
    on, board, baud
        As for `Hopfield`.

    Examples
    --------
    >>> with Boltzmann(2, on="model") as pair:
    ...     pair.write_weights([[0, -1], [-1, 0]])
    ...     int(pair.anneal().sum())
    1
    """

    def __init__(
        self,
        units: int,
        *,
        unlinked: Sequence[tuple[range, range]] = (),
        weight_bits: int | None = None,
        seed: int = 0,
        on: str = "sim",
        board: str | None = None,
        baud: int | None = None,
    ) -> None:
        units = whole("units", units, 2, MAX_VECTOR_UNITS)
        bits = (16 if units <= 128 else 8) if weight_bits is None else weight_bits
        design = replace(net(units, whole("weight_bits", bits, 4, 32)), unlinked=blocks(unlinked))
        self._random = np.random.default_rng(whole("seed", seed, 0, 2**64 - 1))
        super().__init__(design, on, board, baud)
        roomy = min(_LEARNING_SCALE, 2 ** (design.weight_bits - 3))
        self.scale = self._learning_scale = float(max(roomy, 1 << (units - 1).bit_length()))
        self._written: Floats | None = None
        """The weights before rounding, until learning changes them."""

    def write_weights(self, weights: ArrayLike, biases: ArrayLike = 0) -> None:
        """Replace every weight. They are scaled and rounded to the chip's, which sets `scale`.

        Parameters
        ----------
        weights : array-like of shape (units, units)
            Symmetric, with zeros on the diagonal.
        biases : array-like of shape (units,), default=0
        """
        rows = self._weight_rows(weights, biases)
        if not np.allclose(rows[:-1], rows[:-1].T):
            raise Mark1Error("weights must be symmetric: give (W + W.T) / 2")
        self._written = rows
        self._load(rows, self._finest_scale(rows, 0))

    def sample(
        self,
        count: int = 1,
        *,
        temperature: float = 1,
        sweeps: int = 50,
        given: ArrayLike | None = None,
        visible: Sequence[int] | None = None,
    ) -> Vector:
        """Independent states, as (count, units) bits, each from a random start.

        Parameters
        ----------
        count : int, default=1
        temperature : float, default=1
        sweeps : int, default=50
            Passes over the units for each. Strong weights need more to forget the start.
        given : array-like, default=None
            One pattern, in any shape, at which its units are held.
        visible : sequence of int, default=None
            The units of that pattern. None is the first ones.
        """
        starts, held = self._starts_from(count, given, visible)
        heat = self._heat(temperature)
        if abs((nearest := 2 * heat / self.scale) - temperature) > _TEMPERATURE_TOLERANCE * nearest:
            warnings.warn(
                f"The temperature is {nearest:g}, the nearest to {temperature:g} with these "
                "weights. More weight_bits give finer ones.",
                stacklevel=2,
            )
        self._configure(sweeps, heat, heat)
        return self.learner.classify(starts, held).classes

    def anneal(
        self,
        count: int = 1,
        *,
        temperature: float | None = None,
        sweeps: int = 1000,
        given: ArrayLike | None = None,
        visible: Sequence[int] | None = None,
    ) -> Vector:
        """States of low energy: as `sample`, but the temperature falls evenly to zero.

        Parameters
        ----------
        temperature : float, default=None
            The first sweep's. None takes the usual size of a unit's score.
        count, sweeps, given, visible
            As for `sample`.
        """
        if temperature is None:
            weights, biases = self.read_weights()
            usual = float(np.sqrt(np.mean((weights**2).sum(0) + biases**2)))
            temperature = min(max(usual, 2 / self.scale), 2 * MAX_TEMPERATURE / self.scale)
        starts, held = self._starts_from(count, given, visible)
        self._configure(sweeps, self._heat(temperature), 0)
        return self.learner.classify(starts, held).classes

    def learn(
        self,
        patterns: ArrayLike,
        *,
        visible: Sequence[int] | None = None,
        epochs: int = 100,
        sweeps: int = 3,
        step: int | None = None,
    ) -> None:
        """Make the patterns likely at a temperature of 1. For each, the chip settles with it held
        and strengthens what agrees, then settles freely and weakens what agrees.

        Parameters
        ----------
        patterns : array-like of shape (n_patterns, ...)
            0 and 1, or -1 and 1.
        visible : sequence of int, default=None
            The units of a pattern. None is the first ones.
        epochs : int, default=100
            Passes over the patterns, each in a random order.
        sweeps : int, default=3
            Passes over the units in each of the two phases.
        step : int, default=None
            The change of a weight on the chip, so the rate of learning is `step` / `scale`. None
            is 4, or less in a net of over 64 units.
        """
        bits, epochs = bit_rows(patterns), whole("epochs", epochs, 1, MAX_EPOCHS)
        units = visible_units(visible, bits.shape[1], self.units)
        # With a larger step the first phase pins its own state, and the second only undoes it.
        steady = int(self._learning_scale) // self.units
        step = min(4, steady) if step is None else whole("step", step, 1, 2 * steady)
        if self._written is not None:
            if np.abs(self._written).max() > (most := self._largest / self._learning_scale):
                raise Mark1Error(
                    f"learning keeps weights within {most:.3g} of zero: write smaller ones, or "
                    "raise weight_bits"
                )
            self._load(self._written, self._learning_scale)
            self._written = None
        heat = self._heat(1)
        for _ in range(epochs):
            starts, held = self._starts(self._random.permutation(bits), units)
            self._configure(sweeps, heat, heat, step)
            self.learner.learn(starts, held)

    @property
    def _largest(self) -> int:
        return self.design.weight_range[1]

    def _finest_scale(self, rows: Floats, temperature: float) -> float:
        """The largest that leaves room for both. With a power of two, whole weights stay exact."""
        room = min(self._largest, _LARGEST_WRITTEN) / (np.abs(rows).max() or 1)
        if temperature:
            room = min(room, 2 * MAX_TEMPERATURE / temperature)
        return float(2 ** np.floor(np.log2(room)))

    def _load(self, rows: Floats, scale: float) -> None:
        self.learner.write_weights(np.rint(rows * scale).astype(np.int64))
        self.scale = scale

    def _starts_from(
        self, count: int, given: ArrayLike | None, visible: Sequence[int] | None
    ) -> tuple[Pictures, Vector]:
        if given is None and visible is not None:
            raise Mark1Error("visible names the units that given holds: give both, or neither")
        bits = np.zeros((1, 0), np.uint8) if given is None else bit_rows([np.ravel(given)])
        units = visible_units(visible, bits.shape[1], self.units)
        return self._starts(bits.repeat(whole("count", count, 1, 10**7), 0), units)

    def _starts(self, bits: Pictures, units: list[int]) -> tuple[Pictures, Vector]:
        """Random states but for those units' bits, and which units are held."""
        starts = self._random.integers(2, size=(len(bits), self.units, 1), dtype=np.uint8)
        held = np.zeros((len(bits), self.units), np.int64)
        starts[:, units, 0], held[:, units] = bits, 1
        return starts, held

    def _heat(self, temperature: float) -> int:
        """In units of the chip's scores. Written weights are scaled down if it needs the room."""
        if numbers("temperature", temperature).ndim or temperature < 0:
            raise Mark1Error(f"temperature must be one number, from 0 up, not {temperature!r}")
        rows = self._written
        if rows is not None and (scale := self._finest_scale(rows, temperature)) != self.scale:
            self._load(rows, scale)
        # A flip changes the energy by twice the score.
        heat = round(temperature * self.scale / 2)
        if temperature and not 1 <= heat <= MAX_TEMPERATURE:
            raise Mark1Error(
                f"temperature must be 0, or from {2 / self.scale:g} to "
                f"{2 * MAX_TEMPERATURE / self.scale:g} with these weights, not {temperature:g}"
            )
        return heat

    def _configure(self, sweeps: int, first: int, last: int, step: int = 1) -> None:
        sweeps = whole("sweeps", sweeps, 1, MAX_SWEEPS)
        # At zero, a few sweeps are left in which to come to rest.
        cooling = (first - last << COOLING_BITS) // max(1, sweeps - 4)
        seed = int(self._random.integers(1, 2**32))
        self.learner.configure(
            Settings(
                rule=Rule.DELTA,
                step=step,
                sweeps=sweeps,
                temperature=first,
                cooling=cooling,
                seed=seed,
            )
        )
