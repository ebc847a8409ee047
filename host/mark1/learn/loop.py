"""The one training loop, behind the command line and the estimators."""

import warnings
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mark1.backends import Learner, Samples
from mark1.models.progress import Epoch, Progress, Stop, best_epoch
from mark1.models.recipe import Recipe
from mark1.spec import Answers, Mark1Error, Settings, Training
from mark1.spec.arrays import Vector, Weights

from .feed import Feed, Stretch

# Below this many samples a class, as in a truth table, the order hardly matters.
_SORTED_RUN_SAMPLES = 5


class SortedLabelsWarning(UserWarning):
    """Unshuffled samples come one class after another."""


class Started(NamedTuple):
    """A pass over `total` samples starts, with `done` of them behind it if it was resumed."""

    name: str
    done: int
    total: int


class Learned(NamedTuple):
    """A stretch of an epoch, counted from 0, is learned. This is the time for a `snapshot`."""

    epoch: int
    stretch: Stretch


class Scored(NamedTuple):
    samples: int


class Closed(NamedTuple):
    """An epoch, counted from 0, has been learned and scored."""

    epoch: int
    totals: Epoch


Event = Started | Learned | Scored | Closed


class Run:
    """Epochs on one learner, from zero weights or from `start`, until it is time to stop."""

    def __init__(
        self,
        learner: Learner,
        training: Training,
        recipe: Recipe,
        train: Feed,
        validation: Feed | None = None,
        test: Feed | None = None,
        start: Progress | None = None,
    ) -> None:
        if not len(train.samples):
            raise Mark1Error("there are no samples to train on: give at least one")
        if recipe.patience is not None and validation is None:
            raise Mark1Error("patience goes by a validation part: hold one out")
        if not recipe.shuffle and not (learner.design.regression or learner.design.is_vector):
            _warn_if_sorted(train.samples.labels)
        self._learner, self._training, self._recipe = learner, training, recipe
        self._train, self._test = train, test
        self._selection = validation or (train if recipe.pocket else None)
        self._epochs: tuple[Epoch, ...] = ()
        self._current = Epoch()
        self._pocket_weights: Weights | None = None
        self.test_answers: Answers | None = None
        """The kept weights' answers to the test part, if this run has seen them."""
        if start is None or not (start.samples or start.last_weights.any()):
            learner.clear_weights()
        else:
            learner.write_weights(start.last_weights)
            self._epochs, self._current = start.epochs, start.current
            self._pocket_weights = start.pocket_weights

    def events(self) -> Iterator[Event]:
        """Train, and say what happens. The run waits while the caller deals with each event."""
        while self._stop() is None:
            yield from self._learn_epoch()
            yield from self._close_epoch()

    def finish(self) -> Progress:
        """Train for whatever is left, and leave the learner with the weights that are kept."""
        for _ in self.events():
            pass
        progress = self.snapshot()
        if progress.kept_epoch != len(self._epochs) - 1:
            self._learner.write_weights(progress.weights)
        return progress

    def snapshot(self) -> Progress:
        return Progress(
            last_weights=self._learner.read_weights(),
            pocket_weights=self._pocket_weights,
            epochs=self._epochs,
            current=self._current,
            stop=self._stop(),
        )

    def _stop(self) -> Stop | None:
        epochs, patience = self._epochs, self._recipe.patience
        if not epochs or self._current.samples:
            return None
        if epochs[-1].corrections == 0:
            return Stop.CONVERGED
        if patience is not None and len(epochs) - 1 - best_epoch(epochs) >= patience:
            return Stop.NO_IMPROVEMENT
        return Stop.EPOCH_LIMIT if len(epochs) >= self._training.epochs else None

    def _learn_epoch(self) -> Iterator[Event]:
        epoch, seed = len(self._epochs), self._recipe.seed if self._recipe.shuffle else None
        self._learner.configure(self._training.settings(epoch))
        yield Started(f"epoch {epoch + 1}", self._current.samples, len(self._train.samples))
        before = self._learner.counters()
        for stretch in self._train.learn(seed, epoch, self._current.samples):
            done, after = self._current, self._learner.counters()
            cycles = done.busy_cycles if done.samples else 0
            if cycles is None or after.busy_cycles is None or before.busy_cycles is None:
                cycles = None
            else:
                cycles += after.busy_cycles - before.busy_cycles
            self._current = Epoch(
                samples=done.samples + stretch.samples,
                loss=done.loss + stretch.loss,
                corrections=done.corrections + after.corrections - before.corrections,
                busy_cycles=cycles,
            )
            before = after
            yield Learned(epoch, stretch)

    def _close_epoch(self) -> Iterator[Event]:
        epoch, totals, is_kept = len(self._epochs), self._current, True
        if self._selection is not None:
            error, _ = yield from _score(self._selection, "validating")
            totals = replace(totals, selection_error=error)
        if self._recipe.pocket and (is_kept := best_epoch((*self._epochs, totals)) == epoch):
            self._pocket_weights = self._learner.read_weights()
        if self._test is not None:
            error, answers = yield from _score(self._test, "testing")
            totals = replace(totals, test_error=error)
            if is_kept:
                self.test_answers = answers
        self._epochs, self._current = (*self._epochs, totals), Epoch()
        yield Closed(epoch, totals)


def _score(feed: Feed, name: str) -> Generator[Event, None, tuple[float, Answers | None]]:
    """Ends with the error, and the answers if the feed reports them."""
    yield Started(name, 0, len(feed.samples))
    loss, answers = 0.0, []
    for stretch in feed.score():
        loss += stretch.loss
        answers += [stretch.answers] if stretch.answers else []
        yield Scored(stretch.samples)
    joined = Answers(*map(np.concatenate, zip(*answers, strict=True))) if answers else None
    return loss / len(feed.samples), joined


def train(
    learner: Learner,
    samples: Samples,
    training: Training,
    recipe: Recipe = Recipe(),  # noqa: B008 (it is frozen)
    validation: Samples | None = None,
    weights: Weights | None = None,
) -> Progress:
    """A whole run from those `weights` or from zero."""
    from .stored_feed import fastest_feeds

    parts = [samples, validation] if validation else [samples]
    feed, *others = fastest_feeds(learner, parts, warnings.warn)
    start = None if weights is None else Progress(last_weights=weights)
    held_out = others[0] if others else None
    return Run(learner, training, recipe, feed, held_out, start=start).finish()


def learn_once(learner: Learner, samples: Samples, settings: Settings) -> Answers:
    """Live learning: each sample once, in order, on top of the weights that the learner has."""
    learner.configure(settings)
    return learner.learn(samples.pictures[:], samples.labels)


def _warn_if_sorted(labels: Vector) -> None:
    runs = 1 + np.count_nonzero(np.diff(labels))
    if 1 < runs == len(np.unique(labels)) and len(labels) >= runs * _SORTED_RUN_SAMPLES:
        warnings.warn(
            "the samples are sorted by label and are not shuffled, so the last class will "
            "crowd out the others: turn shuffling on",
            SortedLabelsWarning,
            stacklevel=4,
        )
