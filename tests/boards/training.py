"""Short runs on a simulated circuit board, each of which must end as the golden model's does."""

import numpy as np

from mark1.driver import Board, Link, Sdram, Store
from mark1.model import GoldenModel
from mark1.model.order import epoch_order
from mark1.spec.order import epoch_key
from tests.designs import random_samples

COUNT = 150


def train_beside_the_model(port, design):
    """Gives the board."""
    pictures, labels = random_samples(design, COUNT)
    board, model = Board(Link(port), design), GoldenModel(design)
    assert not board.read_weights().any(), "the reset must clear memories that start random"
    for learner in board, model:
        learner.configure(design.training.settings())
    np.testing.assert_array_equal(board.learn(pictures, labels), model.learn(pictures, labels))
    assert model.read_weights().any()
    np.testing.assert_array_equal(board.read_weights(), model.read_weights())
    assert board.counters().link_errors == port.framing_errors == 0
    return board


def train_from_the_flash(board):
    samples = random_samples(board.design, COUNT, 1)
    store = Store(board, [samples])
    store.write()
    _run_an_epoch(board, store, store.image.sets[0], samples)


def train_from_the_sdram(board):
    samples, sdram = random_samples(board.design, COUNT, 2), Sdram(board)
    assert sdram.passes_test()
    stored = sdram.reserve(COUNT)
    sdram.keep(stored)
    board.learn(*samples)
    _run_an_epoch(board, sdram, stored, samples)
    sdram.check(sdram.word_sum(*samples))


def _run_an_epoch(board, memory, stored, samples):
    model, order = GoldenModel(board.design), epoch_order(COUNT, 7, 3)
    model.configure(board.design.training.settings())
    model.learn(*(part[order] for part in samples))
    board.clear_weights()
    memory.rewind(stored, epoch_key(7, 3))
    assert memory.run(COUNT, learn=True) == (COUNT, model.counters().mistakes)
    np.testing.assert_array_equal(board.read_weights(), model.read_weights())
