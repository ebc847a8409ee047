"""Columns that name rows. In a table sorted by class, a row number would give the class away."""

import re
from dataclasses import replace

import numpy as np

from ..inputs import Array, Table, is_text, is_whole

_MIN_ROWS = 12
_NAME = re.compile(r"(?i:(^|[\W_])(id|idx|index|no|nr|row|key|unnamed: \d+)\W*$)|[a-z](Id|ID)$|^#$")


def with_identifiers(table: Table) -> Table:
    """Mark the identifier columns, unless the table has no others."""
    found = [n for n, c in zip(table.names, table.columns, strict=True) if _identifies(n, c)]
    only_numbers = not any(map(is_text, table.columns))
    if len(found) == len(table.names) and only_numbers and not all(map(_NAME.search, found)):
        return table
    return replace(table, identifiers=tuple(found))


def _identifies(name: str, column: Array) -> bool:
    rows = len(column)
    if rows < _MIN_ROWS:
        return False
    if is_text(column):
        return len(set(column)) > 0.9 * rows
    if not is_whole(column) or not np.isfinite(column).all():
        return False
    values = np.unique(column)
    if _NAME.search(name):
        return len(values) > 0.9 * rows
    # Measurements this closely packed would repeat.
    return len(values) == rows and bool(values[-1] - values[0] < 1.25 * rows)
