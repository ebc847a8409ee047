import re
from pathlib import Path

import pytest
from amaranth_boards.arty_a7 import ArtyA7_35Platform
from amaranth_boards.colorlight_5a75b_r7_0 import Colorlight_5A75B_R70Platform
from amaranth_boards.icesugar import ICESugarPlatform
from amaranth_boards.upduino_v3 import UpduinoV3Platform

from mark1.boards import FpgaBoard, build, chips, estimate, find_board, flash, known_bridges
from mark1.boards.builds import make_flow
from mark1.spec import Mark1Error

PAGE = Path(__file__).parents[2] / "docs/boards.md"


@pytest.fixture
def documented_board(tmp_path, monkeypatch):
    (tmp_path / "my_board.py").write_text(
        re.search(r"(?s)```python\n(.*?)```", PAGE.read_text())[1]
    )
    monkeypatch.chdir(tmp_path)
    return find_board("my_board:IceSugar")


def test_the_documented_board_is_found_in_the_current_folder(documented_board, tiny, tmp_path):
    assert documented_board.name == "my_board:IceSugar"
    assert documented_board.default_design().name == "mnist"
    make_flow(estimate(tiny, documented_board), 36).write_sources(tmp_path / "sources")
    assert "set_io uart_0__rx__io 4" in (tmp_path / "sources/top.pcf").read_text()
    with pytest.raises(Mark1Error, match="has no programmer"):
        flash(tiny, documented_board)


@pytest.mark.slow
def test_the_documented_board_builds_and_is_then_looked_for(documented_board, tiny, yosys):
    assert build(tiny, documented_board).baud == 115_200
    assert documented_board.bridge.usb_id in [bridge.usb_id for bridge in known_bridges()]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("icebraker", "choose icebreaker, "),
        ("no_such_module:Board", "No module named"),
        ("json:Board", "has no attribute"),
        ("json:JSONDecoder", "subclass of mark1.boards.FpgaBoard"),
        ("mark1.boards:FpgaBoard", "no valid chip"),
    ],
)
def test_a_wrong_board_is_explained(name, message):
    with pytest.raises(Mark1Error, match=message):
        find_board(name)


def test_a_platform_without_a_uart_is_explained(tiny):
    class NoUart(type(find_board("ice40-hx8k"))):
        def platform(self):
            platform = super().platform()
            del platform.resources["uart", 0]
            return platform

    with pytest.raises(Mark1Error, match=r"no pins for uart"):
        build(tiny, NoUart())


@pytest.mark.parametrize(
    ("chip", "platform", "message"),
    [
        (chips.UP5K, lambda _: ICESugarPlatform, "returns a new instance"),
        (chips.UP5K, ICESugarPlatform(), "returns a new instance"),
        (chips.ECP5_25F, lambda _: ICESugarPlatform(), "correct its chip or its platform"),
        (chips.UP5K, lambda _: ArtyA7_35Platform(), "use mark1 export"),
        (chips.UP5K, lambda _: UpduinoV3Platform(), "no clock on a pin"),
        (chips.ECP5_25F, lambda _: Colorlight_5A75B_R70Platform(), "pin P11.*set its leds"),
    ],
)
def test_a_platform_that_cannot_be_built_for_is_explained(tiny, chip, platform, message):
    board = type("Own", (FpgaBoard,), {"name": "own", "chip": chip, "platform": platform})()
    with pytest.raises(Mark1Error, match=message):
        build(tiny, board)


@pytest.mark.parametrize(
    ("attribute", "value"), [("programmer", "ice40_generic"), ("bridge", 115_200), ("leds", 0)]
)
def test_an_attribute_of_the_wrong_type_is_named(documented_board, monkeypatch, attribute, value):
    monkeypatch.setattr(type(documented_board), attribute, value)
    with pytest.raises(Mark1Error, match=f"no valid {attribute}"):
        find_board(documented_board.name)


def test_a_family_given_as_text_is_that_family():
    assert chips.Chip("iCE40LP8K", "ice40", 7680, 32).family is chips.Family.ICE40
    with pytest.raises(Mark1Error, match="family must be one of ice40, ecp5, gowin"):
        chips.Chip("XC7A35T", "xilinx", 20800, 100)
