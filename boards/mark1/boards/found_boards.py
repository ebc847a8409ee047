"""A board made from an Amaranth platform alone, such as any of amaranth-boards'."""

import importlib
import pkgutil
from typing import Any

from mark1.spec import Mark1Error

from .board import FpgaBoard
from .catalog import BOARDS
from .chips import Chip, Family, chip_of
from .own_tool import OwnTool
from .pll import fastest_pll
from .programmer import Programmer

PACKAGE = "amaranth_boards"

_STOCK = {
    "Colorlight_5A75B_R70Platform": "colorlight-5a-75b-v7",
    "ICE40HX8KBEVNPlatform": "ice40-hx8k",
    "ICEBreakerPlatform": "icebreaker",
    "ICESugarPlatform": "icesugar",
    "OrangeCrabR0_2Platform": "orangecrab",
    "OrangeCrabR0_2_25FPlatform": "orangecrab",
    "TangNano9kPlatform": "tang-nano-9k",
    "UpduinoV3Platform": "upduino-3",
    **{f"ULX3S_{size}F_Platform": f"ulx3s-{size}f" for size in (12, 25, 45, 85)},
}
"""Platforms for which the catalog knows more, such as pins that must not float."""

_ICEPROG = OwnTool(flash="iceprog {bitstream}", backup="iceprog -R {size} {backup}")
_DFU = OwnTool(flash="dfu-util -D {bitstream}", first="Start the board's bootloader")
_OPENOCD = OwnTool(
    ram="openocd -f {folder}/top-openocd.cfg "
    "-c 'transport select jtag; init; svf -quiet {{{folder}/top.svf}}; exit'"
)
_PROGRAMMERS: dict[str, Programmer | OwnTool] = {
    "blackice": OwnTool(ram="cp {bitstream} /dev/ttyACM0"),
    "blackice_ii": OwnTool(ram="cp {bitstream} /dev/ttyACM0"),
    "ecp5_5g_evn": _OPENOCD,
    "ecpix5": Programmer("ecpix5", cable="ft2232"),
    "fomu_hacker": _DFU,
    "fomu_pvt": _DFU,
    "ice40_up5k_b_evn": _ICEPROG,
    "icebreaker_bitsy": OwnTool(
        flash="dfu-util -d ,1d50:6146 -a 0 -R -D {bitstream}", first=_DFU.first
    ),
    "icepi_zero": Programmer("icepi-zero"),
    "icesugar_pro": OwnTool(flash="icesprog {bitstream}"),
    "logicbone": OwnTool(flash="dfu-util -d 1d50:615d -a 0 -R -D {bitstream}", first=_DFU.first),
    "orangecrab_r0_1": _DFU,
    "orangecrab_r0_2": OwnTool(flash="dfu-util -a 0 -D {bitstream}", first=_DFU.first),
    "tang_primer_20k": Programmer("tangprimer20k"),
    "tinyfpga_bx": OwnTool(flash="tinyprog -p {bitstream}"),
    "versa_ecp5": _OPENOCD,
    "versa_ecp5_5g": _OPENOCD,
}
"""By module, as each platform's `toolchain_program` loads it."""

_FIRST_CLOCK_MHZ = {Family.ICE40: 48, Family.ECP5: 75, Family.GOWIN: 54}


class FoundBoard(FpgaBoard):
    """The chip and the clock are the platform's. The bridge is unknown, and so is slow."""

    def __init__(self, name: str, kind: type, chip: Chip) -> None:
        self.name, self._kind, self.chip = name, kind, chip
        package, _, module = kind.__module__.partition(".")
        self.programmer = _PROGRAMMERS.get(module) if package == PACKAGE else None
        self.clock_mhz = _FIRST_CLOCK_MHZ[chip.family]
        platform = self.platform()
        if (platform.default_clk, 0) in platform.resources:
            oscillator = platform.default_clk_frequency / 1e6
            self.clock_mhz = fastest_pll(chip.family, oscillator, self.clock_mhz).mhz
        self.leave_out_shared_leds()

    def platform(self) -> Any:
        from amaranth.build import Pins, Resource

        platform = self._kind()
        # This pin reloads the FPGA when it is low, and an ECP5 pulls unused pins down.
        if reload := platform.resources.get(("program", 0)):
            pins = Pins(" ".join(reload.ios[0].names), dir="o")
            held = Resource("held_high", 0, pins)
            held.attrs.update(reload.attrs)
            platform.add_resources([held])
        return platform


def is_platform(kind: object) -> bool:
    from amaranth.build import Platform

    return isinstance(kind, type) and issubclass(kind, Platform)


def modules() -> list[str]:
    """The names of amaranth-boards' modules of platforms."""
    folders = importlib.import_module(PACKAGE).__path__
    return [module.name for module in pkgutil.iter_modules(folders) if not module.ispkg]


def platforms_in(module_name: str) -> dict[str, type]:
    """The platforms of one of amaranth-boards' modules, by what `--board` calls each."""
    module = importlib.import_module(f"{PACKAGE}.{module_name}")
    kinds = [
        kind
        for name, kind in vars(module).items()
        if is_platform(kind) and kind.__module__ == module.__name__ and not name.startswith("_")
    ]
    if len(kinds) == 1:
        return {module_name: kinds[0]}
    return {f"{module_name}:{kind.__name__}": kind for kind in kinds}


def is_open_family(kind: type) -> bool:
    """Whether a platform is for an iCE40, an ECP5 or a Gowin part."""
    from amaranth import vendor

    families = vendor.LatticeICE40Platform, vendor.LatticeECP5Platform, vendor.GowinPlatform
    return issubclass(kind, families) and not _part(kind).startswith("LCMXO")


def board_from(name: str, kind: type) -> FpgaBoard:
    """The board for the platform class `kind`."""
    if kind.__module__.startswith(f"{PACKAGE}.") and kind.__name__ in _STOCK:
        return BOARDS[_STOCK[kind.__name__]]
    if kind.__module__ == f"{PACKAGE}.butterstick":
        raise Mark1Error(
            f"board {name} has connectors that only the gateware can power: use mark1 export"
        )
    chip = chip_of(_part(kind))
    if chip is None:
        raise Mark1Error(
            f"board {name} has the FPGA {_part(kind)}, and mark1 builds only for iCE40, ECP5, "
            "GW1N and GW2A-18: use mark1 export, and your FPGA's own tools"
        )
    try:
        kind()
    except TypeError as error:
        raise Mark1Error(
            f"the platform of board {name} needs settings ({error}): write a class whose "
            "platform() gives them, as docs/boards.md shows"
        ) from error
    return FoundBoard(name, kind, chip)


def _part(kind: type) -> str:
    names = (getattr(kind, attribute, None) for attribute in ("device", "part"))
    return next((name for name in names if isinstance(name, str)), "that it does not name")
