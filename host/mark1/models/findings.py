"""What a finished run found, kept in the model so that a report needs no data."""

from dataclasses import dataclass

import numpy as np

from mark1.spec import Design
from mark1.spec.arrays import Vector


@dataclass(frozen=True, kw_only=True)
class Findings:
    confusion: Vector
    """Test samples by label (rows) and by answer (columns; the last is "no answer")."""
    mistakes: Vector
    """The test mistakes with the largest leads: sample number, label, answer and lead of each."""
    activity: Vector
    """For each A-unit and then the bias, on how many of some training pictures it was active."""

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def unanswered(self) -> float:
        return float(self.confusion[:, -1].sum() / self.confusion.sum())

    @property
    def mean_active_units(self) -> float:
        return float(self.activity[:-1].sum() / self.activity[-1])

    @property
    def recalls(self) -> dict[int, float]:
        """The share that was answered rightly, of each class that has test samples."""
        totals = self.confusion.sum(1)
        return {n: float(self.confusion[n, n] / totals[n]) for n in np.flatnonzero(totals).tolist()}

    @property
    def balanced_accuracy(self) -> float:
        return float(np.mean(list(self.recalls.values())))

    @property
    def worst_confusion(self) -> int:
        """The most test samples that one class lost to one wrong answer."""
        return int(max(np.triu(self.confusion, 1).max(), np.tril(self.confusion, -1).max()))

    def check(self, design: Design, classes: int) -> None:
        count = len(self.mistakes)
        if (
            self.confusion.shape != (classes, classes + 1)
            or self.mistakes.shape != (count, 4)
            or self.activity.shape != (design.a_units + 1,)
            or not (self.confusion.sum() > 0 and self.activity[-1] > 0)
            or not np.isin(self.mistakes[:, 1:3], range(classes + 1)).all()
        ):
            raise ValueError("its test results do not match its design")


def answered_classes(answers: Vector, classes: int) -> Vector:
    """With `classes` for "no answer", which an R-unit that stands for no class also gives."""
    return np.where((answers >= 0) & (answers < classes), answers, classes)
