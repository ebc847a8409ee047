"""Finding the table among a file's rows: its titles, its header and its cells."""

from collections import Counter
from collections.abc import Collection
from itertools import chain, islice, pairwise
from pathlib import Path
from statistics import median_high

import numpy as np

from ..errors import MAX_TABLE_BYTES, DataError, check_size
from ..schema import column_key
from .cells import TEXT, Cells, tidy
from .dates import read_date
from .delimited import Row, text_rows
from .numbers import is_blank, is_number, read_number
from .raw import RawPart, RawTable
from .workbooks import WORKBOOK_SUFFIXES, workbook_rows

MAX_CELLS = 64_000_000
_SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 64
_BLOCK_CELLS = 1 << 18


def read_grid(path: Path, known_names: Collection[str], usually_named: bool = True) -> RawPart:
    """A first row with a known name is a header. One of new words alone is, if `usually_named`."""
    check_size(path, path.stat().st_size, MAX_TABLE_BYTES)
    notes: list[str] = []
    # A workbook's rows end at their last filled cell.
    ragged = path.suffix.lower() in WORKBOOK_SUFFIXES
    separator, rows = ("", workbook_rows(path, notes)) if ragged else text_rows(path, notes)
    rows = (row for row in rows if any(map(str.strip, row[1])))
    sample = [(line, [c.strip() for c in cells]) for line, cells in islice(rows, _SAMPLE_ROWS)]
    if not sample:
        raise DataError(f"{path} is empty: give a table with a row for each sample")
    known = {column_key(name) for name in known_names}
    if titles := _title_rows(sample, ragged):
        sample = sample[titles:]
        notes.append(f"Left out {titles} title line(s): the table starts at line {sample[0][0]}.")
    first = sample[0][1]
    named = _is_header(first, [cells for _, cells in sample[1:]], known, usually_named)
    width = max(len(cells) for _, cells in sample) if ragged else len(first)
    needed = 0 if ragged else _extent(first) if named else width

    blocks, numbers, count = [], [], 0
    body = chain(sample[named:], rows)
    while block := list(islice(body, max(1, _BLOCK_CELLS // width))):
        numbers.append(np.array([line for line, _ in block]))
        if (count := count + len(block)) * width > MAX_CELLS:
            raise DataError(f"{path} has over {MAX_CELLS:,} cells, the limit: use a part of it")
        fitted = [r[1] if len(r[1]) == width else _fit(path, r, needed, width) for r in block]
        blocks.append(np.strings.strip(np.array(fitted, TEXT)))
    if not blocks:
        raise DataError(f"{path} has a header but no rows: add a row for each sample")

    header = first + [""] * (width - len(first)) if named else [""] * width
    columns = [np.concatenate([block[:, at] for block in blocks]) for at in range(width)]
    used = [at for at in range(width) if header[at] or (columns[at] != "").any()]
    if not named:
        used = list(range(used[-1] + 1))  # only its place tells which column is which
    # Files that were joined end to end repeat their header.
    repeats = np.full(count, named)
    for at in used[:_SAMPLE_COLUMNS]:
        repeats &= columns[at] == header[at]
    if repeats.all():
        raise DataError(f"{path} has a header but no rows: add a row for each sample")
    if repeats.any():
        notes.append(f"Left out {repeats.sum():,} line(s) that repeat the header.")
    kept = ~repeats if repeats.any() else slice(None)
    lines = np.concatenate(numbers)[kept]

    def where(row: int) -> str:
        return f"{path}, line {lines[row]}"

    names = _distinct([header[at] for at in used])
    cells = [Cells(name, columns[at][kept], where) for name, at in zip(names, used, strict=True)]
    cut_short = not ragged and _last_byte(path) not in b'\r\n"'
    return RawPart(
        RawTable(str(path), cells, named, separator, cut_short=cut_short), None, tuple(notes)
    )


def _last_byte(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(-1, 2)
        return file.read()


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
    numeric: list[tuple[str, list[str]]] = []
    recurring = lone = above_classes = 0
    places = range(len(first))
    for at in sorted({*places[:_SAMPLE_COLUMNS], *places[-2:]}):
        below = [row[at] for row in body if at < len(row) and not is_blank(row[at])]
        if is_blank(first[at]):
            continue
        if _is_quantity(first[at]):
            numeric.append((first[at], below))
        elif below and sum(map(_is_quantity, below[:20])) > len(below[:20]) / 2:
            return True
        elif first[at] in below:
            recurring += 1
        else:
            lone += 1
            above_classes += 4 * len(set(below)) <= len(below)
    if not numeric:
        return usually_named and recurring <= lone
    if recurring or not body:
        return False
    # Numbers can head columns too: 0, 1, 2 from a data frame, years, or a spectrum's wavelengths.
    if len(first) > 3 and first == [str(number) for number in places]:
        return True
    if not (lone and usually_named):
        return False
    steps = np.diff([_value(cell) for cell, _ in numeric])
    years = len(numeric) > 1 and bool((steps == 1).all()) and 1800 < _value(numeric[0][0]) < 2200
    apart = all(_stands_apart(*pair) for pair in numeric)
    in_order = len(numeric) > 2 and bool((steps > 0).all() or (steps < 0).all())
    return (in_order and (apart or len(numeric) > 7)) or (bool(above_classes) and (years or apart))


def _is_quantity(cell: str) -> bool:
    return bool(read_number(cell) or read_date(cell))


def _value(cell: str) -> float:
    reading = read_number(cell) or read_date(cell)
    return reading.value() if reading else np.nan


def _stands_apart(head: str, below: list[str]) -> bool:
    """Whether a number is far from the range of those below it."""
    values = np.array([*map(_value, below)])
    if not len(values := values[np.isfinite(values)]):
        return False
    reach = np.ptp(values)
    return not values.min() - reach <= _value(head) <= values.max() + reach


def _distinct(header: list[str]) -> tuple[str, ...]:
    """A name for every column: its own, numbered if it repeats, or else its place."""
    seen: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(header, 1):
        name = tidy(cell) or f"column {place}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(names)
