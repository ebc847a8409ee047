"""A classifier's labels, as scikit-learn takes them and as a model file spells them."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from mark1.data import DataError
from mark1.data.inputs import number_text

Labels = NDArray[Any]


def label_column(y: ArrayLike | None) -> Labels:
    labels: Labels = column_or_1d(y, warn=True)
    assert_all_finite(labels, input_name="y")
    return labels


def label_indicator(y: Any) -> Labels | None:
    """y as a column of 0 and 1 for each label, if it has several labels."""
    given: Labels = y.toarray() if issparse(y) else np.asarray(y)
    if given.ndim != 2 or given.shape[1] < 2:
        return None
    # A frame with columns of several types gives objects, which scikit-learn cannot score.
    indicator = np.array(given.tolist()) if given.dtype == object else given
    if indicator.dtype.kind not in "biuf" or not np.isin(indicator, (0, 1)).all():
        raise DataError("with a column for each label, y must hold only 0 and 1")
    return indicator


def classes_of(labels: Labels) -> Labels:
    check_classification_targets(labels)
    classes = np.unique(labels)
    if len(classes) < 2:
        raise DataError(f"{len(classes)} class(es) are too few to tell apart: give at least two")
    return classes


def new_classes(known: Labels, labels: Labels) -> Labels:
    """Those of the labels that are not known yet."""
    unknown: Labels = np.unique(labels[~np.isin(labels, known)])
    if len(unknown):
        check_classification_targets(unknown)
        if isinstance(unknown[0], str) != isinstance(known[0], str):
            raise DataError(
                f"y has the label {unknown.tolist()[0]!r}, and the classes are such as "
                f"{known.tolist()[0]!r}: give labels of that type"
            )
    return unknown


def spelled(labels: Labels) -> tuple[str, ...]:
    return tuple(number_text(x) if isinstance(x, float) else str(x) for x in labels.tolist())


def kind_of(labels: Labels) -> str:
    return str(np.array(labels.tolist()).dtype.kind)


def typed(names: tuple[str, ...], kind: str | None) -> Labels:
    """Labels of that NumPy kind. Without one, whole numbers if all of them spell one plainly."""
    if kind == "b":
        return np.array([name == "True" for name in names])
    if kind != "U":
        with suppress(ValueError, OverflowError):
            numbers = np.array(names).astype(np.float64 if kind == "f" else np.int64)
            if spelled(numbers) == names:
                return numbers
    return np.array(names)
