"""Loading a bitstream with openFPGALoader."""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from mark1.spec import Mark1Error
from mark1.spec.backups import keep_backup

if TYPE_CHECKING:
    from .own_tool import OwnTool

PROGRAM = "openFPGALoader"
PLATFORM = sys.platform
ERASE_BYTES = 1 << 16
"""The largest block that openFPGALoader erases. A backup is rounded up to whole blocks."""
DETECT_SECONDS, RAM_SECONDS, FLASH_SECONDS = 30, 300, 3600
"""Far more than even a ULX3S's slow programmer takes. Version 0.10 can poll almost for ever."""

INSTALL_COMMANDS = {
    "darwin": "brew install openfpgaloader",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-openFPGALoader, in MSYS2",
}
LINUX_INSTALL_COMMAND = "sudo apt install openfpgaloader (on Arch, sudo pacman -S openfpgaloader)"

# openFPGALoader exits with 0 after many failures, such as a failed verify, so its output is read.
_FAILURE = re.compile(r"^.*(\bfail(ed)?\b|^error\b|flash overflow).*$", re.I | re.M)
# After a dump it restarts the FPGA, which rightly fails if the flash is blank or half written.
_WHOLE_DUMP = re.compile(r"Read flash.*?\bDone\b", re.S)


def erased_bytes(bitstream: Path) -> int:
    """How much of the flash a write of `bitstream` may erase."""
    # Gowin's format has a character for each bit.
    size = bitstream.stat().st_size // (8 if bitstream.suffix == ".fs" else 1)
    return size + -size % ERASE_BYTES


