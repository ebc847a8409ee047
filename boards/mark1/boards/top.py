"""A device on a board: its clock, reset, pins and LEDs."""

from typing import Any

from amaranth import Cat, ClockDomain, Elaboratable, Module, Signal
from amaranth.lib import io
from amaranth.lib.cdc import FFSynchronizer

from .board import FpgaBoard
from .panel_pins import add_panel
from .pll import Pll
from .vendor import VENDORS

RESET_MICROSECONDS = 15
"""How long reset lasts after the PLL locks. An iCE40's block RAM needs about 3 microseconds."""


class Top(Elaboratable):
    """`device` is a `SerialDevice` or a `Standalone`, and is built for the PLL's frequency."""

    def __init__(self, device: Any, board: FpgaBoard, pll: Pll) -> None:
        self._device, self._board, self._pll = device, board, pll
        self._vendor = VENDORS[board.chip.family]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.device = device = self._device
        cycles = self._add_clock(m, platform)

        uart = platform.request("uart", 0, dir="-")
        m.submodules.rx = rx = io.Buffer("i", uart.rx)
        m.d.comb += device.rx.eq(rx.i)
        _drive(m, uart.tx, device.tx)

        if self._board.sensor and self._board.panel:
            add_panel(m, platform, device, self._board.panel)
        else:
            self._add_leds(m, platform, cycles)
        _drive_if_present(m, platform, "held_high", 0, -1)
        if ("pulled_up", 0) in platform.resources:
            m.submodules.pulled_up = io.Buffer("i", platform.request("pulled_up", 0, dir="-"))
        if "flash" in device.signature.members:
            self._add_flash(m, platform.request("spi_flash_4x", 0, dir="-"))
        if self._board.sdram:
            pads = platform.request("sdram", 0, dir="-")
            self._vendor.add_sdram(m, pads, device.sdram, self._pll.mhz)
        return m

    def _add_flash(self, m: Module, pads: Any) -> None:
        """The programmer shares these pins, so they are released while the store is idle."""
        flash = self._device.flash
        m.submodules.flash_select = select = io.Buffer("o", pads.cs)
        m.d.comb += [select.o.eq(flash.cs), select.oe.eq(flash.enable)]
        self._vendor.add_flash_clock(m, pads, flash.clk, flash.enable)
        for line, pad in enumerate(pads.dq):
            m.submodules[f"flash_dq{line}"] = dq = io.Buffer("io", pad)
            m.d.comb += [dq.o.eq(flash.dq_o[line]), dq.oe.eq(flash.dq_oe[line])]
            m.d.comb += flash.dq_i[line].eq(dq.i)

    def _add_leds(self, m: Module, platform: Any, cycles: Any) -> None:
        """The first LED blinks. The others stretch status pulses to a sixteenth of its period."""
        status = self._device.status
        pulses = Cat(status.learning, status.mistake)
        seen, shown, before = Signal(2), Signal(2), Signal()
        m.d.power_on += [before.eq(cycles[-4]), seen.eq(seen | pulses)]
        with m.If(before != cycles[-4]):
            m.d.power_on += [shown.eq(seen), seen.eq(pulses)]
        lights = dict(zip(self._board.leds, (cycles[-1], *shown), strict=False))
        if self._board.led_driver and lights:
            pads = [platform.request("led", number, dir="-") for number in lights]
            self._vendor.add_led_driver(m, pads, list(lights.values()))
            return
        for number, light in lights.items():
            _drive_if_present(m, platform, "led", number, light)

    def _add_clock(self, m: Module, platform: Any) -> Any:
        """Make the `sync` domain, and the counter that times its reset and then the LEDs."""
        m.domains.sync = sync = ClockDomain()
        m.domains.power_on = power_on = ClockDomain(reset_less=True, local=True)
        pll_locked, locked, running = Signal(), Signal(), Signal()
        pad = platform.request(platform.default_clk, dir="-")
        self._vendor.add_pll(m, self._pll, pad, sync.clk, pll_locked)
        m.submodules.lock = FFSynchronizer(pll_locked, locked, o_domain="power_on")

        cycles = Signal(range(int(self._pll.mhz * 1e6 / 2)))
        m.d.power_on += cycles.eq(cycles + 1)
        with m.If(cycles[int(RESET_MICROSECONDS * self._pll.mhz).bit_length()]):
            m.d.power_on += running.eq(1)
        with m.If(~locked):
            m.d.power_on += [cycles.eq(0), running.eq(0)]
        reset = Signal(init=1)
        m.d.power_on += reset.eq(~running)
        m.d.comb += [power_on.clk.eq(sync.clk), sync.rst.eq(reset)]
        return cycles


def _drive(m: Module, port: Any, value: Any) -> None:
    buffer = io.Buffer("o", port)
    m.submodules += buffer
    m.d.comb += buffer.o.eq(value)


def _drive_if_present(m: Module, platform: Any, name: str, number: int, value: Any) -> None:
    if (name, number) in platform.resources:
        _drive(m, platform.request(name, number, dir="-"), value)
