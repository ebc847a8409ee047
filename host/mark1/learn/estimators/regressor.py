"""Adaline as a scikit-learn regressor."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import assert_all_finite, check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted

from mark1.data import Dataset, Inputs, LevelEncoder
from mark1.model.curves import r_unit_output
from mark1.spec import Curve, Design
from mark1.spec.classic import is_linear

from .base import Floats, Rows, checked_weights
from .live import LiveEstimator

_MIDDLE_LEVEL = 128


class PerceptronRegressor(RegressorMixin, LiveEstimator):  # type: ignore[misc]
    """A linear unit that learns by the delta rule in gateware.

    The parameters and attributes are those of `PerceptronClassifier`, but for these:

    design : None for an Adaline that is sized to X, or any design with `regression = true`.
    epochs : None takes enough of them to come close to least squares.
    step : None lets the rate fall as the epochs pass. A power of two holds it: 64 is the fastest
        that is always stable for Adaline, and 1 the slowest.
    answers_ : the prediction that each sample of the last `partial_fit` got before its correction.
    """

    def __init__(
        self,
        design: Design | str | None = None,
        *,
        on: str = "sim",
        board: str | None = None,
        rule: str | None = "delta",
        epochs: int | None = None,
        step: int | None = None,
        shuffle: bool = True,
        random_state: int | np.random.RandomState | None = 0,
        validation: float | None = None,
        patience: int | None = None,
        pocket: bool = False,
        baud: int | None = None,
    ) -> None:
        self.design, self.on, self.board, self.baud = design, on, board, baud
        self.rule, self.epochs, self.step = rule, epochs, step
        self.shuffle, self.random_state = shuffle, random_state
        self.validation, self.patience, self.pocket = validation, patience, pocket

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the targets y from zero weights. The parameters are as for the classifier."""
        self._forget()
        rows, targets = self._rows(X, reset=True), _target_column(y)
        return self._fit(rows, targets, checked_weights(sample_weight, targets))

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn each sample once, in order."""
        rows = self._rows(X, reset=not self.__sklearn_is_fitted__())
        targets = _target_column(y)
        check_consistent_length(rows, targets)
        # While a stream warms up, its rows are kept to widen the range itself.
        settled = self.__sklearn_is_fitted__() and self._warm_up is None
        rows, zoom, middle = self._within_range(rows) if settled else (rows, 1.0, 0.0)
        answers = self._learn_live(
            rows, middle + (targets - middle) / zoom, checked_weights(sample_weight, targets)
        )
        values = self._setup.target_scale.values(
            r_unit_output(self._setup.design.output, answers.leads)
        )
        self.answers_, self.corrected_ = middle + (values - middle) * zoom, answers.corrected
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The R-unit's output, in the units of y."""
        check_is_fitted(self)
        rows, zoom, middle = self._within_range(self._rows(X, reset=False))
        return middle + (self._values(rows) - middle) * zoom

    def _within_range(self, X: Rows) -> tuple[Rows, Floats | float, float]:
        """Rows that the retina can hold, how far each was shrunk, and the value at their centre.

        The retina would clip a row that lies beyond the training range. A linear unit can do
        better: the row shrinks towards the middle of the range, and its value grows in proportion.
        """
        design, encoder = self._setup.design, self._setup.encoder
        if not (
            is_linear(design)
            and design.output.curve is Curve.IDENTITY
            and isinstance(encoder, LevelEncoder)
        ):
            return X, 1.0, 0.0
        steps = np.array(encoder.steps)
        centre = encoder.lows + _MIDDLE_LEVEL * np.nan_to_num(steps, posinf=0)
        offsets = check_array(X, dtype=np.float64, input_name="X") - centre
        # Anything that rounds to a level from 0 to 255 is within range.
        beyond = np.abs(offsets / steps + 0.5).max(1) > _MIDDLE_LEVEL
        if not beyond.any():
            return X, 1.0, 0.0
        zoom = np.where(beyond, np.abs(offsets / steps).max(1) / (_MIDDLE_LEVEL - 1), 1)
        return centre + offsets / zoom[:, None], zoom, float(self._values(centre[None])[0])

    def _values(self, X: Rows) -> Floats:
        return self._setup.target_scale.values(self._outputs(self._encode(X))[:, 0])

    @property
    def coef_(self) -> Floats:
        coef: Floats = self._linear_terms()[0][0] * self._score_unit
        return coef

    @property
    def intercept_(self) -> float:
        return float(
            self._linear_terms()[1][0] * self._score_unit + self._setup.target_scale.offset
        )

    @property
    def _score_unit(self) -> float:
        output = self._setup.design.output
        if output.curve is not Curve.IDENTITY:
            raise AttributeError(f"a {output.curve} output has no coef_ or intercept_")
        return self._setup.target_scale.unit / (1 << output.shift)

    def _dataset(self, inputs: Inputs, y: Floats) -> Dataset:
        return Dataset(inputs, np.zeros(len(y), np.int64), classes=(), targets=y)

    def _is_varied(self, y: Floats) -> bool:
        return bool(np.ptp(y))


def _target_column(y: ArrayLike | None) -> Floats:
    targets: Floats = column_or_1d(y, dtype=np.float64, warn=True)
    assert_all_finite(targets, input_name="y")
    return targets
