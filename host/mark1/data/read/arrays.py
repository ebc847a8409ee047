"""Inputs from arrays and data frames in memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import DataError
from ..inputs import Array, Images, Inputs, Signals
from .cells import TEXT, Cells
from .logs import gap_notes, hold_gaps
from .numbers import cell_text
from .raw import RawPart, RawTable, TableChoices
from .tables import read_table

IN_MEMORY = "the data"
"""What messages call a table that is an array or a data frame."""
_COLOUR_AXES = (1, 3, 4)
_SHAPES = (
    "(samples, columns) for a table, (samples, rows, columns) or (samples, rows, columns, 3) for "
    "images, or (samples, channels, time) for signals"
)


def as_inputs(data: Any, kind: type[Inputs] | None = None) -> Inputs:
    """An array or a data frame as inputs to derive an encoder from.

    Parameters
    ----------
    data : array-like or data frame
        A data frame or a 2-D array is a table. A frame's identifiers are left out.
    kind : Images or Signals, optional
        Settles what an array of three axes is.
    """
    samples = read_array(data, kind).samples
    if not isinstance(samples, RawTable):
        return samples
    return read_table(
        samples, np.zeros(len(samples.columns[0].raw)), TableChoices(), find_leaks=samples.named
    ).inputs


def read_array(data: Any, kind: type[Inputs] | None = None) -> RawPart:
    if isinstance(data, Inputs | RawTable):
        return RawPart(data)
    if hasattr(data, "columns"):
        return RawPart(_frame_table(data))
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise DataError(f"the samples differ in shape: give {_SHAPES}") from error
    if not array.size or not 2 <= array.ndim <= 4:
        raise DataError(f"the data has the shape {array.shape}: give {_SHAPES}")
    if array.ndim == 2 and kind is Signals:
        array = array[:, None]
    if array.ndim == 2:
        names = tuple(f"column {number + 1}" for number in range(array.shape[1]))
        return RawPart(_table(names, list(array.T), named=False))
    if array.dtype.kind not in "biuf":
        raise DataError(f"images and signals must be real numbers, not {array.dtype}")
    if array.ndim == 4:
        return RawPart(_images(_channels_last(array)))
    if kind is Images or (kind is None and not _is_signal(array)):
        return RawPart(_images(array))
    _, channels, steps = array.shape
    notes, shape = list[str](), f"The shape {array.shape} is read as"
    # Many channels and few steps are far more likely to be (samples, time, channels).
    if channels >= 4 * steps and steps <= 16:
        array = array.transpose(0, 2, 1)
        notes.append(f"{shape} (samples, time, channels).")
    elif channels > steps:
        notes.append(f"{shape} (samples, channels, time). If time is second, swap the last two.")
    return RawPart(Signals(hold_gaps(array)), None, (*notes, *gap_notes(array)))


def _is_signal(array: Array) -> bool:
    short, long = sorted(array.shape[1:])
    if array.dtype in (np.uint8, np.bool_) and short >= 16:
        return False
    return long >= 3 * short or (long >= 1.5 * short and bool(short < 8 or array.min() < 0))


def _channels_last(array: Array) -> Array:
    if array.shape[3] not in _COLOUR_AXES:
        if array.shape[1] not in _COLOUR_AXES:
            raise DataError(f"the data has the shape {array.shape}: give {_SHAPES}")
        array = array.transpose(0, 2, 3, 1)
    return array[..., 0] if array.shape[3] == 1 else array[..., :3]


def _images(pixels: Array) -> Images:
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise DataError("some pixels are NaN or infinite: fill them in, or remove those images")
    return Images(pixels.astype(np.uint8) if pixels.dtype == np.bool_ else pixels)


def _frame_table(frame: Any) -> RawTable:
    names = tuple(map(str, frame.columns))
    columns = [np.asarray(frame[name]) for name in frame.columns]
    if not names or not len(columns[0]):
        raise DataError("the data frame is empty: give a row for each sample")
    if len(set(names)) < len(names):
        raise DataError("the data frame has two columns of one name: rename one")
    named = all(isinstance(name, str) for name in frame.columns)
    table = _table(names, columns, named)
    for cells, name in zip(table.columns, frame.columns, strict=True):
        cells.categorical = str(frame[name].dtype).lower().startswith("categor")
    return table


def _table(names: tuple[str, ...], columns: list[Array], named: bool) -> RawTable:
    def raw(values: Array) -> Array:
        if values.dtype.kind == "c":
            raise DataError("complex numbers cannot be inputs: give their parts as columns")
        if values.dtype.kind in "biuf":
            return values.astype(np.float64, copy=False)
        if values.dtype.kind == "m":
            return values / np.timedelta64(1, "s")
        cells = values.astype(str) if values.dtype.kind in "SM" else values
        return np.array([cell_text(cell).strip() for cell in cells.tolist()], TEXT)

    cells = (
        Cells(name, raw(values), lambda row: f"row {row + 1}")
        for name, values in zip(names, columns, strict=True)
    )
    return RawTable(IN_MEMORY, list(cells), named)


class _Frame(dict[Any, Array]):
    """A copy of a data frame's columns, which `as_inputs` reads as it would the frame."""

    @property
    def columns(self) -> list[Any]:
        return list(self)


def joined_rows(batches: Sequence[Any]) -> Any:
    """A copy of the batches' rows as one. If the first is a data frame, it keeps those columns."""
    if not hasattr(first := batches[0], "columns"):
        return np.concatenate(batches)

    def column(at: int) -> Array:
        parts = [
            np.asarray(b[b.columns[at]]) if hasattr(b, "columns") else b[:, at] for b in batches
        ]
        alike = len({part.dtype.kind for part in parts}) == 1
        return np.concatenate(parts, dtype=None if alike else object)

    return _Frame({name: column(at) for at, name in enumerate(first.columns)})
