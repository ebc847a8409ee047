"""The platforms of amaranth-boards, as `--board` takes them."""

import json
import shlex
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from mark1.boards import BOARDS, OwnTool, build, estimate, find_board, found_boards
from mark1.boards.builds import make_flow
from mark1.boards.listing import listed_boards
from mark1.boards.platforms import free_leds
from mark1.cli.main import main
from mark1.spec import Mark1Error

QUICK = ("orangecrab_r0_1", "tinyfpga_bx", "tang_primer_20k:TangPrimer20kDockPlatform")
"""One of each family. The first has a fourth build command."""


@cache
def others():
    return [listed for listed in listed_boards() if not listed.stock]


def with_some_uart(board):
    platform = board.platform()
    if ("uart", 0) in platform.resources:
        return board
    pins = [pin for connector in platform.connectors.values() for pin, _ in connector]
    return board.with_uart(*(pins[-2:] or ["A1", "A4"]))


def elaborate(name, design):
    board = with_some_uart(find_board(name))
    assert make_flow(estimate(design, board), board.clock_mhz).pll.mhz == board.clock_mhz


@pytest.mark.parametrize("name", QUICK)
def test_a_platform_needs_no_class(name, tiny):
    elaborate(name, tiny)


@pytest.mark.slow
def test_every_platform_that_is_listed_as_elaborating_does(tiny):
    names = [listed.name for listed in others() if "elaborates" in listed.checked]
    assert len(names) >= 20
    for name in names:
        elaborate(name, tiny)


def test_estimate_and_build_refuse_the_same_platforms_with_the_same_cause(capsys):
    refused = {listed.name: listed.refused for listed in others() if listed.refused}
    refused |= {listed.name: "--uart RX,TX" for listed in others() if listed.serial == "--uart"}
    refused |= {"de0": "use mark1 export", "tinyfpga_ax2": "use mark1 export"}
    assert "8 MHz" in refused["supercon19badge"] and "no clock" in refused["upduino_v2"]
    for name, cause in refused.items():
        said = []
        for command in "estimate", "build":
            assert main([command, "--board", name, "--design", "digits"]) == 1
            said.append(capsys.readouterr().err)
        assert said[0] == said[1] and cause in said[0]


@pytest.mark.parametrize(
    ("module", "stock"), [("upduino_v3", "upduino-3"), ("ulx3s:ULX3S_45F_Platform", "ulx3s-45f")]
)
def test_a_stock_boards_platform_is_that_board(module, stock):
    assert find_board(module) is BOARDS[stock]


@pytest.mark.parametrize(
    ("name", "choice"),
    [("colorlight-5a-75b", "-v7, colorlight-5a-75b-v8$"), ("ecpix5", "ecpix5:ECPIX585Platform")],
)
def test_a_name_for_several_boards_is_not_guessed(name, choice):
    with pytest.raises(Mark1Error, match=f"several boards.*{choice}"):
        find_board(name)


@pytest.mark.parametrize(
    ("pins", "cause"),
    [("35,4", "two other pins"), ("4,4", "two other pins"), ('4,6";x', "has no pin '6")],
)
def test_uart_pins_that_will_not_do_are_refused_by_estimate_too(pins, cause, capsys):
    assert main(["estimate", "--board", "icebreaker", "--uart", pins]) == 1
    assert cause in capsys.readouterr().err


def test_the_pin_that_reloads_an_fpga_is_held_high():
    board = with_some_uart(find_board("orangecrab_r0_2:OrangeCrabR0_2_85FPlatform"))
    assert board.platform().lookup("held_high").ios[0].names == ["V17"]
    assert free_leds(board) == board.leds


def test_each_command_is_the_one_that_its_platform_would_run(monkeypatch, tmp_path):
    def extract(*names):
        paths = [str(tmp_path / name) for name in names]
        return nullcontext(paths if len(paths) > 1 else paths[0])

    def words(command):
        """Tcl's braces only quote, and one platform runs two options together."""
        return " ".join(command).replace("{", "").replace("}", "")

    calls, compared = [], 0
    monkeypatch.setattr("subprocess.check_call", calls.append)
    monkeypatch.setenv("PATH", "")
    for listed in others():
        board = None if listed.refused else find_board(listed.name)
        if board and isinstance(tool := board.programmer, OwnTool):
            board.platform().toolchain_program(SimpleNamespace(extract=extract), "top")
            bitstream = tmp_path / ("top.bin" if board.chip.family == "ice40" else "top.bit")
            bitstream.touch()
            [ours] = tool.commands(bitstream, permanent=not tool.ram, backup=None)
            assert words(shlex.split(ours)) == words(calls.pop())
            compared += 1
    assert compared > 10


def test_the_list_has_every_open_platform_and_what_was_checked(capsys):
    assert main(["boards", "--json"]) == 0
    listed = {board["name"]: board for board in json.loads(capsys.readouterr().out)["boards"]}
    assert listed["icebreaker"]["checked"] == ["pins", "timing", "bitstream simulated"]
    assert listed["icesugar"]["programmer"] == "icesprog"
    assert listed["fomu_pvt"]["serial"] == "--uart"
    assert {*BOARDS} < {*listed} and "arty_a7" in found_boards.modules()
    assert not any(name.startswith("arty") for name in listed)
    assert main(["boards"]) == 0
    text = capsys.readouterr().out
    assert all(name in text for name in listed)


@pytest.mark.slow
def test_a_platform_builds_to_a_bitstream(tiny, yosys):
    built = build(tiny, find_board("tinyfpga_bx").with_uart("gpio_0:1", "gpio_0:2"))
    assert built.fmax_mhz >= built.clock_mhz
    assert "set_io uart_0__rx__io A2" in Path(built.bitstream).with_suffix(".pcf").read_text()
