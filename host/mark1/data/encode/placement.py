"""Where the figure lay in the training images, and moving another image's figure there."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..inputs import Array


@dataclass(frozen=True)
class Placement:
    """A figure is the pixels above `level`, in an image that is light on dark and stretched.

    Its extent is the share of the image's height or width that it spans, whichever is more. Its
    drift is how far its centre is from the middle, as a share of the side.
    """

    level: int
    extent: float
    """The usual one."""
    extents: tuple[float, float]
    drift: float
    """A figure within these bounds is left as it is."""
    by_mass: bool
    """Whether the centre is that of the ink, as in MNIST, or that of the figure's box."""

    def __post_init__(self) -> None:
        if not 0.1 <= self.extent <= 1:
            raise ValueError("its figures' extent is out of range")

    @classmethod
    def of(cls, figures: Array, level: int) -> Self | None:
        """None if they differ in size or place, which may then be what tells the classes apart."""
        figures = figures[(figures > level).any((1, 2))]
        if not len(figures):
            return None
        extents = _extents(figures, level)
        by_box, by_mass = (_drifts(figures, level, by_mass) for by_mass in (False, True))
        drifts = min(by_box, by_mass, key=np.mean)
        low, usual, high = np.quantile(extents, [0.05, 0.5, 0.95]).tolist()
        if low < max(0.1, 0.7 * high) or np.quantile(drifts, 0.95) > 0.1:
            return None
        bounds = 0.75 * float(extents.min()), 1.15 * float(extents.max())
        return cls(level, usual, bounds, float(drifts.max()) + 0.06, drifts is by_mass)

    def misplaced(self, figures: Array) -> Array:
        extents = _extents(figures, self.level)
        strays = (extents < self.extents[0]) | (extents > self.extents[1])
        strays |= _drifts(figures, self.level, self.by_mass) > self.drift
        return np.asarray(strays & (figures > self.level).any((1, 2)))

    def placed(self, figure: Array, shape: tuple[int, int]) -> Array:
        """One figure, at the usual extent in the middle of an image with those proportions."""
        spans = [_span(figure[None], self.level, axis) for axis in (0, 1)]
        scale = max(
            float(end[0] - start[0]) / n for (start, end), n in zip(spans, shape, strict=True)
        )
        sides = [max(1, round(scale / self.extent * n)) for n in shape]
        centre = _centres(figure[None], self.level, self.by_mass)[0]
        top, left = (round(c - side / 2) + side for c, side in zip(centre, sides, strict=True))
        padded = np.pad(figure, [(side, side) for side in sides])
        return padded[top : top + sides[0], left : left + sides[1]]


def _span(figures: Array, level: int, axis: int) -> tuple[Array, Array]:
    """Each figure's first row or column, and one past its last."""
    lit = figures.max(2 - axis) > level
    return lit.argmax(1), lit.shape[1] - lit[:, ::-1].argmax(1)


def _extents(figures: Array, level: int) -> Array:
    shares = [
        np.subtract(*_span(figures, level, axis)[::-1]) / figures.shape[1 + axis] for axis in (0, 1)
    ]
    return np.asarray(np.maximum(*shares))


def _centres(figures: Array, level: int, by_mass: bool) -> Array:
    if not by_mass:
        return np.stack([np.add(*_span(figures, level, axis)) / 2 for axis in (0, 1)], 1)
    lit = figures > level
    masses = [lit.sum(2 - axis) for axis in (0, 1)]
    return np.stack([m @ (np.arange(m.shape[1]) + 0.5) / m.sum(1).clip(1) for m in masses], 1)


def _drifts(figures: Array, level: int, by_mass: bool) -> Array:
    return np.asarray(np.abs(_centres(figures, level, by_mass) / figures.shape[1:] - 0.5).max(1))
