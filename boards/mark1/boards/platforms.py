"""A board's Amaranth platform as a build uses it, and whether it has what a build asks of it."""

import re
from typing import Any

from amaranth.build import Attrs, Pins, Platform, Resource, ResourceError, Subsignal

from mark1.spec import Mark1Error

from .board import FpgaBoard
from .chips import Family
from .panel_pins import claim_panel
from .vendor import VENDORS

_ADAPTER_PADS: dict[Family, dict[str, object]] = {
    Family.ICE40: {"IO_STANDARD": "SB_LVCMOS", "PULLUP": 1},
    Family.ECP5: {"IO_TYPE": "LVCMOS33", "PULLMODE": "UP"},
    Family.GOWIN: {"IO_TYPE": "LVCMOS33", "PULL_MODE": "UP"},
}
"""3.3 V, and idle while the adapter is unplugged."""
_PACKAGE_PIN = re.compile(r"[A-Z]{0,2}[1-9][0-9]{0,2}")


class NoUart(Mark1Error):
    """The board would do, given the pins of an adapter."""


def wired_platform(board: FpgaBoard) -> Any:
    """A new platform, with the UART on the pins that the user chose."""
    platform = board.platform() if callable(board.platform) else None
    if not isinstance(platform, Platform):
        raise Mark1Error(
            f"board {board.name} gives no Amaranth platform: make platform() a method that "
            "returns a new instance of one"
        )
    toolchain = VENDORS[board.chip.family].toolchain
    if getattr(platform, "toolchain", None) != toolchain:
        raise Mark1Error(
            f"board {board.name} has the chip {board.chip.name}, but its platform does not use "
            f"that family's {toolchain} toolchain: correct its chip or its platform(). mark1 "
            "builds for iCE40, ECP5, GW1N and GW2A-18; for another FPGA, use mark1 export"
        )
    if board.uart:
        rx, tx = (_package_pin(board, platform, pin) for pin in board.uart)
        platform.resources["uart", 0] = Resource(
            "uart",
            0,
            Subsignal("rx", Pins(rx, dir="i")),
            Subsignal("tx", Pins(tx, dir="o")),
            Attrs(**_ADAPTER_PADS[board.chip.family]),
        )
    return platform


def _package_pin(board: FpgaBoard, platform: Any, name: str) -> str:
    """From a pin of the FPGA, such as B10, or of a connector, such as pmod_0:1."""
    if _PACKAGE_PIN.fullmatch(name.upper()):
        return name.upper()
    pins = {pin: to for connector in platform.connectors.values() for pin, to in connector}
    if name not in pins:
        connectors = f", or of a connector, such as {next(iter(pins))}" if pins else ""
        raise Mark1Error(
            f"board {board.name} has no pin {name!r}: give --uart a pin of the FPGA's package, "
            f"such as 4 or B10{connectors}"
        )
    while name in pins:
        name = pins[name]
    return name


def free_leds(board: FpgaBoard) -> tuple[int, ...]:
    """The board's `leds`, less those on the UART's pins. The LED driver takes all or none."""
    platform = wired_platform(board)
    _claim(platform, "uart", 0)
    free = [number for number in board.leds if _claim(platform, "led", number) is None]
    return () if board.led_driver and len(free) < len(board.leds) else tuple(free)


def _claim(platform: Any, name: str, number: int) -> ResourceError | None:
    """Request a resource, if there is one. Gives the reason why that is refused."""
    try:
        if (name, number) in platform.resources:
            platform.request(name, number, dir="-")
    except ResourceError as error:
        return error
    return None


def oscillator_mhz(board: FpgaBoard) -> float:
    """The default clock's frequency. A platform that will not do is refused before elaboration."""
    platform = wired_platform(board)
    _claim_pins(board, platform)
    if board.sdram and board.chip.family is not Family.ECP5:
        raise Mark1Error("mark1 drives an SDRAM only from an ECP5: set the board's sdram to False")
    return float(platform.default_clk_frequency) / 1e6


def _claim_pins(board: FpgaBoard, platform: Any) -> None:
    """Request what the top level will, which finds missing resources and shared pins."""
    if (platform.default_clk, 0) not in platform.resources:
        raise Mark1Error(
            f"board {board.name} has no clock on a pin, and an FPGA's own oscillator is too loose "
            "for a UART: in a class of your own, add a resource for one to platform(), and name "
            "that in the platform's default_clk"
        )
    if ("uart", 0) not in platform.resources:
        raise NoUart(
            f"board {board.name} has no pins for uart: connect a USB serial adapter, and name the "
            "FPGA's receiving and sending pins with --uart RX,TX"
        )
    memories = ["spi_flash_4x"] * board.store + ["sdram"] * board.sdram
    needed = [(name, 0) for name in (platform.default_clk, *memories)]
    for name, number in needed:
        if (name, number) not in platform.resources:
            raise Mark1Error(
                f"board {board.name} has no pins for {name}: add that resource to its platform()"
            )
    optional = [("held_high", 0), ("pulled_up", 0), ("uart", 0)]
    leds = () if board.sensor else board.leds[:3]
    for name, number in [*needed, *optional, *(("led", led) for led in leds)]:
        if error := _claim(platform, name, number):
            remedy = "set its leds to others, or to ()" if name == "led" else "mend its platform()"
            if name == "uart" and board.uart:
                remedy = "give --uart two other pins"
            raise Mark1Error(f"board {board.name} cannot have {name} {number} ({error}): {remedy}")
    if board.sensor and board.panel:
        try:
            claim_panel(platform, board.panel)
        except ResourceError as error:
            remedy = "give --uart two other pins" if board.uart else "mend its panel"
            raise Mark1Error(f"board {board.name} cannot work alone ({error}): {remedy}") from error
