import numpy as np
import pytest

from mark1.data import DataError, limit, split
from tests.data.support import dataset

LABELS = np.repeat([0, 1, 2], [150, 49, 1])
DATA = dataset(np.arange(1, 201)[:, None], LABELS)


def test_a_split_is_stratified_and_keeps_order_and_every_class():
    train, test = split(DATA, seed=3)
    assert np.bincount(train.labels).tolist() == [120, 39, 1]
    assert sorted([*train.numbers, *test.numbers]) == list(range(1, 201))
    assert train.numbers.tolist() == sorted(train.inputs.columns[0])


def test_the_seed_alone_sets_the_split():
    first, again, other = (split(DATA, seed)[1].numbers.tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_samples_keep_their_numbers_through_a_second_split():
    validation = split(split(DATA)[0])[1]
    assert validation.numbers.tolist() == validation.inputs.columns[0].tolist()


def test_a_limit_keeps_proportions_and_rare_classes():
    assert np.bincount(limit(DATA, 20).labels).tolist() == [14, 5, 1]
    assert limit(DATA, 500) is DATA


def test_one_sample_a_class_cannot_be_split():
    with pytest.raises(DataError, match="too few"):
        split(dataset([[1], [2]], [0, 1]))


@pytest.mark.parametrize("shape", [(3,), (9, 9), (2, 40)], ids=["rows", "images", "signals"])
def test_copies_stay_on_one_side(shape):
    samples = np.random.default_rng(0).random((50, *shape))
    train, test = split(dataset(np.concatenate([samples] * 3), np.arange(150) % 2))
    assert len(test) == 30
    assert not set((train.numbers - 1) % 50) & set((test.numbers - 1) % 50)


def test_rows_that_repeat_by_chance_are_not_copies():
    table = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (20, 1))
    train, _ = split(dataset(table, table.sum(1) % 2))
    assert len(np.unique(table[train.numbers - 1], axis=0)) == 4
