"""The boards that come with mark1. To add one, write its class and list it in BOARDS.

Amaranth is imported only when a platform is asked for, so that looking a board up stays quick.
"""

from copy import deepcopy
from typing import Any

from mark1.spec import Geometry

from . import bridges, chips
from .board import FpgaBoard
from .own_tool import OwnTool
from .programmer import Programmer
from .standalone import Panel


class IceBreaker(FpgaBoard):
    name = "icebreaker"
    chip = chips.UP5K
    clock_mhz = 48
    # Beside the store, placements of the signal design reach 43 to 48 MHz.
    counting_clock_mhz = 42
    bridge = bridges.FT2232H.named("iCEBreaker", "Dual RS232")
    # The FPGA's RAM can be loaded only after changing solder jumpers.
    programmer = Programmer("ice40_generic", loads_ram=False)
    leds = (0, 3, 2)
    store = plays_weights = True
    # The sensor is on PMOD 1A, and the outputs are on 1B.
    panel = Panel(
        class_leds=(3, 4, 5, 6),
        answer_led=2,
        full_led=0,
        buttons=(1, 2, 3),
        sensor_pins="4 2 47 45 3 48 46 44",
        output_pins="43 38 34 31 42 36 32 28",
        clock_mhz=42,
    )
    simulated = "bitstream"

    def platform(self) -> Any:
        from amaranth.build import Pins, Resource
        from amaranth_boards.icebreaker import ICEBreakerPlatform

        platform = ICEBreakerPlatform()
        platform.add_resources(platform.break_off_pmod)
        # From v1.1a the green LED's pin also selects a PSRAM, which shares the flash's lines.
        platform.add_resources([Resource("held_high", 0, Pins("37", dir="o"))])
        # The store releases these pins when it is idle, and the flash must not then be selected.
        flash = platform.resources["spi_flash_4x", 0] = deepcopy(platform.lookup("spi_flash_4x"))
        flash.attrs["PULLUP"] = 1
        return platform


class Hx8kBreakout(FpgaBoard):
    name = "ice40-hx8k"
    chip = chips.HX8K
    clock_mhz = 66
    bridge = bridges.FT2232H.named("Lattice FTUSB", "Dual RS232")
    simulated = "netlist"
    programmer = Programmer(
        "ice40_generic",
        advice="Jumpers J6 and J7 connect the programmer either to the FPGA's RAM, "
        "or to the flash for --permanent: check which",
    )

    def platform(self) -> Any:
        from amaranth_boards.ice40_hx8k_b_evn import ICE40HX8KBEVNPlatform

        return ICE40HX8KBEVNPlatform()


