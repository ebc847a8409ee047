"""Where copies of a board's flash are kept, before anything overwrites it."""

import os
from datetime import datetime
from pathlib import Path


def backup_folder(name: str) -> Path:
    """The folder called `name` for backups. It is not in the cache, which may be deleted."""
    from platformdirs import user_data_path

    return user_data_path("mark1") / "flash-backups" / name


def keep_backup(contents: bytes, folder: Path, ending: str = ".bin") -> Path:
    """Save `contents` whole in a file that is never replaced, or find the one that has them.

    Parameters
    ----------
    contents : bytes
        What the flash holds.
    folder : Path
        Where the file goes. It is made if need be.
    ending : str, default=".bin"
        What follows the date in the file's name.

    Raises
    ------
    OSError
        If the file cannot be written.
    """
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
