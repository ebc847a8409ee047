"""The boards that come with mark1. To add one, write its class and list it in BOARDS.

Amaranth is imported only when a platform is asked for, so that looking a board up stays quick.
"""

from copy import deepcopy
from typing import Any

from mark1.spec import Geometry

from . import bridges, chips
from .board import FpgaBoard
from .programmer import Programmer


class IceBreaker(FpgaBoard):
    name = "icebreaker"
    chip = chips.UP5K
    clock_mhz = 48
    bridge = bridges.FT2232H
    # The FPGA's RAM can be loaded only after changing solder jumpers.
    programmer = Programmer("ice40_generic", loads_ram=False)
    leds = (1, 3, 0)
    store = True

    def platform(self) -> Any:
        from amaranth_boards.icebreaker import ICEBreakerPlatform

        platform = ICEBreakerPlatform()
        platform.add_resources(platform.break_off_pmod)
        # The store releases these pins when it is idle, and the flash must not then be selected.
        flash = platform.resources["spi_flash_4x", 0] = deepcopy(platform.lookup("spi_flash_4x"))
        flash.attrs["PULLUP"] = 1
        return platform


class Hx8kBreakout(FpgaBoard):
    name = "ice40-hx8k"
    chip = chips.HX8K
    clock_mhz = 66
    bridge = bridges.FT2232H
    programmer = Programmer(
        "ice40_generic",
        advice="Jumpers J6 and J7 connect the programmer either to the FPGA's RAM, "
        "or to the flash for --permanent: check which",
    )

    def platform(self) -> Any:
        from amaranth_boards.ice40_hx8k_b_evn import ICE40HX8KBEVNPlatform

        return ICE40HX8KBEVNPlatform()


class _Ulx3s(FpgaBoard):
    clock_mhz = 85
    bridge = bridges.FT231X
    store = sdram = packed = True
    programmer = Programmer(
        "ulx3s", advice="Check that the cable is in US1, and that --board has the FPGA's size"
    )

    def platform(self) -> Any:
        from amaranth.build import Attrs, Pins, PinsN, Resource, Subsignal
        from amaranth_boards import ulx3s

        platform = getattr(ulx3s, f"ULX3S_{self.chip.name.removeprefix('LFE5U-')}_Platform")()
        gentle = Attrs(IO_TYPE="LVCMOS33", DRIVE="4", PULLMODE="UP")
        flash = Subsignal("cs", PinsN("R2", dir="o")), Subsignal("dq", Pins("W2 V2 Y2 W1"))
        platform.add_resources(
            [
                # The ESP32's GPIO0 is on L2 up to v3.0, and on F1 from v3.1.6.
                Resource("held_high", 0, Pins("L2 F1", dir="o"), gentle),
                Resource("spi_flash_4x", 0, *flash, gentle),
            ]
        )
        return platform


class Ulx3s12F(_Ulx3s):
    name = "ulx3s-12f"
    chip = chips.ECP5_12F


class Ulx3s25F(_Ulx3s):
    name = "ulx3s-25f"
    chip = chips.ECP5_25F


class Ulx3s45F(_Ulx3s):
    name = "ulx3s-45f"
    chip = chips.ECP5_45F
    clock_mhz = 75
    widest = Geometry(banks=2)


class Ulx3s85F(_Ulx3s):
    name = "ulx3s-85f"
    chip = chips.ECP5_85F
    clock_mhz = 75
    widest = Geometry(positions=3, strips=3, banks=16, sample_bytes=2, score_ahead=True)


class TangNano9K(FpgaBoard):
    name = "tang-nano-9k"
    chip = chips.GW1NR_9
    clock_mhz = 54
    bridge = bridges.BL702
    # It boots from flash inside the FPGA, which openFPGALoader writes but cannot read.
    programmer = Programmer("tangnano9k", reads_flash=False)
    leds = (6, 7, 8)

    def platform(self) -> Any:
        from amaranth.build import Attrs
        from amaranth_boards.resources import LEDResources
        from amaranth_boards.tang_nano_9k import TangNano9kPlatform

        platform = TangNano9kPlatform()
        # The first three LEDs again: their bank runs at 1.8 V, where amaranth-boards says 3.3.
        pins = dict(zip(self.leds, ("10", "11", "13"), strict=True))
        platform.add_resources(
            LEDResources(pins=pins, invert=True, attrs=Attrs(IO_TYPE="LVCMOS18"))
        )
        return platform


BOARDS: dict[str, FpgaBoard] = {
    board.name: board()
    for board in (IceBreaker, Ulx3s12F, Ulx3s25F, Ulx3s45F, Ulx3s85F, Hx8kBreakout, TangNano9K)
}
