"""A standalone board in Verilator, worked from its pins alone."""

import ctypes
import hashlib
import inspect
import platform
import weakref
from collections.abc import Callable
from dataclasses import astuple
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mark1.spec import NO_CLASS, Design, Geometry, cached_folder, source_hash
from mark1.spec.standalone import CLOCKS_A_BIT, NO_CLASS_PINS, Button, Light, Output

from .toolchain import Announce, SimulatorError, check_platform, to_stderr
from .verilated import LIBRARY, build_library
from .virtual_flash import FlashViolation, Violation, VirtualFlash

HARNESS = Path(__file__).with_name("standalone_harness.cpp")
CLOCK_HZ = 4_096_000
"""A slow clock makes the board's seconds cheap to simulate. It gives a reading 512 cycles."""
_CYCLES_A_CALL = 200_000
_PATIENT_CYCLES = 500_000_000
_PRESS_SECONDS = 0.06


class _State(NamedTuple):
    cycles: int = 0
    panel: int = 0
    heard: int = 0
    unsent: int = 0
    unplayed: int = 0
    flash_changed: int = 0
    violation: int = 0
    misused: int = 0
    programs: int = 0
    erases: int = 0


def _compile(
    design: Design, geometry: Geometry, sensor: Any, clock_hz: int, announce: Announce
) -> Path:
    check_platform()

    def build(folder: Path) -> None:
        from mark1.gateware import to_verilog
        from mark1.gateware.standalone import Standalone

        from .flash_model import with_flash

        announce(f"Compiling the standalone RTL of design {design.name}; later runs will reuse it.")
        baud = clock_hz // CLOCKS_A_BIT
        device = Standalone(design, geometry, sensor, clock_hz=clock_hz, baud=baud)
        (folder / "device.v").write_text(to_verilog(with_flash(device), "device"))
        build_library(folder, ["device.v"], "device", HARNESS, announce=announce)

    names = HARNESS.name, "verilated.py", "attached.py", "flash_model.py", "virtual_flash.py"
    sources = [Path(inspect.getfile(sensor)), *map(HARNESS.with_name, names)]
    identity = [design.fingerprint, design.input, astuple(geometry), sensor.__qualname__, clock_hz]
    recipe = [source_hash(), platform.machine(), *(path.read_bytes() for path in sources)]
    key = hashlib.sha256(repr([identity, recipe]).encode()).hexdigest()[:24]
    return cached_folder(f"simulations/standalone-{key}", build) / LIBRARY


@cache
def _load(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path))
    pointer, size, flag = ctypes.c_void_p, ctypes.c_uint64, ctypes.c_bool
    for name, result, arguments in (
        ("board_open", pointer, [pointer, size, size, ctypes.c_double, flag]),
        ("board_close", None, [pointer]),
        ("board_send", None, [pointer, pointer, size]),
        ("board_receive", None, [pointer, pointer]),
        ("board_play", None, [pointer, pointer, size, size]),
        ("board_run", None, [pointer, size, size, flag, pointer]),
    ):
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


