"""A table's row as a picture in which each S-unit is one test of one column."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mark1.spec.arrays import Pictures

from ..errors import DataError, listed
from ..inputs import Array, Inputs, Table, is_text, number_text, wrong_shape
from ..schema import Column, Holds, Schema


class ColumnTest(NamedTuple):
    column: int
    value: float | str | None
    """True if the cell is greater than this number, or is this category; None is never true."""
    if_missing: bool = False
    """The result for a missing number. A missing category is the category ""."""
    inverted: bool = False
    """Whether the S-unit is lit when the result is false."""

    def results(self, cells: Array) -> Array:
        if isinstance(self.value, str):
            return np.asarray(cells == self.value)
        greater = cells > (np.inf if self.value is None else self.value)
        return np.asarray(greater | np.isnan(cells) if self.if_missing else greater)


@dataclass(frozen=True)
class TableEncoder:
    retina: tuple[int, int]
    schema: Schema
    tests: tuple[ColumnTest, ...]
    """One for each S-unit, row by row."""

    def __post_init__(self) -> None:
        if min(self.retina) < 1 or len(self.tests) != self.retina[0] * self.retina[1]:
            raise ValueError("it needs a test for each S-unit")
        for test in self.tests:
            if not 0 <= test.column < len(self.schema.columns):
                raise ValueError("a test is of no column")
            if isinstance(test.value, str) != _has_categories(self.schema.columns[test.column]):
                raise ValueError("a test does not suit its column")

    def encode(self, inputs: Inputs) -> Pictures:
        if not isinstance(inputs, Table):
            raise wrong_shape(inputs, f"rows of {len(self.schema.names)} columns")
        columns = inputs.select(self.schema)
        for at in {test.column for test in self.tests}:
            columns[at] = _as_kind(self.schema.columns[at], columns[at])
        s_units = np.empty((len(self.tests), len(inputs)), np.uint8)
        first_like: dict[object, int] = {}
        for at, test in enumerate(self.tests):
            first = first_like.setdefault(test[:3], at)
            s_units[at] = s_units[first] if first < at else test.results(columns[test.column])
        s_units ^= np.array([[test.inverted] for test in self.tests], np.uint8)
        return np.ascontiguousarray(s_units.T).reshape(-1, *self.retina)


def _has_categories(column: Column) -> bool:
    return column.holds is Holds.CATEGORIES


def _as_kind(column: Column, cells: Array) -> Array:
    """For a table that was not read by this schema, whose few rows may have shown another kind."""
    text = _has_categories(column)
    if is_text(cells) == text:
        return np.ascontiguousarray(cells)
    if text:
        return np.array([number_text(cell) for cell in cells], object)
    raise DataError(
        f"{column.name!r} held {column.holds} in training, and here it holds "
        f"{listed(dict.fromkeys(cells), 3)}: correct the words, or leave their cells empty"
    )
