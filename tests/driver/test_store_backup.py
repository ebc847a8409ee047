import hashlib
import shlex
from pathlib import Path

import numpy as np
import pytest

from mark1.driver import Store, StoreError
from mark1.sim import VirtualFlash
from mark1.spec.store import stride_bits
from tests.designs import TINY, random_samples
from tests.stores import board_with

pytestmark = pytest.mark.usefixtures("backups")

START, BLOCK = 0x440000, 2**16
SMALL = [random_samples(TINY, 100)]
LARGE, OTHER_LARGE = ([random_samples(TINY, 100, seed + n) for n in range(3)] for seed in (1, 4))
"""Each set takes a block of its own."""


@pytest.fixture
def flash():
    return VirtualFlash()


def write(flash, sets, **options):
    store = Store(board_with(flash)[1], sets)
    backup = store.write(**options)
    assert store.holds()
    return backup


def cut_off(flash, sets, blocks):
    """Stop a write once that many of its blocks of samples are in the flash."""
    steps = []

    def advance(count):
        steps.append(count)
        if len(steps) == 1 + blocks:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write(flash, sets, advance=advance)


def put_back(flash, advice):
    """Do what the printed command would."""
    *_, option, offset, path = shlex.split(advice.splitlines()[-1])
    assert option == "--offset"
    contents = np.frombuffer(Path(path).read_bytes(), np.uint8)
    flash.array[int(offset, 16) :][: len(contents)] = contents


def write_without_a_ledger(flash, sets):
    """Lay the flash out as mark1 0.1 did."""
    image = Store(board_with(flash)[1], sets).image
    digest = hashlib.sha256(repr([5, *map(tuple, image.sets)]).encode())
    digest.update(b"".join(image.blocks.values()))
    for address, data in {START: b"mark1 store 1\n" + digest.digest(), **image.blocks}.items():
        flash.array[address : address + len(data)] = list(data)


@pytest.mark.parametrize("offset", [0, 100, 300, BLOCK - 1, BLOCK + 5, 2 * BLOCK - 1])
@pytest.mark.parametrize("over_a_store", [False, True])
def test_one_byte_of_other_data_anywhere_in_the_area_is_saved(flash, offset, over_a_store, capsys):
    if over_a_store:
        write(flash, LARGE[:1])
    flash.array[START + offset] ^= 0x40
    block = slice(START + offset // BLOCK * BLOCK, START + (offset // BLOCK + 1) * BLOCK)
    before = flash.array[block].copy()
    assert write(flash, SMALL).read_bytes() == before.tobytes()
    put_back(flash, capsys.readouterr().err)
    assert np.array_equal(flash.array[block], before)


def test_progress_adds_up_to_the_samples_and_a_blank_flash_needs_no_backup(flash, backups):
    steps = []
    assert write(flash, LARGE, advance=steps.append) is None
    assert sum(steps) == 300
    assert not backups.exists()


def test_what_a_larger_store_left_behind_a_smaller_one_is_still_recognised(flash):
    assert [write(flash, sets) for sets in (LARGE, SMALL, OTHER_LARGE)] == [None] * 3


def test_other_data_beyond_a_small_store_is_saved_when_a_larger_one_reaches_it(flash):
    flash.array[START + 3 * BLOCK :][:BLOCK] = 7
    assert write(flash, SMALL) is None
    assert write(flash, LARGE).read_bytes() == bytes([7]) * BLOCK


def test_a_write_that_was_cut_off_leaves_both_stores_blocks_recognised(flash):
    write(flash, LARGE)
    cut_off(flash, OTHER_LARGE, blocks=1)
    assert write(flash, SMALL * 3) is None


def test_a_half_written_block_is_recognised_by_the_same_samples(flash):
    cut_off(flash, LARGE, blocks=2)
    flash.array[START + 2 * BLOCK + (50 << stride_bits(TINY)) :][:BLOCK] = 0xFF
    assert write(flash, LARGE) is None


def test_a_retry_keeps_the_first_backup_and_saves_what_was_not_yet_erased(flash, backups, capsys):
    flash.array[START:] = np.random.default_rng(0).integers(256, size=flash.array.size - START)
    before = flash.array.copy()
    cut_off(flash, LARGE, blocks=1)
    first_advice = capsys.readouterr().err
    second = write(flash, LARGE)
    assert second.read_bytes() == before[START + 2 * BLOCK : START + 4 * BLOCK].tobytes()
    assert len(list(backups.iterdir())) == 2
    put_back(flash, first_advice)
    assert np.array_equal(flash.array, before)


def test_the_same_contents_are_saved_once_and_other_contents_replace_nothing(flash):
    saved = []
    for value in (1, 2, 1):
        flash.array[START + BLOCK :][:BLOCK] = value
        saved.append(write(flash, SMALL))
    assert saved[0] == saved[2]
    assert [set(backup.read_bytes()) for backup in saved] == [{1}, {2}, {1}]


def test_a_store_without_a_ledger_is_used_as_it_is_and_saved_before_it_is_replaced(flash):
    write_without_a_ledger(flash, LARGE)
    before = flash.array.copy()
    assert Store(board_with(flash)[1], LARGE).holds()
    assert write(flash, SMALL).read_bytes() == before[START + BLOCK :][:BLOCK].tobytes()


def test_nothing_is_erased_if_the_backup_cannot_be_saved(flash, backups):
    backups.parent.mkdir(parents=True)
    backups.write_text("a file where the folder should be")
    flash.array[START:] = 0x5A
    with pytest.raises(StoreError, match="nothing was erased: make that folder writable"):
        write(flash, SMALL)
    assert (flash.array[START:] == 0x5A).all()
