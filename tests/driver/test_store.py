import random
from dataclasses import astuple, replace

import numpy as np
import pytest

from mark1.driver import Board, Link, StaleStore, Store, StoreError
from mark1.driver.flash import PARTS as KNOWN_PARTS
from mark1.driver.requests import register_write
from mark1.driver.store_image import StoreImage
from mark1.model import GoldenModel, epoch_order
from mark1.sim import VirtualBoard, VirtualFlash
from mark1.sim.virtual_flash import PARTS, FlashPart
from mark1.spec import stock_design
from mark1.spec.order import epoch_key
from mark1.spec.store import StoreRegister
from tests.designs import TINY, random_design, random_samples
from tests.lines import Line
from tests.stores import board_with

SAMPLES = random_samples(TINY, 700)
OTHERS = random_samples(TINY, 700, seed=1)


pytestmark = pytest.mark.usefixtures("backups")


def filled(board, *sets):
    store = Store(board, sets or [SAMPLES])
    store.write()
    return store


def golden_after(samples, order, design=TINY):
    model = GoldenModel(design)
    model.learn(samples[0][order], samples[1][order])
    return model


def assert_same_learning(board, model):
    assert np.array_equal(board.read_weights(), model.read_weights())
    assert astuple(board.counters())[:3] == astuple(model.counters())[:3]


@pytest.mark.parametrize("name", PARTS)
def test_each_part_is_woken_and_written_clear_of_the_bitstream(name):
    flash = VirtualFlash(PARTS[name])
    flash.array[:] = 0x5A
    _, board = board_with(flash)
    store = filled(board)
    assert name.startswith(store.flash.part.name)
    changed = np.flatnonzero(flash.array != 0x5A)
    assert changed[0] == (0x240000 if name == "IS25LP032D" else 0x440000)
    assert changed[-1] < changed[0] + 2 * 2**16
    store.rewind(store.image.sets[0])
    store.run(700, learn=True)
    assert_same_learning(board, golden_after(SAMPLES, np.arange(700)))


@pytest.mark.parametrize("count", [1, 2, 4096, 4097, 9000])
def test_an_epoch_from_flash_learns_what_the_golden_model_does(count):
    samples = random_samples(TINY, count)
    _, board = board_with()
    store = filled(board, OTHERS, samples)
    store.rewind(store.image.sets[1], epoch_key(7, 3))
    model = golden_after(samples, epoch_order(count, 7, 3))
    assert store.run(count, learn=True) == (count, model.counters().mistakes)
    assert_same_learning(board, model)
    assert board.link.exchange([register_write(StoreRegister.RUN, 0)]) == [b""]
    assert board.counters().samples == count


@pytest.mark.slow
@pytest.mark.parametrize("seed", [4, 5, "wide"])
def test_other_record_sizes_and_regression_learn_the_same(seed):
    wide = replace(TINY, retina=(600, 60), stride=(60, 20), stencils=())
    design = wide if seed == "wide" else random_design(seed)[0]
    samples = random_samples(design, 20)
    _, board = board_with(design=design)
    store = filled(board, samples)
    store.rewind(store.image.sets[0], epoch_key(0, 0))
    store.run(20, learn=True)
    assert_same_learning(board, golden_after(samples, epoch_order(20, 0, 0), design))


def test_scoring_counts_mistakes_and_changes_no_weight():
    _, board = board_with()
    store = filled(board)
    board.learn(*OTHERS)
    weights = board.read_weights()
    wrong = np.count_nonzero(board.classify(SAMPLES[0]).classes != SAMPLES[1])
    store.rewind(store.image.sets[0])
    assert store.run(700, learn=False) == (700, wrong)
    assert np.array_equal(board.read_weights(), weights)
    assert board.learn(*OTHERS).corrected.any()


