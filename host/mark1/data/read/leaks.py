"""Columns that tell where a row is in its file, and so may give its label away.

They are found by their values. A name such as "id" only spares the user a question.
"""

import re
import shlex
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..errors import DataError, listed
from ..inputs import Array, Table, is_missing, is_text, is_whole, numbered
from ..schema import Column, Holds, Role

_MIN_ROWS = 12
_RUN = 16
"""A clock runs for at least this many rows, on average, before it starts again."""
_DAY = 86_400
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|idx|index|no|nr|row|key|unnamed: \d+)\W*$)|[a-z](Id|ID)$|^#$"
)
_SWALLOWED_READING = re.compile(r".*[\s>\]]-?\d+\.\d+")

_Verdict = tuple[Role, str] | None
"""A column's new role, and what it was taken for."""


def without_leaks(
    table: Table, labels: Array | None, use: Collection[str] = ()
) -> tuple[Table, tuple[str, ...]]:
    """The table with such columns marked, but for those to `use`, and notes on them."""
    schema, left_out = table.schema, dict[str, list[str]]()
    columns = list(schema.columns)
    classes = None if labels is None else numbered(labels)[1]
    for at in schema.inputs:
        column, cells = columns[at], table.columns[at]
        # A table's only column must be meant as a measurement.
        alone = len(schema.inputs) == 1 and not (schema.window or _ID_NAME.search(column.name))
        if column.name in use or (alone and not is_text(cells)):
            continue
        if schema.window is not None:
            verdict = _in_a_log(column, cells, classes, min(schema.window, _RUN))
        elif schema.series and column.holds is not Holds.NUMBERS:
            verdict = Role.UNUSED, "words and dates, which are no readings"
        else:
            verdict = _in_a_table(column, cells, classes)
        if verdict:
            _refuse_swallowed_reading(column, cells)
            columns[at] = replace(column, role=verdict[0])
            left_out.setdefault(verdict[1], []).append(column.name)
    if all(column.role is not Role.INPUT for column in columns):
        raise DataError(
            "there is no column left to learn from"
            + "".join(f"; {listed(names)}: {why}" for why, names in left_out.items())
            + ". Add columns that describe the samples, or keep one with --use"
        )
    notes = tuple(f"Left out {listed(names, 20)}: {why}." for why, names in left_out.items())
    return replace(table, schema=replace(schema, columns=tuple(columns))), notes


def _in_a_table(column: Column, cells: Array, classes: Array | None) -> _Verdict:
    filled = ~is_missing(cells)
    values = cells[filled]
    if len(values) < _MIN_ROWS:
        return None
    if is_text(cells):
        unique = len(set(values)) > 0.9 * len(cells)
        return (
            (Role.UNUSED, "an identifier, with another word in nearly every row")
            if unique
            else None
        )
    if not np.isfinite(values).all():
        return None
    distinct, steps = np.unique(values), np.diff(values)
    whole = column.holds is Holds.NUMBERS and is_whole(distinct)
    unique = len(distinct) > 0.9 * len(values)
    packed = unique and _is_packed(distinct)
    counts_rows = packed and 0 <= values[0] <= 1 and np.median(steps) == 1 and steps.min() > 0
    named = whole and bool(_ID_NAME.search(column.name))
    if whole and unique and (counts_rows or named):
        return Role.UNUSED, "an identifier, which numbers the rows"
    serial = whole and (packed or _avoids_repeats(distinct, len(values)))
    instants = unique and _are_instants(column, distinct)
    moves = np.sign(steps[steps != 0])
    against = min((moves > 0).sum(), (moves < 0).sum())
    restarts = against * _RUN <= len(moves) and 4 * len(distinct) > len(values)
    # Fractions with ties are a measurement that the table was sorted by.
    countable = unique or whole or column.holds is Holds.DATES
    in_order = countable and len(distinct) >= _MIN_ROWS - 2 and (not against or restarts)
    if not (in_order or serial or instants or (named and len(distinct) >= _MIN_ROWS)):
        return None
    if classes is not None and _foretells(values, classes[filled]):
        sign = "are times" if instants else "look like serial numbers"
        raise _question(column, "follow the order of the rows" if in_order else sign)
    return (Role.UNUSED, "an identifier or a clock, evenly spaced") if packed and whole else None


