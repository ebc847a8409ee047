"""The power goes off after each byte that the flash changes, and in the middle of it.

Nothing but the flash outlasts a cut, so each of its states is given to a new board.
"""

import numpy as np
import pytest

from mark1.driver.lean_link import LeanLink
from mark1.driver.packing import unpack_pictures
from mark1.driver.standalone_board import StandaloneCore
from mark1.spec import NO_CLASS
from tests.standalone.rig import DESIGN, Rig, golden, prepared_flash, samples, trained_start

AREA, LOG = slice(0x440000, 0x460000), 0x451000
START = trained_start(passes=1)
LABELS = [2, 3, 0]
PICTURES = samples(LABELS)


def states_during(action, board, flash):
    """The flash after each byte's change, and before it with only some of its bits changed."""
    states, rng = [flash.array[AREA].copy()], np.random.default_rng(0)

    def note():
        now = flash.array[AREA].copy()
        states.extend([states[-1] ^ (states[-1] ^ now) & rng.integers(256, dtype=np.uint8), now])

    board.on_flash_change = note
    action()
    return states


def some_of(states, every):
    """The marks are at both ends, so none of those is passed over."""
    return [s for n, s in enumerate(states) if n % every == 0 or not 6 < n < len(states) - 6]


def whole_log(state, flash):
    """Switch on, and see that the board has the weights of its log. Give that log's labels."""
    flash.array[AREA] = state
    board = Rig(flash)
    weights = StandaloneCore(LeanLink(board), DESIGN).read_weights()
    marks = flash.array[0x441000:0x441100].tobytes().rstrip(b"\xff")
    assert not any(marks)
    records = flash.array[LOG:][: 512 * len(marks)].reshape(-1, 512)
    labels = np.where(records[:, 0], records[:, 0].astype(int) - 128, NO_CLASS)
    pictures = unpack_pictures(DESIGN, records[:, 1:])
    np.testing.assert_array_equal(weights, golden(START, pictures, labels).read_weights())
    valid = labels != NO_CLASS
    np.testing.assert_array_equal(pictures[valid], PICTURES[: valid.sum()])
    return labels.tolist()


@pytest.fixture
def flash():
    return prepared_flash(START, log=(PICTURES[:1], np.array(LABELS[:1])))


@pytest.mark.parametrize("every", [101, pytest.param(1, marks=pytest.mark.slow)])
def test_a_cut_while_teaching_loses_at_most_that_sample(flash, every):
    board = Rig(flash)
    states = states_during(lambda: board.teach(PICTURES[1], 3), board, flash)
    assert len(states) > 2 * 256
    logs = [whole_log(state, flash) for state in some_of(states, every)]
    assert {*map(tuple, logs)} == {(2,), (2, NO_CLASS), (2, 3)}
    assert logs == sorted(logs), "once a sample counts, no later cut loses it"


def test_a_cut_while_mending_is_mended_too_and_teaching_goes_on(flash):
    board = Rig(flash)
    flash.array[AREA] = states_during(lambda: board.teach(PICTURES[2], 3), board, flash)[300]
    board = Rig(flash, wait=False)
    states = states_during(lambda: board.until(lambda: board.ready), board, flash)
    assert len(states) == 5, "the record is voided, and then marked"
    for state in states:
        assert whole_log(state, flash) == [2, NO_CLASS]
    (board := Rig(flash)).teach(PICTURES[1], 3)
    assert board.log()[1].tolist() == [2, NO_CLASS, 3]
    assert whole_log(flash.array[AREA], flash) == [2, NO_CLASS, 3]


@pytest.mark.parametrize("every", [101, pytest.param(7, marks=pytest.mark.slow)])
def test_a_cut_while_forgetting_leaves_the_whole_log_or_none(flash, every):
    board = Rig(flash)
    states = states_during(board.forget, board, flash)
    # A real erase works on all of a sector's bits at once.
    rng = np.random.default_rng(1)
    states += [states[2] | states[-3] & rng.integers(256, size=len(states[0]), dtype=np.uint8)]
    logs = []
    for state in some_of(states, every):
        logs.append(whole_log(state, flash))
        if not logs[-1]:
            np.testing.assert_array_equal(flash.array[AREA], states[-2])
    assert logs[0] == [2] and logs[2:] == [[]] * len(logs[2:])
