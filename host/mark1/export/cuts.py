"""The raw inputs at which an encoder's levels rise.

Each level only ever rises with its input, so those inputs are found by asking the Python encoder.
Gateware and C that compare with them are exact, and need no floating-point arithmetic. A cut is
the key (see `Number.keys`) of the highest number that does not reach its level.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mark1.data import Framing, ImageEncoder, Images, LevelEncoder, TableEncoder
from mark1.data.inputs import Array

from .raw import RawFormat


def numbers_of(raw: RawFormat, keys: Array) -> Array:
    if not raw.number.is_float:
        return keys.astype(raw.dtype)
    magnitudes = np.abs(keys).astype(f"<i{raw.dtype.itemsize}").view(raw.dtype)
    return np.where(keys < 0, -magnitudes, magnitudes)


def column_cuts(raw: RawFormat, encoder: TableEncoder) -> Array:
    """One for each test. That of a category is its number."""
    codes = {
        column: {c: n for n, c in enumerate(known)} for column, known in raw.categories.items()
    }
    limits = np.array(
        [
            codes[column][str(value)] if column in codes else math.inf if value is None else value
            for column, value, _, _ in encoder.tests
        ],
        np.float64,
    )
    return _last_keys(raw, limits.shape, lambda numbers: numbers > limits)


def level_cuts(raw: RawFormat, encoder: LevelEncoder) -> Array:
    """(inputs, levels above 0)"""
    below = np.arange((1 << encoder.s_bits) - 1)[:, None]
    return _last_keys(
        raw, (len(below), raw.count), lambda rows: raw.encode(rows).reshape(rows.shape) > below
    ).T


def grey_cuts(raw: RawFormat, encoder: ImageEncoder) -> Array:
    """One for each grey from 1 to 255."""
    scaler = replace(encoder, size=(1, 255), framing=Framing.PLAIN, shape=None)
    return _last_keys(
        raw, (1, 1, 255), lambda pixels: next(scaler.frames(Images(pixels))) > np.arange(255)
    ).ravel()


def _last_keys(raw: RawFormat, shape: tuple[int, ...], passes: Callable[[Array], Array]) -> Array:
    """By bisection, for many tests at once: the key of the highest number that fails each."""
    failing, passing = (
        np.full(shape, raw.number.keys[0] - 1),
        np.full(shape, raw.number.keys[-1] + 1),
    )
    while (undecided := failing + 1 < passing).any():
        middle = (failing >> 1) + (passing >> 1) + (failing & passing & 1)
        with np.errstate(over="ignore", invalid="ignore"):
            passed = passes(numbers_of(raw, middle))
        passing = np.where(undecided & passed, middle, passing)
        failing = np.where(undecided & ~passed, middle, failing)
    return failing
