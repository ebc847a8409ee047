"""The classifier's learning of samples that each have any number of labels."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length

from mark1.backends import Samples
from mark1.data import DataError
from mark1.spec import Rule

from ..loop import learn_once
from .base import checked_weights
from .labels import label_indicator
from .live import LiveEstimator


class MultiLabelEstimator(LiveEstimator):
    """Each label has an R-unit that answers for itself."""

    rule: str | None

    @property
    def _has_labels(self) -> bool:
        """Whether it was fitted to samples with any number of labels."""
        return self.__sklearn_is_fitted__() and self._model.design.is_vector

    def _check_for_labels(self) -> None:
        for name in ("class_weight", "spare_classes", "reject"):
            if getattr(self, name):
                raise DataError(f"{name} is for samples with one class each: leave it out")
        if self.rule not in (None, Rule.ROSENBLATT, Rule.HEBB):
            raise DataError("with several labels a sample, rule must be 'rosenblatt' or 'hebb'")

    def _fit_labels(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Self:
        self._check_for_labels()
        rows, indicator = self._rows(X, reset=True), label_indicator(y)
        assert indicator is not None
        self._label_columns = list(getattr(y, "columns", ()))
        self._labels, self._indicator_type = np.arange(indicator.shape[1]), indicator.dtype
        return self._fit(
            rows, indicator.astype(np.int64), checked_weights(sample_weight, indicator[:, 0])
        )

    def _learn_more_labels(self, X: ArrayLike, y: ArrayLike, sample_weight: object) -> Self:
        self._check_for_labels()
        indicator, names = label_indicator(y), list(getattr(y, "columns", ()))
        if (
            not self._has_labels
            or indicator is None
            or indicator.shape[1] != len(self._labels)
            or (names and self._label_columns and names != self._label_columns)
            or sample_weight is not None
        ):
            raise DataError(
                "with several labels a sample, partial_fit goes on from fit, with the same columns "
                "of y in the same order, and no sample_weight"
            )
        pictures, model = self._pictures(X), self._model
        check_consistent_length(pictures, indicator)
        samples = Samples(pictures, indicator.astype(np.int64))
        training = self._recipe().training_for(model.design, model.last_training, pictures)
        with self._machine.running(self._place, learning=True) as learner:
            answers = learn_once(learner, samples, training.settings())
        self.n_corrections_ += int(answers.corrected.sum())
        self.answers_, self.corrected_ = np.ma.MaskedArray(answers.classes), answers.corrected
        return self
