"""From a delimited text file or a workbook to numbered rows of text."""

import csv
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from ..errors import DataError, check_size
from .cells import cell_text

MAX_FILE_BYTES = 1 << 30
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_SAMPLE_LINES = 100

Row = tuple[int, list[str]]
"""A line's number, from 1, and its cells."""


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in WORKBOOK_SUFFIXES


def read_rows(path: Path) -> Iterator[Row]:
    """The rows that hold anything."""
    check_size(path, path.stat().st_size, MAX_FILE_BYTES)
    rows = _workbook_rows(path) if is_workbook(path) else _text_rows(path)
    return (row for row in rows if any(cell.strip() for cell in row[1]))


def _text_rows(path: Path) -> Iterator[Row]:
    line = 1
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            sample = list(islice(filter(str.strip, file), _SAMPLE_LINES))
            if any("\0" in text for text in sample):
                raise UnicodeError
            delimiter = _delimiter(sample, spaces=path.suffix.lower() not in (".csv", ".tsv"))
            file.seek(0)
            lines = map(str.strip, file) if delimiter == " " else file
            # The added line comes back empty, unless an open quotation swallows it.
            reader = csv.reader(chain(lines, ["\n"]), delimiter=delimiter, skipinitialspace=True)
            held: Row = (line, [])
            for cells in reader:
                yield held
                held, line = (line, cells), reader.line_num + 1
            if held[1]:
                line = held[0]
                raise csv.Error("a quotation never ends, so the file may be truncated")
    except UnicodeError as error:
        raise DataError(
            f'{path} is not UTF-8 text: save it as "CSV UTF-8" or as an .xlsx workbook'
        ) from error
    except csv.Error as error:
        raise DataError(f"{path}, line {line} is not CSV ({error}): check its quotes") from error


def _delimiter(lines: list[str], spaces: bool) -> str:
    """The one that splits most lines alike. Commas lose a tie, as they may mark decimals."""

    def agreement(delimiter: str) -> int:
        texts = map(str.strip, lines) if delimiter == " " else lines
        rows = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    counts = {delimiter: agreement(delimiter) for delimiter in "\t;|," + " " * spaces}
    best = max(counts.values())
    # A title or a note with a comma in it must not tip the balance.
    return next(d for d, count in counts.items() if count >= 0.8 * best) if best else ","


def _workbook_rows(path: Path) -> Iterator[Row]:
    """The first visible sheet that looks like a table, with formulas as their saved values."""
    from xml.etree.ElementTree import ParseError

    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(item.file_size for item in archive.infolist()), MAX_FILE_BYTES)
        with path.open("rb") as file:
            with warnings.catch_warnings(action="ignore"):  # of styles, which we do not read
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs save wrong ones
            for sheet in [s for s in sheets if _is_table(s.values)][:1] or sheets[:1]:
                for line, values in enumerate(sheet.values, 1):
                    yield line, list(map(cell_text, values))
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, ParseError) as error:
        raise DataError(
            f"{path} is empty, truncated, damaged or locked by a password: "
            "save it again as .xlsx or CSV"
        ) from error


def _is_table(rows: Iterator[tuple[object, ...]]) -> bool:
    filled = (sum(value is not None for value in row) for row in islice(rows, _SAMPLE_LINES))
    return sum(count > 1 for count in filled) > 1
