"""One cell as a number, spelled as people and spreadsheets spell them."""

import re
from typing import NamedTuple

import numpy as np

MISSING = frozenset(
    ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "null", "NULL", "\\N"]
)
"""What programs write for an empty cell. Letter case counts, since Na is sodium."""
MARKS = ".", ","
CURRENCIES = frozenset("$€£¥")
TRUTHS = {"true": 1.0, "false": 0.0}

_NO_QUANTITY = {
    *map(str.lower, MISSING),
    "none",
    "missing",
    "-",
    "--",
    "\N{EN DASH}",
    "\N{EM DASH}",
    ".",
}
_GRAMMARS = [
    re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{group}' ]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?"
    )
    for mark, group in (MARKS, MARKS[::-1])
]
_SIGNS = str.maketrans(
    {"\N{MINUS SIGN}": "-", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}
    | dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", " ")
)
# A unit follows the number, or is a currency, or names the reading as in "x:0.5".
_UNIT = re.compile(r"(?<=\d) ?(°?[^\W\d_]+(/[^\W\d_]+)?|[°%])$| ?[$€£¥] ?|^[^\W\d]\w* ?[:=] ?")


class Reading(NamedTuple):
    """What a cell is worth under each of two conventions; None where one cannot read it."""

    values: tuple[float | None, float | None]
    unit: str = ""

    @property
    def is_ambiguous(self) -> bool:
        return None not in self.values and self.values[0] != self.values[1]

    @property
    def only_convention(self) -> int | None:
        """The convention that the cell proves, by making sense under it alone."""
        return 1 - self.values.index(None) if None in self.values else None

    def value(self, convention: int = 0) -> float:
        chosen = self.values[convention]
        return float(self.values[1 - convention] or 0) if chosen is None else chosen


def is_blank(cell: str) -> bool:
    """Whether a cell among numbers or dates says that there is none."""
    return cell.lower() in _NO_QUANTITY


def read_number(cell: str) -> Reading | None:
    """Its value with a decimal point and with a decimal comma, or None if it is no number."""
    text, unit = cell.translate(_SIGNS).strip(), ""
    if (word := text.lower()) in TRUTHS or word.lstrip("+-") in ("inf", "infinity"):
        return Reading((TRUTHS[word] if word in TRUTHS else float(word),) * 2)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1].strip()
    if found := _UNIT.search(text):
        text, unit = text[: found.start()] + text[found.end() :], found[0].replace(" ", "")
    point, comma = (_value(text.lower(), at, unit == "%") for at in range(2))
    return None if point is comma is None else Reading((point, comma), unit)


def _value(text: str, convention: int, percent: bool) -> float | None:
    if not _GRAMMARS[convention].fullmatch(text):
        return None
    mark = MARKS[convention]
    digits = re.sub(rf"[^-+\de{mark}]", "", text).replace(mark, ".")
    if percent:
        return float(digits) / 100 if "e" in digits else float(f"{digits}e-2")
    return float(digits)


def is_number(cell: str) -> bool:
    """Whether it is a number with no word for a unit."""
    reading = read_number(cell)
    return reading is not None and reading.unit in {"", "%", *CURRENCIES}


def cell_text(value: object) -> str:
    """A workbook's or a data frame's cell as text."""
    text = "" if value is None else str(value)
    # With a fourth decimal, a stored 1.234 cannot be taken for a thousand and more.
    is_float = isinstance(value, float | np.floating)
    return text + "0" if is_float and text[-4:-3] == "." and "e" not in text else text
