"""A fitted estimator's weights, and the learner that it keeps open for them."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from mark1.backends.choice import BackEnd, open_learner
from mark1.backends.learner import Learner
from mark1.driver import LinkError
from mark1.spec import Design
from mark1.spec.arrays import Weights


class Place(NamedTuple):
    on: str
    board: str | None
    baud: int | None

    @property
    def is_device(self) -> bool:
        return self.on not in ("model", "sim")


# A real board serves one machine at a time, yet a grid search has many of them alive.
_holders: "weakref.WeakValueDictionary[str, Machine]" = weakref.WeakValueDictionary()
_device_lock = threading.RLock()


def _turn(place: Place) -> AbstractContextManager[object]:
    return _device_lock if place.is_device else nullcontext()


def _vacate(place: Place) -> None:
    if (holder := _holders.get(place.on)) is not None:
        holder.close()


@contextmanager
def connected(place: Place) -> Iterator[BackEnd]:
    """The back end without a design, to ask what it holds and what it can hold."""
    with _turn(place):
        _vacate(place)
        with BackEnd(place.on, board=place.board, baud=place.baud) as back_end:
            yield back_end


class Machine:
    """Opens its back end on first use and keeps it open, so that a call costs no more than its
    samples. It pickles as the design and the weights alone.
    """

    def __init__(self, design: Design, weights: Weights | None = None) -> None:
        self.design = design
        shape = (design.a_units + 1, design.r_units)
        self._weights = np.zeros(shape, np.int64) if weights is None else weights
        self._learner: Learner | None = None
        self._learner_is_ahead = False
        self._place: Place | None = None
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Machine, (self.design, self.weights)

    @property
    def weights(self) -> Weights:
        with self._lock:
            if self._learner is not None and self._learner_is_ahead:
                self.settle(self._learner.read_weights())
            return self._weights.copy()

    def settle(self, weights: Weights) -> None:
        """Note the weights that the learner has now."""
        self._weights, self._learner_is_ahead = weights, False

    @contextmanager
    def running(self, place: Place, *, learning: bool = False) -> Iterator[Learner]:
        """The learner, loaded with the weights, for one thread at a time."""
        with _turn(place), self._lock:
            if place != self._place:
                self.close()
            try:
                learner = self._learner or self._open(place)
                self._learner_is_ahead |= learning
                yield learner
            except LinkError:
                # The board may have been reset, so the next call must load it afresh.
                self.release()
                raise

    def close(self) -> None:
        """Fetch whatever has been learned, and let go of the back end."""
        with self._lock:
            try:
                self.settle(self.weights)
            finally:
                self.release()

    def _open(self, place: Place) -> Learner:
        _vacate(place)
        learner = open_learner(place.on, self.design, board=place.board, baud=place.baud)
        try:
            if self._weights.any():
                learner.write_weights(self._weights)
            else:
                learner.clear_weights()
        except BaseException:
            learner.close()
            raise
        self._learner, self._place = learner, place
        self._close_learner = weakref.finalize(self, learner.close)
        if place.is_device:
            _holders[place.on] = self
        return learner

    def release(self) -> None:
        """Let go of the back end, and of whatever has been learned since the last fetch."""
        if self._place is not None:
            _holders.pop(self._place.on, None)
            self._learner, self._place, self._learner_is_ahead = None, None, False
            self._close_learner()