@dataclass(frozen=True)
class Programmer:
    """How openFPGALoader loads a board.

    Parameters
    ----------
    board : str
        The board's name in `openFPGALoader --list-boards`.
    loads_ram : bool, default True
        Whether the FPGA's RAM can be loaded. If not, `mark1 flash` always writes the flash.
    reads_flash : bool, default True
        Whether the flash that the board boots from can be read, to back it up and to verify it.
    advice : str, optional
        What to suggest when loading fails.
    cable : str, optional
        A name from `openFPGALoader --list-cables`, in place of the board's usual one.
    needs_cable : bool, default False
        Whether the board has no programmer of its own, so that a `cable` must be named.
    shares_port : bool, default False
        Whether the programmer and the serial port are one USB interface.
    on_windows : OwnTool, optional
        What to use on Windows instead, where openFPGALoader's driver would take that port away.
    """

    board: str
    loads_ram: bool = True
    reads_flash: bool = True
    advice: str = "Check the cable, and close whatever else has the board's ports open"
    cable: str | None = None
    needs_cable: bool = False
    shares_port: bool = False
    on_windows: "OwnTool | None" = None

    def installed_version(self) -> str:
        """Refuse unless the programmer is installed."""
        if shutil.which(PROGRAM) is None:
            command = INSTALL_COMMANDS.get(PLATFORM, LINUX_INSTALL_COMMAND)
            raise Mark1Error(f"{PROGRAM}, which loads the board, is not installed: run {command}")
        version = re.search(r"v\d[\d.]*", self._call(["-V"], Path.cwd(), DETECT_SECONDS)[1])
        return version[0] if version else "of unknown version"

    def check(self, usb_id: tuple[int, int] | None) -> None:
        """Refuse unless the programmer is installed and can open the board."""
        self.installed_version()
        if self.needs_cable and not self.cable:
            raise Mark1Error(
                "this board has no programmer of its own: connect a JTAG cable, and give --cable "
                f"its name from `{PROGRAM} --list-cables`, such as ft232 or ft2232"
            )
        status, said = self._call([*self._target, "--detect"], Path.cwd(), DETECT_SECONDS)
        if status:
            raise Mark1Error(f"{PROGRAM} cannot reach the board: {self._remedy(said, usb_id)}")

    def _remedy(self, said: str, usb_id: tuple[int, int] | None) -> str:
        """The next step, from libftdi's reason for not opening the device."""
        if "device not found" in said:
            return "none is connected. Plug it in with a cable that carries data"
        if "usb_open() failed" in said and PLATFORM == "win32" and self.shares_port:
            return (
                "it needs the WinUSB driver, which would take this board's serial port away. Load "
                "what `mark1 build` makes with its maker's tool, or install that driver with Zadig "
                "and connect a USB serial adapter with --uart RX,TX"
            )
        if "usb_open() failed" in said and PLATFORM == "win32":
            return (
                "it needs the WinUSB driver. Install that with Zadig on interface 0 only, "
                "since on interface 1 it would take the serial port away"
            )
        if "usb_open() failed" in said and usb_id:
            rule = (
                f'ATTRS{{idVendor}}=="{usb_id[0]:04x}", ATTRS{{idProduct}}=="{usb_id[1]:04x}", '
                'MODE="0664", GROUP="dialout", TAG+="uaccess"'
            )
            return (
                "you lack permission to use its USB device. Run this, then plug it in again:\n"
                f"  echo '{rule}' | sudo tee -a /etc/udev/rules.d/70-mark1.rules\n"
                "  sudo udevadm control --reload-rules"
            )
        return f"it said {' / '.join(said.strip().splitlines()[-3:])!r}. {self.advice}"

    def load_ram(self, bitstream: Path) -> None:
        self._run(["--write-sram"], bitstream, RAM_SECONDS)

    def write_flash(self, bitstream: Path) -> None:
        self._run(self._write_options, bitstream, FLASH_SECONDS)

    def restore_command(self, backup: Path) -> str:
        return shlex.join([PROGRAM, *self._target, *self._write_options, str(backup)])

    def save_flash(self, size: int, folder: Path) -> Path:
        """Keep the flash's first `size` bytes, in a file that is never replaced."""
        with TemporaryDirectory() as scratch:
            dump = Path(scratch, "flash.bin")
            self._run(["--dump-flash", "--file-size", str(size)], dump, FLASH_SECONDS)
            contents = dump.read_bytes() if dump.exists() else b""
        if len(contents) != size:
            raise Mark1Error(
                f"only {len(contents)} of {size} bytes of the flash could be saved, so nothing "
                f"was written. {self.advice}"
            )
        try:
            return keep_backup(contents, folder)
        except OSError as error:
            raise Mark1Error(
                f"cannot save the flash in {folder} ({error.strerror}), so nothing was written: "
                "make that folder writable"
            ) from error

    @property
    def _write_options(self) -> list[str]:
        return ["--write-flash", *["--verify"] * self.reads_flash]

    @property
    def _target(self) -> list[str]:
        return ["-b", self.board, *(["-c", self.cable] if self.cable else [])]

    def _run(self, options: list[str], file: Path, seconds: float) -> None:
        # The bare name keeps a folder's name from being taken for a file type or for a failure.
        status, said = self._call([*self._target, *options, file.name], file.parent, seconds)
        if "--dump-flash" in options and (dumped := _WHOLE_DUMP.search(said)):
            status, said = 0, said[: dumped.end()]
        failures = [match[0].strip() for match in _FAILURE.finditer(said)]
        if status or failures:
            reason = " / ".join(failures or said.strip().splitlines()[-1:])
            raise Mark1Error(f"{PROGRAM} {options[0]} failed: it said {reason!r}. {self.advice}")

    def _call(self, arguments: list[str], folder: Path, seconds: float) -> tuple[int, str]:
        try:
            done = subprocess.run(
                [PROGRAM, *arguments],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            raise Mark1Error(
                f"{PROGRAM} had not finished after {seconds:g} seconds, and was stopped: unplug "
                f"the board, plug it in and flash it again. {self.advice}"
            ) from None
        return done.returncode, done.stdout
