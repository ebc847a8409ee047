"""What the readers of each format give, and the user's choices about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import DataError, listed
from ..inputs import Array, Inputs
from ..schema import find_column
from .cells import Cells


@dataclass(frozen=True)
class RawTable:
    """A table whose cells are not parsed yet."""

    source: str
    columns: list[Cells]
    named: bool
    """Whether the names of the columns are the user's."""
    separator: str = ""
    files: Array | None = None
    """For the tables of a folder, joined: the number of each row's file."""
    cut_short: bool = False
    """Whether the file's last line has no end."""

    @property
    def names(self) -> list[str]:
        return [cells.name for cells in self.columns]

    def place(self, column: str, option: str) -> int:
        """The column that the user gave to an option, by its name or its number from 1."""
        if (at := find_column(column, self.names)) is not None:
            return at
        if column.isdecimal() and 1 <= int(column) <= len(self.columns):
            return int(column) - 1
        raise DataError(
            f"{self.source} has no column {column!r}: give {option} one of "
            f"{listed(self.names, 20)}, or a column's number from 1"
        )


class RawPart(NamedTuple):
    """A training or test part. A table without `labels` may have them in a column."""

    samples: Inputs | RawTable
    labels: Array | None = None
    notes: tuple[str, ...] = ()


class ReadPart(NamedTuple):
    inputs: Inputs
    labels: Array | None
    notes: tuple[str, ...] = ()
    groups: Array | None = None


@dataclass(frozen=True)
class TableChoices:
    """How the user wants a table read. `load` describes each."""

    label: str | None = None
    window: int | None = None
    hop: int | None = None
    ignore: Sequence[str] = ()
    use: Sequence[str] = ()
    group: str | None = None
    series: bool = False

    def __post_init__(self) -> None:
        if self.window is None and self.hop is not None:
            raise DataError("--hop is the step between windows: give --window too")
        if self.window is not None and (self.window < 2 or (self.hop is not None and self.hop < 1)):
            raise DataError("--window must be at least 2, and --hop at least 1")
        if self.window is not None and self.series:
            raise DataError(
                "--series reads a signal along a row, and --window down a column: give one"
            )
