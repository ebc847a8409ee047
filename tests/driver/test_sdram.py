"""Samples that the SDRAM keeps, through the feeds, the driver and the RTL."""

from dataclasses import replace

import numpy as np
import pytest

from mark1.backends import Samples
from mark1.driver import Board, Link, Sdram, StoreError
from mark1.learn import train
from mark1.learn.stored_feed import SdramFeed, fastest_feeds
from mark1.model import GoldenModel
from mark1.sim import VirtualBoard, VirtualSdram
from mark1.spec import Training
from mark1.spec.order import epoch_key
from tests.designs import TINY, random_samples
from tests.lines import Line, random_damage
from tests.stores import like_a_ulx3s

TRAINING = Training(epochs=3, steps=(2,), margin=30)
SAMPLES = Samples(*random_samples(TINY, 300))
MNIST_SIZED = replace(TINY, retina=(28, 28), stride=(25, 25), stencils=())
slow = pytest.mark.slow


def assert_trains_as_the_model(stream, design=TINY, count=300):
    samples, validation = (Samples(*random_samples(design, count, seed)) for seed in (0, 1))
    found, expected = (
        train(learner, samples, TRAINING, validation=validation)
        for learner in (Board(Link(stream), design), GoldenModel(design))
    )
    assert np.array_equal(found.weights, expected.weights)
    assert [replace(epoch, busy_cycles=None) for epoch in found.epochs] == list(expected.epochs)


@pytest.mark.parametrize("count", [1, 2, 4096, 4097])
def test_epochs_from_the_sdram_learn_what_the_golden_model_does(count):
    assert_trains_as_the_model(like_a_ulx3s(), count=count)


@pytest.mark.parametrize(
    ("retina", "sample_bytes", "mhz"),
    [
        ((28, 28), 4, 85),
        pytest.param((28, 28), 2, 25, marks=slow),
        pytest.param((28, 26), 3, 100, marks=slow),
        pytest.param((4, 2), 4, 66, marks=slow),
        pytest.param((300, 60), 8, 70, marks=slow),
    ],
)
def test_other_records_ports_and_clocks_learn_the_same(retina, sample_bytes, mhz):
    small = {"window": (2, 2), "stride": (1, 1)} if retina == (4, 2) else {"stride": (25, 25)}
    design = replace(TINY, retina=retina, stencils=(), **small)
    assert_trains_as_the_model(like_a_ulx3s(VirtualSdram(mhz), design, sample_bytes), design, 60)


def test_later_epochs_send_no_sample():
    line = Line(like_a_ulx3s())
    samples = Samples(*random_samples(TINY, 3000))
    [feed] = fastest_feeds(Board(Link(line), TINY), [samples], pytest.fail)
    list(feed.learn(0, 0, 0))
    first = len(line.out.seen)
    assert sum(stretch.samples for stretch in feed.learn(0, 1, 0)) == 3000
    assert len(line.out.seen) - first < first / 20


def test_a_shuffled_record_of_99_bytes_takes_under_60_cycles():
    device, count = like_a_ulx3s(design=MNIST_SIZED, sample_bytes=4), 3750
    sdram = Sdram(Board(Link(device), MNIST_SIZED))
    assert sdram.passes_test()
    sdram.rewind(sdram.reserve(count), epoch_key(0, 0))
    device.latency_cycles, before = 2000, device.cycles
    sdram.run(count, learn=False)
    assert 50 < (device.cycles - before) / count < 60


def test_a_noisy_line_keeps_each_sample_once():
    line = Line(like_a_ulx3s(), random_damage(500, seed=1), random_damage(500, seed=2))
    assert_trains_as_the_model(line, count=1000)
    assert line.out.faults > 10


def test_the_upper_half_is_used_and_what_does_not_fit_is_not_given_a_place():
    memory = VirtualSdram(85)
    before, board = memory.array.copy(), Board(Link(like_a_ulx3s(memory)), TINY)
    sdram = Sdram(board)
    assert sdram.reserve(2**20 + 1) is None
    assert [sdram.reserve(2**20).address >> 23 for _ in range(3)] == [0, 1, 2]
    feed = SdramFeed(board, sdram, sdram.reserve(300), SAMPLES)
    assert sdram.reserve(2**20) is None
    assert [stretch.loss for stretch in feed.score()] == [s.loss for s in feed.score()]
    changed = np.flatnonzero(memory.array != before)
    assert (changed[0], changed[-1]) == (3 << 22, (3 << 22) + 299 * 4 + 2)


def test_a_part_that_does_not_fit_is_streamed_beside_one_that_does(monkeypatch):
    monkeypatch.setattr("mark1.driver.sdram.SDRAM_ADDRESS_BITS", 16)
    with pytest.warns(UserWarning, match="300 samples do not fit"):
        assert_trains_as_the_model(like_a_ulx3s())


def test_the_test_finds_any_dead_line():
    memory = VirtualSdram(85)
    for line in range(-1, 16 + 15):
        memory.dead_address_lines, memory.dead_data_lines = divmod(1 << line + 1 >> 1, 1 << 16)
        assert Sdram(Board(Link(like_a_ulx3s(memory)), TINY)).passes_test() == (line < 0), line


def test_a_memory_that_fails_its_test_is_not_used():
    with pytest.warns(UserWarning, match="failed its test"):
        assert_trains_as_the_model(like_a_ulx3s(VirtualSdram(85, dead_data_lines=0x100)))


def test_one_bit_that_changes_in_the_memory_stops_the_run():
    memory = VirtualSdram(85)
    [feed] = fastest_feeds(Board(Link(like_a_ulx3s(memory)), TINY), [SAMPLES], pytest.fail)
    list(feed.learn(0, 0, 0))
    memory.array[4 * 123 + 1] ^= 0x20
    with pytest.raises(StoreError, match="gave back other samples"):
        list(feed.learn(0, 1, 0))


def test_a_host_that_was_killed_while_keeping_does_not_touch_the_next_run():
    device = like_a_ulx3s()
    board = Board(Link(device), TINY)
    sdram = Sdram(board)
    sdram.keep(sdram.reserve(300))
    board.learn(*random_samples(TINY, 100, seed=5))
    assert_trains_as_the_model(device)


def test_a_board_without_one_is_refused():
    with pytest.raises(StoreError, match="has no SDRAM"):
        Sdram(Board(Link(VirtualBoard(TINY)), TINY))