def _in_a_log(column: Column, cells: Array, classes: Array | None, run: int) -> _Verdict:
    if is_text(cells):
        lasting = np.count_nonzero(cells[1:] != cells[:-1]) * run <= len(cells)
        return Role.RECORDING if lasting else Role.UNUSED, "words, which are no readings"
    filled = np.isfinite(cells)
    steps = np.diff(cells[filled])
    rises, falls = np.flatnonzero(steps > 0), np.flatnonzero(steps < 0)
    ticks, against = (rises, falls) if len(rises) >= len(falls) else (falls, rises)
    moves = len(rises) + len(falls)
    one_way = moves > 0 and len(against) * run <= moves
    if one_way and len(ticks) > 1:
        sizes, gaps = np.abs(steps[ticks]), np.diff(ticks)
        # A slow sensor climbs in even stairs too, so stairs must be whole seconds or the like.
        steady = (
            _is_steady(sizes)
            and _is_steady(gaps)
            and (np.median(gaps) < 3 or (sizes == 1).mean() > 0.8)
        )
        if len(rises) == len(steps) or (steady and len(ticks) >= _MIN_ROWS):
            return Role.CLOCK, "a clock or a counter"
    # A jittery clock steps back now and then, but gains over any few rows.
    one_way |= len(steps) > _RUN and bool(np.mean(cells[filled][4:] > cells[filled][:-4]) > 0.9)
    # The number of a person or a recording holds for long, and never comes back.
    numbering = 0 < moves * run <= len(steps) and len(np.unique(cells[filled])) == moves + 1
    if (
        (one_way or numbering)
        and classes is not None
        and _foretells(cells[filled], classes[filled])
    ):
        raise _question(column, "follow the order of the rows")
    return None


def _are_instants(column: Column, distinct: Array) -> bool:
    """Dates with times, or what could be a recent Unix time in seconds or a finer unit."""
    if column.holds is Holds.DATES:
        return bool((distinct % _DAY).any())
    return any(1e9 * k < distinct[0] and distinct[-1] < 2.2e9 * k for k in (1, 1e3, 1e6, 1e9))


def _is_packed(distinct: Array) -> bool:
    """Whether sorted values fill a grid so closely that measurements would have repeated."""
    return bool(np.ptp(distinct) < 1.25 * len(distinct) * np.diff(distinct).min())


def _avoids_repeats(distinct: Array, count: int) -> bool:
    """Whether `count` measurements on this grid of values would have repeated far more often."""
    if len(distinct) < 2:
        return False
    expected = count**2 / 2 * np.diff(distinct).min() / np.ptp(distinct)
    return bool(len(distinct) > 0.98 * count and expected > 8 + 4 * (count - len(distinct)))


def _is_steady(steps: Array) -> bool:
    usual = np.median(steps)
    return bool(np.mean((steps >= usual / 2) & (steps <= 2 * usual)) > 0.8)


def _foretells(values: Array, classes: Array) -> bool:
    """Whether rows with neighbouring values share their class clearly more than by chance."""
    ordered = classes[np.argsort(values, kind="stable")]
    chance = float(np.square(np.bincount(classes) / len(classes)).sum())
    excess = np.mean(ordered[1:] == ordered[:-1]) - chance
    return bool(
        excess > max(0.1 * (1 - chance), 2.5 * np.sqrt(chance * (1 - chance) / len(classes)))
    )


def _question(column: Column, sign: str) -> DataError:
    name = shlex.quote(column.name)
    return DataError(
        f"the values of {column.name!r} {sign}, and they foretell the label. If it is a row number "
        f"or a clock, the score would be false: give --ignore {name}. If it is a measurement, give "
        f"--use {name}. If it names a person or a recording, give --group {name}"
    )


def _refuse_swallowed_reading(column: Column, cells: Array) -> None:
    first = set(cells[:100].tolist()) if is_text(cells) else set()
    if len(first) >= _MIN_ROWS and all(map(_SWALLOWED_READING.fullmatch, first)):
        raise DataError(
            f"the cells of {column.name!r}, such as {cells[0][:40]!r}, join some text to a "
            f"reading: separate them, or give --ignore {shlex.quote(column.name)}"
        )
