"""How a table was read in training, so that every later table is read the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from .errors import DataError, listed


class Holds(StrEnum):
    NUMBERS = "numbers"
    DATES = "dates"
    """Read as seconds since 1970, or for a time of day since midnight."""
    CATEGORIES = "categories"


class Role(StrEnum):
    INPUT = "input"
    UNUSED = "unused"
    CLOCK = "clock"
    """Not an input. A log's recording ends where it goes back or leaps ahead."""
    RECORDING = "recording"
    """Not an input. A log's recording ends where it changes."""


@dataclass(frozen=True)
class Column:
    name: str
    holds: Holds = Holds.NUMBERS
    role: Role = Role.INPUT
    convention: str | None = None
    """What settles an ambiguous cell, if training showed it: a decimal mark or a date's order."""
    units: tuple[str, ...] | None = None
    """The units of its numbers, with "" for a bare one. None if they are not known."""
    categories: tuple[str, ...] = ()
    """Those of the training part, the commonest first."""
    has_gaps: bool = True
    """Whether the training part had empty cells."""


def column_key(name: str) -> str:
    return " ".join(name.casefold().split())


def find_column(name: str, names: Sequence[str]) -> int | None:
    """The place of a column, whose name may differ in case and spacing."""
    if name in names:
        return names.index(name)
    near = [place for place, other in enumerate(names) if column_key(other) == column_key(name)]
    return near[0] if len(near) == 1 else None


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    """All but the label's, in the order in which the encoder numbers them."""
    named: bool = True
    """Whether the names are the user's. If not, columns are matched by their places."""
    label: str | None = None
    """The name of the label's column."""
    window: int | None = None
    hop: int | None = None
    """For a log: the rows in a window, and from the start of one to the next."""
    series: bool = False
    """Whether each row is one signal."""
    group: str | None = None
    """The name of the column that says which person or recording a row is from."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def inputs(self) -> tuple[int, ...]:
        """The places of the columns that are learned from."""
        return tuple(at for at, column in enumerate(self.columns) if column.role is Role.INPUT)

    def places(self, names: Sequence[str], named: bool) -> list[int | None]:
        """Where each column is among `names`. Only the inputs must be there."""
        if not (self.named and named):
            if len(names) == len(self.columns):
                return list(range(len(names)))
            if len(names) != len(self.inputs):
                raise DataError(
                    f"the model takes {len(self.columns)} columns, and this data has {len(names)}: "
                    "give the columns that it was trained on, in their order"
                )
            ranks = {at: rank for rank, at in enumerate(self.inputs)}
            return [ranks.get(at) for at in range(len(self.columns))]
        exact = {name: place for place, name in enumerate(names)}
        places = [exact[n] if n in exact else find_column(n, names) for n in self.names]
        if missing := [self.names[at] for at in self.inputs if places[at] is None]:
            raise DataError(
                f"the model needs the column{'s' * (len(missing) > 1)} {listed(missing)}, and "
                f"this data has {listed(names)}: add or rename columns"
            )
        return places
