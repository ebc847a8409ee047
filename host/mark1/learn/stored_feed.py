"""Samples that a chip reads from its own flash."""

from collections.abc import Callable, Iterator, Sequence
from time import monotonic

from mark1.backends.learner import Advance, Learner, Samples
from mark1.driver import Board, Store
from mark1.driver.store_image import StoredSet
from mark1.spec import Mark1Error
from mark1.spec.order import epoch_key

from .feed import HostFeed, Stretch

_STRETCH_SECONDS = 1.0
"""Long beside the round trips of a pause, and short enough to show progress and to stop."""


class StoredFeed:
    """The chip runs through the samples by itself, and is paused now and then."""

    def __init__(self, board: Board, store: Store, stored: StoredSet, samples: Samples) -> None:
        self.samples = samples
        self._store, self._stored, self._host = store, stored, HostFeed(board, samples)

    def learn(self, seed: int | None, epoch: int, start: int) -> Iterator[Stretch]:
        if start:
            # The chip cannot start in the middle of an order, so the host ends a resumed epoch.
            return self._host.learn(seed, epoch, start)
        return self._run(None if seed is None else epoch_key(seed, epoch), learn=True)

    def score(self) -> Iterator[Stretch]:
        return self._run(None, learn=False)

    def _run(self, key: int | None, *, learn: bool) -> Iterator[Stretch]:
        self._store.rewind(self._stored, key)
        remaining = len(self.samples)
        while remaining:
            done, mistakes = self._store.run(remaining, learn=learn, should_pause=_timer())
            remaining -= done
            yield Stretch(done, mistakes)


def _timer() -> Callable[[], bool]:
    end = monotonic() + _STRETCH_SECONDS
    return lambda: monotonic() >= end


def fill_store(
    learner: Learner,
    parts: Sequence[Samples],
    announce: Callable[[str], object],
    advance: Advance,
) -> list[StoredFeed]:
    """A feed for each part, once the board's flash holds them all."""
    if not isinstance(learner, Board) or learner.design.regression:
        raise Mark1Error("the sample store takes a classifier on a board: train without it")
    store = Store(learner, [(part.pictures[:], part.labels) for part in parts])
    flash = f"The {store.flash.part.name} flash"
    if store.holds():
        announce(f"{flash} already holds these samples.")
    else:
        announce(f"{flash} does not hold these samples: writing and verifying them, once.")
        store.write(advance, announce)
    return [
        StoredFeed(learner, store, stored, part)
        for stored, part in zip(store.image.sets, parts, strict=True)
    ]
