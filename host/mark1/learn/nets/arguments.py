"""Checks of what the nets are given."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse

from mark1.spec import Mark1Error
from mark1.spec.errors import check_int


def whole(name: str, value: Any, low: int, high: int) -> int:
    """Python's or NumPy's, within the limits."""
    plain = value.item() if isinstance(value, np.generic) else value
    check_int(name, plain, low, high)
    return int(plain)


def numbers(name: str, values: Any) -> NDArray[np.float64]:
    try:
        array = np.asarray(values.toarray() if issparse(values) else values, np.float64)
    except (TypeError, ValueError) as error:
        raise Mark1Error(f"{name} must be numbers, in rows of one length") from error
    if not np.isfinite(array).all():
        raise Mark1Error(f"{name} must be finite numbers: replace None, NaN and infinity")
    return array


def bit_rows(patterns: ArrayLike) -> NDArray[np.uint8]:
    """A row of bits for each pattern. Their values may be 0 and 1, or -1 and 1."""
    array = numbers("patterns", patterns)
    if array.ndim < 2 or not array.size:
        raise Mark1Error(
            f"the patterns have the shape {array.shape}: give a list of them, even of only one"
        )
    if not (np.isin(array, (0, 1)).all() or np.isin(array, (-1, 1)).all()):
        raise Mark1Error("a pattern's values must be 0 and 1, or -1 and 1: compare with a cut")
    return (array > 0).astype(np.uint8).reshape(len(array), -1)


def visible_units(visible: Iterable[int] | None, values: int, units: int) -> list[int]:
    """The unit for each of a pattern's values."""
    if values > units:
        raise Mark1Error(f"a pattern has {values} values, and the net only {units} units: add some")
    named = range(values) if visible is None else visible if np.iterable(visible) else [visible]
    chosen = [whole("each of visible", unit, 0, units - 1) for unit in named]
    if not len(set(chosen)) == len(chosen) == values:
        raise Mark1Error(f"visible must list {values} distinct units, one for each pattern value")
    return chosen


def blocks(unlinked: Iterable[Any]) -> tuple[tuple[int, int, int, int], ...]:
    """Pairs of ranges, as a design has them."""
    found = []
    for pair in unlinked:
        match pair:
            case (range(step=1) as one, range(step=1) as other):
                found.append((one.start, one.stop, other.start, other.stop))
            case _:
                raise Mark1Error(
                    "unlinked takes pairs of ranges with no step, as [(range(2), range(4, 6))]"
                )
    return tuple(found)
