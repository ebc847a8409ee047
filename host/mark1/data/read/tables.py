"""From a table's cells to inputs: settling a schema in training, and following it afterwards."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..errors import DataError, listed
from ..inputs import Array, Table, is_missing, numbered
from ..schema import Column, Holds, Role, Schema, find_column
from .cells import TEXT, Cells
from .label_column import read_labels
from .leaks import without_leaks
from .logs import cut_windows, rows_as_signals, series_notes
from .raw import RawTable, ReadPart, TableChoices


def read_table(
    raw: RawTable, labels: Array | None, choices: TableChoices, *, find_leaks: bool = True
) -> ReadPart:
    """A table to train on. `labels` are its rows', if they are not one of its columns."""
    ignored = {raw.place(name, "--ignore") for name in choices.ignore}
    used = {raw.place(name, "--use") for name in choices.use}
    group = None if choices.group is None else raw.place(choices.group, "--group")
    at, notes = None, tuple[str, ...]()
    if labels is None:
        if len(raw.columns) < 2:
            raise DataError(
                f"{raw.source} has only one column: give columns of inputs and one of labels, "
                "separated by commas, semicolons or tabs"
            )
        at = len(raw.columns) - 1
        while choices.label is None and at and at in {*ignored, *used, group}:
            at -= 1
        at = at if choices.label is None else raw.place(choices.label, "--label")
        labels, notes = read_labels(raw, at)
    for place in (used & {*ignored, group}) | ({*ignored, *used, group} & {at} - {None}):
        raise DataError(
            f"{raw.names[place or 0]!r} is given to two of --label, --ignore, --use and --group: "
            "choose one"
        )

    cells = {p: _of_samples(c, labels) for p, c in enumerate(raw.columns) if p != at}
    marks = _marks([c for place, c in cells.items() if place not in {*ignored, group}])
    columns = []
    for place, own in cells.items():
        if place == group:
            columns.append(Column(own.name, Holds.CATEGORIES, Role.RECORDING))
        elif place in ignored:
            columns.append(Column(own.name, role=Role.UNUSED))
        elif raw.separator == ";" and not marks and own.is_grouped_or_decimal:
            own.refuse_as_ambiguous()
        else:
            column = own.settle(marks)
            if choices.window and column.holds is Holds.DATES and place not in used:
                column = replace(column, role=Role.CLOCK)
                notes += (f"Left out {own.name!r}: a clock.",)
            columns.append(column)
    label = None if at is None else raw.names[at]
    grouped_by = None if group is None else raw.names[group]
    hop = choices.hop or choices.window
    schema = Schema(
        tuple(columns), raw.named, label, choices.window, hop, choices.series, grouped_by
    )
    table = _parse(schema, list(cells.values()), marks)
    if asked := [raw.names[place] for place in sorted(ignored)]:
        notes += (f"Left out {listed(asked, 20)}, as asked.",)
    groups = _groups(table)
    if groups is not None and group is not None:
        notes += (f"Left out {grouped_by!r}: it names the groups that a split keeps whole.",)
        if len(blank := np.flatnonzero((groups == "") & (labels.astype(object) != ""))):
            raise DataError(
                f"{raw.columns[group].where(blank[0])} has no {grouped_by!r}, which --group needs "
                "in every row: fill it in"
            )
    elif at is None and raw.files is not None and _has_files_to_spare(raw.files, labels):
        groups = raw.files
        notes += ("A split keeps the rows of each file together.",)
    if find_leaks:
        table, more = without_leaks(table, labels, [raw.names[place] for place in used])
        notes += more
    if find_leaks and choices.window is None and not choices.series:
        notes += series_notes(table)
    return _as_samples(ReadPart(table, labels, notes, groups), raw)


def read_table_like(
    raw: RawTable, labels: Array | None, schema: Schema, *, labelled: bool, label: str | None = None
) -> ReadPart:
    """A table for a trained model. Its labels are read too if it is to be `labelled`."""
    at = None if labels is not None else _label_place(raw, schema, label if labelled else None)
    notes: tuple[str, ...] = ()
    if labelled and labels is None:
        if at is None:
            raise DataError(
                f"{raw.source} has no label column {schema.label or ''!r}: add it, or name it "
                "with --label"
            )
        labels, notes = read_labels(raw, at)
    others = [cells for place, cells in enumerate(raw.columns) if place != at]
    try:
        places = schema.places([cells.name for cells in others], raw.named)
    except DataError as error:
        raise DataError(f"{raw.source}: {error}") from None
    empty = Cells("", np.full(len(raw.columns[0].raw), np.nan), str)
    found = [
        empty if place is None or column.role is Role.UNUSED else _of_samples(others[place], labels)
        for column, place in zip(schema.columns, places, strict=True)
    ]
    numeric = (
        c for c, col in zip(found, schema.columns, strict=True) if col.holds is Holds.NUMBERS
    )
    # Where commas separate the cells, a point is a decimal point unless some cell shows otherwise.
    marks = _marks(list(numeric)) or ({0} if raw.separator == "," and raw.columns[1:] else set())
    table = _parse(schema, found, marks)
    part = _as_samples(ReadPart(table, labels if labelled else None, notes, _groups(table)), raw)
    if isinstance(part.inputs, Table):
        part = part._replace(notes=part.notes + _novelty_notes(part.inputs))
    return part