class VirtualStandalone:
    """A standalone board that has just been switched on. It is also the byte stream of its UART.

    Its clock runs only inside its methods. To cut the power, give its flash to a new board.

    Parameters
    ----------
    design : Design
    flash : VirtualFlash
    sensor : type, optional
        The class of a sensor. By default it is the microphone, with a model of an INMP441.
    geometry : Geometry, optional
    clock_hz : int, default=4_096_000
        Sets how many cycles the audio, the buttons' times and the line's bits take.
    announce : callable, optional
        Told of compiling.

    Attributes
    ----------
    answers : list of int
        The class pins at each rise of STROBE, with NO_CLASS for none.
    buttons : Button
        Those that are down.
    on_flash_change : callable or None
        Called after each byte of the flash changes.
    """

    def __init__(
        self,
        design: Design,
        flash: VirtualFlash,
        sensor: Any = None,
        geometry: Geometry = Geometry(),  # noqa: B008 (it is frozen)
        clock_hz: int = CLOCK_HZ,
        announce: Announce = to_stderr,
    ) -> None:
        from mark1.gateware.standalone import Microphone

        sensor = sensor or Microphone
        self._library = _load(_compile(design, geometry, sensor, clock_hz, announce))
        self.clock_hz, self._array = clock_hz, flash.array  # The harness points into it.
        part = flash.array.ctypes.data, flash.array.size, flash.straps()
        self._board = self._library.board_open(*part, CLOCKS_A_BIT, sensor is Microphone)
        weakref.finalize(self, self._library.board_close, self._board)
        self._state = _State()
        self.answers: list[int] = []
        self.buttons = Button(0)
        self.on_flash_change: Callable[[], object] | None = None

    @property
    def cycles(self) -> int:
        return self._state.cycles

    @property
    def lights(self) -> int:
        """The LEDs: a class, with `Light`s above it."""
        return self._state.panel & 0xFF

    @property
    def ready(self) -> bool:
        """The READY pin."""
        return bool(self._state.panel >> 8 & Output.READY)

    @property
    def full(self) -> bool:
        return bool(self.lights & Light.FULL)

    @property
    def flash_work(self) -> tuple[int, int]:
        """The programs and the erases that the flash has carried out."""
        return self._state.programs, self._state.erases

    def _step(self, cycles: int) -> None:
        before, raw = self._state.panel >> 8, (ctypes.c_uint64 * len(_State._fields))()
        self._library.board_run(self._board, cycles, self.buttons, bool(self.on_flash_change), raw)
        state = self._state = _State(*raw)
        if state.violation:
            raise FlashViolation(Violation(state.violation))
        if state.misused:
            raise SimulatorError("the microphone's WS did not change every 32 cycles of its SCK")
        if state.panel >> 8 & ~before & Output.STROBE:
            number = state.panel >> 8 & NO_CLASS_PINS
            self.answers.append(NO_CLASS if number == NO_CLASS_PINS else number)
        if state.flash_changed and self.on_flash_change:
            self.on_flash_change()

    def run(self, cycles: int) -> None:
        end = self.cycles + cycles
        while self.cycles < end:
            self._step(min(end - self.cycles, _CYCLES_A_CALL))

    def wait(self, seconds: float) -> None:
        """Let that much of the board's time pass."""
        self.run(round(seconds * self.clock_hz))

    def until(self, condition: Callable[[], object], step: int = 10_000) -> int:
        """Run until `condition` holds, and give the cycles that took.

        It is tested at each change of an LED or an output, and otherwise every `step` cycles.
        """
        start = self.cycles
        while not condition():
            if self.cycles - start > _PATIENT_CYCLES:
                raise SimulatorError("the standalone board never did what was waited for")
            self._step(step)
        return self.cycles - start

    def press(self, button: Button, seconds: float = _PRESS_SECONDS) -> None:
        """Once the board is ready, hold a button down, and let it go."""
        self.until(lambda: self.ready)
        self.buttons = button
        self.wait(seconds)
        self.buttons = Button(0)
        self.wait(_PRESS_SECONDS)

    def play(self, values: ArrayLike, cycles: int = 1) -> None:
        """Queue what the sensor gets next, without running.

        Parameters
        ----------
        values : array of int
            For the microphone, its 24-bit words. For another sensor, the levels of its pins, with
            a bit for each pin in the order of its ports.
        cycles : int, default=1
            How long each of those levels lasts. The last one stays.
        """
        array = np.ascontiguousarray(values, np.int32)
        self._library.board_play(self._board, array.ctypes.data, array.size, cycles)
        self._step(0)

    def say(self, readings: ArrayLike) -> None:
        """Queue sound for the microphone, whose 16-bit `readings` are at most 96 dB SPL."""
        self.play(np.asarray(readings, np.int32) << 4)

    @property
    def played(self) -> bool:
        return not self._state.unplayed

    def write(self, data: bytes) -> None:
        self._library.board_send(self._board, data, len(data))
        self._step(0)

    def read(self) -> bytes:
        """What comes on the line until it next pauses, or b"" after a long silence."""
        self.until(lambda: not self._state.unsent, step=1000)
        end = self.cycles + _CYCLES_A_CALL
        self.until(lambda: self._state.heard or self.cycles >= end, step=1000)
        heard = 0
        while heard < (heard := self._state.heard):
            self.run(2000)
        received = ctypes.create_string_buffer(heard)
        self._library.board_receive(self._board, received)
        self._step(0)
        return received.raw

    def close(self) -> None:
        """The board stays on, as when a host closes its port."""
