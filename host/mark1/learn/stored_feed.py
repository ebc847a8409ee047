"""Samples that a chip reads from its own flash or SDRAM, and the choice of feed."""

from collections.abc import Callable, Iterator, Sequence
from time import monotonic

from mark1.backends.learner import Advance, Learner, Samples
from mark1.driver import Board, Sdram, Store
from mark1.driver.sdram import has_sdram
from mark1.driver.store_runs import StoredSet, StoreRuns
from mark1.model import GoldenModel
from mark1.spec import Mark1Error
from mark1.spec.arrays import Pictures, Vector
from mark1.spec.order import epoch_key

from .feed import Feed, HostFeed, Stretch
from .scanned_feed import ScannedFeed, is_worth_keeping

Announce = Callable[[str], object]

_STRETCH_SECONDS = 1.0
"""Long beside the round trips of a pause, and short enough to show progress and to stop."""


class StoredFeed:
    """The chip runs through the samples by itself, and is paused now and then."""

    def __init__(self, board: Board, store: StoreRuns, stored: StoredSet, samples: Samples) -> None:
        self.samples = samples
        self._board, self._store, self._stored = board, store, stored

    def learn(self, seed: int | None, epoch: int, start: int) -> Iterator[Stretch]:
        if start:
            # The chip cannot start in the middle of an order, so the host ends a resumed epoch.
            return HostFeed(self._board, self.samples).learn(seed, epoch, start)
        return self._run(seed, epoch, learn=True)

    def score(self) -> Iterator[Stretch]:
        return self._run(None, 0, learn=False)

    def _run(self, seed: int | None, epoch: int, *, learn: bool) -> Iterator[Stretch]:
        self._store.rewind(self._stored, _key(seed, epoch))
        remaining = len(self.samples)
        while remaining:
            done, mistakes = self._store.run(remaining, learn=learn, should_pause=_timer())
            remaining -= done
            if not remaining:
                self._check()
            yield Stretch(done, mistakes)

    def _check(self) -> None:
        """Raise an error if the run that has just ended was not of these samples."""


class SdramFeed(StoredFeed):
    """The host sends the first whole pass, which the SDRAM keeps, and the chip runs the rest."""

    def __init__(self, board: Board, sdram: Sdram, stored: StoredSet, samples: Samples) -> None:
        super().__init__(board, sdram, stored, samples)
        self._sdram, self._is_kept, self._word_sum = sdram, False, 0

    def _run(self, seed: int | None, epoch: int, *, learn: bool) -> Iterator[Stretch]:
        if self._is_kept:
            yield from super()._run(seed, epoch, learn=learn)
            return
        self._word_sum = 0
        self._sdram.keep(self._stored, _key(seed, epoch))
        host = HostFeed(self._board, self.samples, keeping=self._add)
        yield from host.learn(seed, epoch, 0) if learn else host.score()
        self._is_kept = True

    def _add(self, pictures: Pictures, labels: Vector) -> None:
        self._word_sum += self._sdram.word_sum(pictures, labels)

    def _check(self) -> None:
        self._sdram.check(self._word_sum)


def _key(seed: int | None, epoch: int) -> int | None:
    return None if seed is None else epoch_key(seed, epoch)


def _timer() -> Callable[[], bool]:
    end = monotonic() + _STRETCH_SECONDS
    return lambda: monotonic() >= end


def fastest_feeds(learner: Learner, parts: Sequence[Samples], announce: Announce) -> list[Feed]:
    """A feed for each part: through the board's SDRAM where that can be, or else from the host.

    `announce` is told when a board has an SDRAM that cannot be used.
    """
    if isinstance(learner, GoldenModel) and is_worth_keeping(learner.design):
        return [ScannedFeed(learner, part) for part in parts]
    feeds: list[Feed] = [HostFeed(learner, part) for part in parts]
    # A chip counts mistakes, and a regression's loss needs each answer.
    plain = not (learner.design.regression or learner.design.is_vector)
    if not (isinstance(learner, Board) and plain and has_sdram(learner)):
        return feeds
    sdram = Sdram(learner)
    if not sdram.passes_test():
        announce(
            f"The SDRAM of {learner.link.name} failed its test, so the samples are sent again in "
            "every epoch. That is slower, and gives the same results."
        )
        return feeds
    for number, part in enumerate(parts):
        if (stored := sdram.reserve(len(part))) is None:
            announce(
                f"{len(part):,} samples do not fit the SDRAM, so they are sent in every epoch."
            )
        else:
            feeds[number] = SdramFeed(learner, sdram, stored, part)
    return feeds


def fill_store(
    learner: Learner, parts: Sequence[Samples], announce: Announce, advance: Advance
) -> list[Feed]:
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
