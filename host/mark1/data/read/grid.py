"""Finding the table among a file's rows: its titles, its header and its cells."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from pathlib import Path
from statistics import median_high

import numpy as np

from ..errors import DataError
from ..inputs import Array
from ..schema import column_key
from .cells import MISSING, is_number, tidy
from .sheets import Row, is_workbook, read_rows

MAX_CELLS = 64_000_000
_SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 64
_BLOCK_CELLS = 1 << 18
_TEXT = np.dtypes.StringDType()


@dataclass(frozen=True)
class Grid:
    names: tuple[str, ...]
    named: bool
    columns: list[Array]
    """Each column's cells, as stripped text."""
    lines: Array


def read_grid(path: Path, known_names: Collection[str], usually_named: bool = True) -> Grid:
    """A first row with a known name is a header. One of new words alone is, if `usually_named`."""
    rows = read_rows(path)
    sample = [(line, [c.strip() for c in cells]) for line, cells in islice(rows, _SAMPLE_ROWS)]
    if not sample:
        raise DataError(f"{path} is empty: give a table with a row for each sample")
    known = {column_key(name) for name in known_names}
    sample = sample[_title_rows(sample, ragged=is_workbook(path)) :]
    first = sample[0][1]
    named = _is_header(first, [cells for _, cells in sample[1:]], known, usually_named)
    # A workbook's rows end at their last filled cell.
    width = max(len(cells) for _, cells in sample) if is_workbook(path) else len(first)
    needed = 0 if is_workbook(path) else _extent(first) if named else width

    blocks, lines = [], []
    body = chain(sample[named:], rows)
    while block := list(islice(body, max(1, _BLOCK_CELLS // width))):
        lines += [line for line, _ in block]
        if len(lines) * width > MAX_CELLS:
            raise DataError(f"{path} has over {MAX_CELLS:,} cells, the limit: use a part of it")
        fitted = [r[1] if len(r[1]) == width else _fit(path, r, needed, width) for r in block]
        blocks.append(np.strings.strip(np.array(fitted, _TEXT)))
    if not blocks:
        raise DataError(f"{path} has a header but no rows: add a row for each sample")

    header = first + [""] * (width - len(first)) if named else [""] * width
    columns = [np.concatenate([block[:, at] for block in blocks]) for at in range(width)]
    used = [at for at in range(width) if header[at] or (columns[at] != "").any()]
    if not named:
        used = list(range(used[-1] + 1))  # only its place tells which column is which
    # Files that were joined end to end repeat their header.
    repeats = np.full(len(lines), named)
    for at in used[:_SAMPLE_COLUMNS]:
        repeats &= columns[at] == header[at]
    kept = ~repeats if repeats.any() else slice(None)
    return Grid(
        _distinct([header[at] for at in used]),
        named,
        [columns[at][kept] for at in used],
        np.array(lines)[kept],
    )


def _extent(cells: list[str]) -> int:
    return max(at + 1 for at, cell in enumerate(cells) if cell.strip())


def _fit(path: Path, row: Row, needed: int, width: int) -> list[str]:
    line, cells = row
    if len(cells) < needed:
        raise DataError(
            f"{path}, line {line} has {len(cells)} of the table's {needed} cells: if the file is "
            "truncated, fetch it again; otherwise complete or remove that line"
        )
    if _extent(cells) > width:
        raise DataError(
            f"{path}, line {line} has {_extent(cells)} cells, and the table has {width} columns: "
            "put quotes around cells that hold the separator, or name every column"
        )
    return (cells + [""] * width)[:width]


def _title_rows(sample: list[Row], ragged: bool) -> int:
    """How many rows come before the table: they start with words, and are sparser than it."""
    filled = [sum(map(bool, cells)) for _, cells in sample]
    usual = median_high(filled)
    width = Counter(len(cells) for _, cells in reversed(sample)).most_common(1)[0][0]
    for count, ((line, cells), (next_line, _)) in enumerate(pairwise(sample)):
        opening = next(cell for cell in cells if cell)
        sparse = filled[count] < usual and (
            filled[count] <= max(1, usual / 2)
            or next_line > line + 1
            or opening.endswith(":")
            or (len(cells) < width - 1 and not ragged)
        )
        comment = opening.startswith("#") and len(cells) != width
        reaches_last_column = len(cells) == width and bool(cells[-1])
        if not (sparse or comment) or is_number(opening) or reaches_last_column:
            return count
    return len(sample) - 1


def _is_header(
    first: list[str], body: list[list[str]], known: set[str], usually_named: bool
) -> bool:
    if any(column_key(cell) in known for cell in first):
        return True
    numeric, recurring, lone = [], 0, 0
    places = range(len(first))
    for at in sorted({*places[:_SAMPLE_COLUMNS], *places[-2:]}):
        below = [row[at] for row in body if at < len(row) and row[at].lower() not in MISSING]
        if first[at].lower() in MISSING:
            continue
        if is_number(first[at]):
            numeric.append(first[at])
        elif below and sum(map(is_number, below[:20])) > len(below[:20]) / 2:
            return True
        elif first[at] in below:
            recurring += 1
        else:
            lone += 1
    if not numeric:
        return usually_named and recurring <= lone
    if recurring or not body:
        return False
    # Numbers can head columns too: 0, 1, 2 from a data frame, or a spectrum's wavelengths.
    counting = len(first) > 3 and first == [str(number) for number in places]
    return counting or (len(numeric) > 2 and lone > 0 and _in_order(numeric))


def _in_order(cells: list[str]) -> bool:
    try:
        steps = np.diff([float(cell.replace(",", ".")) for cell in cells])
    except ValueError:
        return False
    return bool((steps > 0).all() or (steps < 0).all())


def _distinct(header: list[str]) -> tuple[str, ...]:
    """A name for every column: its own, numbered if it repeats, or else its place."""
    seen: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(header, 1):
        name = tidy(cell) or f"column {place}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(names)