def test_pauses_lose_and_repeat_nothing_and_leave_the_link_in_step():
    _, board = board_with()
    store = filled(board)
    store.rewind(store.image.sets[0], epoch_key(0, 0))
    order, done, pauses = epoch_order(700, 0, 0), 0, 0
    while done < 700:
        done += store.run(700 - done, learn=True, should_pause=lambda: True)[0]
        expected = golden_after(SAMPLES, order[:done]).classify(OTHERS[0][:20])
        assert np.array_equal(board.classify(OTHERS[0][:20]).leads, expected.leads)
        pauses += 1
    assert pauses > 2


def test_a_store_left_running_does_not_touch_the_next_run():
    device, board = board_with()
    store = filled(board, random_samples(TINY, 5000))
    store.rewind(store.image.sets[0])
    board.link.exchange([register_write(StoreRegister.RUN, 0)])
    assert 0 < board.counters().samples < 2000
    board = Board(Link(device), TINY)
    board.clear_weights()
    board.learn(*OTHERS)
    assert_same_learning(board, golden_after(OTHERS, np.arange(700)))


def test_a_run_that_ends_early_is_reported_and_not_waited_for(monkeypatch):
    monkeypatch.setattr("mark1.driver.store_runs.PATIENCE", 0)
    store = filled(board_with()[1])
    store.rewind(store.image.sets[0])
    with pytest.raises(StoreError, match="stopped after 700 of 701"):
        store.run(701, learn=True)


def test_the_samples_outlast_a_power_cut_and_other_samples_are_stale():
    flash = VirtualFlash()
    filled(board_with(flash)[1])
    _, board = board_with(flash)
    assert Store(board, [SAMPLES]).holds()
    relabelled = SAMPLES[0], np.append(SAMPLES[1][:-1], (SAMPLES[1][-1] + 1) % 3)
    for sets in ([OTHERS], [relabelled], [SAMPLES, OTHERS]):
        store = Store(board, sets)
        with pytest.raises(StaleStore):
            store.rewind(store.image.sets[0])


def test_a_sector_that_something_else_erased_makes_the_store_stale():
    flash = VirtualFlash()
    store = filled(board_with(flash)[1])
    flash.array[store.image.sets[0].address + 4096 :][:4096] = 0xFF
    assert not store.holds()


class Killed(Exception):
    pass


class DyingHost:
    """Gets only so many bytes onto the line."""

    def __init__(self, device):
        self.device, self.read, self.left = device, device.read, 2**60

    def write(self, data):
        self.device.write(data[: self.left])
        self.left -= len(data)
        if self.left < 0:
            raise Killed

    def allow(self, count):
        self.left = min(self.left, count)


@pytest.mark.parametrize("power_cut", [pytest.param(False, marks=pytest.mark.slow), True])
def test_a_write_that_is_cut_off_leaves_the_bitstream_whole_and_the_store_stale(power_cut):
    old, new = ([(pictures[:100], labels[:100])] for pictures, labels in (SAMPLES, OTHERS))
    flash = VirtualFlash()
    flash.array[:0x440000] = 0x5A
    device, board = board_with(flash)
    filled(board, *old)
    before = flash.array.copy()
    for budget in (70, 200, 330, 500, 700, 900, 1100, 1500, 1750):
        flash.array[:] = before
        host = DyingHost(device)
        store = Store(Board(Link(host), TINY), new)
        with pytest.raises(Killed):
            # The first progress comes once the area has been read, just before the first erase.
            store.write(lambda _, host=host, budget=budget: host.allow(budget))
        if power_cut:
            device.read()
            device = VirtualBoard(TINY, flash=flash)
        board = Board(Link(device), TINY)
        assert not Store(board, old).holds()
        assert not Store(board, new).holds()
    assert (flash.array[:0x440000] == 0x5A).all()
    assert filled(board, *new).holds()


class NoisyLine:
    def __init__(self, device):
        self.device, self.random = device, random.Random(0)

    def spoil(self, data):
        return bytes(byte ^ (self.random.random() < 0.001) for byte in data)

    def write(self, data):
        self.device.write(self.spoil(data))

    def read(self):
        return self.spoil(self.device.read())


