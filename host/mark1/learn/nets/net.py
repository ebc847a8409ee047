"""What Hopfield's memory and the Boltzmann machine share: one design, open on a back end."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mark1.backends import open_learner
from mark1.spec import Design, Mark1Error
from mark1.spec.arrays import Pictures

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

    def _pictures(self, states: ArrayLike, units: int | None = None) -> Pictures:
        """A column of bits for each state. They may be 0 and 1, or -1 and 1."""
        array: NDArray[Any] = np.asarray(states)
        units = units or self.units
        if array.ndim < 2 or np.prod(array.shape[1:]) != units:
            raise Mark1Error(
                f"the patterns have the shape {array.shape}: give a list of them, each of {units} "
                "values"
            )
        if not (np.isin(array, (0, 1)).all() or np.isin(array, (-1, 1)).all()):
            raise Mark1Error("a pattern's values must be 0 and 1, or -1 and 1: compare with a cut")
        return (array > 0).astype(np.uint8).reshape(-1, units, 1)
