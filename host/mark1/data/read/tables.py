"""Tables from CSV, TSV and xlsx files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ..errors import DataError, listed
from ..inputs import Array, Table
from ..schema import Schema, find_column
from .cells import MISSING, Cells, decimal_mark, tidy
from .grid import Grid, read_grid
from .identifiers import with_identifiers
from .sheets import is_workbook


def read_table(path: Path, label: str | None) -> tuple[Table, Array]:
    """The inputs, and each row's label or ""."""
    grid = read_grid(path, [label] if label and not label.isdecimal() else [])
    if len(grid.names) < 2:
        raise DataError(
            f"{path} has only one column: give columns of inputs and one of labels, separated by "
            "commas, semicolons or tabs"
        )
    at = _label_place(path, grid, label)
    labels = _labels(path, grid, at)
    places = [place for place in range(len(grid.names)) if place != at]
    names = tuple(grid.names[place] for place in places)
    columns = _values(path, grid, places, [None] * len(places), labels)
    table = Table(names, columns, grid.named, grid.names[at])
    return with_identifiers(table), labels


def read_table_like(
    path: Path, schema: Schema, *, labelled: bool, label: str | None = None
) -> tuple[Table, Array | None]:
    """The schema's columns in its order, and the labels if asked for."""
    grid = read_grid(path, schema.names if schema.named else [], usually_named=schema.named)
    at: int | None
    if labelled and label:
        at = _label_place(path, grid, label)
    elif schema.named and grid.named:
        at = find_column(schema.label, grid.names) if schema.label else None
    elif len(grid.names) == len(schema.names) + 1:
        at = find_column(schema.label or "", grid.names)
        at = len(schema.names) if at is None else at
    else:
        at = None
    if labelled and at is None:
        raise DataError(
            f"{path} has no label column {schema.label or ''!r}: add it, or name it with --label"
        )
    others = [place for place in range(len(grid.names)) if place != at]
    try:
        found = schema.places([grid.names[place] for place in others], grid.named)
    except DataError as error:
        raise DataError(f"{path}: {error}") from None
    labels = _labels(path, grid, at) if labelled and at is not None else None
    unused = set(schema.unused)
    places = [
        None if place is None or name in unused else others[place]
        for name, place in zip(schema.names, found, strict=True)
    ]
    numeric = [name not in schema.texts for name in schema.names]
    columns = _values(path, grid, places, numeric, labels)
    return Table(schema.names, columns, schema.named, schema.label), labels


def _label_place(path: Path, grid: Grid, label: str | None) -> int:
    if label is None:
        return len(grid.names) - 1
    if (at := find_column(label, grid.names)) is not None:
        return at
    if label.isdecimal() and 1 <= int(label) <= len(grid.names):
        return int(label) - 1
    raise DataError(
        f"{path} has no column {label!r}: give --label one of {listed(grid.names, 20)}, "
        "or a column's number from 1"
    )


def _labels(path: Path, grid: Grid, at: int) -> Array:
    cells = grid.columns[at].tolist()
    if not is_workbook(path) and at == len(grid.names) - 1 and _ends_mid_label(path, cells):
        raise DataError(
            f"{path} seems truncated, as it ends in the middle of a label ({cells[-1]!r}): fetch "
            "it again, or end the last line if it is whole"
        )
    # Among other codes of two capitals, NA is Namibia or North America.
    distinct = set(cells)
    missing = {cell for cell in distinct if cell.lower() in MISSING}
    if "NA" in missing and all(len(c) == 2 and c.isupper() for c in distinct - missing):
        missing.remove("NA")
    spelling = {cell: "" if cell in missing else tidy(cell) for cell in distinct}
    if missing == distinct:
        raise DataError(
            f"{path} has no labels in its column {grid.names[at]!r}: name the label with --label"
        )
    return np.array([spelling[cell] for cell in cells], object)


def _ends_mid_label(path: Path, labels: list[str]) -> bool:
    with path.open("rb") as file:
        file.seek(-1, 2)
        if file.read() in b'\r\n"':
            return False
    others = set(labels[:-1])
    return labels[-1] not in others and any(other.startswith(labels[-1]) for other in others)


def _values(
    path: Path,
    grid: Grid,
    places: Sequence[int | None],
    numeric: Sequence[bool | None],
    labels: Array | None,
) -> tuple[Array, ...]:
    """Each column's values. Rows without a label, such as units and totals, count as missing."""
    blank = np.zeros(len(grid.lines), np.bool_) if labels is None else labels == ""

    def where(place: int, row: int) -> str:
        return f"{path}, line {grid.lines[row]}, column {grid.names[place]!r}"

    def texts(place: int) -> Array:
        return np.where(blank, "", grid.columns[place]) if blank.any() else grid.columns[place]

    columns = {p: Cells(texts(p), partial(where, p)) for p in places if p is not None}
    mark = decimal_mark(columns.values())
    absent = np.full(len(blank), np.nan)
    return tuple(
        absent if place is None else columns.pop(place).values(mark, kind)
        for place, kind in zip(places, numeric, strict=True)
    )


def labelled_rows(table: Table, labels: Array) -> tuple[Table, Array, tuple[str, ...]]:
    """The rows that have a label, and a note on the others."""
    rows = np.flatnonzero(labels != "")
    if len(rows) == len(labels):
        return table, labels, ()
    first = np.argmax(labels == "") + 1
    note = (
        f"Left out {len(labels) - len(rows)} row(s) with no label; the first is data row {first}."
    )
    return with_identifiers(replace(table[rows], identifiers=())), labels[rows], (note,)
