"""What mark1 needs to know about a board."""

import copy
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

from mark1.spec import Design, Geometry, Mark1Error, stock_design
from mark1.spec.preset import Preset
from mark1.spec.standalone import BAUD, CLOCKS_A_BIT

from .bridges import ADAPTER, Bridge
from .chips import Chip
from .fitting import Fitting
from .own_tool import OwnTool
from .programmer import Programmer
from .standalone import Panel, StandaloneFitting, microphone

MNIST_DESIGNS = ("mnist-large", "mnist", "mnist-small", "mnist-tiny")
WORD_DESIGNS = ("words", "words-small")
"""The most accurate first."""


class FpgaBoard:
    """A subclass sets `chip`, gives `platform`, and changes whatever else differs.

    Each attribute is described below, and docs/boards.md has an example.
    """

    name: str
    """What `--board` calls it. `find_board` sets this for a board of your own."""
    chip: Chip
    """The FPGA: one from `mark1.boards.chips`, or your own `Chip`."""
    clock_mhz: float = 48
    """The clock to try first."""
    counting_clock_mhz: float | None = None
    """A lower one, if designs that count mostly miss that."""
    bridge: Bridge = ADAPTER
    """The USB-to-serial bridge between the host and the `uart` resource."""
    programmer: Programmer | OwnTool | None = None
    """How `mark1 flash` loads the board. Without one, only `mark1 build` works."""
    leds: tuple[int, ...] = (0, 1, 2)
    """The numbers of the `led` resources that show alive, learning and mistake."""
    led_driver = False
    """Whether those are an UltraPlus's RGB0, RGB1 and RGB2, and need its current sources."""
    widest = Geometry()
    """The geometry to use where a design has work and leaves room for it. Its `words`,
    `queue_bits` and `ram_style` are ignored, since mark1 chooses those."""
    store = False
    """Whether to build the sample store, on the platform's `spi_flash_4x` resource."""
    sdram = False
    """Whether the store also uses the platform's `sdram` resource: 32 MB, 16 bits wide, on ECP5."""
    packed = False
    """Whether to spend logic on taking samples without their zero bytes, several to a frame."""
    plays_weights = False
    """Whether it boots from address 0 of its `spi_flash_4x`, so that SPRAM's weights can follow."""
    panel: Panel | None = None
    """Its buttons, LEDs and pins for working alone, which needs the `store` too."""
    sensor: Callable[[Design, float], Any] | None = None
    """Set by `with_sensor`."""
    preset: Preset | None = None
    """Set by `with_preset`."""
    uart: tuple[str, str] | None = None
    """The FPGA's receiving and sending pins, if they are not those of the `uart` resource."""
    hint: str | None = None
    """What its owner must wire or solder, which is said if the board does not answer."""
    simulated: str | None = None
    """For a stock board, what mark1's tests simulate: its "bitstream" or its "netlist"."""

    def platform(self) -> Any:
        """A new Amaranth platform, with a default clock and a `uart` resource.

        The pins of a resource called `held_high`, if there is one, are driven high. Those of one
        called `pulled_up` become inputs, whose attributes should turn their pull-ups on.
        """
        raise Mark1Error(f"board {self.name} has no platform() method: add one")

    def with_uart(self, rx: str, tx: str) -> Self:
        """This board with a USB serial adapter, on the FPGA's receiving and sending pins."""
        board = copy.copy(self)
        board.uart, board.bridge = (rx, tx), ADAPTER
        board.leave_out_shared_leds()
        return board

    def with_sensor(self, sensor: Callable[[Design, float], Any] = microphone) -> Self:
        """This board as a standalone one, whose pictures come from `sensor`."""
        if self.panel is None or not self.store:
            raise Mark1Error(
                f"board {self.name} cannot work alone, which takes buttons, LEDs and the sample "
                "store: use an iCEBreaker or a ULX3S, or set panel and store in a class of your own"
            )
        board = copy.copy(self)
        # The flash feeds the core, so a wider one would only wait.
        board.sensor, board.widest, board.sdram, board.packed = sensor, Geometry(), False, False
        board.bridge = replace(
            self.bridge, baud=min(self.bridge.baud, BAUD), clocks_a_bit=CLOCKS_A_BIT
        )
        board.clock_mhz = self.panel.clock_mhz
        return board

    def with_preset(self, preset: Preset) -> Self:
        """This board with weights to power up with. SPRAM is used only if the flash can fill it."""
        board = copy.copy(self)
        board.preset = preset
        board.chip = self.chip if self.plays_weights else replace(self.chip, sprams=0)
        return board

    def leave_out_shared_leds(self) -> None:
        """Give up any LED on one of the UART's pins."""
        from .platforms import free_leds

        self.leds = free_leds(self)

    @property
    def file_name(self) -> str:
        return re.sub(r"[^\w-]", "-", self.name)

    def clock_for(self, design: Design) -> float:
        """The clock to try first, in MHz."""
        if design.counts and self.counting_clock_mhz:
            return min(self.clock_mhz, self.counting_clock_mhz)
        return self.clock_mhz

    def geometry(self, design: Design) -> Geometry:
        """The fastest geometry in which `design` fits, or else the one that comes nearest."""
        return self.fitting(design).best_geometry(self.widest)

    def fitting(self, design: Design) -> Fitting:
        if self.sensor and self.panel:
            self.panel.check(design)
            return StandaloneFitting(design, self.chip, listens=self.sensor is microphone)
        return Fitting(design, self.chip, store=self.store, sdram=self.sdram, packed=self.packed)

    def default_design(self) -> Design:
        """The most accurate stock design that fits: for words, or for MNIST with random wiring."""
        if self.sensor and self.sensor is not microphone:
            raise Mark1Error("a sensor of your own needs a design for its pictures: give --design")
        for name in WORD_DESIGNS if self.sensor else MNIST_DESIGNS:
            design = stock_design(name)
            if all(need.fits for need in self.fitting(design).needs(self.geometry(design))):
                return design
        raise Mark1Error(f"no stock design fits {self.name}: give a smaller --design")
