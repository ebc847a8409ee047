"""The Boltzmann machine."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mark1.spec import Mark1Error, Rule, Settings
from mark1.spec.arrays import Pictures, Vector
from mark1.spec.coupled import net
from mark1.spec.errors import check_int
from mark1.spec.feedback import COOLING_BITS, MAX_TEMPERATURE

from .net import Net

_SCALE = 256.0
"""For 16-bit weights, until others are written. One step of learning is its reciprocal."""
_LARGEST_SCALE = 1024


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
        design = net(units, weight_bits or (16 if units <= 128 else 8))
        if any(group.step != 1 for pair in unlinked for group in pair):
            raise Mark1Error("unlinked takes ranges of neighbouring units: leave their step out")
        blocks = tuple((a.start, a.stop, b.start, b.stop) for a, b in unlinked)
        super().__init__(replace(design, unlinked=blocks), on, board, baud)
        self.scale = min(_SCALE, 2.0 ** (design.weight_bits - 3))
        self._random = np.random.default_rng(seed)

    def write_weights(self, weights: ArrayLike, biases: ArrayLike = 0) -> None:
        """Replace every weight. They are scaled and rounded to the chip's, which sets `scale`.

        Parameters
        ----------
        weights : array-like of shape (units, units)
            Symmetric, with zeros on the diagonal.
        biases : array-like of shape (units,), default=0
        """
        matrix, shape = np.asarray(weights, np.float64), (self.units, self.units)
        if matrix.shape != shape or np.shape(biases) not in ((), shape[1:]):
            raise Mark1Error(f"give weights of the shape {shape}, and a bias for each unit or one")
        rows = np.vstack([matrix, np.broadcast_to(biases, self.units)])
        if (
            not (np.isfinite(rows).all() and np.allclose(matrix, matrix.T))
            or matrix.diagonal().any()
        ):
            raise Mark1Error("weights must be finite and symmetric, with zeros on the diagonal")
        # With a power of two, whole weights stay exact.
        room = min(self.design.weight_range[1], _LARGEST_SCALE) / (np.abs(rows).max() or 1)
        self.scale = float(2 ** np.floor(np.log2(room)))
        self.learner.write_weights(np.rint(rows * self.scale).astype(np.int64))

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
            One pattern, at which its units are held.
        visible : sequence of int, default=None
            The units of that pattern. None is the first ones.
        """
        starts, held = self._starts(
            count, None if given is None else np.asarray(given)[None], visible
        )
        self._configure(sweeps, temperature, temperature)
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
        starts, held = self._starts(
            count, None if given is None else np.asarray(given)[None], visible
        )
        self._configure(sweeps, temperature, 0)
        return self.learner.classify(starts, held).classes

    def learn(
        self,
        patterns: ArrayLike,
        *,
        visible: Sequence[int] | None = None,
        epochs: int = 100,
        sweeps: int = 3,
        step: int = 4,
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
        step : int, default=4
            The change of a weight on the chip, so the rate of learning is `step` / `scale`.
        """
        check_int("epochs", epochs, 1, 10**6)
        for _ in range(epochs):
            shuffled = self._random.permutation(np.asarray(patterns))
            starts, held = self._starts(len(shuffled), shuffled, visible)
            self._configure(sweeps, 1, 1, step)
            self.learner.learn(starts, held)

    def _starts(
        self, count: int, patterns: ArrayLike | None, visible: Sequence[int] | None
    ) -> tuple[Pictures, Vector]:
        """Random states but for the patterns, and which units those hold."""
        check_int("count", count, 1, 10**7)
        starts = self._random.integers(2, size=(count, self.units, 1), dtype=np.uint8)
        held = np.zeros((count, self.units), np.int64)
        if patterns is not None:
            units = list(
                range(np.size(patterns) // len(np.asarray(patterns)))
                if visible is None
                else visible
            )
            if not units or len(set(units) & set(range(self.units))) < len(units):
                raise Mark1Error(f"a pattern's units must be distinct, from 0 to {self.units - 1}")
            starts[:, units], held[:, units] = self._pictures(patterns, len(units)), 1
        return starts, held

    def _configure(self, sweeps: int, first: float, last: float, step: int = 1) -> None:
        # A flip changes the energy by twice the score.
        hot, cold = (round(temperature * self.scale / 2) for temperature in (first, last))
        if first and not 1 <= hot <= MAX_TEMPERATURE:
            raise Mark1Error(
                f"temperature must be 0, or from {2 / self.scale:g} to "
                f"{2 * MAX_TEMPERATURE / self.scale:g} with these weights, not {first:g}"
            )
        # At zero, a few sweeps are left in which to come to rest.
        cooling = (max(0, hot - cold) << COOLING_BITS) // max(1, sweeps - 4)
        seed = int(self._random.integers(1, 2**32))
        self.learner.configure(
            Settings(
                rule=Rule.DELTA,
                step=step,
                sweeps=sweeps,
                temperature=hot,
                cooling=cooling,
                seed=seed,
            )
        )