class _Ulx3s(FpgaBoard):
    clock_mhz: float = 85
    bridge = bridges.FT231X.named("ULX3S")
    store = sdram = packed = True
    # The sensor is on GP0 to GP3 and GN0 to GN3, and the outputs are on the next four of each.
    panel = Panel(
        class_leds=(0, 1, 2, 3, 4, 5),
        answer_led=6,
        full_led=7,
        buttons=(0, 1, 2),
        sensor_pins="B11 A10 A9 B9 C11 A11 B10 C10",
        output_pins="A7 C8 C6 A6 A8 B8 C7 B6",
        clock_mhz=62.5,
    )
    programmer = Programmer(
        "ulx3s",
        advice="Check that the cable is in US1, and that --board has the FPGA's size",
        shares_port=True,
        on_windows=OwnTool(ram="fujprog {bitstream}", flash="fujprog -j flash {bitstream}"),
    )

    def platform(self) -> Any:
        from amaranth.build import Attrs, Pins, PinsN, Resource, Subsignal
        from amaranth_boards import ulx3s

        platform = getattr(ulx3s, f"ULX3S_{self.chip.name.removeprefix('LFE5U-')}_Platform")()
        gentle = Attrs(IO_TYPE="LVCMOS33", DRIVE="4", PULLMODE="UP")
        flash = Subsignal("cs", PinsN("R2", dir="o")), Subsignal("dq", Pins("W2 V2 Y2 W1"))
        platform.add_resources(
            [
                # The ESP32's GPIO0 is on L2 up to v3.0, and on F1 from v3.1.6. Up to v3.0 F1 is
                # its enable, which other parts must be able to pull down.
                Resource("pulled_up", 0, Pins("L2 F1", dir="i"), gentle),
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
    simulated = "netlist"


class Ulx3s45F(_Ulx3s):
    name = "ulx3s-45f"
    chip = chips.ECP5_45F
    clock_mhz = 75
    widest = Geometry(banks=2)


class Ulx3s85F(_Ulx3s):
    name = "ulx3s-85f"
    chip = chips.ECP5_85F
    clock_mhz = 71.875
    widest = Geometry(positions=5, strips=3, banks=32, sample_bytes=2, score_ahead=True)


class TangNano9K(FpgaBoard):
    name = "tang-nano-9k"
    chip = chips.GW1NR_9
    clock_mhz = 54
    bridge = bridges.BL702.named("JTAG Debugger")
    simulated = "netlist"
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


class TangNano20K(FpgaBoard):
    name = "tang-nano-20k"
    chip = chips.GW2AR_18
    clock_mhz = 54
    # A BL616, which poses as the same FTDI part. Its name depends on its firmware.
    bridge = bridges.BL702.named("20K's FRIEND", "USB Debugger")
    # openFPGALoader treats the Primer just as it does this board, whose name version 0.10 lacks.
    programmer = Programmer(
        "tangprimer20k",
        advice="Check the cable. To save this board's flash, openFPGALoader must be 0.12 or later",
    )

    def platform(self) -> Any:
        from .own_platforms import TangNano20kPlatform

        return TangNano20kPlatform()


class IceSugar(FpgaBoard):
    name = "icesugar"
    chip = chips.UP5K
    bridge = bridges.Bridge((0x1D50, 0x602B), baud=115_200)
    programmer = OwnTool(
        flash="icesprog -w {bitstream}", backup="icesprog -r -o 0 -l {size} {backup}"
    )
    leds = (1, 2, 0)
    plays_weights = True

    def platform(self) -> Any:
        from amaranth_boards.icesugar import ICESugarPlatform

        return ICESugarPlatform()


class Upduino3(FpgaBoard):
    name = "upduino-3"
    chip = chips.UP5K
    bridge = bridges.FT232H.named("UPduino", "Single RS232")
    programmer = Programmer("ice40_generic", loads_ram=False, cable="ft232", shares_port=True)
    led_driver = True
    hint = "Its jumper OSC (R16) must be soldered, to bring the 12 MHz clock to pin 20"

    def platform(self) -> Any:
        from amaranth.build import Attrs, Pins, Resource
        from amaranth_boards.resources import LEDResources, UARTResource
        from amaranth_boards.upduino_v3 import UpduinoV3Platform

        platform = UpduinoV3Platform()
        platform.default_clk = "clk12"
        platform.add_resources(
            [
                *LEDResources(pins="39 40 41"),
                # The UART borrows two of the flash's lines, so the flash must not be selected.
                UARTResource(0, rx="15", tx="14", attrs=Attrs(PULLUP=1)),
                Resource("held_high", 0, Pins("16", dir="o")),
            ]
        )
        return platform


class ColorlightV7(FpgaBoard):
    name = "colorlight-5a-75b-v7"
    chip = chips.ECP5_25F
    clock_mhz = 62.5
    programmer = Programmer(
        "colorlight",
        needs_cable=True,
        advice="Check the JTAG wires and the board's 5 V. Its flash is write-protected as shipped, "
        "which openFPGALoader's --unprotect-flash ends",
    )
    # Its one LED shares a pin with the UART. The other connectors are outputs only.
    leds = ()
    hint = "The adapter's TX goes to KEY+ on J19, and its RX to DATA_LED-"

    def platform(self) -> Any:
        from amaranth_boards.colorlight_5a75b_r7_0 import Colorlight_5A75B_R70Platform

        return Colorlight_5A75B_R70Platform()


class ColorlightV8(ColorlightV7):
    name = "colorlight-5a-75b-v8"
    uart = ("R7", "T6")


class OrangeCrab(FpgaBoard):
    name = "orangecrab"
    chip = chips.ECP5_25F
    clock_mhz = 84
    programmer = OwnTool(
        flash="dfu-util -d 1209:5af0 -a 0 -D {bitstream}",
        first="Hold its button while you plug it in, to start its bootloader",
    )
    uart = ("N17", "M18")
    hint = "The adapter's TX goes to the header's pin 0, and its RX to pin 1"

    def platform(self) -> Any:
        from amaranth.build import Attrs, Pins, Resource
        from amaranth_boards.orangecrab_r0_2 import OrangeCrabR0_2_25FPlatform
        from amaranth_boards.resources import LEDResources

        platform, levels = OrangeCrabR0_2_25FPlatform(), Attrs(IO_TYPE="LVCMOS33")
        platform.add_resources(
            [
                *LEDResources(pins="M3 J3 K4", invert=True, attrs=levels),
                # This pin reloads the FPGA when it is low.
                Resource("held_high", 0, Pins("V17", dir="o"), levels),
            ]
        )
        return platform


BOARDS: dict[str, FpgaBoard] = {
    board.name: board()
    for board in (
        *(IceBreaker, IceSugar, Upduino3, Hx8kBreakout),
        *(Ulx3s12F, Ulx3s25F, Ulx3s45F, Ulx3s85F, ColorlightV7, ColorlightV8, OrangeCrab),
        *(TangNano9K, TangNano20K),
    )
}
