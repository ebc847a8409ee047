import tracemalloc

import numpy as np

from mark1.data import derive, limit
from mark1.data.encode import blocks
from tests.data.support import dataset


def test_many_binary_pictures_take_a_bit_an_s_unit_and_come_back_the_same(monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_S_UNITS", 1 << 20)
    rows = np.random.default_rng(0).random((20_001, 2))
    data = dataset(rows, rows[:, 0] > 0.5)
    design, encoder, _ = derive(limit(data, 100))
    tracemalloc.start()
    pictures = blocks.encode_all(encoder, design, data.inputs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * len(data)
    some = np.array([20_000, 0, 1024, 1023])
    assert (pictures[some] == encoder.encode(data.inputs[some])).all()
