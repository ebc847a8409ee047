"""Live learning for the estimators: each sample as it comes."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_consistent_length

from mark1.backends import Samples
from mark1.data.read.arrays import joined_rows
from mark1.data.weighting import whole_counts
from mark1.models.model_file import Model
from mark1.models.progress import Epoch, Progress, Stop
from mark1.models.recipe import Recipe
from mark1.spec import Answers

from ..loop import learn_once
from ..preparation import Setup
from .base import SOURCE, Floats, PerceptronEstimator, Rows, warn
from .machine import Machine

WARM_UP_ROWS = 512
"""A stream's encoding is settled once it has been fitted to this many rows."""
MAX_WARM_UP_ROWS = 16384
_MOST_DRAWS = 100
"""Of one sample, however great its weight."""

_Batch = tuple[Rows, NDArray[Any], Floats]


@dataclass
class _WarmUp:
    """The first rows of a stream. An encoding that is fitted to a few rows is a poor one, so it
    is fitted anew, and the rows are learned again, each time that their number doubles.
    """

    batches: list[_Batch] = field(default_factory=list)
    rows: int = 0
    fitted_rows: int = 0


class LiveEstimator(PerceptronEstimator):
    @abstractmethod
    def _is_varied(self, y: NDArray[Any]) -> bool:
        """Whether a stream has shown enough of its targets to settle the encoding."""

    def _after_learning(self, samples: Samples, corrections: int, recipe: Recipe) -> None:
        """Called with each batch, once it has been learned."""

    def _adopt(self, model: Model, machine: Machine | None = None) -> None:
        super()._adopt(model, machine)
        self._warm_up: _WarmUp | None = None
        self._live = Epoch()
        self._carried_draws = 0.5

    def _current_model(self) -> Model:
        """What was learned live counts as one more epoch."""
        model = self._model
        if not self._live.samples:
            return model
        progress = Progress(
            last_weights=self.weights_,
            epochs=(*model.progress.epochs, self._live),
            stop=Stop.EPOCH_LIMIT,
        )
        design = replace(model.design, training=model.last_training)
        return replace(model, design=design, progress=progress, findings=None)

    def _learn_live(self, X: Rows, y: NDArray[Any], weights: Floats | None) -> Answers:
        check_consistent_length(X, y)
        batch = X, y, np.ones(len(y)) if weights is None else weights
        recipe = replace(self._recipe(), validation=None, patience=None, reject=None)
        warm_up = self._warm_up if self.__sklearn_is_fitted__() else _WarmUp()
        if warm_up is not None and warm_up.rows + len(y) >= 2 * warm_up.fitted_rows:
            return self._fit_encoding([*warm_up.batches, batch], recipe)
        answers = self._learn_once(batch, recipe)
        if warm_up is not None:
            # The caller may fill the same arrays with its next samples.
            warm_up.batches.append((joined_rows([X]), y.copy(), batch[2].copy()))
            warm_up.rows += len(y)
        return answers

    def _fit_encoding(self, batches: list[_Batch], recipe: Recipe) -> Answers:
        """Choose from all of a stream's rows so far, and learn the last batch."""
        inputs, targets, weights = zip(*batches, strict=True)
        X, y, _ = joined = joined_rows(inputs), np.concatenate(targets), np.concatenate(weights)
        prepared = self._prepare(X, y, recipe)
        warn(prepared.notes)
        model = prepared.untrained_model(SOURCE, separate_test=False)
        if self.__sklearn_is_fitted__() and _encode_alike(prepared.setup, self._setup):
            self._model = replace(model, samples=self._model.samples)
            answers = self._learn_once(batches[-1], recipe)
        else:
            self._forget()
            self._adopt(model)
            try:
                answers = self._learn_once(joined, recipe)
            except BaseException:
                self._forget()
                raise
        settled = len(y) >= (WARM_UP_ROWS if self._is_varied(y) else MAX_WARM_UP_ROWS)
        self._warm_up = None if settled else _WarmUp([joined], len(y), len(y))
        return Answers._make(part[-len(targets[-1]) :] for part in answers)

    def _learn_once(self, batch: _Batch, recipe: Recipe) -> Answers:
        """A sample is learned as often as its weight says. Its answer is that to the first time."""
        X, y, weights = batch
        samples, design = self._setup.encode(self._dataset(self._inputs(X), y)), self._model.design
        pictures = samples.pictures[:]
        settings = recipe.training_for(design, self._model.last_training, pictures).settings()
        counts, self._carried_draws = whole_counts(
            weights.clip(0, _MOST_DRAWS), self._carried_draws
        )
        rows, drawn = np.repeat(np.arange(len(y)), counts), counts > 0
        answers = Answers._make(np.zeros(len(y), kind) for kind in (np.int64, np.int64, np.bool_))
        with self._machine.running(self._place, learning=True) as learner:
            learned = learn_once(learner, Samples(pictures[rows], samples.labels[rows]), settings)
            for part, given in zip(answers, learned, strict=True):
                part[drawn] = given[(np.cumsum(counts) - counts)[drawn]]
            if not drawn.all():
                answers.classes[~drawn], answers.leads[~drawn], _ = learner.classify(
                    pictures[~drawn]
                )
        corrections, live = int(learned.corrected.sum()), self._live
        mistakes = 0 if design.regression else int((answers.classes != samples.labels).sum())
        self.n_corrections_ += corrections
        self._live = Epoch(
            samples=live.samples + len(y),
            loss=live.loss + mistakes,
            corrections=live.corrections + corrections,
        )
        self._after_learning(Samples(pictures[drawn], samples.labels[drawn]), corrections, recipe)
        return answers


def _encode_alike(one: Setup, other: Setup) -> bool:
    """What the rows have shown of their columns may differ, as long as the pictures do not."""
    encoders = [vars(setup.encoder) | {"schema": None} for setup in (one, other)]
    same_design = one.design.fingerprint == other.design.fingerprint
    return same_design and one.target_scale == other.target_scale and encoders[0] == encoders[1]
