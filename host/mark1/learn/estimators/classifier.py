"""The perceptron as a scikit-learn classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from mark1.data import DataError, Dataset, Inputs
from mark1.data.errors import listed
from mark1.spec import Design
from mark1.spec.arrays import Vector

from .base import Floats, PerceptronEstimator


class PerceptronClassifier(ClassifierMixin, PerceptronEstimator):  # type: ignore[misc]
    """A perceptron that learns in gateware. Each parameter is an option of `mark1 train`.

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
    ) -> None:
        self.design, self.on, self.board = design, on, board
        self.rule, self.epochs, self.step, self.margin = rule, epochs, step, margin
        self.shuffle, self.random_state, self.wiring_seed = shuffle, random_state, wiring_seed
        self.validation, self.patience, self.pocket = validation, patience, pocket
        self.ignore, self.use = ignore, use

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        # Only a derived design has an encoding for missing cells and categories.
        tags.input_tags.allow_nan = tags.input_tags.string = self.design is None
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from zero weights."""
        self._forget()
        rows, labels = self._rows(X, reset=True), _label_column(y)
        self.classes_ = _classes_of(labels)
        return self._fit(rows, self._indices(labels))

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn each sample once, in order. The first call needs every class in `classes`.

        `answers_` then holds the answer that each sample got before its own correction.
        """
        first = not self.__sklearn_is_fitted__()
        rows = self._rows(X, reset=first)
        if first:
            if classes is None:
                raise DataError("classes must be passed on the first call to partial_fit")
            self.classes_ = _classes_of(_label_column(classes))
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise DataError(
                f"classes differ from those of the first call ({listed(self._names)}): "
                "pass the same ones, or start afresh with fit"
            )
        answers = self._learn_live(rows, self._indices(_label_column(y)))
        self.answers_, self.corrected_ = self._as_labels(answers.classes), answers.corrected
        return self

    def answer(self, X: ArrayLike) -> np.ma.MaskedArray[Any, Any]:
        """The readout's labels, masked where it gives no answer."""
        return self._as_labels(self._classify(self._pictures(X)).classes)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The readout's labels. Where it gives no answer, the class with the highest output."""
        pictures = self._pictures(X)
        classes = self._classify(pictures).classes
        if (silent := self._is_no_answer(classes)).any():
            classes[silent] = self._outputs(pictures[silent])[:, : len(self.classes_)].argmax(1)
        return self.classes_[classes]

    def decision_function(self, X: ArrayLike) -> Floats:
        """Each class's R-unit output; for two classes, how far the second is ahead."""
        pictures = self._pictures(X)
        if self._setup.design.r_units == 1:
            return self._classify(pictures).leads.astype(np.float64)
        outputs = self._outputs(pictures)[:, : len(self.classes_)]
        return (np.diff(outputs)[:, 0] if len(self.classes_) == 2 else outputs).astype(np.float64)

    @property
    def coef_(self) -> Floats:
        return self._by_class(self._linear_terms()[0])

    @property
    def intercept_(self) -> Floats:
        return self._by_class(self._linear_terms()[1])

    def _by_class(self, by_r_unit: Floats) -> Floats:
        used = by_r_unit[: len(self.classes_)]
        return np.diff(used, axis=0) if len(used) == 2 else used

    @property
    def _names(self) -> tuple[str, ...]:
        return tuple(map(str, self.classes_))

    def _indices(self, labels: NDArray[Any]) -> Vector:
        if not (known := np.isin(labels, self.classes_)).all():
            raise DataError(
                f"y has the label {labels[~known].tolist()[0]!r}, which is not one of the classes "
                f"({listed(self._names)}): list every class in the first call to partial_fit"
            )
        return np.searchsorted(self.classes_, labels).astype(np.int64)

    def _is_no_answer(self, classes: Vector) -> NDArray[np.bool_]:
        # Besides NO_CLASS, a design may have more R-units than the data has classes.
        return np.isin(classes, range(len(self.classes_)), invert=True)

    def _as_labels(self, classes: Vector) -> np.ma.MaskedArray[Any, Any]:
        return np.ma.MaskedArray(
            self.classes_.take(classes, mode="clip"), self._is_no_answer(classes)
        )

    def _dataset(self, inputs: Inputs, y: Vector) -> Dataset:
        return Dataset(inputs, y, self._names)

    def _is_varied(self, y: Vector) -> bool:
        return len(np.unique(y)) == len(self.classes_)


def _label_column(y: ArrayLike | None) -> NDArray[Any]:
    labels: NDArray[Any] = column_or_1d(y, warn=True)
    assert_all_finite(labels, input_name="y")
    return labels


def _classes_of(labels: NDArray[Any]) -> NDArray[Any]:
    check_classification_targets(labels)
    classes = np.unique(labels)
    if len(classes) < 2:
        raise DataError(f"{len(classes)} class(es) are too few to tell apart: give at least two")
    return classes
