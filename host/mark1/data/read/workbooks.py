"""From an .xlsx workbook to numbered rows of text."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import MAX_TABLE_BYTES, DataError, check_size, listed
from .delimited import Row
from .numbers import cell_text

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_SAMPLE_ROWS = 100


def workbook_rows(path: Path, notes: list[str]) -> Iterator[Row]:
    """The first visible sheet that looks like a table, with formulas as their saved values."""
    from xml.etree.ElementTree import ParseError

    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(item.file_size for item in archive.infolist()), MAX_TABLE_BYTES)
        with path.open("rb") as file:
            sheets = _visible_sheets(file, values=True)
            tables = [sheet for sheet in sheets if _is_table(sheet.values)] or sheets[:1]
            if others := [sheet.title for sheet in tables[1:]]:
                notes.append(f"Read the sheet {tables[0].title!r}, and left out {listed(others)}.")
            for sheet in tables[:1]:
                valueless = set()
                for line, cells in enumerate(sheet.rows, 1):
                    # A formula that gave empty text has the type "str".
                    empty = (c for c in cells if c.value is None and c.data_type == "n")
                    valueless |= {cell.coordinate for cell in empty if hasattr(cell, "coordinate")}
                    yield line, [cell_text(cell.value) for cell in cells]
                if valueless:
                    formulas = _visible_sheets(file, values=False)[sheets.index(sheet)]
                    _refuse_unsaved_formulas(path, formulas, valueless)
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, ParseError) as error:
        raise DataError(
            f"{path} is empty, truncated, damaged or locked by a password: "
            "save it again as .xlsx or CSV"
        ) from error


def _visible_sheets(file: Any, *, values: bool) -> list[Any]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # of styles, which we do not read
        book = openpyxl.load_workbook(file, read_only=True, data_only=values)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs save wrong ones
    return sheets


def _is_table(rows: Iterator[tuple[object, ...]]) -> bool:
    filled = (sum(value is not None for value in row) for row in islice(rows, _SAMPLE_ROWS))
    return sum(count > 1 for count in filled) > 1


def _refuse_unsaved_formulas(path: Path, sheet: Any, valueless: set[str]) -> None:
    for cells in sheet.rows:
        for cell in cells:
            if cell.data_type == "f" and cell.coordinate in valueless:
                raise DataError(
                    f"{path}, cell {cell.coordinate} has a formula whose value was never saved: "
                    "open the workbook in Excel or LibreOffice, and save it again"
                )
