"""Copies of a sample, which flatter a score if they are on both sides of a split."""

import numpy as np

from .inputs import Array, Images, Inputs, Sounds, Table, is_text, numbered

_ODD = np.uint64(0x9E3779B97F4A7C15)


def sample_hashes(inputs: Inputs) -> Array:
    """64 bits for each sample's inputs, to be compared within this process."""
    if not isinstance(inputs, Table):
        if isinstance(inputs, Sounds):
            samples = inputs.clips
        else:
            samples = inputs.pixels if isinstance(inputs, Images) else inputs.values
        return np.fromiter((hash(sample.tobytes()) for sample in samples), np.int64, len(samples))
    hashes = np.zeros(len(inputs), np.uint64)
    for column in inputs.used:
        if is_text(column):
            hashes ^= np.fromiter(map(hash, column), np.int64, len(column)).view(np.uint64)
        else:
            hashes ^= np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64)
        for _ in range(2):
            hashes = (hashes ^ hashes >> np.uint64(32)) * _ODD
    return hashes


def originals(inputs: Inputs) -> Array:
    """For each sample, the first of which it is a copy, or else itself.

    In a table of few possible rows, such as a truth table, equal rows come about by chance. Those
    are separate observations, and new data will have them too.
    """
    _, firsts, index = np.unique(sample_hashes(inputs), return_index=True, return_inverse=True)
    if not isinstance(inputs, Table) or len(firsts) == len(inputs):
        return firsts[index]
    expected = np.full(len(inputs), float(len(inputs)))
    for column in inputs.used:
        values = numbered(column)[1]
        expected *= np.bincount(values)[values] / len(inputs)
    return np.where(expected < 1, firsts[index], np.arange(len(inputs)))


def count_shared(train: Inputs, test: Inputs) -> int:
    """How many test samples equal a training sample."""
    return int(np.isin(sample_hashes(test), sample_hashes(train)).sum())
