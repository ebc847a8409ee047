"""A table's column of labels, and the rows that are no samples."""

import re
from collections import Counter

import numpy as np

from ..errors import DataError, listed
from ..inputs import Array, number_text
from .cells import TEXT, tidy
from .numbers import MISSING, is_number, read_number
from .raw import RawTable

_TOTAL = re.compile(r"\b(sub|grand ?)?totals?\b|^(sum|average|mean)\W*$", re.IGNORECASE)
_MOST_TOTALS = 100


def read_labels(table: RawTable, at: int) -> tuple[Array, tuple[str, ...]]:
    """Each row's label, or "" for a row to leave out, and notes on those."""
    column = table.columns[at]
    cells = column.raw.tolist() if column.raw.dtype == TEXT else [*map(number_text, column.raw)]
    counts = Counter(cells)
    may_be_cut = table.cut_short and at == len(table.columns) - 1 and counts[cells[-1]] == 1
    if may_be_cut and any(other.startswith(cells[-1]) for other in counts if other != cells[-1]):
        raise DataError(
            f"{table.source} seems truncated, as it ends in the middle of a label "
            f"({cells[-1]!r}): fetch it again, or end the last line if it is whole"
        )
    missing = counts.keys() & MISSING
    # Among other codes in capitals, NA is Namibia or North America.
    codes = counts.keys() - missing
    if all(map(str.isupper, codes)) and any(len(code) == 2 for code in codes - {"NO", "OK"}):
        missing.discard("NA")
    if len(missing) == len(counts):
        raise DataError(
            f"{table.source} has no labels in its column {column.name!r}: "
            "name the label with --label"
        )
    spelling = {cell: "" if cell in missing else tidy(cell) for cell in counts}
    labels = np.array([spelling[cell] for cell in cells], object)
    notes = []
    if missing:
        marks = f" ({listed(sorted(missing - {''}))})" * (missing != {""})
        notes.append(
            f"Left out {sum(counts[cell] for cell in missing):,} row(s) with no label{marks}; the "
            f"first is at {column.where(int(np.argmax(labels == '')))}."
        )
    # A table may have a line of totals after each class.
    for cell in (c for c in counts if 1 < counts[c] <= len(counts) and _TOTAL.fullmatch(c)):
        notes.append(f"Left out {counts[cell]} rows of totals ({cell!r}).")
        labels[labels == spelling[cell]] = ""
    lone = [cell for cell, count in counts.items() if count == 1 and cell not in missing]
    for row in map(cells.index, lone if len(lone) <= _MOST_TOTALS else []):
        if (
            _TOTAL.search(cells[row])
            or _TOTAL.search(f"{table.columns[0].raw[row]}")
            or (row == len(cells) - 1 and _sums_the_rest(table))
        ):
            notes.append(f"Left out the totals at {column.where(row)} ({cells[row][:40]!r}).")
            labels[row] = ""
    return labels, tuple(notes)


def _sums_the_rest(table: RawTable) -> bool:
    """Whether the last row has numbers, each of which is the sum of those above it."""
    summed = [c.raw.astype(TEXT) for c in table.columns if is_number(str(c.raw[-1]))]
    for cells in summed:
        values = [reading.value() for cell in cells.tolist() if (reading := read_number(cell))]
        if len(values) < 5 or not np.isclose(values[-1], sum(values[:-1]), rtol=1e-3, atol=0):
            return False
    return bool(summed)
