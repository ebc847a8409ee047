"""Hopfield's memory."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mark1.spec import Mark1Error, Rule, Settings
from mark1.spec.arrays import Pictures
from mark1.spec.coupled import net
from mark1.spec.feedback import MAX_SWEEPS, MAX_VECTOR_UNITS
from mark1.spec.settings import MAX_EPOCHS, MAX_MARGIN

from .arguments import whole
from .net import Net


class Hopfield(Net):
    """A memory that restores a whole pattern from a damaged one. It starts empty.

    Parameters
    ----------
    units : int, default=256
        The values in a pattern, up to 256.
    weight_bits : int, default=8
        Hebb's rule moves each weight by 1 for a pattern, so 8 bits suit up to 127 of them.
    on : str, default="sim"
        "sim" (the simulated RTL), "model" (the golden model), "board", or a serial port.
    board : str, default=None
        The name of a board that the design must fit, such as "icebreaker".
    baud : int, default=None
        The serial port's rate. None tries the known ones.

    Examples
    --------
    >>> with Hopfield(6, on="model") as memory:
    ...     _ = memory.store([[1, 1, 1, 0, 0, 0]])
    ...     memory.recall([[1, 0, 1, 0, 0, 0]]).tolist()
    [[1, 1, 1, 0, 0, 0]]
    """

    def __init__(
        self,
        units: int = 256,
        *,
        weight_bits: int = 8,
        on: str = "sim",
        board: str | None = None,
        baud: int | None = None,
    ) -> None:
        sizes = whole("units", units, 2, MAX_VECTOR_UNITS), whole("weight_bits", weight_bits, 4, 32)
        super().__init__(net(*sizes), on, board, baud)
        self._is_signed = False

    def write_weights(self, weights: ArrayLike, biases: ArrayLike = 0) -> None:
        """Replace the memory with whole numbers, such as `read_weights` gave."""
        rows = self._weight_rows(weights, biases)
        if (rows % 1).any():
            raise Mark1Error("a memory's weights are whole numbers: scale and round them")
        self.learner.write_weights(rows.astype(np.int64))

    def store(
        self,
        patterns: ArrayLike,
        rule: str = "hebb",
        *,
        margin: int | None = None,
        epochs: int = 1000,
    ) -> NDArray[np.bool_]:
        """Learn patterns on top of those stored before. Gives whether each is now a fixed point.

        Parameters
        ----------
        patterns : array-like of shape (n_patterns, ...)
            Each has `units` values, in any shape: 0 and 1, or -1 and 1.
        rule : {"hebb", "rosenblatt"}, default="hebb"
            Hebb's rule takes one pass, and holds about 0.138 x `units` random patterns. Error
            correction holds many more, and alike ones too, but may disturb those stored before.
        margin : int, default=None
            For error correction: the score that each unit must exceed. More restores a pattern
            from further away. None aims for `units`, and then settles for 0, which holds the most.
        epochs : int, default=1000
            For error correction: the most passes for a margin. It stops when one corrects nothing.
        """
        if rule not in (Rule.HEBB, Rule.ROSENBLATT):
            raise Mark1Error(f"rule must be 'hebb' or 'rosenblatt', not {rule!r}")
        pictures, epochs = self._pictures(patterns), whole("epochs", epochs, 1, MAX_EPOCHS)
        margins = [self.units, 0] if margin is None else [whole("margin", margin, 0, MAX_MARGIN)]
        self._is_signed = self._has_signs(patterns)
        if rule == Rule.HEBB:
            self._learn(pictures, Settings(rule=Rule.HEBB, sweeps=1), 1)
            if np.isin(self.learner.read_weights(), self.design.weight_range).any():
                warnings.warn(
                    "Weights are at their limit, so earlier patterns fade: store each pattern "
                    "once, or raise weight_bits.",
                    stacklevel=2,
                )
        else:
            for aim in margins:
                self._learn(pictures, Settings(rule=Rule.ROSENBLATT, margin=aim, sweeps=1), epochs)
        return np.asarray(self.learner.classify(pictures).leads == 0)

    def recall(self, patterns: ArrayLike, sweeps: int = 100) -> NDArray[Any]:
        """What the net settles to from each pattern, in the same shape and the same two values.

        Parameters
        ----------
        patterns : array-like of shape (n_patterns, ...)
        sweeps : int, default=100
            The most passes over the units, which flip one at a time and in order.
        """
        pictures, sweeps = self._pictures(patterns), whole("sweeps", sweeps, 1, MAX_SWEEPS)
        self.learner.configure(Settings(rule=Rule.HEBB, sweeps=sweeps))
        given = np.asarray(patterns)
        bits = self.learner.classify(pictures).classes.reshape(given.shape)
        return np.asarray(2 * bits - 1 if self._has_signs(given) else bits, given.dtype)

    def _learn(self, pictures: Pictures, settings: Settings, epochs: int) -> None:
        self.learner.configure(settings)
        for _ in range(epochs):
            if not self.learner.learn(pictures, pictures[..., 0].astype(np.int64)).corrected.any():
                break

    def _has_signs(self, patterns: ArrayLike) -> bool:
        """Whether their other value is -1, and not 0. With only ones, as in those last stored."""
        array = np.asarray(patterns)
        undecided = array.dtype.kind in "if" and (array == 1).all()
        return self._is_signed if undecided else bool((array < 0).any())
