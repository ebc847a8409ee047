"""Building a design and putting it on a connected board, without losing what its flash held."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from mark1.spec import Design, Mark1Error
from mark1.spec.backups import backup_folder

from .board import FpgaBoard
from .builds import Build, build
from .estimates import estimate, refuse_if_unbuildable
from .own_tool import OwnTool
from .programmer import PLATFORM, PROGRAM, Programmer, erased_bytes
from .toolchain import Announce


@dataclass(frozen=True)
class Flashed:
    build: Build
    permanent: bool
    """Whether it went into the flash, rather than the FPGA's RAM."""
    backup: Path | None = None
    steps: tuple[str, ...] = ()
    """If the board has a programmer of its own, nothing was loaded: these commands will do it."""


def programmer_of(board: FpgaBoard, cable: str | None = None) -> Programmer | OwnTool:
    """What loads `board` on this computer, through the JTAG `cable` if one is named."""
    chosen = board.programmer
    if chosen is None:
        raise Mark1Error(
            f"board {board.name} has no programmer that mark1 knows: run `mark1 build` and load "
            "the bitstream with your own tool, or set one in a class of your own"
        )
    if isinstance(chosen, OwnTool):
        if cable:
            raise Mark1Error(f"{PROGRAM} does not load {board.name}: leave --cable out")
        return chosen
    if cable:
        return replace(chosen, cable=cable)
    return chosen.on_windows if chosen.on_windows and PLATFORM == "win32" else chosen


def flash(
    design: Design,
    board: FpgaBoard,
    *,
    permanent: bool = False,
    backup: bool = True,
    baud: int | None = None,
    cable: str | None = None,
    announce: Announce = lambda message: None,
) -> Flashed:
    """Call `build`, and load its bitstream into the FPGA's RAM, or if `permanent` into the flash.

    With `backup`, whatever a write to the flash will erase is saved first.
    """
    refuse_if_unbuildable(board)
    programmer = programmer_of(board, cable)
    if isinstance(programmer, OwnTool):
        if permanent and not programmer.flash:
            raise Mark1Error(f"mark1 can load only the RAM of {board.name}: leave out --permanent")
        built = build(design, board, baud=baud, announce=announce)
        return _left_to_user(programmer, built, board, permanent or not programmer.ram, backup)
    permanent = permanent or not programmer.loads_ram
    if permanent and backup and not programmer.reads_flash:
        raise Mark1Error(
            f"the flash that {board.name} boots from cannot be read back, so what it holds cannot "
            "be saved: add --no-backup to overwrite it, or leave out --permanent"
        )
    estimate(design, board, baud=baud).refuse_if_hopeless()
    programmer.check(board.bridge.usb_id)
    built = build(design, board, baud=baud, announce=announce)

    if not permanent:
        announce("Loading the FPGA's RAM")
        programmer.load_ram(built.bitstream)
        return Flashed(built, permanent)
    saved = None
    if backup:
        announce("Saving what the flash holds")
        folder = backup_folder(board.file_name)
        saved = programmer.save_flash(erased_bytes(built.bitstream), folder)
        announce(f"Saved. To put it back: {programmer.restore_command(saved)}")
    announce("Writing the flash")
    programmer.write_flash(built.bitstream)
    return Flashed(built, permanent, saved)


def _left_to_user(
    tool: OwnTool, built: Build, board: FpgaBoard, permanent: bool, backup: bool
) -> Flashed:
    saved = None
    if permanent and backup and tool.backup:
        folder = backup_folder(board.file_name)
        folder.mkdir(parents=True, exist_ok=True)
        saved = folder / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}.bin"
    steps = tool.commands(built.bitstream, permanent=permanent, backup=saved)
    return Flashed(built, permanent, saved, tuple(steps))
