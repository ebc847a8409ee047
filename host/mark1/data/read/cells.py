"""The one parser of columns, for files and data frames alike.

Training settles what a column holds and how it is spelled. After that, each cell is read by what
was settled and never by its neighbours, which can only show that a file must be refused.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np

from ..errors import DataError, listed
from ..inputs import Array, number_text
from ..schema import Column, Holds, Role
from .dates import ORDERS, read_date
from .numbers import CURRENCIES, MARKS, MISSING, TRUTHS, Reading, is_blank, read_number

TEXT = np.dtypes.StringDType()
_GLANCE = 200
_FEW = 10
"""Up to this many distinct whole numbers among words are categories, as in 1, 2, 3, "more"."""

_CODE_SUFFIX = re.compile(r"[A-Z]|st|nd|rd|th")
"""Several of these make seats such as 10B, or ranks, and not quantities in several units."""

_Readings = dict[str, Reading | None]


def tidy(text: str) -> str:
    """Text that looks the same, spelled the same: single plain spaces, and composed accents."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def category(cell: str) -> str:
    """The one spelling of a category, whichever reader it came through."""
    if cell in MISSING:
        return ""
    if cell.lower() in TRUTHS:
        return number_text(TRUTHS[cell.lower()])
    # A data frame writes 7.0 for the 7 of a column with gaps.
    return tidy(re.sub(r"^(-?\d+)\.0+$", r"\1", cell))


@dataclass
class Cells:
    """One column: stripped text, or numbers that came as numbers."""

    name: str
    raw: Array
    where: Callable[[int], str]
    """Names a row in a message."""
    categorical: bool = False
    """Whether a data frame's type says so."""

    def settle(self, file_marks: set[int]) -> Column:
        """How to read this column of the training data. The file proves `file_marks`."""
        shown = self.marks or file_marks
        numbers = Column(self.name, convention=_only(shown, MARKS), units=("",))
        if self._plain is not None:
            return numbers
        if not (self._is_prose or self.categorical):
            if _are_quantities(self._dates):
                return Column(
                    self.name, Holds.DATES, convention=_only(_proven(self._dates), ORDERS)
                )
            if not self._filled:
                return numbers
            if _are_quantities(self._numbers):
                return replace(numbers, units=self._units())
        return Column(self.name, Holds.CATEGORIES)

    def read(self, column: Column, file_marks: set[int]) -> Array:
        """Floats with NaN for a gap, or categories with "" for one."""
        if column.holds is Holds.CATEGORIES:
            return self._categories(column.categories)
        if column.holds is Holds.DATES:
            if self._plain is not None and np.isnan(self._plain).all():
                return self._plain
            return self._values(column, self._dates, ORDERS, _proven(self._dates))
        shown = self.marks or file_marks
        plain_will_do = self.raw.dtype != TEXT or (column.convention != "," and 1 not in shown)
        if self._plain is not None and plain_will_do and column.units != ("%",):
            return self._plain
        readings = self._numbers if column.units is None else self._with_any_unit
        values = self._values(column, readings, MARKS, shown)
        self._check_units(column, readings)
        return values

    @cached_property
    def marks(self) -> set[int]:
        """The decimal marks that the column proves, as places in MARKS."""
        if self.raw.dtype != TEXT:
            return set()
        if self._plain is not None:
            readings = (read_number(cell) for cell in self.raw[:_GLANCE].tolist() if "." in cell)
            return {0} if any(r and r.only_convention == 0 for r in readings) else set()
        return set() if self._is_prose or None in self._numbers.values() else _proven(self._numbers)

    @cached_property
    def is_grouped_or_decimal(self) -> bool:
        """Whether it mixes cells such as 2.500 with whole numbers, as thousands would."""
        if self.raw.dtype != TEXT or self.marks or self._is_prose:
            return False
        readings = self._numbers.values()
        return all(readings) and len({bool(r and r.is_ambiguous) for r in readings}) == 2

    @cached_property
    def _texts(self) -> list[str]:
        cells = self.raw.tolist()
        return list(cells if self.raw.dtype == TEXT else map(number_text, cells))

    @cached_property
    def _plain(self) -> Array | None:
        """The numbers, if they are all spelled as a program would. This is the fast path."""
        if self.raw.dtype == TEXT and (np.strings.find(self.raw[:_GLANCE], "_") >= 0).any():
            return None  # Python reads 1_2 as 12
        with suppress(ValueError):
            return self.raw.astype(np.float64, copy=False)
        with suppress(ValueError):
            numbers: Array = np.full(len(self.raw), np.nan)
            filled = (self.raw != "") & (self.raw != "NA") & (self.raw != "?")
            numbers[filled] = self.raw[filled].astype(np.float64)
            return numbers
        return None

    @cached_property
    def _filled(self) -> list[str]:
        return [cell for cell in dict.fromkeys(self._texts) if not is_blank(cell)]

    @cached_property
    def _is_prose(self) -> bool:
        """Whether the first cells show so many words that the rest need not be tried."""
        first = set(self.raw[:_GLANCE].tolist())
        return sum(not (read_number(cell) or read_date(cell)) for cell in first) > _GLANCE / 2

    @cached_property
    def _dates(self) -> _Readings:
        return {cell: read_date(cell) for cell in self._filled}

    @cached_property
    def _with_any_unit(self) -> _Readings:
        return {cell: read_number(cell) for cell in self._filled}

    @cached_property
    def _numbers(self) -> _Readings:
        """Letters after a number are a unit if most cells have one, and there are few kinds."""
        readings = self._with_any_unit
        numbers = [reading for reading in readings.values() if reading]
        signs = {"", "%", *CURRENCIES}
        worded = Counter(reading.unit for reading in numbers if reading.unit not in signs)
        codes = all(_CODE_SUFFIX.fullmatch(unit) for unit in worded)
        few = len(worded) == 1 or (len(worded) <= 4 and _are_measured(numbers) and not codes)
        if few and 2 * worded.total() > len(numbers):
            return readings
        return {cell: r if r and r.unit in signs else None for cell, r in readings.items()}

    def _units(self) -> tuple[str, ...]:
        first = {r.unit: cell for cell, r in reversed(self._numbers.items()) if r}
        named = [cell for unit, cell in first.items() if unit]
        if "%" in first:
            bare = (c for c, r in self._numbers.items() if r and not r.unit and abs(r.value()) > 1)
            named += list(bare)[:1]
        if len(named) > 1:
            self._refuse(named[0], f"and another cell {named[1][:40]!r}: give them all in one unit")
        return tuple(sorted(first))

    def _check_units(self, column: Column, readings: _Readings) -> None:
        """A bare number is taken to be in the trained unit, unless that is per cent."""
        if column.units is None:
            self._units()
            return
        allowed = {*column.units, *([] if "%" in column.units else [""])}
        allowed |= CURRENCIES if column.units == ("",) else set()
        for cell, reading in readings.items():
            if reading and reading.unit not in allowed:
                trained = " or ".join(repr(unit) if unit else "no unit" for unit in column.units)
                found = repr(reading.unit) if reading.unit else "no unit"
                self._refuse(
                    cell, f"with {found}, where the column takes {trained}: convert or correct it"
                )

    def _values(
        self, column: Column, readings: _Readings, names: tuple[str, str], shown: set[int]
    ) -> Array:
        """`shown` are the conventions, among those `names`, that this file proves."""
        if words := [cell for cell, reading in readings.items() if reading is None]:
            others = f" (others are {listed(words[1:], 3)})" if words[1:] else ""
            self._refuse(
                words[0],
                f"in a column of {column.holds}{others}: correct it, or leave the cell empty. "
                "To train without the column, give it to --ignore",
            )
        convention = names.index(column.convention) if column.convention in names else 0
        for cell, reading in readings.items():
            if reading and reading.is_ambiguous and column.role is Role.INPUT:
                if column.convention is None and (names is ORDERS or "," in cell or 1 in shown):
                    self.refuse_as_ambiguous(cell, column.holds)
                if 1 - convention in shown:
                    self._refuse(
                        cell,
                        f"which reads differently with {names[convention]!r}, as in training, and "
                        f"with {names[1 - convention]!r}, as elsewhere in this data: save it as "
                        "the training data was saved",
                    )
        values = {cell: reading.value(convention) for cell, reading in readings.items() if reading}
        return np.array([values.get(cell, np.nan) for cell in self._texts], np.float64)

    def _categories(self, known: tuple[str, ...]) -> Array:
        """A word that training had only in another letter case, or form of number, becomes that."""
        spelled = {_loosely(name): name for name in (*MISSING, *reversed(known))} if known else {}
        spelled = {key: "" if name in MISSING else name for key, name in spelled.items()}
        exact = set(known)
        names = {cell: category(cell) for cell in set(self._texts)}
        names = {c: n if n in exact else spelled.get(_loosely(n), n) for c, n in names.items()}
        return np.array([names[cell] for cell in self._texts], object)

    def refuse_as_ambiguous(
        self, cell: str | None = None, holds: Holds = Holds.NUMBERS
    ) -> NoReturn:
        cell = cell or next(c for c, r in self._numbers.items() if r and r.is_ambiguous)
        if holds is Holds.DATES:
            self._refuse(cell, "whose day may come first or second: write dates as 2024-12-31")
        self._refuse(
            cell,
            f"whose {'comma' if ',' in cell else 'point'} may mark decimals or thousands: save the "
            "file with commas between cells, decimal points and no thousands separators",
        )

    def _refuse(self, cell: str, complaint: str) -> NoReturn:
        place = self.where(self._texts.index(cell))
        raise DataError(f"{place}, column {self.name!r} holds {cell[:40]!r}, {complaint}")


