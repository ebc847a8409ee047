"""What the scikit-learn classifier and regressor share."""

import warnings
from abc import ABC, abstractmethod
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from mark1.backends import classify
from mark1.data import Dataset, Inputs, LevelEncoder
from mark1.data.read.arrays import joined_rows, read_array
from mark1.data.read.loading import inputs_like
from mark1.data.read.raw import RawTable, TableChoices
from mark1.data.read.tables import read_table
from mark1.models.design_lookup import design_for_training
from mark1.models.recipe import MAX_SEED, Recipe
from mark1.spec import Answers, Design, Mark1Error
from mark1.spec.arrays import Pictures, Vector, Weights
from mark1.spec.classic import is_linear

from ..loop import learn_once, train
from ..preparation import Prepared, Setup, prepare
from .machine import Machine, Place, connected

Rows = Any
"""A validated array or data frame."""
Floats = NDArray[np.float64]

WARM_UP_ROWS = 512
"""A stream's encoding is settled once it has been fitted to this many rows."""
MAX_WARM_UP_ROWS = 16384


@dataclass
class _WarmUp:
    """The first rows of a stream. An encoding that is fitted to a few rows is a poor one, so it
    is fitted anew, and the rows are learned again, each time that their number doubles.
    """

    batches: list[tuple[Rows, NDArray[Any]]] = field(default_factory=list)
    rows: int = 0
    fitted_rows: int = 0


