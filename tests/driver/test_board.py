from dataclasses import replace

import numpy as np
import pytest

from mark1.driver import Board, Link
from mark1.model import GoldenModel
from mark1.sim import VirtualBoard
from mark1.spec import Geometry, Mark1Error, RandomWiring, Settings
from tests.designs import TINY, random_samples
from tests.lines import Line, short_run

LARGE_SAMPLES = replace(
    TINY,
    retina=(70, 9),
    s_bits=7,
    cells=(20, 2),
    wiring=RandomWiring(stencils=7, excitatory=2, inhibitory=1, threshold=150),
    stencils=(),
    weight_bits=13,
)


def test_long_frames_wide_weights_and_several_banks_cross_the_link():
    device = VirtualBoard(LARGE_SAMPLES, Geometry(positions=2, banks=3, words=2))
    board, model = Board(Link(device), LARGE_SAMPLES), GoldenModel(LARGE_SAMPLES)
    # The pictures run from empty to full, so COBS blocks are of every length up to the longest.
    assert short_run(board, 300) == short_run(model, 300)


def test_no_samples_give_no_answers():
    board = Board(Link(VirtualBoard(TINY)), TINY)
    pictures, labels = random_samples(TINY, 0)
    assert board.learn(pictures, labels).classes.shape == (0,)
    assert board.outputs(pictures).shape == (0, TINY.r_units)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda b, x, y: b.learn(x[:, 1:], y), "pictures must have the shape"),
        (lambda b, x, y: b.learn(x + 1, y), "pictures must be whole numbers from 0 to 1"),
        (lambda b, x, y: b.learn(x, y + 3), "labels must be whole numbers"),
        (lambda b, x, y: b.write_weights(b.read_weights() + 8), "weights must be whole numbers"),
        (lambda b, x, y: b.configure(Settings(step=8)), "step must be"),
    ],
)
def test_what_the_device_cannot_hold_is_refused_before_it_is_sent(call, message):
    board = Board(Link(VirtualBoard(TINY)), TINY)
    with pytest.raises(Mark1Error, match=message):
        call(board, *random_samples(TINY, 9))
    assert board.counters().samples == 0


def test_weights_that_are_mostly_zero_replace_all_others_and_cost_fewer_cycles():
    device = VirtualBoard(TINY)
    board = Board(Link(device), TINY)
    dense = np.full((TINY.a_units + 1, TINY.r_units), 3)
    sparse = np.zeros_like(dense)
    sparse[5, 1], sparse[-1, 2] = -8, 7
    cycles = []
    for weights in (dense, sparse):
        before = device.cycles
        board.write_weights(weights)
        cycles.append(device.cycles - before)
        assert np.array_equal(board.read_weights(), weights)
    assert cycles[1] < cycles[0]


def test_counters_that_wrap_keep_counting():
    board = Board(Link(VirtualBoard(TINY)), TINY)
    board._last_counts = np.full(4, 2**32 - 5, "<u4").tobytes()
    board.classify(random_samples(TINY, 9)[0])
    assert board.counters().samples == 14


def test_busy_cycles_are_nearly_all_the_cycles_of_a_run_at_full_speed():
    device = VirtualBoard(TINY)
    board = Board(Link(Line(device)), TINY)
    before = device.cycles
    board.learn(*random_samples(TINY, 2000))
    assert 0.98 < board.counters().busy_cycles / (device.cycles - before) < 1
