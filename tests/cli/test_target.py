"""A model as the `--design` of a board that a host drives."""

from argparse import ArgumentParser
from dataclasses import replace

import numpy as np
import pytest

from mark1.cli.target import add_target, read_target
from mark1.models.model_file import load_model
from mark1.spec import design_to_toml, stock_design
from tests.runs import TRAIN, result_of


def target(line):
    add_target(parser := ArgumentParser())
    return read_target(parser.parse_args(line.split()))


@pytest.fixture
def model(workplace):
    return load_model(result_of(f"{TRAIN} --epochs 1 --out m.mark1")["model"])


@pytest.mark.parametrize(
    ("name", "from_flash"),
    [("icebreaker", True), ("icesugar", True), ("upduino-3", False), ("ulx3s-25f", False)],
)
def test_its_weights_go_on_the_board(model, name, from_flash):
    design, board, _ = target(f"--board {name} --design m.mark1")
    np.testing.assert_array_equal(board.preset.weights, model.weights)
    assert board.preset.is_played(board.geometry(design)) == from_flash


@pytest.mark.parametrize(
    "options", ["m.mark1 --no-weights", "m.mark1 --wiring-seed 1", "tiny.toml"]
)
def test_a_design_alone_starts_from_zeros(model, options):
    assert target(f"--board icebreaker --design {options}").board.preset is None


def test_weights_that_only_an_unfillable_spram_could_hold_are_left_out_aloud(workplace, capsys):
    (workplace / "big.toml").write_text(design_to_toml(replace(stock_design("mnist"), name="big")))
    np.savez("few.npz", x=np.random.default_rng(0).integers(256, size=(20, 28, 28)), y=[0, 1] * 10)
    result_of("train few.npz --design big.toml --epochs 1 --on model --out big.mark1")
    assert target("--board upduino-3 --design big.mark1").board.preset is None
    assert "without the model's weights" in capsys.readouterr().err
