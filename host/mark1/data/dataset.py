"""Inputs with their labels."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .errors import DataError, listed
from .inputs import Inputs, Rows


@dataclass(frozen=True, eq=False)
class Dataset:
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
    """For a regression, whose samples are all of one class: each one's value."""

    def __post_init__(self) -> None:
        if len(self.inputs) != len(self.labels):
            raise DataError(
                f"there are {len(self.inputs)} samples but {len(self.labels)} labels: "
                "give one label for each sample"
            )

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Rows) -> Self:
        targets = None if self.targets is None else self.targets[rows]
        inputs, labels = self.inputs[rows], self.labels[rows]
        return replace(self, inputs=inputs, labels=labels, targets=targets, test=None)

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

    def with_classes(self, classes: Sequence[str]) -> Self:
        """The same samples, labelled by the classes of the training data."""
        index = {class_key(name): number for number, name in enumerate(classes)}
        present = (self.classes[label] for label in np.unique(self.labels))
        if unknown := [name for name in present if class_key(name) not in index]:
            raise DataError(
                f"this data has classes that the training data lacks ({listed(unknown)}; it has "
                f"{listed(classes)}): correct their spelling, or remove those samples"
            )
        mapping = np.array([index.get(class_key(name), -1) for name in self.classes], np.int64)
        return replace(self, labels=mapping[self.labels], classes=tuple(classes))


def class_key(name: str) -> tuple[float, str]:
    """Sorts numbers by value and before words, and makes 1 and 1.0 one class."""
    whole, _, fraction = name.removeprefix("-").partition(".")
    # Codes such as 007, or too long for a float, are words.
    if (whole + fraction).isdecimal() and len(name) < 16 and (whole == "0" or whole[:1] != "0"):
        return float(name), ""
    return np.inf, name
