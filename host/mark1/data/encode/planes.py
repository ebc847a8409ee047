"""From frames of grey values, or of colours, to their planes."""

from collections.abc import Sequence

import numpy as np

from mark1.spec import Plane
from mark1.spec.arrays import Pictures

from ..inputs import Array


def compared(plane: Plane, frames: Array) -> Array:
    """What a plane compares with its cuts, for (samples, rows, columns) with or without colour."""
    x = frames
    if frames.ndim == 4 or sum(plane.mix) != 4:
        colours = np.moveaxis(frames, 3, 0) if frames.ndim == 4 else [frames] * 3
        red, green, blue = (c * np.int16(m) for c, m in zip(colours, plane.mix, strict=True))
        x = (red + green + blue) >> 2
    if not plane.is_edge:
        return x
    down, across = (
        (np.arange(length) + step).clip(0, length - 1)
        for length, step in zip(x.shape[1:], plane.offset, strict=True)
    )
    difference: Array = np.subtract(x, x.take(down, 1).take(across, 2), dtype=np.int16)
    return difference


def lay_planes(planes: Sequence[Plane], frames: Array, *, side_by_side: bool = True) -> Pictures:
    """Each place's planes lie side by side in its row, or else each has a row of its own."""
    levels = [
        x > plane.cuts[0] if len(plane.cuts) == 1 else np.searchsorted(plane.cuts, x)
        for plane in planes
        for x in [compared(plane, frames)]
    ]
    laid = np.stack(levels, 3 if side_by_side else 2, dtype=np.uint8, casting="unsafe")
    count, rows, columns = frames.shape[:3]
    down, across = (1, len(planes)) if side_by_side else (len(planes), 1)
    return laid.reshape(count, rows * down, columns * across)
