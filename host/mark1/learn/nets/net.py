"""What Hopfield's memory and the Boltzmann machine share: one design, open on a back end."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mark1.backends import open_learner
from mark1.spec import Design, Mark1Error
from mark1.spec.arrays import Pictures

from .arguments import bit_rows, numbers

Floats = NDArray[np.float64]


class Net:
    """A unit's state is a bit. In scores and energies, 0 counts as -1."""

    scale = 1.0
    """A weight on the chip is this times the net's."""

    def __init__(self, design: Design, on: str, board: str | None, baud: int | None) -> None:
        self.design, self.units = design, design.r_units
        self.learner = open_learner(on, design, board=board, baud=baud)
        self.learner.clear_weights()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the board or the simulator."""
        self.learner.close()

    def read_weights(self) -> tuple[Floats, Floats]:
        """The weights, with that from unit i to unit j at [i, j], and the biases."""
        weights = self.learner.read_weights() / self.scale
        return weights[:-1], weights[-1]

    def energy(self, states: ArrayLike) -> Floats:
        """-s W s / 2 - b s for each state, worked out on the host."""
        signs, (weights, biases) = 2.0 * self._pictures(states)[..., 0] - 1, self.read_weights()
        return np.asarray(-np.einsum("ni,ni->n", signs @ weights, signs) / 2 - signs @ biases)

    def _pictures(self, patterns: ArrayLike) -> Pictures:
        """A column of bits for each."""
        bits = bit_rows(patterns)
        if bits.shape[1] != self.units:
            raise Mark1Error(
                f"a pattern has {bits.shape[1]} values: give one for each of {self.units} units"
            )
        return bits[..., None]

    def _weight_rows(self, weights: ArrayLike, biases: ArrayLike) -> Floats:
        """As the chip has them, with the biases last."""
        matrix, last = numbers("weights", weights), numbers("biases", biases)
        shape = self.units, self.units
        if matrix.shape != shape or last.shape not in ((), shape[1:]):
            raise Mark1Error(f"give weights of the shape {shape}, and a bias for each unit or one")
        if matrix.diagonal().any():
            raise Mark1Error("a unit has no weight to itself: put zeros on the diagonal")
        return np.vstack([matrix, np.broadcast_to(last, self.units)])
