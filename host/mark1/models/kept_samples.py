"""The few samples that a model keeps. They are the user's data, so they have a file of their own.

The model's header has that file's hash. A model works without the file, and adapts less well.
"""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mark1.output.files import check_writable, writing
from mark1.spec import Design, Mark1Error, check_samples
from mark1.spec.arrays import Pictures, Vector

from .archive import ModelFileError, is_model_file, pack, unpack

SUFFIX = ".samples"
_HEADER = "mark1-samples.json"


class Kept(NamedTuple):
    pictures: Pictures
    labels: Vector

    @classmethod
    def none(cls, design: Design) -> Self:
        return cls(np.zeros((0, *design.retina), np.uint8), np.zeros(0, np.int64))

    def take(self, rows: NDArray[Any]) -> "Kept":
        return Kept(self.pictures[rows], self.labels[rows])


@dataclass(frozen=True)
class KeptSamples:
    rehearsal: Kept
    """Samples that were learned, to be mixed into later learning."""
    held_out: Kept
    """Samples that never were, to show what later learning does to the old data."""
    mistake_pictures: Pictures
    """Those of the findings' mistakes, for the report."""
    path: Path | None = None
    """The file that they were read from."""

    @classmethod
    def none(cls, design: Design) -> Self:
        nothing = Kept.none(design)
        return cls(nothing, nothing, nothing.pictures)

    def packed(self) -> bytes:
        arrays: dict[str, Pictures | Vector] = {"mistake_pictures": self.mistake_pictures}
        for name, kept in ("rehearsal", self.rehearsal), ("held_out", self.held_out):
            arrays |= {f"{name}_pictures": kept.pictures, f"{name}_labels": kept.labels}
        return pack({}, arrays, _HEADER)


def samples_path(model: Path) -> Path:
    return Path(f"{model}{SUFFIX}")


def check_samples_path(model: Path) -> None:
    """Refuse to write a model whose samples would replace a file of another kind."""
    check_writable(path := samples_path(model))
    with writing(path):
        if path.exists() and path.stat().st_size and not is_model_file(path, _HEADER):
            raise Mark1Error(
                f"{path} exists and is not a model's samples, so it is left alone: choose another "
                "path for the model, or remove it"
            )


def find_samples(model: Path, sha256: str, design: Design) -> KeptSamples | None:
    """The file with that hash beside the model, under any name, since models get renamed."""
    for path in (samples_path(model), *model.parent.glob(f"*{SUFFIX}")):
        with suppress(OSError, ModelFileError):
            if path.is_file() and is_model_file(path, _HEADER) and _sha256(path) == sha256:
                return _read(path, design)
    return None


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read(path: Path, design: Design) -> KeptSamples:
    with unpack(path, _HEADER) as (_, arrays):
        names = "rehearsal", "held_out"
        rehearsal, held_out = (Kept(arrays[f"{n}_pictures"], arrays[f"{n}_labels"]) for n in names)
        for pictures, labels in rehearsal, held_out, (arrays["mistake_pictures"], None):
            check_samples(design, pictures, labels)
        return KeptSamples(rehearsal, held_out, arrays["mistake_pictures"], path)
