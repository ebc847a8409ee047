"""A device that powers up trained: from its bitstream, or for SPRAM from the flash."""

import numpy as np
import pytest

from mark1.driver import Board, Link
from mark1.driver.recording import preset
from mark1.model import GoldenModel
from mark1.sim import VirtualBoard, VirtualFlash
from mark1.spec import Geometry
from mark1.spec.preset import RECORDING_ADDRESS
from tests.designs import TINY, random_samples

WEIGHTS = np.random.default_rng(0).integers(-8, 8, (TINY.a_units + 1, TINY.r_units))
PRESET = preset(TINY, WEIGHTS)


def played_from(recording):
    flash = VirtualFlash()
    flash.array[RECORDING_ADDRESS:][: len(recording)] = list(recording)
    return VirtualBoard(TINY, Geometry(ram_style="huge"), flash=flash, preset=PRESET)


@pytest.fixture(params=["flash", pytest.param("bitstream", marks=pytest.mark.slow)])
def board(request):
    if request.param == "flash":
        return Board(Link(played_from(PRESET.recording)), TINY)
    return Board(Link(VirtualBoard(TINY, preset=PRESET)), TINY)


def requests_to_write(board, weights):
    before = board.link.next_sequence
    board.write_weights(weights)
    return board.link.next_sequence - before


def test_it_answers_as_its_model_and_need_not_be_sent_the_weights(board):
    pictures, model = random_samples(TINY, 30)[0], GoldenModel(TINY)
    model.write_weights(WEIGHTS)
    np.testing.assert_array_equal(board.classify(pictures), model.classify(pictures))
    assert board.powered_up_with(WEIGHTS) and not board.powered_up_with(~WEIGHTS)
    assert requests_to_write(board, WEIGHTS) == 2, "it only reads the tag"


@pytest.mark.parametrize(
    "change",
    [
        lambda board: board.learn(*random_samples(TINY, 20)),
        lambda board: board.clear_weights(),
        lambda board: board.write_weights(~WEIGHTS),
    ],
)
def test_the_weights_are_sent_again_after_any_change(board, change):
    change(board)
    assert not board.powered_up_with(WEIGHTS)
    assert requests_to_write(board, WEIGHTS) > 2
    np.testing.assert_array_equal(board.read_weights(), WEIGHTS)
    assert board.powered_up_with(WEIGHTS)


@pytest.mark.parametrize("recording", [b"", PRESET.recording[:40] + b"?" + PRESET.recording[41:]])
def test_a_missing_or_damaged_recording_leaves_a_working_board_that_claims_nothing(recording):
    board = Board(Link(played_from(recording)), TINY)
    assert not board.powered_up_with(WEIGHTS)
    board.write_weights(WEIGHTS)
    np.testing.assert_array_equal(board.read_weights(), WEIGHTS)
