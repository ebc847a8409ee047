"""Inputs with their labels."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .errors import DataError, listed
from .inputs import Array, Inputs, Rows


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples with their classes. Indexing by an array of rows gives a part of it."""

    inputs: Inputs
    labels: NDArray[np.int64]
    """Each sample's index into `classes`."""
    classes: tuple[str, ...]
    """The labels as the user spelled them."""
    test: "Dataset | None" = None
    """The data's own test part, if it has one."""
    notes: tuple[str, ...] = ()
    """What the user should be told about how the data was read."""
    targets: NDArray[np.float64] | None = None
    """For a regression, whose samples are all of one class: each one's value. For samples
    with several labels: a column of 0 and 1 for each label."""
    groups: Array | None = None
    """Each sample's group, such as its person. A split keeps a group on one side."""
    weights: Array | None = None
    """How often each sample is to be drawn, relative to the others."""

    def __post_init__(self) -> None:
        check_counts(len(self.inputs), len(self.labels))

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Rows) -> Self:
        each = {name: getattr(self, name) for name in ("labels", "targets", "groups", "weights")}
        taken = {name: array[rows] for name, array in each.items() if array is not None}
        return replace(self, inputs=self.inputs[rows], test=None, **taken)

    @property
    def numbers(self) -> Rows:
        """Each sample's place in the user's data, from 1."""
        places = self.inputs.places
        return 1 + (np.arange(len(self)) if places is None else places)

    def sha256(self) -> str:
        """A hash of the samples and their labels, whatever file format they came in."""
        digest = hashlib.sha256(repr(self.classes).encode())
        for array in (self.labels, *self.inputs.arrays()):
            digest.update(repr(array.shape).encode())
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def with_classes(self, classes: Sequence[str], *, grow: bool = False) -> Self:
        """The same samples, labelled by the training data's classes. Others may `grow` them."""
        index = {name: number for number, name in enumerate(classes)}
        by_value = {class_value(name): number for name, number in index.items()}
        if len(by_value) == len(index) and np.inf not in by_value:
            index = {n: by_value.get(class_value(n), -1) for n in self.classes}
        mapping = np.array([index.get(name, -1) for name in self.classes], np.int64)
        new = [n for n in np.unique(self.labels) if mapping[n] < 0]
        if (unknown := [self.classes[n] for n in new]) and not grow:
            raise DataError(
                f"this data has classes that the training data lacks ({listed(unknown)}; it has "
                f"{listed(classes)}): correct their spelling, or remove those samples"
            )
        mapping[new] = len(classes) + np.arange(len(new))
        return replace(self, labels=mapping[self.labels], classes=(*classes, *unknown))


def class_value(name: str) -> float:
    """The number that a label spells, or infinity for a word, so that words sort last."""
    whole, _, fraction = name.removeprefix("-").removeprefix("+").partition(".")
    # Codes such as 007, or too long for a float, are words.
    if (whole + fraction).isdecimal() and len(name) < 16 and (whole == "0" or whole[:1] != "0"):
        return float(name)
    return np.inf


def check_counts(samples: int, labels: int) -> None:
    if samples != labels:
        raise DataError(
            f"there are {samples} samples but {labels} labels: give one label for each sample"
        )
