"""Copies of the flash's contents, saved before the sample store overwrites them."""

import os
import shlex
from datetime import datetime
from pathlib import Path

from .flash import StoreError


def save_backup(address: int, contents: bytes) -> Path:
    """Keep the flash's `contents` from `address` on, in a file that is never replaced."""
    from platformdirs import user_data_path

    # Not in the cache, which may be deleted.
    folder = user_data_path("mark1") / "flash-backups" / "sample-store"
    ending = f"-at-{address:#x}.bin"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for earlier in sorted(folder.glob(f"*{ending}")):
            if earlier.read_bytes() == contents:
                return earlier
        backup = folder / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}{ending}"
        partial = backup.with_suffix(".part")
        with partial.open("xb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        return partial.rename(backup)
    except OSError as error:
        raise StoreError(
            f"the flash holds other data at {address:#x}, which cannot be saved in {folder} "
            f"({error.strerror}), so nothing was erased: make that folder writable, "
            "or train without --store"
        ) from error


def restore_advice(address: int, backup: Path) -> str:
    """Where a backup is, and the command that puts it back at `address`."""
    options = ["--write-flash", "--verify", "--offset", hex(address), str(backup)]
    return (
        f"The flash holds data at {address:#x} that mark1 does not recognise, so it was saved in "
        f"{backup}\nTo put it back, with ulx3s or the iCEBreaker's ice40_generic as BOARD:\n"
        f"  openFPGALoader -b BOARD {shlex.join(options)}"
    )
