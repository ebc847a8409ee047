"""Copies of the flash's contents, saved before the sample store overwrites them."""

import shlex
from pathlib import Path

from mark1.spec.backups import backup_folder, keep_backup

from .errors import StoreError


def save_backup(address: int, contents: bytes) -> Path:
    """Keep the flash's `contents` from `address` on, in a file that is never replaced."""
    folder = backup_folder("sample-store")
    try:
        return keep_backup(contents, folder, f"-at-{address:#x}.bin")
    except OSError as error:
        raise StoreError(
            f"the flash holds other data at {address:#x}, which cannot be saved in {folder} "
            f"({error.strerror}), so nothing was erased: make that folder writable"
        ) from error


def restore_advice(address: int, backup: Path) -> str:
    """Where a backup is, and the command that puts it back at `address`."""
    options = ["--write-flash", "--verify", "--offset", hex(address), str(backup)]
    return (
        f"The flash holds other data at {address:#x}, so that was saved in {backup}\n"
        "To put it back, with ulx3s or the iCEBreaker's ice40_generic as BOARD:\n"
        f"  openFPGALoader -b BOARD {shlex.join(options)}"
    )