class PerceptronEstimator(BaseEstimator, ABC):  # type: ignore[misc]
    design: Design | str | None
    on: str
    board: str | None
    rule: str | None
    epochs: int | None
    step: int | None
    shuffle: bool
    random_state: int | np.random.RandomState | None
    validation: float | None
    patience: int | None
    pocket: bool
    _machine: Machine
    _setup: Setup

    @abstractmethod
    def _dataset(self, inputs: Inputs, y: NDArray[Any]) -> Dataset: ...

    @abstractmethod
    def _is_varied(self, y: NDArray[Any]) -> bool:
        """Whether a stream has shown enough of its targets to settle the encoding."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_machine")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the board or the simulator. The weights are kept, and the next call reopens it."""
        if self.__sklearn_is_fitted__():
            self._machine.close()

    @property
    def design_(self) -> Design:
        """The design that was fitted, with its training settings."""
        check_is_fitted(self)
        return self._setup.design

    @property
    def weights_(self) -> Weights:
        """The chip's weights: a row for each A-unit and then the biases, a column per R-unit."""
        check_is_fitted(self)
        return self._machine.weights

    def _linear_terms(self) -> tuple[Floats, Floats]:
        """Each R-unit's score, less its threshold, as `coef @ x + intercept` in X's units."""
        weights = self.weights_.astype(np.float64)
        design, encoder = self._setup.design, self._setup.encoder
        if not is_linear(design) or not isinstance(encoder, LevelEncoder):
            raise AttributeError(
                f"design {design.name} is not linear in its inputs, so it has no coef_ or "
                "intercept_: read weights_, or use design='single-layer'"
            )
        by_stencil = weights[:-1].reshape(len(design.stencils), design.cell_count, design.r_units)
        signs = [stencil.taps[0].coefficient for stencil in design.stencils]
        thresholds = [stencil.threshold for stencil in design.stencils]
        coef = np.tensordot(signs, by_stencil, 1).T / encoder.steps
        bias = weights[-1] - thresholds @ by_stencil.sum(1) - design.r_threshold
        intercept = bias - coef @ encoder.lows
        if encoder.schema is not None:
            # A column that was left out has no weight.
            used, coef = coef, np.zeros((len(coef), len(encoder.schema.columns)))
            coef[:, encoder.schema.inputs] = used
        return coef, intercept

    def _rows(self, X: object, *, reset: bool) -> Rows:
        if hasattr(X, "columns"):
            # As an array, its columns would lose their names and types.
            return validate_data(self, X, reset=reset, skip_check_array=True)
        tags = self.__sklearn_tags__().input_tags
        return validate_data(
            self,
            X,
            reset=reset,
            dtype=None if tags.string else "numeric",
            allow_nd=tags.three_d_array,
            ensure_all_finite="allow-nan" if tags.allow_nan else True,
        )

    def _recipe(self) -> Recipe:
        choices = self.get_params(deep=False)
        seed = choices.pop("random_state")
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(MAX_SEED + 1, dtype=np.uint32)
        choices["seed"] = seed
        del choices["design"], choices["on"], choices["board"]
        # A grid that is made with numpy holds numpy's numbers.
        return Recipe(
            **{k: v.item() if isinstance(v, np.generic) else v for k, v in choices.items()}
        )

    def _training_data(self, X: Rows, y: NDArray[Any], recipe: Recipe) -> Dataset:
        """A classifier looks for row numbers and clocks among a data frame's named columns."""
        raw, _, notes = read_array(X)
        if isinstance(raw, RawTable):
            choices = TableChoices(ignore=recipe.ignore, use=recipe.use)
            raw, _, notes, _ = read_table(
                raw, y, choices, find_leaks=raw.named and is_classifier(self)
            )
        return replace(self._dataset(raw, y), notes=notes)

    def _prepare(self, X: Rows, y: NDArray[Any], recipe: Recipe) -> Prepared:
        given = self.design
        # A design caches what is asked of it, and scikit-learn forbids any change to a parameter.
        design = (
            copy(given) if isinstance(given, Design | None) else design_for_training(str(given))
        )
        with connected(self._place) as back_end:
            return prepare(self._training_data(X, y, recipe), recipe, back_end, design, test=False)

    @property
    def _place(self) -> Place:
        if not isinstance(self.on, str | Path):
            raise Mark1Error(f"on must be 'sim', 'model', 'board' or a port, not {self.on!r}")
        return Place(str(self.on), self.board)

    def _forget(self) -> None:
        """A fit that fails must not leave old weights behind new classes or columns."""
        if self.__sklearn_is_fitted__():
            self._machine.release()
            del self._machine

    def _fit(self, X: Rows, y: NDArray[Any]) -> Self:
        check_consistent_length(X, y)
        prepared = self._prepare(X, y, self._recipe())
        _warn(prepared.notes)
        design = prepared.setup.design
        machine = Machine(design)
        with machine.running(self._place) as learner:
            progress = train(
                learner, prepared.train, design.training, prepared.recipe, prepared.validation
            )
            machine.settle(progress.weights)
        self._setup, self._machine = prepared.setup, machine
        self._warm_up: _WarmUp | None = None
        self.history_, self.stop_reason_ = progress.epochs, progress.stop
        self.n_iter_, self.n_corrections_ = len(progress.epochs), progress.corrections
        return self

    def _learn_live(self, X: Rows, y: NDArray[Any]) -> Answers:
        check_consistent_length(X, y)
        recipe = replace(self._recipe(), validation=None, patience=None)
        warm_up = self._warm_up if self.__sklearn_is_fitted__() else _WarmUp()
        if warm_up is not None and warm_up.rows + len(y) >= 2 * warm_up.fitted_rows:
            answers = self._fit_encoding([*warm_up.batches, (X, y)], recipe)
        else:
            answers = self._learn_once(X, y, recipe)
            if warm_up is not None:
                # The caller may fill the same arrays with its next samples.
                warm_up.batches.append((joined_rows([X]), y.copy()))
                warm_up.rows += len(y)
        return answers

    def _fit_encoding(self, batches: list[tuple[Rows, NDArray[Any]]], recipe: Recipe) -> Answers:
        """Choose from all of a stream's rows so far, and learn the last batch."""
        inputs, targets = zip(*batches, strict=True)
        X, y = joined_rows(inputs), np.concatenate(targets)
        prepared = self._prepare(X, y, recipe)
        _warn(prepared.notes)
        setup = prepared.setup
        if self.__sklearn_is_fitted__() and _encode_alike(setup, self._setup):
            self._setup = setup
            answers = self._learn_once(*batches[-1], recipe)
        else:
            self._forget()
            self._setup, self._machine = setup, Machine(setup.design)
            self.history_, self.stop_reason_, self.n_iter_, self.n_corrections_ = (), None, 0, 0
            try:
                answers = self._learn_once(X, y, recipe)
            except BaseException:
                self._forget()
                raise
        settled = len(y) >= (WARM_UP_ROWS if self._is_varied(y) else MAX_WARM_UP_ROWS)
        self._warm_up = None if settled else _WarmUp([(X, y)], len(y), len(y))
        return Answers._make(part[-len(targets[-1]) :] for part in answers)

    def _learn_once(self, X: Rows, y: NDArray[Any], recipe: Recipe) -> Answers:
        samples, design = self._setup.encode(self._dataset(self._inputs(X), y)), self._setup.design
        step = design.training.step_after(self.n_iter_)
        training = recipe.training_for(
            design, replace(design.training, steps=(step,)), samples.pictures
        )
        with self._machine.running(self._place, learning=True) as learner:
            answers = learn_once(learner, samples, training.settings())
        self.n_corrections_ += int(answers.corrected.sum())
        return answers

    def _inputs(self, X: Rows) -> Inputs:
        part = inputs_like(X, self._setup.encoder)
        _warn(part.notes)
        return part.inputs

    def _encode(self, X: Rows) -> Pictures:
        return self._setup.encoder.encode(self._inputs(X))

    def _pictures(self, X: object) -> Pictures:
        check_is_fitted(self)
        return self._encode(self._rows(X, reset=False))

    def _classify(self, pictures: Pictures) -> Answers:
        with self._machine.running(self._place) as learner:
            return classify(learner, pictures)

    def _outputs(self, pictures: Pictures) -> Vector:
        with self._machine.running(self._place) as learner:
            return learner.outputs(pictures)


def _warn(notes: tuple[str, ...]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=4)


def _encode_alike(one: Setup, other: Setup) -> bool:
    """What the rows have shown of their columns may differ, as long as the pictures do not."""
    encoders = [vars(setup.encoder) | {"schema": None} for setup in (one, other)]
    same_design = one.design.fingerprint == other.design.fingerprint
    return same_design and one.target_scale == other.target_scale and encoders[0] == encoders[1]
