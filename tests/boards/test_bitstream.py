import copy
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from examples.light_strip import LightStrip
from mark1.boards import BOARDS, build
from mark1.driver import Board, Link
from mark1.driver.errors import Silence
from mark1.driver.lean_link import LeanLink
from mark1.driver.recording import preset
from mark1.driver.standalone_flash import StandaloneFlash
from mark1.learn.standalone import checked_replay
from mark1.models.kept_samples import Kept
from tests.boards.bitstream import ICEBOX_VLOG, Bitstream
from tests.boards.training import train_beside_the_model, train_from_the_flash
from tests.designs import TINY
from tests.standalone.rig import trained_start

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures("yosys", "backups"),
    pytest.mark.filterwarnings("ignore:.*invalid escape sequence"),  # In IceStorm's scripts.
    pytest.mark.skipif(not ICEBOX_VLOG, reason="icebox_vlog is missing: install fpga-icestorm"),
]
[BOARD] = (board for board in BOARDS.values() if board.simulated == "bitstream")
DESIGN = replace(TINY, r_units=8, weight_bits=8)
"""Its rows of weights span all four SPRAMs."""


def answers(pcb):
    with closing(pcb.power_up()) as port:
        port.patience = 20_000
        try:
            return Link(port, patience=0.2).fingerprint == DESIGN.fingerprint
        except Silence:
            return False


def test_the_bitstream_learns_from_its_uart_and_from_its_flash(tmp_path):
    built = build(DESIGN, BOARD)
    pcb = Bitstream(built.bitstream, built.baud, tmp_path)
    assert (pcb.sprams, pcb.clock_mhz) == (4, built.clock_mhz)
    assert answers(pcb)
    with closing(pcb.power_up()) as port:
        assert port.listen(4000) == b"", "a board says nothing as it starts"
        train_from_the_flash(train_beside_the_model(port, DESIGN))


def test_a_bitstream_with_a_moved_pin_does_not_answer(tmp_path):
    board = copy.copy(BOARD)
    board.uart = ("6", "10")
    built = build(DESIGN, board)
    assert not answers(Bitstream(built.bitstream, built.baud, tmp_path))


def test_the_file_that_is_flashed_fills_the_spram_at_power_up(tmp_path):
    weights = np.random.default_rng(0).integers(-128, 128, (DESIGN.a_units + 1, DESIGN.r_units))
    built = build(DESIGN, BOARD.with_preset(preset(DESIGN, weights)))
    with closing(Bitstream(built.bitstream, built.baud, tmp_path).power_up()) as port:
        port.patience = 20_000
        board = Board(Link(port), DESIGN)
        assert board.powered_up_with(weights)
        np.testing.assert_array_equal(board.read_weights(), weights)


def test_a_standalone_bitstream_takes_a_model_and_starts_from_it(tmp_path):
    built = build(DESIGN, BOARD.with_sensor(LightStrip))
    start = trained_start(DESIGN, settings=DESIGN.training.settings())
    with closing(Bitstream(built.bitstream, built.baud, tmp_path).power_up()) as port:
        port.patience = 50_000
        StandaloneFlash(link := LeanLink(port)).install(start, print)
        link.release()
        checked_replay(link, start, Kept.none(DESIGN))
