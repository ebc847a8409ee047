"""What the scikit-learn classifier and regressor share."""

import warnings
from abc import ABC, abstractmethod
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from mark1.backends import classify
from mark1.data import DataError, Dataset, Inputs, LevelEncoder
from mark1.data.errors import check_size
from mark1.data.inputs import Sounds
from mark1.data.read.arrays import read_array
from mark1.data.read.loading import inputs_like
from mark1.data.read.raw import RawTable, TableChoices
from mark1.data.read.tables import read_table
from mark1.models.checkpoints import holds_model
from mark1.models.design_lookup import design_for_training
from mark1.models.model_file import Model, load_model, save_model
from mark1.models.recipe import MAX_SEED, Recipe
from mark1.spec import Answers, Design, Mark1Error
from mark1.spec.arrays import Pictures, Vector, Weights
from mark1.spec.classic import is_linear

from ..finishing import with_samples
from ..loop import train
from ..preparation import Prepared, Setup, prepare
from .machine import Machine, Place, connected

Rows = Any
"""A validated array or data frame."""
Floats = NDArray[np.float64]

SOURCE = "data from Python"
"""What a model file calls the data that an estimator was given."""


class PerceptronEstimator(BaseEstimator, ABC):  # type: ignore[misc]
    design: Design | str | None
    on: str
    board: str | None
    baud: int | None
    _machine: Machine
    _model: Model
    """As `fit` or `load` left it. The machine has the weights of now."""

    @abstractmethod
    def _dataset(self, inputs: Inputs, y: NDArray[Any]) -> Dataset: ...

    @abstractmethod
    def _current_model(self) -> Model:
        """With the weights of now, to be saved."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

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

    def save(self, path: str | Path) -> None:
        """Write a model file, which `load` and the command line open.

        Parameters
        ----------
        path : str or Path
            It may hold an earlier model, and no other file. A classifier's kept samples go beside
            it, in `path` with ".samples" added.
        """
        check_is_fitted(self)
        holds_model(Path(path))
        save_model(self._current_model(), Path(path))

    @classmethod
    def load(cls, path: str | Path, **parameters: Any) -> Self:
        """A fitted estimator, from a file that `save` or `mark1 train` wrote.

        Parameters
        ----------
        path : str or Path
        **parameters
            The estimator's, such as `on`. They apply to what it does from now on.
        """
        estimator, model = cls(**parameters), load_model(path)
        if model.design.regression == is_classifier(estimator):
            other = "PerceptronRegressor" if model.design.regression else "PerceptronClassifier"
            raise Mark1Error(f"{path} is another kind of model: open it with {other}.load")
        if model.progress.stop is None:
            raise Mark1Error(f"{path} is from an unfinished run: finish it with `train --resume`")
        estimator._adopt(model)
        return estimator

    @property
    def _setup(self) -> Setup:
        return Setup(self._model.design, self._model.encoder, self._model.target_scale)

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
        if isinstance(X, Sounds):
            return X
        if issparse(X):
            sparse = validate_data(self, X, reset=reset, accept_sparse="csr")
            check_size("X, with its zeros,", 8 * sparse.shape[0] * sparse.shape[1])
            return sparse.toarray()
        if hasattr(X, "columns"):
            if not reset and not hasattr(self, "n_features_in_"):
                return X  # a model from a file finds its columns by their names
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
        choices = {k: v for k, v in choices.items() if k in Recipe.__dataclass_fields__}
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

    def _prepare(
        self, X: Rows, y: NDArray[Any], recipe: Recipe, weights: Floats | None = None
    ) -> Prepared:
        dataset, given = self._training_data(X, y, recipe), self.design
        if weights is not None:
            if not weights.any():
                raise DataError("every sample's weight is zero: give some a weight above it")
            dataset = replace(dataset, weights=weights)[np.flatnonzero(weights)]
        # A design caches what is asked of it, and scikit-learn forbids any change to a parameter.
        design = (
            copy(given) if isinstance(given, Design | None) else design_for_training(str(given))
        )
        with connected(self._place) as back_end:
            return prepare(dataset, recipe, back_end, design, test=False)

    @property
    def _place(self) -> Place:
        if not isinstance(self.on, str | Path):
            raise Mark1Error(f"on must be 'sim', 'model', 'board' or a port, not {self.on!r}")
        return Place(str(self.on), self.board, self.baud)

    def _forget(self) -> None:
        """A fit that fails must not leave old weights behind new classes or columns."""
        if self.__sklearn_is_fitted__():
            self._machine.release()
            del self._machine

    def _fit(self, X: Rows, y: NDArray[Any], weights: Floats | None) -> Self:
        check_consistent_length(X, y)
        prepared = self._prepare(X, y, self._recipe(), weights)
        warn(prepared.notes)
        model = prepared.untrained_model(SOURCE, separate_test=False)
        machine = Machine(model.design)
        with machine.running(self._place) as learner:
            training, start = model.design.training, prepared.weights
            progress = train(
                learner, prepared.train, training, model.recipe, prepared.validation, start
            )
            machine.settle(progress.weights)
            model = replace(model, progress=progress)
            if is_classifier(self) and not model.design.is_vector:
                model = with_samples(model, learner, prepared)
                machine.design = model.design
        self._adopt(model, machine)
        return self

    def _adopt(self, model: Model, machine: Machine | None = None) -> None:
        self._model, self._machine = model, machine or Machine(model.design, model.weights)
        progress = model.progress
        self.history_, self.stop_reason_ = progress.epochs, progress.stop
        self.n_iter_, self.n_corrections_ = len(progress.epochs), progress.corrections

    def _inputs(self, X: Rows) -> Inputs:
        part = inputs_like(X, self._setup.encoder)
        warn(part.notes)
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


def warn(notes: tuple[str, ...]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=4)


def checked_weights(sample_weight: ArrayLike | None, y: NDArray[Any]) -> Floats | None:
    if sample_weight is None:
        return None
    weights: Floats = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != y.shape:
        raise DataError(
            f"sample_weight has the shape {weights.shape}: give one for each of {len(y)} samples"
        )
    if (weights < 0).any():
        raise DataError("some sample weights are negative: give 0 to leave a sample out")
    return weights
