"""Choosing the samples that a model keeps, and mixing them into later learning."""

import numpy as np

from mark1.backends import Learner, Samples
from mark1.data import Images
from mark1.data.copies import sample_hashes
from mark1.model import epoch_order
from mark1.models.kept_samples import Kept
from mark1.spec import Design

REHEARSED, HELD_OUT = 50, 200
"""The most samples of each class in the two sets. More for rehearsal would drown a new class."""
_MOST_S_UNITS = 1 << 26
_REHEARSED_A_CORRECTION, _MOST_PASSES = 100, 20


def set_aside(design: Design, old: Kept, new: Samples, most: int, seed: int) -> Kept:
    """Up to `most` samples of each class, drawn by the seed.

    New samples take the free places, and then up to half of all. A class's first quarter is never
    given up, so that the first data is remembered however much comes after it.
    """
    most = max(
        2, min(most, _MOST_S_UNITS // (design.classes * design.retina[0] * design.retina[1]))
    )
    keys = np.random.PCG64(seed).random_raw(len(old.labels) + len(new))
    old_rows, new_rows = [], []
    for label in np.union1d(old.labels, new.labels):
        had, offered = np.flatnonzero(old.labels == label), np.flatnonzero(new.labels == label)
        offered = offered[np.argsort(keys[len(old.labels) + offered], kind="stable")]
        new_rows.append(offered[: max(most - len(had), most // 2)])
        first, later = np.split(had, [most // 4])
        later = later[np.argsort(keys[later], kind="stable")]
        old_rows.append(np.append(first, later)[: most - len(new_rows[-1])])
    stay, join = (np.concatenate([np.zeros(0, np.int64), *rows]) for rows in (old_rows, new_rows))
    return Kept(
        np.concatenate([old.pictures[stay], new.pictures[join]]),
        np.append(old.labels[stay], new.labels[join]),
    )


def mixed(kept: Kept, new: Samples) -> Samples:
    """One epoch: the new samples, and then the kept ones, several times beside much new data."""
    count = len(kept.labels)
    rows = np.tile(np.arange(count), min(max(len(new) // max(count, 1), 1), 20))
    pictures = np.concatenate([new.pictures[:], kept.pictures[rows]])
    return Samples(pictures, np.append(new.labels, kept.labels[rows]))


def unseen(held_out: Kept, new: Samples) -> Kept:
    """The held-out samples that are not among the new ones."""
    learned = sample_hashes(Images(new.pictures[:]))
    return held_out.take(~np.isin(sample_hashes(Images(held_out.pictures)), learned))


def rehearse(learner: Learner, kept: Kept, new: Samples, corrections: int, seed: int) -> int:
    """After live learning: passes over the new and the kept samples, until one corrects nothing.

    The work is in proportion to the `corrections` that the new samples caused, so that one sample
    stays quick. Gives the number of further corrections.
    """
    samples = mixed(kept, new)
    pictures, labels = samples.pictures, samples.labels
    budget, total = _REHEARSED_A_CORRECTION * corrections, 0
    for epoch in range(_MOST_PASSES):
        if not len(order := epoch_order(len(labels), seed, epoch)[:budget]):
            break
        corrected = int(learner.learn(pictures[order], labels[order]).corrected.sum())
        budget, total = budget - len(order) if corrected else 0, total + corrected
    return total
