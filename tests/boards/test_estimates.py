import json
import subprocess
import sys
from dataclasses import replace

import pytest

from mark1.boards import BOARDS, estimate
from mark1.cli.main import main
from mark1.spec import RandomWiring, design_to_toml, stock_design
from tests.designs import random_design

MNIST = stock_design("mnist")


@pytest.mark.parametrize(
    ("name", "design"),
    [
        ("icebreaker", "mnist"),
        ("ice40-hx8k", "mnist-tiny"),
        ("tang-nano-9k", "mnist-small"),
        ("ulx3s-25f", "mnist"),
        ("ulx3s-85f", "mnist-large"),
    ],
)
def test_a_board_defaults_to_the_most_accurate_design_that_fits(name, design):
    assert BOARDS[name].default_design().name == design


def test_rows_too_wide_for_spram_are_split_into_words():
    geometry = BOARDS["icebreaker"].geometry(stock_design("fashion"))
    assert (geometry.words, geometry.ram_style) == (2, "huge")
    assert BOARDS["ulx3s-85f"].geometry(stock_design("fashion")).words == 1


def test_only_a_large_design_on_a_large_board_gets_a_wide_geometry(tiny):
    wide = BOARDS["ulx3s-85f"].geometry(stock_design("mnist-large"))
    assert (wide.positions, wide.strips, wide.banks, wide.score_ahead) == (5, 3, 32, True)
    assert BOARDS["ulx3s-85f"].geometry(tiny).banks == 1


@pytest.mark.parametrize("name", {board.chip: name for name, board in BOARDS.items()}.values())
def test_a_design_fits_only_if_the_chip_has_room_for_it(name, tmp_path, capsys):
    chip, verdicts = BOARDS[name].chip, set()
    room = {"logic cells": chip.cells, "block RAMs": chip.block_rams, "SPRAMs": chip.sprams}
    too_large = replace(stock_design("mnist-large"), r_units=64, weight_bits=32)
    for design in (*(random_design(seed)[0] for seed in range(40)), too_large):
        path = tmp_path / "design.toml"
        path.write_text(design_to_toml(design))
        status = main(["estimate", "--board", name, "--design", str(path), "--json"])
        output = capsys.readouterr()
        result = json.loads(output.out)
        over = [kind for kind, n in result["utilization"].items() if n["used"] > room[kind]]
        assert (status, result["fits"]) == ((1, False) if over else (0, True))
        assert [kind for kind in room if f"{kind} and there are" in output.err] == over
        verdicts.add(result["fits"])
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"weight_bits": 32}, "SPRAMs and there are 4, so lower stencils, cells or weight_bits"),
        ({"retina": (28, 1024)}, "block RAMs and there are 30, so lower retina or s_bits"),
        (
            {
                "wiring": RandomWiring(stencils=400, excitatory=9, inhibitory=9, threshold=3),
                "stencils": (),
            },
            "logic cells and there are 5,280, so lower stencils, or their taps",
        ),
    ],
)
def test_a_misfit_names_the_resource_and_the_parameter(changes, cause):
    assert cause in estimate(replace(MNIST, **changes), BOARDS["icebreaker"]).reason


def test_the_command_gives_its_verdict_as_json_and_as_its_status(capsys):
    assert main(["estimate", "--board", "icebreaker", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["fits"] and result["design"] == "mnist"
    assert result["utilization"]["SPRAMs"] == {"used": 4, "available": 4, "exact": True}
    assert main(["estimate", "--board", "ice40-hx8k", "--design", "mnist"]) == 1
    output = capsys.readouterr()
    assert "does not fit" in output.out and "lower stencils" in output.err


def test_an_estimate_does_not_import_amaranth():
    script = (
        "import sys; from mark1.cli.main import main; main(['estimate', '--board', 'ulx3s-85f']); "
        "sys.exit('amaranth' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
