"""The benchmark's figures for the iCEBreaker, held to what a user is promised."""

import numpy as np
import pytest

from bench import standalone as bench
from mark1.boards import BOARDS
from mark1.learn.standalone import start_from

pytestmark = pytest.mark.slow
BOARD = BOARDS["icebreaker"].with_sensor()


@pytest.fixture(scope="module")
def model(shared_data):
    if not (shared_data / "spoken-digits").is_dir():
        pytest.skip("put the Free Spoken Digit Dataset in $MARK1_DATA/spoken-digits")
    return bench.trained(BOARD.name)


def test_words_in_a_noisy_stream_are_found_and_right_and_pauses_get_no_answer(model, monkeypatch):
    monkeypatch.setattr(bench, "RTL_WORDS", 3)
    right, in_pauses = bench.listen(model, BOARD.geometry(model.design))
    assert right >= 0.96 and in_pauses == 0


def test_a_blank_board_learns_a_speaker_from_five_takes_and_is_soon_ready_again(model):
    blank = start_from(model.design)
    assert np.mean(bench.teach_blank(blank)) >= 0.9
    assert bench.seconds_to_learn(blank, BOARD.geometry(model.design), BOARD.clock_mhz) < 1
