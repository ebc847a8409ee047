import copy
import json
import shutil
from pathlib import Path

import pytest

from mark1.boards import (
    BOARDS,
    DoesNotFit,
    build,
    estimate,
    known_bauds,
    known_design,
)
from mark1.boards.chips import CELLS, Family
from mark1.boards.toolchain import ToolError, working_tools
from mark1.cli.main import main
from mark1.spec import design_to_toml, stock_design

pytestmark = pytest.mark.usefixtures("yosys")
ICE40_PREAMBLE = bytes.fromhex("7eaa997e")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MARK1_CACHE", str(tmp_path / "a cache"))
    return tmp_path / "a cache"


def changed(name, **attributes):
    board = copy.copy(BOARDS[name])
    vars(board).update(attributes)
    return board


def check_against_estimate(built, design, board):
    assert built.fmax_mhz >= built.clock_mhz
    for need in estimate(design, board).needs:
        used = built.utilization[need.resource]["used"]
        assert need.used == (used if need.exact else pytest.approx(used, rel=0.2)), need.resource


def test_a_bitstream_is_built_once_then_flashed_from_the_cache(
    tiny, empty_cache, fake_board, tmp_path, capsys
):
    (tmp_path / "tiny.toml").write_text(design_to_toml(tiny))
    options = [
        "--board",
        "icebreaker",
        "--design",
        str(tmp_path / "tiny.toml"),
        "--baud",
        "2000000",
    ]
    assert main(["build", *options, "--json"]) == 0
    output = capsys.readouterr()
    built = json.loads(output.out)
    bitstream = Path(built["bitstream"]).read_bytes()
    assert "Placing and routing" in output.err and fake_board.calls == []
    assert ICE40_PREAMBLE in bitstream[:16] and len(bitstream) > 100_000
    assert built["fmax_mhz"] >= built["clock_mhz"] and not built["cached"]
    assert built["utilization"]["SPRAMs"] == {"used": 1, "available": 4}
    assert "Critical path report" in Path(built["timing_log"]).read_text()
    assert known_design(tiny.fingerprint) == tiny and 2_000_000 in known_bauds()

    assert main(["flash", *options, "--no-check"]) == 0
    output = capsys.readouterr()
    assert "from the cache" in output.out and "Synthesising" not in output.err
    assert "To put it back: openFPGALoader" in output.err
    assert fake_board.read("flash").startswith(bitstream)


def test_the_tools_are_found_to_start_or_not(monkeypatch):
    assert [*working_tools(Family.ICE40, print)] == ["yosys", "nextpnr-ice40", "icepack"]
    monkeypatch.setattr("sys.executable", shutil.which("false"))
    with pytest.raises(ToolError, match="yosys does not start"):
        working_tools(None, print)


def test_a_design_that_cannot_fit_is_refused_before_any_tool_runs(empty_cache):
    with pytest.raises(DoesNotFit, match=r"block RAMs .* lower stencils, cells or weight_bits"):
        build(stock_design("mnist"), BOARDS["ice40-hx8k"])
    assert not empty_cache.exists()


@pytest.mark.slow
def test_a_clock_that_is_missed_leaves_no_bitstream_and_is_lowered(tiny, empty_cache):
    said = []
    built = build(tiny, changed("ice40-hx8k", clock_mhz=240), announce=said.append)
    assert built.clock_mhz <= built.fmax_mhz < built.target_mhz == 240
    assert f"Lowering the clock to {built.clock_mhz:g} MHz" in said
    assert list(empty_cache.rglob("*.bin")) == [built.bitstream]
    assert [path.parent for path in empty_cache.rglob("*.asc")] == [built.bitstream.parent]


@pytest.mark.slow
def test_logic_that_overflows_only_once_synthesised_is_named(tiny, empty_cache, monkeypatch):
    monkeypatch.setattr("mark1.boards.estimates.DOUBT", 100)
    board = changed("ice40-hx8k")
    board.chip = type(board.chip)(**vars(board.chip) | {"cells": 500})
    with pytest.raises(DoesNotFit, match=rf"needs [\d,]+ {CELLS} and there are 500"):
        build(tiny, board)
    assert not list(empty_cache.rglob("*.bin"))


@pytest.mark.slow
@pytest.mark.parametrize("name", BOARDS)
def test_every_board_closes_timing_with_its_default_design(name):
    board = BOARDS[name]
    built = build(board.default_design(), board)
    assert built.bitstream.stat().st_size > 100_000
    check_against_estimate(built, board.default_design(), board)


@pytest.mark.slow
def test_learned_wiring_closes_timing_on_the_hx8k():
    design, board = stock_design("mnist-learned-tiny"), BOARDS["ice40-hx8k"]
    check_against_estimate(build(design, board), design, board)


@pytest.mark.slow
def test_a_routed_gowin_block_ram_has_its_oce_on_its_read_enable():
    board = BOARDS["tang-nano-9k"]
    routed = build(board.default_design(), board).bitstream.with_name("top.pnr.json")
    cells = json.loads(routed.read_text())["modules"]["top"]["cells"].values()
    rams = [cell["connections"] for cell in cells if cell["type"] == "SDP"]
    assert rams and all(ram["OCEB"] == ram["CEB"] for ram in rams)
