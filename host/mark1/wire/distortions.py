"""Small random moves of images, so that the wiring learns shapes and not the samples' pixels."""

import numpy as np

from mark1.spec.arrays import Pictures

_MAPS = 1024
_SHIFT, _TURN, _STRAIN = 1 / 28, 0.12, 0.1
"""Standard deviations at strength 1: a share of the side, radians, and a share of any length."""


class Distortions:
    """A bank of affine maps. Each S-unit takes its nearest source's value, so levels stay whole."""

    def __init__(self, retina: tuple[int, int], strength: float, rng: np.random.Generator) -> None:
        self._rng = rng
        sides = np.array(retina)[:, None]
        centre = (sides - 1) / 2
        turns = rng.normal(0, strength * _TURN, _MAPS)
        matrices = np.array([[np.cos(turns), -np.sin(turns)], [np.sin(turns), np.cos(turns)]]).T
        matrices += rng.normal(0, strength * _STRAIN, matrices.shape)
        shifts = rng.normal(0, strength * _SHIFT, (_MAPS, 2, 1)) * sides
        targets = np.indices(retina).reshape(2, -1) - centre
        self._sources = np.empty((_MAPS, targets.shape[1]), np.int32)
        for sources, matrix, shift in zip(self._sources, matrices, shifts, strict=True):
            ys, xs = np.rint(matrix @ targets + centre + shift).astype(np.int64)
            sources[:] = np.ravel_multi_index((ys, xs), retina, mode="clip")

    def __call__(self, pictures: Pictures) -> Pictures:
        sources = self._sources[self._rng.integers(_MAPS, size=len(pictures))]
        moved = np.take_along_axis(pictures.reshape(len(pictures), -1), sources, 1)
        return moved.reshape(pictures.shape)
