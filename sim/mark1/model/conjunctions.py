"""A fast scan for stencils that are plain ANDs of binary S-units and their inverses.

Eight samples share each byte, and every stencil is tested at once.
"""

from functools import lru_cache, reduce
from itertools import product
from operator import iand

import numpy as np
from numpy.typing import NDArray

from mark1.spec import Design

SAMPLE_BITS = 1 << np.arange(8, dtype=np.uint8)
"""The bit of each of a byte's samples."""
_WORKING_BYTES = 1 << 21

Indices = NDArray[np.intp]


def scan_conjunctions(design: Design, pictures: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Each A-unit's values, as (samples / 8, a_units) bytes."""
    padded = np.zeros((-(-len(pictures) // 8) * 8, *design.retina), np.uint8)
    padded[: len(pictures)] = pictures
    lit = np.einsum("nbs,b->ns", padded.reshape(len(padded) // 8, 8, -1), SAMPLE_BITS).T.copy()
    literals = np.concatenate([lit, ~lit])
    taps, groups, windows = _wiring(design)

    pooled = np.zeros((len(design.stencils), design.cell_count, lit.shape[1]), np.uint8)
    # As many windows are tested together as fit the processor's cache.
    together = max(1, _WORKING_BYTES // ((taps.size + groups.size) * lit.shape[1]))
    cells = max(1, together // len(windows))
    for cell, window in product(
        range(0, design.cell_count, cells), range(0, len(windows), together)
    ):
        corners = windows[window : window + together, cell : cell + cells]
        satisfied = reduce(iand, (literals.take(corners[..., None] + t, 0) for t in taps))
        fired = reduce(iand, (satisfied.take(group, 2) for group in groups))
        pooled[:, cell : cell + cells] |= np.bitwise_or.reduce(fired).swapaxes(0, 1)
    return pooled.reshape(design.a_units, -1).T.copy()


@lru_cache(maxsize=8)
def _wiring(design: Design) -> tuple[Indices, Indices, Indices]:
    """Three tables, with a column for each distinct group of taps, each stencil and each cell.

    They hold its taps' offsets among the literals, its groups, and its windows' offsets.
    """
    (rows, columns), (down, across) = design.retina, design.stride
    distinct = dict.fromkeys(group for stencil in design.stencils for group in stencil.groups)
    number = {group: index for index, group in enumerate(distinct)}
    taps = [[(t.dy + rows * (t.coefficient < 0)) * columns + t.dx for t in g] for g in distinct]
    groups = [[number[group] for group in stencil.groups] for stencil in design.stencils]
    spans = (
        np.array_split(range(positions), cells)
        for positions, cells in zip(design.positions, design.cells, strict=True)
    )
    windows = [
        [y * down * columns + x * across for y, x in product(*cell)] for cell in product(*spans)
    ]
    return _table(taps), _table(groups), _table(windows)


def _table(columns: list[list[int]]) -> Indices:
    """Short columns repeat their first entry, which changes neither an AND nor an OR."""
    height = max(map(len, columns))
    return np.array([c + c[:1] * (height - len(c)) for c in columns], np.intp).T.copy()
