"""Samples that a chip reads from its own flash."""

from collections.abc import Callable, Sequence

from mark1.driver import Board, Store
from mark1.driver.store_image import StoredSet
from mark1.spec import Mark1Error
from mark1.spec.order import epoch_key

from .feed import HostFeed, Stretch
from .learner import Advance, Learner, Samples
from .progress import Plan


class StoredFeed:
    """The chip runs a whole epoch by itself, unless it `should_pause` before the end."""

    def __init__(
        self,
        board: Board,
        store: Store,
        stored: StoredSet,
        samples: Samples,
        should_pause: Callable[[], bool],
    ) -> None:
        self.samples = samples
        self._store, self._stored, self._should_pause = store, stored, should_pause
        self._host = HostFeed(board, samples)
        self._paused_at: tuple[int, int] | None = None

    def learn(self, plan: Plan, epoch: int, start: int, advance: Advance) -> Stretch:
        if not start:
            self._store.rewind(self._stored, epoch_key(plan.seed, epoch) if plan.shuffle else None)
        elif self._paused_at != (epoch, start):
            # The chip cannot jump into an order, so the host ends an epoch that was resumed.
            return self._host.learn(plan, epoch, start, advance)
        done, mistakes = self._store.run(
            len(self.samples) - start, learn=True, advance=advance, should_pause=self._should_pause
        )
        self._paused_at = epoch, start + done
        return Stretch(done, mistakes)

    def score(self, advance: Advance) -> Stretch:
        self._store.rewind(self._stored)
        return Stretch(*self._store.run(len(self.samples), learn=False, advance=advance))


def fill_store(
    learner: Learner,
    parts: Sequence[Samples],
    should_pause: Callable[[], bool],
    announce: Callable[[str], object],
    advance: Advance,
) -> list[StoredFeed]:
    """A feed for each part, once the board's flash holds them all."""
    if not isinstance(learner, Board) or learner.design.regression:
        raise Mark1Error("the sample store takes a classifier on a board: train without it")
    store = Store(learner, [(part.pictures, part.labels) for part in parts])
    flash = f"The {store.flash.part.name} flash"
    if store.holds():
        announce(f"{flash} already holds these samples.")
    else:
        announce(f"{flash} does not hold these samples: writing and verifying them, once.")
        store.write(advance, announce)
    return [
        StoredFeed(learner, store, stored, part, should_pause)
        for stored, part in zip(store.image.sets, parts, strict=True)
    ]
