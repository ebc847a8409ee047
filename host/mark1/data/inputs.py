"""The three kinds of raw input. Each has a length and is indexed by an array of rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rows = NDArray[np.intp]


def number_text(number: float) -> str:
    """One spelling for a number that stands for a category or a class."""
    return "" if number != number else repr(float(number) + 0.0).removesuffix(".0")


def is_text(column: Array) -> bool:
    return bool(column.dtype == object)


def is_whole(numbers: Array) -> bool:
    return numbers.dtype.kind in "biu" or bool((numbers == np.floor(numbers)).all())


@dataclass(frozen=True, eq=False)
class _Samples(ABC):
    places: Rows | None = field(default=None, kw_only=True)
    """Where in its source each sample was, from 0. None while they are all there, in order."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _take(self, rows: Rows) -> Self: ...

    def __getitem__(self, rows: Rows) -> Self:
        return replace(self._take(rows), places=rows if self.places is None else self.places[rows])


@dataclass(frozen=True, eq=False)
class Images(_Samples):
    pixels: Array
    """(samples, rows, columns), with a last axis of red, green and blue if in colour; or, for
    images that differ in shape, a vector of such arrays without the first axis."""
    files: Array | None = None
    """Each image's path inside its folder."""

    @property
    def from_files(self) -> bool:
        """If so, pixels are known to run from 0 for black to 255 for white."""
        return self.files is not None

    def __len__(self) -> int:
        return len(self.pixels)

    def _take(self, rows: Rows) -> Self:
        files = None if self.files is None else self.files[rows]
        return replace(self, pixels=self.pixels[rows], files=files)

    def arrays(self) -> Iterator[Array]:
        yield from self.pixels if self.pixels.dtype == object else [self.pixels]


@dataclass(frozen=True, eq=False)
class Table(_Samples):
    names: tuple[str, ...]
    columns: tuple[Array, ...]
    """Floats, with NaN for a missing cell; or, for categories, str objects, with "" for one."""
    named: bool = True
    """Whether the names are the user's. If not, columns are matched by their places."""
    label: str | None = None
    """The name of the column that the labels came from."""
    identifiers: tuple[str, ...] = ()
    """Columns that name the rows and do not describe them."""

    def __len__(self) -> int:
        return len(self.columns[0])

    def _take(self, rows: Rows) -> Self:
        return replace(self, columns=tuple(column[rows] for column in self.columns))

    def arrays(self) -> Iterator[Array]:
        for column in self.columns:
            yield np.frombuffer("\0".join(column).encode(), np.uint8) if is_text(column) else column


@dataclass(frozen=True, eq=False)
class Signals(_Samples):
    values: Array
    """(samples, channels, time)."""
    names: tuple[str, ...] = ()
    """The channels' columns, for windows that were cut from a log."""
    named: bool = True
    label: str | None = None
    hop: int | None = None
    starts: Rows | None = None
    """The row of the log at which each window starts."""

    def __len__(self) -> int:
        return len(self.values)

    def _take(self, rows: Rows) -> Self:
        starts = None if self.starts is None else self.starts[rows]
        return replace(self, values=self.values[rows], starts=starts)

    def arrays(self) -> Iterator[Array]:
        yield self.values


Inputs = Images | Table | Signals


def describe(inputs: Inputs) -> str:
    """What the samples are, in words."""
    if isinstance(inputs, Table):
        return f"rows of {len(inputs.columns)} column{'s' * (len(inputs.columns) != 1)}"
    if isinstance(inputs, Signals):
        _, channels, steps = inputs.values.shape
        return f"signals of {channels} channel{'s' * (channels != 1)} by {steps} steps"
    if inputs.pixels.dtype == object:
        return "images of several sizes"
    return "images of {} x {} pixels".format(*inputs.pixels.shape[1:3])
