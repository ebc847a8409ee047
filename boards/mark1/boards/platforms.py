"""Whether a board's Amaranth platform has what a build asks of it."""

from typing import Any

from amaranth.build import Platform, ResourceError

from mark1.spec import Mark1Error

from .board import FpgaBoard
from .vendor import VENDORS


def oscillator_mhz(board: FpgaBoard) -> float:
    """The default clock's frequency. A platform that will not do is refused before elaboration."""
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
            "builds for iCE40, ECP5 and GW1N-9; for another FPGA, use mark1 export"
        )
    _claim_pins(board, platform)
    return float(platform.default_clk_frequency) / 1e6


def _claim_pins(board: FpgaBoard, platform: Any) -> None:
    """Request what the top level will, which finds missing resources and shared pins."""
    if (platform.default_clk, 0) not in platform.resources:
        raise Mark1Error(
            f"board {board.name} has no clock on a pin: add a resource for one to its platform(), "
            "and name that in the platform's default_clk"
        )
    memories = ["spi_flash_4x"] * board.store + ["sdram"] * board.sdram
    needed = [(name, 0) for name in (platform.default_clk, "uart", *memories)]
    for name, number in needed:
        if (name, number) not in platform.resources:
            raise Mark1Error(
                f"board {board.name} has no pins for {name}: add that resource to its platform()"
            )
    for name, number in [*needed, ("held_high", 0), *(("led", led) for led in board.leds[:3])]:
        try:
            if (name, number) in platform.resources:
                platform.request(name, number, dir="-")
        except ResourceError as error:
            remedy = "set its leds to others, or to ()" if name == "led" else "mend its platform()"
            raise Mark1Error(
                f"board {board.name} cannot have {name} {number} ({error}): {remedy}"
            ) from error
