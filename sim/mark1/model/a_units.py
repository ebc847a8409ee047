"""From pictures to A-values, many pictures at a time.

Samples run along the last axis of every array here, so that numpy's inner loops are long.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mark1.spec import Design, Stencil, Tap

from .conjunctions import SAMPLE_BITS, scan_conjunctions
from .counting import count_conjunctions
from .curves import a_unit_value

BLOCK_SAMPLES = 16
"""Samples that are scored together. A multiple of 8; more would slow each correction."""
_BATCH_BYTES = 1 << 25
_BATCH_SAMPLES = 2048
_POOL_BYTES = 1 << 16

Plane = NDArray[np.integer]
"""Values at each window position, as (rows, columns, samples)."""


def a_values(design: Design, pictures: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The value of every A-unit for every picture, as (samples, a_units).

    Parameters
    ----------
    design : Design
        The stencils, cells and activation.
    pictures : ndarray of shape (samples, rows, columns)
        S-values.
    """
    values, done = np.empty((len(pictures), design.a_units), np.uint8), 0
    for block in a_value_blocks(design, pictures):
        values[done : done + len(block)] = block
        done += len(block)
    return values


def a_value_blocks(design: Design, pictures: NDArray[np.uint8]) -> Iterator[NDArray[np.uint8]]:
    """The same for BLOCK_SAMPLES pictures at a time, in bounded memory."""
    size = min(_BATCH_SAMPLES, _BATCH_BYTES // design.a_units // 8 * 8)
    for first in range(0, len(pictures), size):
        batch = pictures[first : first + size]
        starts = range(0, len(batch), BLOCK_SAMPLES)
        if design.counts:
            values = (tallies(design, batch) >= np.array(design.unit_counts)).view(np.uint8)
            yield from (values[start : start + BLOCK_SAMPLES] for start in starts)
        elif design.is_conjunctive:
            packed = scan_conjunctions(design, batch)[:, None]
            for start in starts:
                active = packed[start // 8 :][: BLOCK_SAMPLES // 8] & SAMPLE_BITS[:, None] != 0
                yield active.reshape(-1, design.a_units)[: len(batch) - start].view(np.uint8)
        else:
            values = _scan(design, batch, np.maximum, np.dtype(np.uint8))
            yield from (values[start : start + BLOCK_SAMPLES] for start in starts)


def tallies(design: Design, pictures: NDArray[np.uint8]) -> NDArray[np.integer]:
    """At how many positions of its cell each 1-bit A-unit's stencil holds: (samples, a_units)."""
    if design.is_conjunctive:
        return count_conjunctions(design, pictures)
    return _scan(design, pictures, np.add, np.min_scalar_type(design.cell_positions))


def _under(design: Design, s_units: NDArray[np.integer], tap: Tap) -> NDArray[np.integer]:
    """What a tap sees at each window position."""
    (rows, columns), (down, across) = design.positions, design.stride
    return s_units[
        tap.dy : tap.dy + rows * down : down, tap.dx : tap.dx + columns * across : across
    ]


def _pool(
    design: Design, planes: Iterator[Plane], join: np.ufunc, kind: np.dtype[Any]
) -> NDArray[Any]:
    """Each stencil's plane, joined over each cell, as (samples, a_units)."""
    units = []
    for plane in planes:
        # Small planes go together, or numpy's overhead would be all that a single picture costs.
        more = list(islice(planes, _POOL_BYTES // plane.nbytes))
        values = np.stack([plane, *more]) if more else plane[None]
        for axis, positions, cells in zip((1, 2), design.positions, design.cells, strict=True):
            size, larger = divmod(positions, cells)
            parts = np.split(values, [larger * (size + 1)], axis)
            pooled = [
                join.reduce(p.reshape(*p.shape[:axis], -1, n, *p.shape[axis + 1 :]), axis + 1)
                for p, n in zip(parts, (size + 1, size), strict=True)
                if p.size
            ]
            values = np.concatenate(pooled, axis)
        units.append(values.reshape(-1, values.shape[3]))
    return np.ascontiguousarray(np.concatenate(units).T, kind)


def _scan(
    design: Design, pictures: NDArray[np.uint8], join: np.ufunc, kind: np.dtype[Any]
) -> NDArray[Any]:
    """The definition: drive, activation, and the maximum or the sum over each cell."""
    s_units = np.ascontiguousarray(pictures.transpose(1, 2, 0), np.uint8)
    reach = max(
        abs(s.threshold) + (sum(abs(tap.coefficient) for tap in s.taps) << design.s_bits)
        for s in design.stencils
    )
    signed = s_units.astype(np.min_scalar_type(-reach - 1))

    def values(stencil: Stencil) -> Plane:
        excess = np.full((*design.positions, signed.shape[2]), -stencil.threshold, signed.dtype)
        for tap in stencil.taps:
            excess += tap.coefficient * _under(design, signed, tap)
        return a_unit_value(design.activation, excess)

    return _pool(design, map(values, design.stencils), join, kind)
