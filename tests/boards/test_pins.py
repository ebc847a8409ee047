"""The constraints that a build is given, against the pins that each board's makers publish."""

import re

import pytest

from mark1.boards import BOARDS, estimate
from mark1.boards.builds import make_flow

# icebreaker-fpga/icebreaker-verilog-examples, icebreaker/icebreaker.pcf
ICEBREAKER = {"clock": "35", "rx": "6", "tx": "9", "leds": ["37", "27", "11"]}
ICEBREAKER |= {"flash": ["16", "15", "14", "17", "12", "13"]}
# YosysHQ/picorv32, picosoc/hx8kdemo.pcf
HX8K = {"clock": "J3", "rx": "B10", "tx": "B12", "leds": ["C3", "B3", "C4"]}
# emard/ulx3s, doc/constraints: ulx3s_v20.lpf and prototype/ulx3s_v316.lpf
ULX3S = {"clock": "G2", "rx": "M1", "tx": "L4", "leds": ["B2", "C2", "C1"]}
ULX3S |= {"held_high": ["L2", "F1"], "flash": ["R2", None, "W2", "V2", "Y2", "W1"]}
# litex-hub/litex-boards, the ULX3S's platform
ULX3S_SDRAM = {"clk": "F19", "clk_en": "F20", "cs": "P20", "we": "T20", "ras": "R20", "cas": "T19"}
ULX3S_SDRAM |= {"dqm": "U19 E20", "ba": "P19 N20"}
ULX3S_SDRAM["a"] = "M20 M19 L20 L19 K20 K19 K18 J20 J19 H20 N19 G20 G19"
ULX3S_SDRAM["dq"] = "J16 L18 M18 N18 P18 T18 T17 U20 E19 D20 D19 C20 E18 F18 J18 J17"
# sipeed/TangNano-9K-example, picotiny/project/picotiny.cst
TANG_NANO = {"clock": "52", "rx": "18", "tx": "17", "leds": ["10", "11", "13"]}

FLASH_PORTS = ["cs__io", "clk__io", *(f"dq__io[{n}]" for n in range(4))]
PLACEMENT = re.compile(r'^(?:set_io|LOCATE COMP|IO_LOC) "?([^" ]+)"? (?:SITE ")?(\w+)', re.M)


def constraints(board, design, folder):
    make_flow(estimate(design, board), board.clock_mhz).write_sources(folder)
    (file,) = (path for path in folder.iterdir() if path.suffix in (".pcf", ".lpf", ".cst"))
    return file.read_text()


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("icebreaker", ICEBREAKER),
        ("ice40-hx8k", HX8K),
        ("ulx3s-12f", ULX3S),
        ("ulx3s-85f", ULX3S),
        ("tang-nano-9k", TANG_NANO),
    ],
)
def test_a_build_uses_the_published_pins_and_no_others(name, published, tiny, tmp_path):
    board = BOARDS[name]
    expected = {
        f"{board.platform().default_clk}_0__io": published["clock"],
        "uart_0__rx__io": published["rx"],
        "uart_0__tx__io": published["tx"],
    }
    expected |= {f"led_{n}__io": pin for n, pin in zip(board.leds, published["leds"], strict=True)}
    for n, pin in enumerate(published.get("held_high", [])):
        expected[f"held_high_0__io[{n}]"] = pin
    if board.store:
        flash = zip(FLASH_PORTS, published["flash"], strict=True)
        expected |= {f"spi_flash_4x_0__{port}": pin for port, pin in flash if pin}
    for port, pins in ULX3S_SDRAM.items() if board.sdram else ():
        for n, pin in enumerate(pins.split()):
            expected[f"sdram_0__{port}__io" + f"[{n}]" * (" " in pins)] = pin
    assert dict(PLACEMENT.findall(constraints(board, tiny, tmp_path))) == expected


def test_the_tang_nanos_leds_are_declared_at_their_banks_voltage(tiny, tmp_path):
    text = constraints(BOARDS["tang-nano-9k"], tiny, tmp_path)
    assert re.findall(r'"led_\w+" IO_TYPE=(\w+)', text) == ["LVCMOS18"] * 3
