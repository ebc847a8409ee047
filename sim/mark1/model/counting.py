"""A fast count for stencils that are plain ANDs of binary S-units and their inverses.

The rows of positions in a cell share 64-bit words, so one AND tests them all.
"""

from functools import lru_cache, reduce
from operator import iand

import numpy as np
from numpy.typing import NDArray

from mark1.spec import Design

from .conjunctions import SAMPLE_BITS, Indices

_WORKING_WORDS = 1 << 16


def count_conjunctions(design: Design, pictures: NDArray[np.uint8]) -> NDArray[np.integer]:
    """At how many positions of its cell each A-unit's stencil holds, as (samples, a_units)."""
    taps, (cell_rows, cell_columns) = _taps(design), design.cells
    kind = np.min_scalar_type(design.cell_positions)
    held = np.zeros((len(pictures), len(design.stencils), cell_rows, cell_columns), kind)
    words = -(-len(design.cell_spans(0)[0]) // 64)
    together = max(1, _WORKING_WORDS // (len(design.stencils) * cell_rows * words))
    for first in range(0, len(pictures), together):
        literals = _literals(design, pictures[first : first + together], words)
        for cell, positions in enumerate(design.cell_spans(1)):
            for position in positions:
                seen = (literals.take(own + position * design.stride[1], 0) for own in taps)
                ones = np.bitwise_count(reduce(iand, seen)).sum(1, kind)
                held[first : first + together, ..., cell] += ones.swapaxes(0, 1)
    return held.reshape(len(pictures), design.a_units)


def _literals(design: Design, pictures: NDArray[np.uint8], words: int) -> NDArray[np.uint64]:
    """As (inverted x dy x column, words, samples, cell rows), with a bit for each position."""
    spans, down = design.cell_spans(0), design.stride[0]

    def packed(dy: int, source: NDArray[np.uint8]) -> NDArray[np.uint64]:
        padded = np.zeros((len(source), len(spans), 64 * words, source.shape[2]), np.uint8)
        for cell, rows in enumerate(spans):
            padded[:, cell, : len(rows)] = source[:, dy + rows.start * down :: down][:, : len(rows)]
        octets = np.einsum("nbs,b->ns", padded.reshape(-1, 8, padded[0, 0].size // 8), SAMPLE_BITS)
        by_column = octets.reshape(len(source), len(spans), words, 8, -1).transpose(4, 2, 0, 1, 3)
        found: NDArray[np.uint64] = np.ascontiguousarray(by_column).view(np.uint64)[..., 0]
        return found

    lit = np.concatenate([packed(dy, pictures) for dy in range(design.window[0])])
    inside = packed(0, np.ones((1, design.retina[0], 1), np.uint8))
    return np.concatenate([lit, lit ^ inside])


@lru_cache(maxsize=8)
def _taps(design: Design) -> Indices:
    """Each tap's literal at the first position, as (taps, stencils). Short stencils repeat one."""
    height, columns = design.window[0], design.retina[1]
    most = max(len(stencil.taps) for stencil in design.stencils)
    table = [
        [(dy + height * (coefficient < 0)) * columns + dx for dy, dx, coefficient in taps]
        for taps in ((stencil.taps * most)[:most] for stencil in design.stencils)
    ]
    return np.array(table, np.intp).T.copy()
