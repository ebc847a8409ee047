"""Building a design and putting it on a connected board, without losing what its flash held."""

from dataclasses import dataclass
from pathlib import Path

from mark1.spec import Design, Mark1Error
from mark1.spec.backups import backup_folder

from .board import FpgaBoard
from .builds import Build, build
from .estimates import estimate
from .toolchain import Announce


@dataclass(frozen=True)
class Flashed:
    build: Build
    permanent: bool
    """Whether it went into the flash, rather than the FPGA's RAM."""
    backup: Path | None = None


def flash(
    design: Design,
    board: FpgaBoard,
    *,
    permanent: bool = False,
    backup: bool = True,
    baud: int | None = None,
    announce: Announce = lambda message: None,
) -> Flashed:
    """Call `build`, and load its bitstream into the FPGA's RAM, or if `permanent` into the flash.

    With `backup`, whatever a write to the flash will erase is saved first.
    """
    programmer = board.programmer
    if programmer is None:
        raise Mark1Error(
            f"board {board.name} has no programmer: set one in its class, "
            "or run `mark1 build` and load the bitstream with your own tool"
        )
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
        saved = programmer.save_flash(built.bitstream.stat().st_size, folder)
        announce(f"Saved. To put it back: {programmer.restore_command(saved)}")
    announce("Writing the flash")
    programmer.write_flash(built.bitstream)
    return Flashed(built, permanent, saved)
