"""From readings of sound to rows of levels, in whole numbers. `spec/hearing.py` has the terms."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mark1.spec.hearing import (
    FLOOR_BITS,
    FRACTION_BITS,
    HOP,
    MAX_KERNEL_TAPS,
    ROW_READINGS,
    Band,
)

from ..inputs import Array

_BLOCK_ROWS = 1024


def band_levels(readings: Array, bands: tuple[Band, ...]) -> Array:
    """(rows, bands), for each whole row of the readings. Zeros come before the first."""
    rows, hops = len(readings) // ROW_READINGS, ROW_READINGS // HOP
    padded = np.concatenate([np.zeros(MAX_KERNEL_TAPS, readings.dtype), readings])
    windows = sliding_window_view(padded, MAX_KERNEL_TAPS)[HOP::HOP][: rows * hops]
    kernels, gains = _tables(bands)
    magnitudes = np.empty((rows, len(bands)))
    for at in range(0, rows, _BLOCK_ROWS):
        # Every sum is a whole number that a float holds exactly.
        responses = windows[at * hops : (at + _BLOCK_ROWS) * hops].astype(np.float64) @ kernels
        magnitudes[at : at + _BLOCK_ROWS] = (
            np.abs(responses).reshape(-1, 2 * hops, len(bands)).sum(1)
        )
    # Within an octave, the bits after the leading one stand for the logarithm.
    mantissas, octaves = np.frexp(np.maximum(magnitudes, 1 << FLOOR_BITS))
    levels: Array = (octaves - FLOOR_BITS - 2 + 2 * mantissas) * (1 << FRACTION_BITS) + gains
    return levels.astype(np.int16)


def loudness(levels: Array) -> Array:
    """Of every row but the first and the last."""
    highest = levels.max(1)
    lowest: Array = np.minimum(np.minimum(highest[:-2], highest[1:-1]), highest[2:])
    return lowest


def with_silence(readings: Array, rows: int) -> Array:
    """The readings, and then zeros to the end of their last row and for so many rows more."""
    zeros = -len(readings) % ROW_READINGS + rows * ROW_READINGS
    return np.concatenate([readings, np.zeros(zeros, readings.dtype)])


@lru_cache(maxsize=4)
def _tables(bands: Sequence[Band]) -> tuple[Array, Array]:
    """The kernels as columns, from the oldest reading on, with the cosines first; and the gains."""
    kernels = np.zeros((MAX_KERNEL_TAPS, 2, len(bands)))
    for number, band in enumerate(bands):
        kernels[: len(band.kernels[0]), :, number] = np.transpose(band.kernels)
    return kernels[::-1].reshape(MAX_KERNEL_TAPS, -1), np.array([band.gain for band in bands])
