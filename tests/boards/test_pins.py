"""The constraints that a build is given, against the pins that each board's makers publish."""

import re

import pytest

from mark1.boards import BOARDS, estimate
from mark1.boards.builds import make_flow

# icebreaker-fpga/icebreaker-verilog-examples, icebreaker/icebreaker.pcf
ICEBREAKER = {"clock": "35", "rx": "6", "tx": "9", "leds": ["11", "27", "26"], "held_high": ["37"]}
ICEBREAKER |= {"flash": ["16", "15", "14", "17", "12", "13"]}
# YosysHQ/picorv32, picosoc/hx8kdemo.pcf
HX8K = {"clock": "J3", "rx": "B10", "tx": "B12", "leds": ["C3", "B3", "C4"]}
# emard/ulx3s, doc/constraints: ulx3s_v20.lpf and prototype/ulx3s_v316.lpf
ULX3S = {"clock": "G2", "rx": "M1", "tx": "L4", "leds": ["B2", "C2", "C1"]}
ULX3S |= {"pulled_up": ["L2", "F1"], "flash": ["R2", None, "W2", "V2", "Y2", "W1"]}
# litex-hub/litex-boards, the ULX3S's platform
ULX3S_SDRAM = {"clk": "F19", "clk_en": "F20", "cs": "P20", "we": "T20", "ras": "R20", "cas": "T19"}
ULX3S_SDRAM |= {"dqm": "U19 E20", "ba": "P19 N20"}
ULX3S_SDRAM["a"] = "M20 M19 L20 L19 K20 K19 K18 J20 J19 H20 N19 G20 G19"
ULX3S_SDRAM["dq"] = "J16 L18 M18 N18 P18 T18 T17 U20 E19 D20 D19 C20 E18 F18 J18 J17"
# sipeed/TangNano-9K-example, picotiny/project/picotiny.cst
TANG_NANO = {"clock": "52", "rx": "18", "tx": "17", "leds": ["10", "11", "13"]}
# sipeed/TangNano-20K-example: uart/src/top.cst and led/flow_led/src/flow_led.cst
TANG_NANO_20K = {"clock": "4", "rx": "70", "tx": "69", "leds": ["15", "16", "17"]}
# wuxx/icesugar, src/common/io.pcf
ICESUGAR = {"clock": "35", "rx": "4", "tx": "6", "leds": ["41", "39", "40"]}
# tinyvision-ai-inc/UPduino-v3.0, RTL/common/upduino.pcf
UPDUINO = {"clock": "20", "rx": "15", "tx": "14", "leds": ["39", "40", "41"], "held_high": ["16"]}
# Its maker publishes none. q3k/chubby75, 5a-75b: hardware_V7.0.md and hardware_V8.0.md
COLORLIGHT_V7 = {"clock": "P6", "rx": "M13", "tx": "P11", "leds": []}
COLORLIGHT_V8 = {"clock": "P6", "rx": "R7", "tx": "T6", "leds": []}
# orangecrab-fpga/orangecrab-examples, verilog/orangecrab_r0.2.pcf
ORANGECRAB = {"clock": "A9", "rx": "N17", "tx": "M18", "leds": ["M3", "J3", "K4"]}
ORANGECRAB |= {"held_high": ["V17"]}

PUBLISHED = {
    "icebreaker": ICEBREAKER,
    "icesugar": ICESUGAR,
    "upduino-3": UPDUINO,
    "ice40-hx8k": HX8K,
    **{f"ulx3s-{size}f": ULX3S for size in (12, 25, 45, 85)},
    "colorlight-5a-75b-v7": COLORLIGHT_V7,
    "colorlight-5a-75b-v8": COLORLIGHT_V8,
    "orangecrab": ORANGECRAB,
    "tang-nano-9k": TANG_NANO,
    "tang-nano-20k": TANG_NANO_20K,
}

FLASH_PORTS = ["cs__io", "clk__io", *(f"dq__io[{n}]" for n in range(4))]
PLACEMENT = re.compile(r'^(?:set_io|LOCATE COMP|IO_LOC) "?([^" ]+)"? (?:SITE ")?(\w+)', re.M)


def constraints(board, design, folder):
    make_flow(estimate(design, board), board.clock_mhz).write_sources(folder)
    (file,) = (path for path in folder.iterdir() if path.suffix in (".pcf", ".lpf", ".cst"))
    return file.read_text()


@pytest.mark.parametrize("name", BOARDS)
def test_a_build_uses_the_published_pins_and_no_others(name, tiny, tmp_path):
    board, published = BOARDS[name], PUBLISHED[name]
    expected = {
        f"{board.platform().default_clk}_0__io": published["clock"],
        "uart_0__rx__io": published["rx"],
        "uart_0__tx__io": published["tx"],
    }
    expected |= {f"led_{n}__io": pin for n, pin in zip(board.leds, published["leds"], strict=True)}
    for name in "held_high", "pulled_up":
        pins = published.get(name, [])
        expected |= {f"{name}_0__io" + f"[{n}]" * (len(pins) > 1): p for n, p in enumerate(pins)}
    if board.store:
        flash = zip(FLASH_PORTS, published["flash"], strict=True)
        expected |= {f"spi_flash_4x_0__{port}": pin for port, pin in flash if pin}
    for port, pins in ULX3S_SDRAM.items() if board.sdram else ():
        for n, pin in enumerate(pins.split()):
            expected[f"sdram_0__{port}__io" + f"[{n}]" * (" " in pins)] = pin
    assert dict(PLACEMENT.findall(constraints(board, tiny, tmp_path))) == expected


def test_the_ulx3s_pulls_the_esp32s_pins_up_and_does_not_drive_them(tiny, tmp_path):
    text = constraints(BOARDS["ulx3s-25f"], tiny, tmp_path)
    assert re.findall(r'"pulled_up\S+" .*PULLMODE=(\w+)', text) == ["UP"] * 2
    assert re.search(r"wire width 2 input \d+ +.pulled_up_0__io", (tmp_path / "top.il").read_text())


@pytest.mark.parametrize(
    ("name", "uart", "pins", "leds"),
    [
        ("icebreaker", ("pmod_0:1", "pmod_0:2"), ("4", "2"), 3),
        ("icebreaker", ("27", "3"), ("27", "3"), 2),
        ("upduino-3", ("39", "2"), ("39", "2"), 0),
        ("orangecrab", ("b10", "io_0:6"), ("B10", "B9"), 3),
    ],
)
def test_an_adapter_takes_the_pins_that_it_is_given(name, uart, pins, leds, tiny, tmp_path):
    placed = dict(PLACEMENT.findall(constraints(BOARDS[name].with_uart(*uart), tiny, tmp_path)))
    assert (placed["uart_0__rx__io"], placed["uart_0__tx__io"]) == pins
    assert sum(port.startswith("led") for port in placed) == leds


def test_the_tang_nanos_leds_are_declared_at_their_banks_voltage(tiny, tmp_path):
    text = constraints(BOARDS["tang-nano-9k"], tiny, tmp_path)
    assert re.findall(r'"led_\w+" IO_TYPE=(\w+)', text) == ["LVCMOS18"] * 3
