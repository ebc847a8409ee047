"""The perceptron as a scikit-learn classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.class_weight import compute_class_weight

from mark1.backends import Samples
from mark1.data import DataError, Dataset, Inputs, Sounds
from mark1.data.derivation.multi_label import rarest_labels
from mark1.data.derivation.room import grown, with_room
from mark1.models.model_file import Model
from mark1.models.recipe import MAX_SEED, Recipe
from mark1.spec import NO_CLASS, Design
from mark1.spec.arrays import Pictures, Vector
from mark1.spec.classic import is_linear

from ..adapting import CANNOT_REHEARSE, adapting_training
from ..finishing import with_findings
from ..preparation import Part
from ..rehearsal import REHEARSED, rehearse, set_aside
from .base import Floats, checked_weights, warn
from .labels import (
    Labels,
    classes_of,
    kind_of,
    label_column,
    label_indicator,
    new_classes,
    spelled,
    typed,
)
from .machine import Machine, connected
from .multi_label import MultiLabelEstimator


class PerceptronClassifier(ClassifierMixin, MultiLabelEstimator):  # type: ignore[misc]
    """A perceptron that learns in gateware. Most parameters are options of `mark1 train`.

    Parameters
    ----------
    design : str, Path or Design, default=None
        A stock design's name, a TOML or model file, or a `Design`. None derives one from X.
    on : str, default="sim"
        "sim" (the simulated RTL), "model" (the golden model), "board", or a serial port.
    board : str, default=None
        The name of a board that the design must fit, such as "icebreaker".
    rule : {"winner", "rosenblatt", "hebb", "delta"}, default=None
        The correction rule. Here and for the next three, None takes the design's.
    epochs : int, default=None
        The most passes over the rows.
    step : int, default=None
        The size of a correction, in every epoch.
    margin : int, default=None
        The lead that spares a sample its correction.
    shuffle : bool, default=True
        Whether each epoch has an order of its own.
    random_state : int, RandomState or None, default=0
        Sets that order, and the validation rows.
    wiring_seed : int, default=None
        Draws other random wiring.
    validation : float, default=None
        The share of rows to hold out, to stop early by. None learns every row.
    patience : int, default=None
        How many epochs may pass without a better score on those rows.
    pocket : bool, default=False
        Keep the best epoch's weights, and not the last one's.
    ignore : list of str, default=None
        A data frame's columns to leave out.
    use : list of str, default=None
        Its columns to learn from, although they look like row numbers or clocks.
    class_weight : dict or "balanced", default=None
        How often each class's samples are drawn, relative to the others.
    spare_classes : int, default=0
        R-units to build in, so that `partial_fit` can add classes without a new bitstream.
    reject : float, default=None
        The share of held-out rows, those with the smallest leads, to which `answer` gives none.
    rehearse : bool, default=True
        Whether `partial_fit` goes over kept samples too, when it continues a fitted model.
    baud : int, default=None
        The serial port's rate. None tries the known ones.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    design_ : Design
        The design that was fitted, with its training settings.
    weights_ : ndarray of shape (a_units + 1, r_units)
        The chip's weights. The last row holds the biases.
    coef_, intercept_ : ndarray
        The weights in the units of X, for a design without a hidden layer.
    history_, stop_reason_, n_iter_, n_corrections_
        Each epoch's totals, why `fit` stopped, and its epochs and corrections.
    answers_, corrected_ : ndarray
        For each sample of the last `partial_fit`.

    Examples
    --------
    >>> PerceptronClassifier(on="model").fit([[1], [2], [8], [9]], list("aabb")).predict([[9]])
    array(['b'], dtype='<U1')
    """

    def __init__(
        self,
        design: Design | str | None = None,
        *,
        on: str = "sim",
        board: str | None = None,
        rule: str | None = None,
        epochs: int | None = None,
        step: int | None = None,
        margin: int | None = None,
        shuffle: bool = True,
        random_state: int | np.random.RandomState | None = 0,
        wiring_seed: int | None = None,
        validation: float | None = None,
        patience: int | None = None,
        pocket: bool = False,
        ignore: Sequence[str] | None = None,
        use: Sequence[str] | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        spare_classes: int = 0,
        reject: float | None = None,
        rehearse: bool = True,
        baud: int | None = None,
    ) -> None:
        self.design, self.on, self.board = design, on, board
        self.rule, self.epochs, self.step, self.margin = rule, epochs, step, margin
        self.shuffle, self.random_state, self.wiring_seed = shuffle, random_state, wiring_seed
        self.validation, self.patience, self.pocket = validation, patience, pocket
        self.ignore, self.use, self.class_weight, self.baud = ignore, use, class_weight, baud
        self.spare_classes, self.reject, self.rehearse = spare_classes, reject, rehearse

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.classifier_tags.multi_label = True
        # Only a derived design has an encoding for missing cells and categories.
        tags.input_tags.allow_nan = tags.input_tags.string = self.design is None
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from zero weights.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            Rows, images or signals; or sounds, as `mark1.data.load(FOLDER).inputs` gives them.
        y : array-like of shape (n_samples,) or (n_samples, n_labels)
            Classes; or for samples with any number of labels, a column of 0 and 1 for each label.
        sample_weight : array-like of shape (n_samples,), default=None
            How often each sample is drawn in an epoch, relative to the others.
        """
        self._forget()
        if label_indicator(y) is not None:
            return self._fit_labels(X, y, sample_weight)
        rows, labels = self._rows(X, reset=True), label_column(y)
        self._labels = classes_of(labels)
        return self._fit(rows, self._indices(labels), self._weights(labels, sample_weight))

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn each sample in order. After `fit`, `load` or a new class, also rehearse.

        `answers_` then holds the answer that each sample got before its own correction.

        Parameters
        ----------
        X, y
            As for `fit`. A label that is new becomes a class.
        classes : array-like, default=None
            The classes to start with, which the first call needs. Later calls may add more.
        sample_weight : array-like of shape (n_samples,), default=None
            How often each sample is learned. Fractions add up from one sample to the next.
        """
        if self._has_labels or label_indicator(y) is not None:
            return self._learn_more_labels(X, y, sample_weight)
        if isinstance(self.class_weight, str):
            raise DataError(
                "class_weight='balanced' is not supported for partial_fit, which never sees all "
                "the labels: give a dict, such as from sklearn.utils.compute_class_weight"
            )
        first = not self.__sklearn_is_fitted__()
        rows, labels = self._rows(X, reset=first), label_column(y)
        if first:
            if classes is None:
                raise DataError("classes must be passed on the first call to partial_fit")
            self._labels = classes_of(label_column(classes))
        # Whatever can be refused is, before a class is added.
        check_consistent_length(rows, labels)
        checked_weights(sample_weight, labels)
        if self.reject and (first or not self._model.design.rejects):
            warn(("reject needs held-out samples, so only fit sets it.",))
        for named in (labels,) if classes is None else (label_column(classes), labels):
            if len(new := new_classes(self._labels, named)):
                self._add_classes(new)
        answers = self._learn_live(
            rows, self._indices(labels), self._weights(labels, sample_weight)
        )
        self.answers_, self.corrected_ = self._as_labels(answers.classes), answers.corrected
        return self

    @property
    def classes_(self) -> Labels:
        if not hasattr(self, "_labels"):
            raise AttributeError("classes_ is there once the estimator has been fitted")
        return np.sort(self._labels)

    def answer(self, X: ArrayLike) -> np.ma.MaskedArray[Any, Any]:
        """The readout's labels, masked where it gives no answer, as it does to silence."""
        if self._has_labels:
            return np.ma.MaskedArray(self.predict(X))
        classes = self._classify(self._pictures(X)).classes
        if isinstance(X, Sounds):
            classes[X.silent] = NO_CLASS
        return self._as_labels(classes)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The readout's labels. Where it gives no answer, the class with the highest output."""
        pictures = self._pictures(X)
        classes = self._classify(pictures).classes
        if self._has_labels:
            return classes.astype(self._indicator_type)
        if (silent := self._is_no_answer(classes)).any():
            scores = self._scores(pictures[silent])
            classes[silent] = scores[:, 0] > 0 if scores.shape[1] == 1 else scores.argmax(1)
        return self._labels[classes]

    def decision_function(self, X: ArrayLike) -> Floats:
        """Each class's R-unit output; for two classes, how far the second is ahead."""
        if self._has_labels:
            return self._outputs(self._pictures(X)).astype(np.float64)
        by_class = self._by_class(self._scores(self._pictures(X)).T).T
        return by_class[:, 0] if len(self._labels) == 2 else by_class

    @property
    def coef_(self) -> Floats:
        return self._by_class(self._linear_terms()[0])

    @property
    def intercept_(self) -> Floats:
        return self._by_class(self._linear_terms()[1])

    def _scores(self, pictures: Pictures) -> Floats:
        """Of each R-unit that has a class."""
        if self._model.design.r_units == 1:
            return self._classify(pictures).leads[:, None].astype(np.float64)
        return self._outputs(pictures)[:, : len(self._labels)].astype(np.float64)

    def _by_class(self, by_r_unit: Floats) -> Floats:
        """In the order of `classes_`. Classes that were added later have the last R-units."""
        order = np.argsort(self._labels)
        if self._has_labels:
            return by_r_unit
        if len(by_r_unit) == 1:
            return by_r_unit if order[0] == 0 else -by_r_unit
        return np.diff(by_r_unit[order], axis=0) if len(order) == 2 else by_r_unit[order]

    def _indices(self, labels: Labels) -> Vector:
        order = np.argsort(self._labels)
        return order[np.searchsorted(self._labels[order], labels)].astype(np.int64)

    def _weights(self, labels: Labels, sample_weight: ArrayLike | None) -> Floats | None:
        weights = checked_weights(sample_weight, labels)
        if self.class_weight is None:
            return weights
        by_class = compute_class_weight(self.class_weight, classes=self.classes_, y=labels)
        own = by_class[np.searchsorted(self.classes_, labels)]
        return checked_weights(own if weights is None else own * weights, labels)

    def _is_no_answer(self, classes: Vector) -> NDArray[np.bool_]:
        # Besides NO_CLASS, a design may have more R-units than the data has classes.
        return np.isin(classes, range(len(self._labels)), invert=True)

    def _as_labels(self, classes: Vector) -> np.ma.MaskedArray[Any, Any]:
        return np.ma.MaskedArray(
            self._labels.take(classes, mode="clip"), self._is_no_answer(classes)
        )

    def _dataset(self, inputs: Inputs, y: Vector) -> Dataset:
        if y.ndim == 2:
            return Dataset(inputs, rarest_labels(y), (), targets=y.astype(np.float64))
        return Dataset(inputs, y, spelled(self._labels))

    def _is_varied(self, y: Vector) -> bool:
        return len(np.unique(y)) == len(self._labels)

    def _adopt(self, model: Model, machine: Machine | None = None) -> None:
        super()._adopt(model, machine)
        self._has_grown = False
        if not hasattr(self, "_labels"):
            self._labels = typed(model.labels, model.label_type)

    def _add_classes(self, new: Labels) -> None:
        """Give each an R-unit. If a board has no room for them, nothing changes."""
        labels = np.concatenate([self._labels, new])
        if self.__sklearn_is_fitted__():
            old = self._model.design
            design = with_room(old, len(labels))
            weights = grown(old, self.weights_, len(self._labels), design, len(labels))
            self.close()
            with connected(self._place) as back_end:
                back_end.accept(design)
            progress = replace(self._model.progress, last_weights=weights, pocket_weights=None)
            self._model = replace(
                self._model, design=design, labels=spelled(labels), progress=progress, findings=None
            )
            self._machine, self._has_grown = Machine(design, weights), True
        self._labels = labels

    def _after_learning(self, samples: Samples, corrections: int, recipe: Recipe) -> None:
        model, seed = self._model, (recipe.seed + self._live.samples) % (MAX_SEED + 1)
        kept, origin = model.kept, model.origin
        # A single layer that is shown every class does just as scikit-learn's Perceptron does.
        classic = is_linear(model.design) and self._is_varied(samples.labels)
        if self.n_iter_ and not model.can_rehearse:
            origin = replace(origin, lost_samples=True)
            warn((CANNOT_REHEARSE,) if self.rehearse else ())
        if self.rehearse and (self.n_iter_ or self._has_grown) and corrections and not classic:
            training, _ = adapting_training(model, model.design, len(samples))
            settings = recipe.training_for(model.design, training, samples.pictures).settings()
            with self._machine.running(self._place, learning=True) as learner:
                learner.configure(replace(settings, reject=model.design.training.reject))
                self.n_corrections_ += rehearse(learner, kept.rehearsal, samples, corrections, seed)
        rehearsal = set_aside(model.design, kept.rehearsal, samples, REHEARSED, seed)
        self._model = replace(model, origin=origin, samples=replace(kept, rehearsal=rehearsal))

    def _current_model(self) -> Model:
        """Its findings are on the kept samples, since `fit` has no test part."""
        if self._has_labels:
            raise DataError("a model file holds one class for each sample: pickle this estimator")
        model = replace(super()._current_model(), label_type=kind_of(self._labels))
        if model.findings is not None:
            return model
        held_out = model.kept.held_out
        pictures, labels = held_out if len(held_out.labels) else model.kept.rehearsal
        if not len(labels):
            raise DataError("no sample has been learned, so there is no model to save")
        scored = Part(pictures, labels, np.zeros_like(labels))
        answers = self._classify(pictures)
        return with_findings(model, pictures, scored, answers, held_out=len(held_out.labels) > 0)