def _groups(table: Table) -> Array | None:
    names = table.schema.names
    return table.columns[names.index(table.schema.group)] if table.schema.group in names else None


def _has_files_to_spare(files: Array, labels: Array) -> bool:
    """Whether every class has several files."""
    return min(Counter(labels[np.unique(files, return_index=True)[1]]).values()) > 1


def _label_place(raw: RawTable, schema: Schema, label: str | None) -> int | None:
    if label:
        return raw.place(label, "--label")
    at = find_column(schema.label or "", raw.names)
    if schema.named and raw.named:
        # A model from a data frame knows no label's column, so it is the last, as ever.
        spare = schema.label is None and find_column(raw.names[-1], schema.names) is None
        return len(raw.columns) - 1 if spare else at
    # Without names, only a column too many shows that the labels are there.
    if len(raw.columns) != len(schema.columns) + 1:
        return None
    return len(schema.columns) if at is None else at


def _of_samples(cells: Cells, labels: Array | None) -> Cells:
    """Rows without a label, such as units and totals, are emptied so that they decide nothing."""
    if labels is None or labels.dtype != object or cells.raw.dtype != TEXT:
        return cells
    blank = labels == ""
    return replace(cells, raw=np.where(blank, "", cells.raw)) if blank.any() else cells


def _marks(columns: Collection[Cells]) -> set[int]:
    return {mark for cells in columns for mark in cells.marks}


def _parse(schema: Schema, cells: list[Cells], marks: set[int]) -> Table:
    absent = np.full(len(cells[0].raw), np.nan)
    values = (
        absent if column.role is Role.UNUSED else own.read(column, marks)
        for column, own in zip(schema.columns, cells, strict=True)
    )
    return Table(schema, tuple(values))


def _as_samples(part: ReadPart, raw: RawTable) -> ReadPart:
    """The table's labelled rows, or the signals that its schema makes of it."""
    inputs, labels, notes, groups = part
    assert isinstance(inputs, Table)
    rows, more = None, tuple[str, ...]()
    if inputs.schema.window is not None:
        files = raw.files
        if groups is not None and 4 * np.count_nonzero(groups[1:] != groups[:-1]) > len(groups):
            order = np.argsort(numbered(groups)[1], kind="stable")
            inputs, groups = inputs[order], groups[order]
            labels, files = (None if array is None else array[order] for array in (labels, files))
            notes += ("The groups' rows take turns, so the log is read one group after another.",)
        inputs, more = cut_windows(inputs, labels, files)
        rows = inputs.starts
    else:
        if labels is not None and labels.dtype == object and (labels == "").any():
            rows = np.flatnonzero(labels != "")
            inputs = inputs[rows]
        if inputs.schema.series:
            signals, more = rows_as_signals(inputs)
            inputs = replace(signals, places=inputs.places)
    if rows is not None:
        labels, groups = (None if array is None else array[rows] for array in (labels, groups))
    return ReadPart(inputs, labels, notes + more, groups)


def _novelty_notes(table: Table) -> tuple[str, ...]:
    """On cells that the training part had nothing like."""
    notes = []
    for at in table.schema.inputs:
        column, cells = table.schema.columns[at], table.columns[at]
        of_rows = f"of {len(cells):,} row(s)"
        gaps = int(is_missing(cells).sum())
        if gaps and not column.has_gaps:
            notes.append(
                f"{column.name!r} is empty in {gaps:,} {of_rows}, and never was in training."
            )
        elif gaps == len(cells) > 1:
            notes.append(f"{column.name!r} is empty in all {gaps:,} rows.")
        known = {"", *column.categories}
        if column.categories and (new := [cell for cell in cells if cell not in known]):
            notes.append(
                f"{column.name!r} has a word that the model does not know in {len(new):,} "
                f"{of_rows}: {listed(dict.fromkeys(new), 5)}."
            )
    return tuple(notes)
