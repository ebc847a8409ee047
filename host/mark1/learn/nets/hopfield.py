"""Hopfield's memory."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mark1.spec import Mark1Error, Rule, Settings
from mark1.spec.coupled import net

from .net import Net


class Hopfield(Net):
    """A memory that restores a whole pattern from a damaged one. It starts empty.

    Parameters
    ----------
    units : int, default=256
        The values in a pattern, up to 256.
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
        on: str = "sim",
        board: str | None = None,
        baud: int | None = None,
    ) -> None:
        super().__init__(net(units), on, board, baud)

    def store(
        self, patterns: ArrayLike, rule: str = "hebb", *, margin: int = 0, epochs: int = 1000
    ) -> NDArray[np.bool_]:
        """Learn patterns on top of those stored before. Gives whether each is now a fixed point.

        Parameters
        ----------
        patterns : array-like of shape (n_patterns, ...)
            Each has `units` values, in any shape: 0 and 1, or -1 and 1.
        rule : {"hebb", "rosenblatt"}, default="hebb"
            Hebb's rule takes one pass, and holds about 0.138 x `units` random patterns. Error
            correction holds many more, and alike ones too, but may disturb those stored before.
        margin : int, default=0
            For error correction: the score that each unit must exceed. More widens the basins.
        epochs : int, default=1000
            For error correction: the most passes. It stops when one corrects nothing.
        """
        if rule not in (Rule.HEBB, Rule.ROSENBLATT):
            raise Mark1Error(f"rule must be 'hebb' or 'rosenblatt', not {rule!r}")
        pictures = self._pictures(patterns)
        self.learner.configure(Settings(rule=Rule(rule), margin=margin, sweeps=1))
        for _ in range(1 if rule == Rule.HEBB else epochs):
            if not self.learner.learn(pictures, pictures[..., 0].astype(np.int64)).corrected.any():
                break
        return np.asarray(self.learner.classify(pictures).leads == 0)

    def recall(self, patterns: ArrayLike, sweeps: int = 100) -> NDArray[Any]:
        """What the net settles to from each pattern, in the same shape and the same two values.

        Parameters
        ----------
        patterns : array-like of shape (n_patterns, ...)
        sweeps : int, default=100
            The most passes over the units, which flip one at a time and in order.
        """
        given = np.asarray(patterns)
        self.learner.configure(Settings(rule=Rule.HEBB, sweeps=sweeps))
        bits = self.learner.classify(self._pictures(given)).classes.reshape(given.shape)
        return np.asarray(2 * bits - 1 if (given < 0).any() else bits, given.dtype)