def test_a_noisy_line_neither_repeats_nor_loses_a_transfer():
    board = Board(Link(NoisyLine(VirtualBoard(TINY, flash=VirtualFlash()))), TINY)
    store = filled(board)
    store.rewind(store.image.sets[0], epoch_key(0, 0))
    store.run(700, learn=True)
    assert_same_learning(board, golden_after(SAMPLES, epoch_order(700, 0, 0)))
    assert board.link.errors > 5


@pytest.mark.parametrize("name", ["W25Q128JV-IM", "IS25LP128F"])
def test_a_protected_flash_fails_verification_and_stays_protected(name):
    store = Store(board_with(VirtualFlash(PARTS[name], protected=True))[1], [SAMPLES])
    with pytest.raises(StoreError, match="write-protected"):
        store.write()
    assert not store.holds()


def test_a_small_flash_keeps_a_bootloaders_second_bitstream():
    flash = VirtualFlash(PARTS["IS25LP032D"])
    flash.array[0x200020:0x200024] = list(bytes.fromhex("ffffbdb3"))
    flash.array[0x240000:] = 0
    with pytest.raises(StoreError, match="second bitstream"):
        filled(board_with(flash)[1])
    assert not flash.array[0x240000:].any()


def test_an_unknown_part_is_refused():
    with pytest.raises(StoreError, match="JEDEC ID C22016"):
        Store(board_with(VirtualFlash(FlashPart(0xC22016)))[1], [SAMPLES])


def test_a_device_without_a_store_is_refused():
    with pytest.raises(StoreError, match="has no sample store"):
        Store(Board(Link(VirtualBoard(TINY)), TINY), [SAMPLES])


def test_mnist_fits_the_large_parts_and_the_small_one_names_a_limit_that_fits():
    design = stock_design("mnist")

    def sets(*counts):
        return [(np.zeros((n, 28, 28), np.uint8), np.zeros(n, np.int64)) for n in counts]

    image = StoreImage(design, KNOWN_PARTS[0xEF7018], sets(60_000, 10_000))
    assert max(image.blocks) < 2**24
    assert max(StoreImage(design, KNOWN_PARTS[0xEF7018], sets(95_232)).blocks) == 2**24 - 2 * 2**16
    with pytest.raises(StoreError, match=r"--limit 95232$"):
        StoreImage(design, KNOWN_PARTS[0xEF7018], sets(95_233))
    with pytest.raises(StoreError, match=r"70,000 samples .* do not fit .* --limit 6656$"):
        StoreImage(design, KNOWN_PARTS[0x9D6016], sets(60_000, 10_000))
    assert max(StoreImage(design, KNOWN_PARTS[0x9D6016], sets(6656, 6656)).blocks) < 2**22


def test_samples_cross_the_line_once_on_their_way_to_a_blank_flash():
    design = replace(TINY, retina=(28, 28), stride=(25, 25), stencils=())
    line = Line(VirtualBoard(design, flash=VirtualFlash()))
    assert filled(Board(Link(line), design), random_samples(design, 600)).holds()
    assert len(line.out.seen) < 600 * 140
    assert len(line.back.seen) < 600 * 20


@pytest.mark.parametrize("offset", [0, 127, 128, 700 * 8 - 1])
def test_one_bit_that_the_flash_does_not_keep_fails_verification(offset):
    flash = VirtualFlash()
    store, steps = Store(board_with(flash)[1], [SAMPLES]), []

    def spoil_once_programmed(count):
        steps.append(count)
        flash.array[store.image.sets[0].address + offset] ^= len(steps) == 2

    with pytest.raises(StoreError, match="does not read back what was written at 0x450000"):
        store.write(spoil_once_programmed)
    assert not store.holds()


def test_gateware_that_cannot_scan_has_its_flash_written_to_the_same_contents():
    flashes = VirtualFlash(), VirtualFlash()
    for flash, scans in zip(flashes, (True, False), strict=True):
        store = Store(board_with(flash)[1], [SAMPLES])
        assert store.flash.scans
        store.flash.scans = scans
        store.write()
    assert np.array_equal(*(flash.array for flash in flashes))
