"""Samples' weights, as how often each is drawn in an epoch."""

import numpy as np

from .inputs import Array, Rows

_MOST_DRAWS = 10
"""An epoch has at most this many draws for each sample, on average."""


def balanced(labels: Array) -> Array:
    """Weights that give every class the same total."""
    return np.asarray(1 / np.bincount(labels)[labels])


def draws(weights: Array) -> Rows:
    """Each row, in order, as often as its weight. The lightest comes once, if the limit allows."""
    counts = weights / weights[weights > 0].min()
    counts *= min(1, _MOST_DRAWS * len(counts) / counts.sum())
    return np.repeat(np.arange(len(counts)), whole_counts(counts)[0])


def whole_counts(counts: Array, carried: float = 0.5) -> tuple[Array, float]:
    """Fractions of a draw are carried over to the next sample. Also gives what is left of them."""
    totals = carried + np.cumsum(counts)
    return np.diff(np.floor(totals), prepend=0).astype(np.intp), float(totals[-1] % 1)
