"""Cutting a log, a table with a row for each time step, into windows."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..errors import DataError, check_size, listed
from ..inputs import Array, Signals, Table, is_text

_CLOCK = re.compile(r"(t|time|timestamp|seconds?|secs?|ms|millis|micros)($|[\W_])", re.IGNORECASE)


def channels_of(log: Table) -> tuple[Table, tuple[str, ...]]:
    """The log without its words, clocks and counters, and a note on them."""
    kept = {
        name: column
        for name, column in zip(log.names, log.columns, strict=True)
        if not is_text(column) and name not in log.identifiers and not _is_clock(name, column)
    }
    if not kept:
        raise DataError(
            f"the log has no column of readings, only {listed(log.names)}: add a column of "
            "numbers for each channel, or leave --window out"
        )
    others = [name for name in log.names if name not in kept]
    notes = (f"Left out {listed(others)}: times and words are not channels.",) if others else ()
    return replace(log, names=tuple(kept), columns=tuple(kept.values())), notes


def _is_clock(name: str, column: Array) -> bool:
    steps = np.diff(column[np.isfinite(column)])
    if len(steps) < 2:
        return False
    # A clock may start again with each recording.
    rising = bool((steps >= 0).mean() > 0.9 and steps.max() > 0)
    return bool((steps > 0).all()) or (rising and bool(_CLOCK.match(name)))


def cut_windows(
    log: Table, labels: Array | None, window: int, hop: int
) -> tuple[Signals, tuple[str, ...]]:
    """A window every `hop` rows. With labels, windows start afresh wherever the label changes."""
    if window < 2 or hop < 1:
        raise DataError(f"--window must be at least 2 and --hop at least 1, not {window} and {hop}")
    changes = [] if labels is None else (np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist()
    runs = [run for run in pairwise([0, *changes, len(log)]) if labels is None or labels[run[0]]]
    starts = np.concatenate([np.arange(first, end - window + 1, hop) for first, end in runs])
    if not len(starts):
        longest = max(end - first for first, end in runs)
        rows = "rows" if labels is None else "rows in a run with one label"
        raise DataError(
            f"the log has at most {longest} {rows}, and a window takes {window}: "
            "give a longer log, or train with a shorter --window"
        )
    notes: tuple[str, ...] = ()
    if labels is not None and (short := set(labels) - set(labels[starts]) - {""}):
        notes = (f"Left out {listed(sorted(short))}: no run of theirs is {window} rows long.",)
    check_size(f"the log, cut with a hop of {hop},", len(starts) * window * len(log.names) * 8)
    readings = hold_gaps(np.stack(log.columns))
    values = sliding_window_view(readings, window, axis=1).transpose(1, 0, 2)[starts]
    return Signals(values, log.names, log.named, log.label, hop, starts), notes


def hold_gaps(values: Array) -> Array:
    """Fill missing readings along the last axis with the one before, or else the first one."""
    known = np.isfinite(values)
    if known.all():
        return values
    steps = np.where(known, np.arange(values.shape[-1]), known.argmax(-1, keepdims=True))
    held = np.take_along_axis(values, np.maximum.accumulate(steps, -1), -1)
    return np.where(np.isfinite(held), held, 0)
