"""Choosing a table's tests: the splits of a small forest, each as often as it is useful.

The forest only suggests where to cut the columns. The perceptron learns what the cuts mean.
"""

import warnings
from collections import Counter
from typing import NamedTuple

import numpy as np

from ..dataset import Dataset
from ..encode.table import ColumnTest, TableEncoder
from ..inputs import Array, Table, is_text
from ..parts import limit

_TREES = 48
_FOREST_ROWS = 20_000
_FOREST_CELLS = 4_000_000
_CATEGORIES = 64
"""The commonest categories of a column get tests. The others are told by failing them all."""
_CLEAR_GAIN = 8
"""In rows' worth of a node's impurity. A split by chance gains about one or two."""
_CHANCE_WEIGHT = 0.02
_BLIND_ROWS = 2
"""Tests are drawn blindly in the proportion of this to the number of rows."""


class _Feature(NamedTuple):
    """A column of the forest's input: a test's result, or a numeric column's ranks."""

    test: ColumnTest
    ranks: Array
    values: Array | None = None
    """A numeric column's finite values, sorted, which turn a cut in ranks into a number."""


def fit_table_encoder(train: Dataset, retina: tuple[int, int]) -> tuple[TableEncoder, float]:
    """The encoder, and the forest's error on rows that it had not seen, as a measure of noise."""
    assert isinstance(train.inputs, Table)
    schema = train.inputs.trained_schema()
    sample = limit(train, min(_FOREST_ROWS, max(1000, _FOREST_CELLS // len(schema.names))))
    assert isinstance(sample.inputs, Table)
    features = [f for at in schema.inputs for f in _features(at, sample.inputs.columns[at])]
    random = np.random.default_rng(0)
    count = retina[0] * retina[1]
    chosen, cuts, weights, error = _splits(features, sample.labels)
    # A first batch of a few rows, or of a few of the classes, says little of what will matter.
    unseen = 1 - len(np.unique(sample.labels)) / len(train.classes)
    blind = round(count * min(1, _BLIND_ROWS / len(sample) + unseen)) if len(cuts) else count
    picks = evenly(weights, count - blind)
    tests = [_test(features[chosen[pick]], cuts[pick]) for pick in picks]
    tests += [_blind_test(features[n % len(features)], random) for n in range(blind)]

    # Deal like tests to different rows of the retina, so that each window sees many columns.
    places = random.permuted(np.arange(count).reshape(retina[::-1]), axis=1)
    places = random.permuted(places.T, axis=1).ravel()
    inverted = (random.random(count) < 0.5).tolist()
    dealt = (tests[at]._replace(inverted=flip) for at, flip in zip(places, inverted, strict=True))
    return TableEncoder(retina, schema, tuple(dealt)), error


def evenly(weights: Array, count: int) -> Array:
    """`count` indices in order, each as often as its share of the weights."""
    total = np.cumsum(weights)
    marks: Array = (np.arange(count) + 0.5) / max(count, 1) * total[-1:].sum()
    return np.searchsorted(total, marks)


def _features(at: int, cells: Array) -> list[_Feature]:
    if is_text(cells):
        common = [name for name, _ in Counter(cells.tolist()).most_common(_CATEGORIES)]
        tests = [ColumnTest(at, name) for name in sorted(common)]
        return [_Feature(test, test.results(cells)) for test in tests]
    missing = np.isnan(cells)
    absence = [_Feature(ColumnTest(at, None, if_missing=True), missing)] * bool(missing.any())
    values = np.sort(cells[np.isfinite(cells)])
    if not len(values):
        return absence or [_Feature(ColumnTest(at, 0.0), cells > 0)]
    # Ranks make the cuts indifferent to units, skew and outliers.
    filled = np.where(missing, values[len(values) // 2], cells)
    ranks = (np.searchsorted(values, filled) + np.searchsorted(values, filled, "right")) / 2
    return [_Feature(ColumnTest(at, 0.0), ranks, values), *absence]


def _splits(features: list[_Feature], labels: Array) -> tuple[Array, Array, Array, float]:
    """Each split's feature, cut and usefulness, sorted by feature and cut; and the error."""
    from sklearn.ensemble import ExtraTreesClassifier

    forest = ExtraTreesClassifier(
        _TREES,
        max_features=max(1, min(round(len(features) / 3), 64)),
        bootstrap=True,
        oob_score=True,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore"):  # of rows that were in every tree's sample
        forest.fit(np.stack([feature.ranks for feature in features], 1, dtype=np.float32), labels)
    splits = []
    for tree in (estimator.tree_ for estimator in forest.estimators_):
        impurity = tree.impurity * tree.weighted_n_node_samples
        gain = impurity - impurity[tree.children_left] - impurity[tree.children_right]
        nodes = np.stack([tree.feature, tree.threshold, gain.clip(1e-9), tree.impurity])
        splits.append(nodes[:, tree.children_left >= 0])
    merged = np.concatenate(splits, 1)
    chosen, cuts, gains, impurities = merged[:, np.lexsort((merged[1], merged[0]))]
    chosen = chosen.astype(int)
    # Deep in a tree any column gains a little by chance, so only clear gains set a feature's share.
    clear = gains * ((gains > _CLEAR_GAIN * impurities) + _CHANCE_WEIGHT)
    weights = gains * np.bincount(chosen, clear)[chosen] / np.bincount(chosen, gains)[chosen]
    return chosen, cuts, weights, 1 - forest.oob_score_


def _test(feature: _Feature, rank: float) -> ColumnTest:
    """The test that cuts at a rank, halfway between the values on either side."""
    if (values := feature.values) is None:
        return feature.test
    value = values[min(int(rank), len(values) - 1)]
    first, end = np.searchsorted(values, value), np.searchsorted(values, value, "right")
    above = np.clip(first if rank < (first + end) / 2 else end, 1, max(1, len(values) - 1))
    low, high = values[above - 1], values[min(above, len(values) - 1)]
    return _greater_than(feature, middle if (middle := low / 2 + high / 2) < high else low)


def _blind_test(feature: _Feature, random: np.random.Generator) -> ColumnTest:
    if (values := feature.values) is None:
        return feature.test
    low, high = float(values[0]) / 2, float(values[-1]) / 2
    reach = (high - low) * (1 + 2 / len(values)) or max(abs(low), 1)
    return _greater_than(feature, low + high + reach * random.uniform(-1, 1))


def _greater_than(feature: _Feature, cut: float) -> ColumnTest:
    """A missing cell goes the way of the column's median."""
    assert feature.values is not None
    median = feature.values[len(feature.values) // 2]
    return feature.test._replace(value=float(np.nan_to_num(cut)), if_missing=bool(median > cut))
