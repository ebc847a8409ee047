"""A quick estimate of how well a design would learn some pictures, to choose between encodings."""

import numpy as np

from mark1.spec import Design
from mark1.spec.arrays import Pictures

from ..inputs import Array

_STENCILS = 192


def probe(design: Design, pictures: Pictures, labels: Array) -> tuple[float, float]:
    """A loss from 0 to about 1, and the share of A-units that are active, for binary stencils.

    The loss is the leave-one-out error of a ridge regression on the first stencils' A-units.
    """
    lit = np.packbits(np.ascontiguousarray(pictures.transpose(1, 2, 0)), axis=2)
    planes = {True: lit, False: ~lit}
    (rows, columns), (down, across) = design.positions, design.stride
    pooled = []
    for stencil in design.stencils[:_STENCILS]:
        seen = [planes[c > 0][y::down, x::across][:rows, :columns] for y, x, c in stencil.taps]
        fired = np.bitwise_and.reduce(seen)
        for axis in (0, 1):
            fired = np.bitwise_or.reduceat(fired, [s.start for s in design.cell_spans(axis)], axis)
        pooled.append(fired.reshape(design.cell_count, -1))
    units = np.unpackbits(np.concatenate(pooled), axis=1, count=len(pictures)).astype(np.float32)

    kernel = (units.T @ units + 1).astype(np.float64)
    inverse = np.linalg.inv(kernel + np.eye(len(kernel)) * kernel.diagonal().mean() / 4)
    targets = (labels[:, None] == np.unique(labels)).astype(np.float64)
    targets -= targets.mean(0)
    residuals = inverse @ targets / inverse.diagonal()[:, None]
    return float((residuals**2).sum() / max((targets**2).sum(), 1e-9)), float(units.mean())
