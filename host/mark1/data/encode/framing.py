"""From images of any size, colour and polarity to frames of one size, in whole numbers."""

import numpy as np

from ..inputs import Array

CROP_BORDER = 5
"""A cropped figure gets a border of its size over this, which is how MNIST's digits lie."""


def resample(images: Array, size: tuple[int, int]) -> Array:
    """Each pixel is the mean, rounded half up, of a box of the image's.

    Along an axis of n pixels, box i of m starts at i * n // m and ends where the next starts,
    but holds at least one pixel.
    """
    if images.shape[1:3] == size:
        return images
    sums, sides = images, []
    for axis, count in enumerate(size, 1):
        edges = np.arange(count + 1) * images.shape[axis] // count
        sums = np.add.reduceat(sums, edges[:-1], axis, np.uint32)
        sides.append(np.diff(edges).clip(1))
    areas = np.outer(*sides).astype(np.uint32).reshape(size + (1,) * (images.ndim - 3))
    means: Array = ((sums + areas // 2) // areas).astype(np.uint8)
    return means


def border(images: Array) -> Array:
    """The pixels around the edge, as (samples, pixels)."""
    edge = np.ones(images.shape[1:3], np.bool_)
    edge[1:-1, 1:-1] = False
    return images[:, edge]


def ink(images: Array, stretch: bool = True) -> Array:
    """Light figures on a dark ground.

    Of a colour image, take the first channel with the widest range. Invert an image whose border
    is on average lighter than the middle of its range. To stretch it, map that range to 0..255,
    rounding down.
    """
    if images.ndim == 4:
        planes = np.ascontiguousarray(images.transpose(0, 3, 1, 2))
        images = planes[np.arange(len(images)), np.ptp(planes, (2, 3)).argmax(1)]
    lows, highs = images.min((1, 2)), images.max((1, 2))
    edge = border(images)
    light = 2 * edge.sum(1, np.int64) > (lows.astype(np.int64) + highs) * edge.shape[1]
    figures = images.copy()
    figures[light] = 255 - figures[light]
    if stretch:
        faint = np.flatnonzero(highs - lows < 255)
        grounds = np.where(light, 255 - highs, lows)[faint, None, None]
        ranges = (highs - lows)[faint, None, None].clip(1)
        figures[faint] = (figures[faint] - grounds) * np.uint16(255) // ranges
    return figures


def cropped(figure: Array) -> Array:
    """One stretched figure's box of pixels above 127, centred on a black square with a border."""
    lit = figure > 127
    rows, columns = np.flatnonzero(lit.any(1)), np.flatnonzero(lit.any(0))
    if not len(rows):
        return figure
    box = figure[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    side = max(box.shape) + 2 * -(-max(box.shape) // CROP_BORDER)
    top, left = ((side - length) // 2 for length in box.shape)
    square = np.zeros((side, side), np.uint8)
    square[top : top + box.shape[0], left : left + box.shape[1]] = box
    return square
