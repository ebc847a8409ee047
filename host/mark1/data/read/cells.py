"""From a column of cells, spelled as people and spreadsheets spell them, to numbers or words."""

import re
import unicodedata
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import DataError
from ..inputs import Array, number_text

MISSING = frozenset(["", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "\\n", "?"])
_NO_NUMBER = MISSING | {"none", "missing", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "."}
_TRUTHS = {"true": 1.0, "false": 0.0}
_MARKS = ".,"
_GRAMMARS = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{group}' ]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?"
    )
    for mark, group in ((".", ","), (",", "."))
}
_SIGNS = str.maketrans(
    {"\N{MINUS SIGN}": "-", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}
    | dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", " ")
    | dict.fromkeys("$€£¥", "")
)
_UNIT = re.compile(r"(?<=\d) ?(°?[^\W\d_]+(/[^\W\d_]+)?|°)$")
_GLANCE = 200
_FEW = 10
"""Up to this many distinct whole numbers among words are categories, as in 1, 2, 3, "more"."""


def parse_number(cell: str, mark: str = ".") -> float | None:
    """A cell's value if `mark` is the decimal mark; NaN if it is missing; None for a word."""
    text = cell.translate(_SIGNS).strip().lower()
    if text in _NO_NUMBER:
        return np.nan
    if text in _TRUTHS:
        return _TRUTHS[text]
    if text.lstrip("+-") in ("inf", "infinity"):
        return float(text)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1].strip()
    percent = text.endswith("%")
    text = text.removesuffix("%").rstrip()
    if not _GRAMMARS[mark].fullmatch(text):
        return None
    digits = re.sub(rf"[^-+\de{mark}]", "", text).replace(mark, ".")
    return float(f"{digits}e-2" if percent and "e" not in digits else digits)


def is_number(cell: str) -> bool:
    return any(
        (value := parse_number(cell, mark)) is not None and value == value for mark in _MARKS
    )


def tidy(text: str) -> str:
    """Text that looks the same, spelled the same: single plain spaces, and composed accents."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def category(cell: str) -> str:
    """The one spelling of a category, whichever reader it came through."""
    if cell.lower() in MISSING:
        return ""
    if cell.lower() in _TRUTHS:
        return number_text(_TRUTHS[cell.lower()])
    return number_text(float(cell)) if re.fullmatch(r"-?\d{1,15}(\.\d+)?", cell) else tidy(cell)


@dataclass
class Cells:
    """One column of stripped text."""

    texts: Array
    where: Callable[[int], str]
    """Names a row's cell in a message."""

    @cached_property
    def _plain(self) -> Array | None:
        """The numbers, if they are all spelled as a program would. This is the fast path."""
        with suppress(ValueError):
            return self.texts.astype(np.float64)
        with suppress(ValueError):
            numbers: Array = np.full(len(self.texts), np.nan)
            filled = (self.texts != "") & (self.texts != "NA") & (self.texts != "?")
            numbers[filled] = self.texts[filled].astype(np.float64)
            return numbers
        return None

    @cached_property
    def _readings(self) -> dict[str, dict[str, float | None]]:
        """For each decimal mark, what each distinct cell would be worth."""
        bare = {cell: cell for cell in self.texts.tolist()}
        units = {(m := _UNIT.search(cell)) and m[1] for cell in bare if cell.lower() not in MISSING}
        if len(units) == 1 and None not in units:
            bare = {cell: _UNIT.sub("", cell) for cell in bare}
        return {
            mark: {cell: parse_number(text, mark) for cell, text in bare.items()} for mark in _MARKS
        }

    @cached_property
    def _is_prose(self) -> bool:
        """Whether the first cells show so many words that the rest need not be tried as numbers."""
        first = set(self.texts[:_GLANCE].tolist())
        return sum(not is_number(_UNIT.sub("", cell)) for cell in first) > _GLANCE / 2

    def _words(self, mark: str) -> list[str]:
        return [cell for cell, value in self._readings[mark].items() if value is None]

    def _only_mark(self) -> str | None:
        """The decimal mark, if the column makes better sense with one than with the other."""
        point, comma = (len(self._words(mark)) for mark in _MARKS)
        return None if point == comma else _MARKS[comma < point]

    def proves_comma(self) -> bool:
        return self._plain is None and self._proves(",")

    def proves_point(self) -> bool:
        if self._plain is None:
            return self._proves(".")
        return any(parse_number(cell, ",") is None for cell in set(self.texts[:_GLANCE].tolist()))

    def _proves(self, mark: str) -> bool:
        return not self._is_prose and self._only_mark() == mark and not self._words(mark)

    def values(self, file_mark: str | None, numeric: bool | None = None) -> Array:
        """Floats or categories: whichever the cells are, unless `numeric` says which to expect."""
        if numeric is False:
            return self._categories()
        if self._plain is not None and file_mark != ",":
            return self._plain
        if not numeric and self._is_prose:
            return self._categories()
        mark = self._only_mark() or file_mark
        reading = self._readings[mark or "."]
        if words := self._words(mark or "."):
            numbers = {value for value in reading.values() if value is not None and value == value}
            measured = len(numbers) > _FEW or any(number % 1 for number in numbers)
            if numeric or (
                measured and len(words) <= max(min(3, len(numbers) / 2), len(numbers) / 20)
            ):
                raise DataError(
                    f"{self._find(words[0])} holds {words[0][:40]!r} in a column of numbers: "
                    "correct it, or leave the cell empty"
                )
            return self._categories()
        if mark is None and (unclear := [cell for cell in reading if "," in cell]):
            raise DataError(
                f"{self._find(unclear[0])} holds {unclear[0]!r}, whose comma may mark decimals or "
                "thousands: save the file with decimal points and no thousands separators"
            )
        return np.array([reading[cell] for cell in self.texts.tolist()], np.float64)

    def _categories(self) -> Array:
        cells = self.texts.tolist()
        spelling = {cell: category(cell) for cell in set(cells)}
        return np.array([spelling[cell] for cell in cells], object)

    def _find(self, cell: str) -> str:
        return self.where(int(np.argmax(self.texts == cell)))


def decimal_mark(columns: Collection[Cells]) -> str | None:
    """The file's decimal mark, if some column shows it and none gainsays it."""
    comma = any(cells.proves_comma() for cells in columns)
    point = any(cells.proves_point() for cells in columns)
    return None if comma == point else _MARKS[comma]


def cell_text(value: object) -> str:
    text = "" if value is None else str(value)
    # A stored 1.234 must not pass for a thousand and more, whatever text cells suggest.
    return (
        text + "0" if isinstance(value, float) and text[-4:-3] == "." and "e" not in text else text
    )
