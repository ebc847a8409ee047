"""Seeded, stratified parts of a dataset."""

from dataclasses import replace

import numpy as np

from .copies import originals
from .dataset import Dataset
from .errors import DataError
from .inputs import Array, Rows, Signals, numbered

TEST_SHARE = 0.2


def split(dataset: Dataset, seed: int = 0, share: float = TEST_SHARE) -> tuple[Dataset, Dataset]:
    """The training and test parts: the data's own, or else a share of each class held out.

    Both keep the samples' order, and every class keeps a sample to train on. A group stays on one
    side, and so do the copies of a sample.

    Parameters
    ----------
    dataset : Dataset
    seed : int, default=0
        Chooses the samples.
    share : float, default=0.2
        How much to hold out.
    """
    if dataset.test is not None:
        return replace(dataset, test=None), dataset.test
    inputs, labels = dataset.inputs, dataset.labels
    count = max(1, round(share * len(dataset)))
    sizes = np.bincount(labels)
    quotas = np.minimum(_quotas(sizes, count), sizes - 1)
    is_log = isinstance(inputs, Signals) and inputs.starts is not None
    if dataset.groups is not None:
        # A sensor at rest gives equal windows in every recording, and those are no copies.
        firsts = np.arange(len(labels)) if is_log else originals(inputs)
        held = _draw_groups(labels, _joined(dataset.groups, firsts), count, seed)
        kept = ~held
        if not held.any():
            raise DataError(
                "no group can be held out and leave every class something to train on: record "
                "each class in several groups, or give --test"
            )
    elif isinstance(inputs, Signals) and inputs.starts is not None:
        held = _stretches(labels, quotas, seed)
        kept = ~_overlapping(inputs.starts, inputs.starts[held], inputs.values.shape[2])
        if lost := set(labels.tolist()) - set(labels[kept].tolist()):
            raise DataError(
                f"the log of class {dataset.classes[min(lost)]!r} is too short for separate "
                "training and test windows: record more, shorten --window, or give --test"
            )
    else:
        held = _draw(labels, quotas, seed, originals(inputs))
        if not held.any():  # each class is one sample, over and over
            held = _draw(labels, quotas, seed)
        kept = ~held
    if not held.any():
        raise DataError(
            f"{len(dataset)} samples are too few to hold any out: add more, or give --test"
        )
    return dataset[np.flatnonzero(kept)], dataset[np.flatnonzero(held)]


def limit(dataset: Dataset, count: int | None, seed: int = 0) -> Dataset:
    """At most `count` samples, in their order, with the classes in proportion."""
    if count is None or count >= len(dataset):
        return dataset
    if count < 1:
        raise DataError(f"the limit must be at least 1 sample, not {count}")
    sizes = np.bincount(dataset.labels)
    quotas = _quotas(sizes, count)
    for rare in np.flatnonzero((quotas == 0) & (sizes > 0)):
        if quotas.max() > 1:
            quotas[quotas.argmax()] -= 1
            quotas[rare] = 1
    return dataset[np.flatnonzero(_draw(dataset.labels, quotas, seed))]


def _quotas(sizes: Array, total: int) -> Array:
    """Share `total` among the classes; the largest remainders get what is left over."""
    quotas: Array
    quotas, remainders = np.divmod(sizes * total, sizes.sum())
    quotas[np.argsort(-remainders, kind="stable")[: total - quotas.sum()]] += 1
    return quotas


def _random_numbers(count: int, seed: int) -> Array:
    # numpy promises that a bit generator's stream never changes, but not so of its shuffles.
    return np.random.PCG64(seed).random_raw(count)


def _draw(strata: Array, quotas: Array, seed: int, firsts: Array | None = None) -> Array:
    """About its quota of each stratum's samples.

    Samples with the same entry in `firsts`, which is the first of them, are drawn together. Each
    stratum then keeps at least one such bundle.
    """
    order = np.argsort(_random_numbers(len(strata), seed), kind="stable")
    sizes = (
        np.ones(len(strata), np.intp)
        if firsts is None
        else np.bincount(firsts, minlength=len(strata))
    )
    order = order[sizes[order] > 0]
    drawn = np.zeros(len(strata), np.bool_)
    for stratum, quota in enumerate(quotas):
        bundles = order[strata[order] == stratum][: None if firsts is None else -1]
        middles = np.cumsum(sizes[bundles]) - sizes[bundles] / 2
        drawn[bundles[: max(np.searchsorted(middles, quota), min(quota, 1))]] = True
    return drawn if firsts is None else drawn[firsts]


def _draw_groups(labels: Array, firsts: Array, count: int, seed: int) -> Array:
    """About `count` samples in whole groups: class by class, unless a group has several classes."""
    strata = labels if (labels == labels[firsts]).all() else np.zeros_like(labels)
    sizes = np.bincount(strata)
    held = _draw(strata, np.maximum(_quotas(sizes, count), 1), seed, firsts)
    for label in np.setdiff1d(labels[held], labels[~held]):
        held &= firsts != firsts[np.argmax(labels == label)]
    return held


def _joined(groups: Array, firsts: Array) -> Array:
    """The first sample of each one's group, where groups that share a copy count as one."""
    from scipy.sparse import coo_array, csgraph

    names, groups = numbered(groups)
    count = len(names)
    links = coo_array((np.ones(len(groups), np.bool_), (groups, groups[firsts])), (count, count))
    joined = csgraph.connected_components(links, directed=False)[1][groups]
    _, starts, index = np.unique(joined, return_index=True, return_inverse=True)
    return starts[index]


def _stretches(labels: Array, quotas: Array, seed: int) -> Array:
    """Neighbouring windows of each class, since scattered ones would overlap all the rest."""
    drawn = np.zeros(len(labels), np.bool_)
    for label, number in enumerate(_random_numbers(len(quotas), seed).tolist()):
        rows = np.flatnonzero(labels == label)
        first = number % int(len(rows) - quotas[label] + 1)
        drawn[rows[first : first + quotas[label]]] = True
    return drawn


def _overlapping(starts: Rows, others: Rows, window: int) -> Array:
    """Which windows share a row of the log with one of the others, which are sorted."""
    overlaps: Array = np.searchsorted(others, starts + window) > np.searchsorted(
        others, starts - window, "right"
    )
    return overlaps
