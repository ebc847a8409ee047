"""Where downloads and builds are kept."""

import json
import os
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

from .errors import Mark1Error

_MANIFEST = ".manifest.json"
"""Written last into each folder: the size and checksum of every file."""
_BARE_MARKER = ".finished"
"""What mark1 0.1 wrote instead."""


def cache_root() -> Path:
    from platformdirs import user_cache_path

    chosen = os.environ.get("MARK1_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("mark1")


def cached_folder(name: str, fill: Callable[[Path], object], *, checksums: bool = True) -> Path:
    """A folder in the cache, made first if it is absent, unfinished or damaged.

    Runs that start at once take turns. What a failed run left stays, for its logs, until the next
    try.

    Parameters
    ----------
    name : str
        The folder's path within the cache.
    fill : callable
        Writes the files into the empty folder that it is given.
    checksums : bool, default=True
        Whether to check the files' contents as well as their sizes. Turn it off for files that are
        very large, or that change in place.
    """
    from filelock import FileLock

    folder = cache_root() / name
    if _is_intact(folder, checksums):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{folder}.lock").acquire()
    except OSError as error:
        if _is_unlisted(folder):
            return folder
        raise Mark1Error(
            f"cannot write to the cache at {cache_root()} ({error.strerror}): "
            "set MARK1_CACHE to a folder that you can write to"
        ) from error
    with lock:
        if _is_intact(folder, checksums):
            return folder
        if not _is_unlisted(folder):
            _empty(folder)
            fill(folder)
        # Python may rewrite the bytecode of an installed tool's scripts.
        files = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"]
        listed = {str(path.relative_to(folder)): _measure(path, checksums) for path in files}
        (folder / _MANIFEST).write_text(json.dumps(listed))
    return folder


def _measure(path: Path, checksum: bool) -> list[int]:
    return [path.stat().st_size, zlib.crc32(path.read_bytes()) if checksum else 0]


def _is_intact(folder: Path, checksums: bool) -> bool:
    try:
        listed = json.loads((folder / _MANIFEST).read_bytes())
        return all(_measure(folder / name, checksums) == listed[name] for name in listed)
    except (OSError, ValueError):
        return False


def _is_unlisted(folder: Path) -> bool:
    """Whether mark1 0.1 finished it. It is then kept, so that an upgrade needs no network."""
    try:
        return (folder / _BARE_MARKER).exists() and not (folder / _MANIFEST).exists()
    except OSError:
        return False


def _empty(folder: Path) -> None:
    try:
        if folder.exists():
            (folder / _BARE_MARKER).unlink(missing_ok=True)
            shutil.rmtree(folder)
        folder.mkdir()
    except OSError as error:
        raise Mark1Error(
            f"cannot replace the cache's damaged {folder} ({error.strerror}): delete it, or set "
            "MARK1_CACHE to another folder"
        ) from error