def _loosely(name: str) -> str:
    is_plain_number = re.fullmatch(r"-?\d{1,15}(\.\d+)?", name)
    return number_text(float(name)) if is_plain_number else name.casefold()


def _proven(readings: _Readings) -> set[int]:
    return {r.only_convention for r in readings.values() if r and r.only_convention is not None}


def _only(shown: set[int], names: tuple[str, str]) -> str | None:
    return names[min(shown)] if len(shown) == 1 else None


def _are_measured(readings: list[Reading]) -> bool:
    values = {reading.value() for reading in readings}
    return len(values) > _FEW or any(value % 1 for value in values)


def _are_quantities(readings: _Readings) -> bool:
    """Whether the cells are quantities, but for a few kinds of stray word such as "<0.5"."""
    quantities = [reading for reading in readings.values() if reading]
    words = [cell for cell, reading in readings.items() if not reading]
    kinds = {re.sub(r"[\d.,]+", "0", word) for word in words}
    count = len(quantities)
    # Invoices 536003 and C536004, or the seasons 2011-12 and 2012-13, are all codes alike.
    whole = not any(reading.value() % 1 for reading in quantities)
    if whole and len(words) > 3 and all(re.fullmatch(r"\w[\w ./-]*\d[A-Z]?", w) for w in words):
        return False
    strays = len(words) <= count and len(kinds) <= max(min(8, count / 2), count / 20)
    return count > 0 and (not words or (strays and _are_measured(quantities)))
