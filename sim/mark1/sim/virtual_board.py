"""The gateware, compiled by Verilator, as a byte stream that attaches just behind the UART."""

import ctypes
import hashlib
import os
import platform
import weakref
from dataclasses import astuple
from functools import cache
from pathlib import Path

from mark1.spec import Design, Geometry, cached_folder, source_hash
from mark1.spec.preset import Preset, weights_tag

from .toolchain import Announce, SimulatorError, check_platform, to_stderr
from .verilated import LIBRARY, build_library
from .virtual_flash import FlashViolation, Violation, VirtualFlash
from .virtual_sdram import Misuse, SdramMisuse, VirtualSdram

HARNESS = Path(__file__).with_name("harness.cpp")
_OUTPUT_BYTES = 1 << 16
_CYCLES_A_CALL = 200_000
"""Python handles Ctrl-C only between calls, so each is kept short."""
_MODELS = (
    "attached.py",
    "flash_model.py",
    "virtual_flash.py",
    "sdram_model.py",
    "virtual_sdram.py",
)


def compile_device(
    design: Design,
    geometry: Geometry,
    announce: Announce = to_stderr,
    *,
    trace: bool = False,
    store: bool = False,
    sdram_hz: float | None = None,
    packed: bool = False,
    preset: Preset | None = None,
) -> Path:
    """The library that simulates a device, from the cache if it is there."""
    check_platform()

    def build(folder: Path) -> None:
        from mark1.gateware import Device, to_verilog

        from .attached import Attached
        from .flash_model import with_flash
        from .sdram_model import SdramModel

        announce(f"Compiling the RTL of design {design.name}; later runs will reuse it.")
        device: object = Device(
            design, geometry, store=store, sdram_hz=sdram_hz, packed=packed, preset=preset
        )
        if sdram_hz:
            device = Attached(device, "sdram", SdramModel(sdram_hz), resets=True)
        (folder / "device.v").write_text(
            to_verilog(with_flash(device) if store else device, "device")
        )
        harness = folder / HARNESS.name
        harness.write_text(
            f"#define STORE {store:d}\n#define SDRAM {bool(sdram_hz):d}\n{HARNESS.read_text()}"
        )
        options = ["--trace"] if trace else []
        build_library(folder, ["device.v"], "device", harness, options=options, announce=announce)

    sources = [HARNESS.name, "verilated.py", *_MODELS * store]
    recipe = [HARNESS.with_name(name).read_bytes() for name in sources]
    identity = [design.fingerprint, astuple(geometry), trace, source_hash(), platform.machine()]
    identity += [weights_tag(preset.weights)] if preset else []
    key = hashlib.sha256(repr([identity, sdram_hz, packed, recipe]).encode()).hexdigest()[:24]
    return cached_folder(f"simulations/{key}", build) / LIBRARY


@cache
def _load(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path))
    pointer, size = ctypes.c_void_p, ctypes.c_uint64
    for name, result, arguments in (
        ("board_open", pointer, [ctypes.c_char_p, pointer, size, size, pointer, size]),
        ("board_reset", None, [pointer]),
        ("board_close", None, [pointer]),
        ("board_record", None, [pointer, ctypes.c_bool]),
        ("board_cycles", size, [pointer]),
        ("board_run", None, [pointer, pointer, size, pointer, size, size, size, pointer]),
        ("board_flash_work", size, [pointer, ctypes.c_bool]),
    ):
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


class VirtualBoard:
    """The simulated device, as a byte stream for a `Link`. Its clock runs only inside `read`.

    Parameters
    ----------
    design : Design
        What it computes. The first use of a design and geometry compiles them, into the cache.
    geometry : Geometry, optional
        How wide the core is. It changes the cycles, and never the results.
    announce : callable, optional
        Told of compiling and installing. By default that goes to standard error.
    waves : Path, optional
        A VCD file, to which every signal is written while `recording` is true.
    flash : VirtualFlash, optional
        Gives the board the sample store. `read` raises FlashViolation if the flash is misused.
    sdram : VirtualSdram, optional
        Gives the store an SDRAM too, and a blank flash if there is none. `read` raises SdramMisuse
        if the SDRAM is misused.
    packed : bool, default=False
        Whether the device takes PACKED requests.
    preset : Preset, optional
        The weights that it powers up with. Those of SPRAM need their recording in the `flash`.
    """

    latency_cycles = 20_000
    """How long a `read` lets the store or the flash work by itself. Keep it below 200,000."""

    def __init__(
        self,
        design: Design,
        geometry: Geometry = Geometry(),  # noqa: B008 (it is frozen)
        announce: Announce = to_stderr,
        waves: Path | None = None,
        flash: VirtualFlash | None = None,
        *,
        sdram: VirtualSdram | None = None,
        packed: bool = False,
        preset: Preset | None = None,
    ) -> None:
        flash = flash or (VirtualFlash() if sdram else None)
        trace, store = waves is not None, flash is not None
        sdram_hz = sdram.clock_mhz * 1e6 if sdram else None
        self._library = _load(
            compile_device(
                design,
                geometry,
                announce,
                trace=trace,
                store=store,
                sdram_hz=sdram_hz,
                packed=packed,
                preset=preset,
            )
        )
        # The harness points into them.
        self._arrays = [memory.array for memory in (flash, sdram) if memory]
        cells = (sdram.array.ctypes.data, sdram.straps()) if sdram else (0, 0)
        part = (flash.array.ctypes.data, flash.array.size, flash.straps()) if flash else (0, 0, 0)
        self._pointer = self._library.board_open(os.fsencode(waves or ""), *part, *cells)
        self._close = weakref.finalize(self, self._library.board_close, self._pointer)
        self._unsent = b""
        self._output = ctypes.create_string_buffer(_OUTPUT_BYTES)
        self._recording = False

    @property
    def _board(self) -> int:
        if not self._close.alive:
            raise SimulatorError("the virtual board is closed: open another")
        return int(self._pointer)

    def write(self, data: bytes) -> None:
        self._unsent += data

    def read(self) -> bytes:
        """Run until the device sends bytes, and give them, or b"" if it is idle."""
        transfer = (ctypes.c_uint64 * 5)()
        while True:
            self._library.board_run(
                self._board, self._unsent, len(self._unsent),
                self._output, _OUTPUT_BYTES, _CYCLES_A_CALL, self.latency_cycles, transfer,
            )  # fmt: skip
            taken, given, idle, violation, misuse = transfer
            if violation:
                raise FlashViolation(Violation(violation))
            if misuse:
                raise SdramMisuse(Misuse(misuse))
            self._unsent = self._unsent[taken:]
            if given or idle:
                return ctypes.string_at(self._output, given)

    def reset(self) -> None:
        """Reset the device, which clears its weights and ends the connection."""
        self._library.board_reset(self._board)

    def close(self) -> None:
        self._close()
        self._arrays = []

    @property
    def cycles(self) -> int:
        """Clock cycles simulated so far."""
        return int(self._library.board_cycles(self._board))

    @property
    def flash_work(self) -> tuple[int, int]:
        """The pages that the flash has programmed, and the blocks that it has erased."""
        count = self._library.board_flash_work
        return int(count(self._board, False)), int(count(self._board, True))

    @property
    def recording(self) -> bool:
        return self._recording

    @recording.setter
    def recording(self, recording: bool) -> None:
        self._recording = recording
        self._library.board_record(self._board, recording)
