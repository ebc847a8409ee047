"""The kinds of raw input. Each has a length and is indexed by an array of rows."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mark1.spec.hearing import Hearing

from .errors import DataError
from .schema import Column, Role, Schema

_CATEGORIES = 1000
"""A model remembers this many of a column's commonest."""

Array = NDArray[Any]
Rows = NDArray[np.intp]


def number_text(number: float) -> str:
    """One spelling for a number that stands for a category or a class."""
    return "" if number != number else repr(float(number) + 0.0).removesuffix(".0")


def is_text(column: Array) -> bool:
    return bool(column.dtype == object)


def is_missing(column: Array) -> Array:
    return np.asarray(column == "" if is_text(column) else np.isnan(column))


def numbered(values: Array) -> tuple[list[Any], Array]:
    """The distinct values, and each value's place among them."""
    if not is_text(values):
        distinct, places = np.unique(values, return_inverse=True)
        return distinct.tolist(), places
    found: dict[Any, int] = {}
    places = np.fromiter((found.setdefault(v, len(found)) for v in values), np.intp, len(values))
    return list(found), places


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
    root: Path | None = None
    """Each image's path inside its folder, and that folder."""

    schema = None

    @property
    def from_files(self) -> bool:
        """If so, pixels that are bytes are known to run from 0 for black to 255 for white."""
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
    schema: Schema
    columns: tuple[Array, ...]
    """Floats, with NaN for a missing cell; or, for categories, str objects, with "" for one."""

    def __len__(self) -> int:
        return len(self.columns[0])

    def _take(self, rows: Rows) -> Self:
        return replace(self, columns=tuple(column[rows] for column in self.columns))

    def arrays(self) -> Iterator[Array]:
        for column in self.columns:
            yield np.frombuffer("\0".join(column).encode(), np.uint8) if is_text(column) else column

    @property
    def used(self) -> list[Array]:
        """The columns that are learned from."""
        return [self.columns[at] for at in self.schema.inputs]

    def select(self, schema: Schema) -> list[Array]:
        """The columns in another schema's order."""
        absent = np.full(len(self), np.nan)
        places = schema.places(self.schema.names, self.schema.named)
        return [absent if place is None else self.columns[place] for place in places]

    def numbers(self, schema: Schema | None = None) -> Array:
        """A schema's inputs as (samples, inputs), for designs that take each number as it is."""
        schema = schema or self.schema
        columns = self.select(schema)
        for at in schema.inputs:
            if is_text(columns[at]) or not np.isfinite(columns[at]).all():
                flaw = "words" if is_text(columns[at]) else "missing (NaN) or infinite cells"
                raise DataError(
                    f"{schema.names[at]!r} has {flaw}, and this design takes only numbers: replace "
                    "them, or let mark1 derive a design, which takes both"
                )
        return np.stack([columns[at] for at in schema.inputs], 1)

    def trained_schema(self) -> Schema:
        """The schema, with the categories and gaps that these rows have."""

        def seen(column: Column, cells: Array) -> Column:
            common = Counter(cells.tolist() if is_text(cells) else ()).most_common(_CATEGORIES)
            names = tuple(name for name, _ in common if name and column.role is Role.INPUT)
            return replace(column, categories=names, has_gaps=bool(is_missing(cells).any()))

        return replace(self.schema, columns=tuple(map(seen, self.schema.columns, self.columns)))


@dataclass(frozen=True, eq=False)
class Signals(_Samples):
    values: Array
    """(samples, channels, time)."""
    schema: Schema | None = None
    """That of the table that they were made from, if any."""
    starts: Rows | None = None
    """The row of the log at which each window starts."""

    def __len__(self) -> int:
        return len(self.values)

    def _take(self, rows: Rows) -> Self:
        starts = None if self.starts is None else self.starts[rows]
        return replace(self, values=self.values[rows], starts=starts)

    def arrays(self) -> Iterator[Array]:
        yield self.values


@dataclass(frozen=True, eq=False)
class Sounds(_Samples):
    clips: Array
    """A vector of arrays: each sound as 16-bit readings, 8,000 a second."""
    files: Array
    silent: Array
    """Whether each is silence, or only a steady, low noise."""
    reach: Array
    """(samples, 2): for how many rows each goes on before, and after, its loudest moment."""
    root: Path | None = None
    """The folder that `files` are in."""

    schema = None

    def __len__(self) -> int:
        return len(self.clips)

    def _take(self, rows: Rows) -> Self:
        each = ("clips", "files", "silent", "reach")
        return replace(self, **{name: getattr(self, name)[rows] for name in each})

    def arrays(self) -> Iterator[Array]:
        yield from self.clips

    def reach_beyond(self, hearing: Hearing) -> Array:
        """Whether each goes on outside its frame."""
        room = hearing.peak_row, hearing.rows - 1 - hearing.peak_row
        return np.asarray((self.reach > room).any(1) & ~self.silent)


Inputs = Images | Table | Signals | Sounds


def paths_of(inputs: Inputs) -> list[str] | None:
    """Each sample's file, if each has one of its own."""
    if not isinstance(inputs, Images | Sounds) or inputs.files is None:
        return None
    return [str(Path(inputs.root or "", file)) for file in inputs.files]


def describe(inputs: Inputs) -> str:
    """What the samples are, in words."""
    if isinstance(inputs, Table):
        return f"rows of {len(inputs.used)} column{'s' * (len(inputs.used) != 1)}"
    if isinstance(inputs, Signals):
        _, channels, steps = inputs.values.shape
        return f"signals of {channels} channel{'s' * (channels != 1)} by {steps} steps"
    if isinstance(inputs, Sounds):
        return "sounds"
    if inputs.pixels.dtype == object:
        return "images of several sizes"
    return "images of {} x {} pixels".format(*inputs.pixels.shape[1:3])


def trained_schema(inputs: Inputs) -> Schema | None:
    """What an encoder that is fitted to these inputs remembers of their table."""
    return inputs.trained_schema() if isinstance(inputs, Table) else inputs.schema


def wrong_shape(inputs: Inputs, wanted: str) -> DataError:
    return DataError(
        f"the model takes {wanted}, and this data holds {describe(inputs)}: "
        "give data like that which it was trained on"
    )


def unheard(inputs: Inputs) -> Array:
    """Which samples are silence, which gets no answer."""
    return inputs.silent if isinstance(inputs, Sounds) else np.zeros(len(inputs), np.bool_)


def number_range(inputs: Inputs) -> tuple[float, float, bool]:
    """A range that holds 0 and every finite number, and whether all of those are whole."""
    low, high, whole = 0.0, 0.0, True
    for array in inputs.used if isinstance(inputs, Table) else inputs.arrays():
        if not is_text(array):
            array = array[np.isfinite(array)] if array.dtype.kind == "f" else array
            low, high = (
                min(low, float(array.min(initial=0))),
                max(high, float(array.max(initial=0))),
            )
            whole = whole and is_whole(array)
    return low, high, whole
