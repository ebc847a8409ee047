"""From a text file with separators, such as CSV, to numbered rows of text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

from ..errors import DataError
from .numbers import read_number

Row = tuple[int, list[str]]
"""A line's number, from 1, and its cells."""

_SAMPLE_LINES = 100
_MONITOR_CLOCK = re.compile(r"\d\d:\d\d:\d\d\.\d{3} -> ")
"""What Arduino's serial monitor puts before each line."""


def text_rows(path: Path, notes: list[str]) -> tuple[str, Iterator[Row]]:
    """The separator, and the rows. What is dropped from each line is added to `notes`."""
    sample = list(islice(filter(str.strip, text_lines(path)), _SAMPLE_LINES))
    if any("\0" in line for line in sample):
        raise _not_utf8(path)
    lines: Iterable[str] = text_lines(path)
    if 2 * sum(bool(_MONITOR_CLOCK.match(line)) for line in sample) > len(sample):
        notes.append("Left out the serial monitor's time at the start of each line.")
        sample = [_MONITOR_CLOCK.sub("", line, 1) for line in sample]
        lines = (_MONITOR_CLOCK.sub("", line, 1) for line in lines)
    try:
        separator = _separator(sample, spaces=path.suffix.lower() not in (".csv", ".tsv"))
    except csv.Error as error:
        raise DataError(f"{path} is not CSV ({error}): check its quotes") from error
    if separator != ";" and 2 * sum(line.rstrip()[-1:] == ";" for line in sample) > len(sample):
        lines = (re.sub(r";(?=\s*$)", "", line) for line in lines)
    return separator, _rows(path, lines, separator)


def text_lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from file
    except UnicodeError as error:
        raise _not_utf8(path) from error


def _not_utf8(path: Path) -> DataError:
    return DataError(f'{path} is not UTF-8 text: save it as "CSV UTF-8" or as an .xlsx workbook')


def _reader(lines: Iterable[str], separator: str) -> Any:
    texts = map(str.strip, lines) if separator == " " else lines
    return csv.reader(texts, delimiter=separator, skipinitialspace=True)


def _rows(path: Path, lines: Iterable[str], separator: str) -> Iterator[Row]:
    # The added line comes back empty, unless an open quotation swallows it.
    reader, line = _reader(chain(lines, ["\n"]), separator), 1
    held: Row = (line, [])
    try:
        for cells in reader:
            if line - held[0] > 1 and _swallows_rows(held[1], separator):
                raise DataError(
                    f"{path}, line {held[0]} has a quote that joins the rows up to line {line - 1} "
                    'into one cell: remove it, or write it as """" if it is the cell\'s text'
                )
            yield held
            held, line = (line, cells), reader.line_num + 1
        if held[1]:
            line = held[0]
            raise csv.Error("a quotation never ends, so the file may be truncated")
    except csv.Error as error:
        raise DataError(f"{path}, line {line} is not CSV ({error}): check its quotes") from error


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a row of several lines would be a row on each line, but for its quotes."""
    counts = [line.count(separator) for line in separator.join(cells).splitlines() if line.strip()]
    return len(counts) > 1 and len(set(counts)) == 1 and counts[0] > 0


def _separator(lines: list[str], spaces: bool) -> str:
    """The one that splits most neighbouring lines alike. A title or a header tips the balance."""

    def agreement(separator: str) -> tuple[int, int]:
        rows = _reader(lines, separator)
        # A separator at the very end of a line, and no other, does not split it.
        widths = [len(row) if any(map(str.strip, row[1:])) or row[2:] else 0 for row in rows]
        pairs = Counter(one for one, other in pairwise(widths) if one == other > 1)
        return max(pairs.values(), default=0), sum(width > 1 for width in widths)

    # In a tie, commas are taken for decimal marks, and bars and spaces for parts of cells.
    scores = {separator: agreement(separator) for separator in "\t;,|" + " " * spaces}
    best = max(pairs for pairs, _ in scores.values())
    if not best:
        return max(",\t;|" + " " * spaces, key=scores.__getitem__)
    if scores[";"][0] >= 0.8 * best and _commas_are_decimal(lines):
        return ";"
    return max(scores, key=lambda separator: scores[separator][0])


def _commas_are_decimal(lines: list[str]) -> bool:
    """Whether semicolons split most lines into cells that have commas only inside numbers."""
    rows = ([cell for cell in row if "," in cell] for row in _reader(lines, ";"))
    return 2 * sum(bool(cells) and all(map(read_number, cells)) for cells in rows) > len(lines)
