"""From tables to signals: a log is cut into windows, and a series lies along a row."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..errors import DataError, check_size, listed
from ..inputs import Array, Signals, Table, is_missing, is_text, is_whole
from ..schema import Role

_SERIES_COLUMNS = 24


def cut_windows(
    log: Table, labels: Array | None, files: Array | None
) -> tuple[Signals, tuple[str, ...]]:
    """A window every `hop` rows. They start afresh with each recording and each label."""
    schema = log.schema
    window, hop = schema.window or 0, schema.hop or 0
    ends = _recording_ends(log, files)
    notes = [f"The log holds {ends.sum() + 1:,} recordings. No window spans two."] * bool(
        ends.any()
    )
    recordings = [0, *(np.flatnonzero(ends) + 1).tolist(), len(log)]
    if labels is not None:
        ends = ends | (labels[1:] != labels[:-1])
    runs = list(pairwise([0, *(np.flatnonzero(ends) + 1).tolist(), len(log)]))
    runs = [run for run in runs if labels is None or labels[run[0]] != ""]
    starts = np.concatenate([np.arange(first, end - window + 1, hop) for first, end in runs])
    run_of = "in one recording" if labels is None else "in a run with one label and one recording"
    if not len(starts):
        dividers = [c.name for c in schema.columns if c.role in (Role.CLOCK, Role.RECORDING)]
        raise DataError(
            f"the log has at most {max(end - first for first, end in runs)} rows {run_of}, and a "
            f"window takes {window}: give a longer log, or train with a shorter --window"
            + f". Recordings end by {listed(dividers)}; --ignore a column that should not end them"
            * bool(recordings[2:] and dividers)
        )
    lengths = np.diff(runs)[:, 0]
    if short := int(lengths[lengths < window].sum()):
        notes.append(
            f"Left out {short:,} of {len(log):,} rows: they are not {run_of} that is "
            f"{window} rows long. A shorter --window would take them."
        )
    if over := int(((lengths[lengths >= window] - window) % hop).sum()):
        notes.append(f"Left out {over:,} row(s) that remain after the last window of a run.")
    if labels is not None and (lost := {labels[first] for first, _ in runs} - set(labels[starts])):
        notes.append(f"Left out {listed(sorted(lost))}: no run of theirs is {window} rows long.")
    check_size(f"the log, cut with a hop of {hop},", len(starts) * window * len(log.used) * 8)
    readings = _readings(log)
    if labels is not None:
        notes += _lasting_notes(log, window)
    notes += gap_notes(readings, [schema.names[at] for at in schema.inputs])
    if not np.isfinite(readings).all():
        readings = np.hstack([hold_gaps(readings[:, a:b]) for a, b in pairwise(recordings)])
    values = sliding_window_view(readings, window, axis=1).transpose(1, 0, 2)[starts]
    return Signals(values, schema, starts), tuple(notes)


def _lasting_notes(log: Table, window: int) -> list[str]:
    lasting = [
        log.schema.names[at]
        for at, cells in zip(log.schema.inputs, log.used, strict=True)
        if is_whole(cells) and 0 < np.count_nonzero(np.diff(cells)) * window < len(cells)
    ]
    note = f"{listed(lasting)} seldom changes. If it numbers people or recordings, give --group."
    return [note] * bool(lasting)


def _recording_ends(log: Table, files: Array | None) -> Array:
    """Between each row and the next: whether another recording starts."""
    ends = np.zeros(len(log) - 1, np.bool_) if files is None else np.diff(files) != 0
    for column, cells in zip(log.schema.columns, log.columns, strict=True):
        filled = np.flatnonzero(~is_missing(cells))
        before, after = cells[filled[:-1]], cells[filled[1:]]
        if column.role is Role.RECORDING:
            ends[filled[1:][after != before] - 1] = True
        elif column.role is Role.CLOCK:
            steps = after - before
            usual = np.median(steps[steps != 0]) if steps.any() else 0
            ticks = steps / (usual or np.inf) / np.diff(filled)
            # Jitter may put a row a few ticks out of order.
            cut = (ticks < -5) | (ticks > max(10, log.schema.window or 0))
            ends[filled[1:][cut] - 1] = True
    return ends


def rows_as_signals(table: Table) -> tuple[Signals, tuple[str, ...]]:
    values = _readings(table).T[:, None]
    return Signals(hold_gaps(values), table.schema), gap_notes(values)


def series_notes(table: Table) -> tuple[str, ...]:
    """Advice for a table whose rows are smooth curves, as a signal's would be."""
    if len(table.used) < _SERIES_COLUMNS or any(map(is_text, table.used)):
        return ()
    rows = np.nan_to_num(np.stack([column[:200] for column in table.used], 1), posinf=0, neginf=0)
    rows = rows.clip(-1e100, 1e100)
    rows -= rows.mean(0)
    smooth = np.square(np.diff(rows)).mean() < 0.5 * rows.var(1).mean()
    note = "Each row looks like a curve. If its columns are time steps, --series learns it better."
    return (note,) if smooth else ()


def _readings(table: Table) -> Array:
    for at in table.schema.inputs:
        if is_text(table.columns[at]):
            raise DataError(
                f"{table.schema.names[at]!r} holds words, not readings: leave out --use"
            )
    return np.stack(table.used)


def gap_notes(values: Array, names: list[str] | None = None) -> tuple[str, ...]:
    """On readings that `hold_gaps` makes up. The last axis is time, and the one before channels."""
    gaps = ~np.isfinite(values)
    if not gaps.any():
        return ()
    empty = np.flatnonzero(gaps.all(-1).reshape(-1, values.shape[-2]).any(0))
    channels = [names[at] if names else f"channel {at + 1}" for at in empty]
    note = f"{gaps.sum():,} missing reading(s) repeat the one before."
    return (note + f" Empty channels are read as 0: {listed(channels)}." * bool(channels),)


def hold_gaps(values: Array) -> Array:
    """Fill missing readings along the last axis with the one before, or else the first one."""
    known = np.isfinite(values)
    if known.all():
        return values
    steps = np.where(known, np.arange(values.shape[-1]), known.argmax(-1, keepdims=True))
    held = np.take_along_axis(values, np.maximum.accumulate(steps, -1), -1)
    return np.where(np.isfinite(held), held, 0)
