"""Writing files so that a failure never damages what was there."""

import errno
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mark1.spec import Mark1Error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report the system's refusals as the user's to put right."""
    try:
        yield
    except OSError as error:
        raise Mark1Error(
            f"cannot write {path} ({error.strerror}): put that right, or choose another path"
        ) from error


def check_writable(
    path: Path, *, inputs: tuple[str | Path | None, ...] = (), opening: bytes = b""
) -> None:
    """Refuse, before any work is done, a path that cannot be written or is one of the `inputs`.

    A file that is there already must be empty, or start with the `opening` of an earlier output.
    """
    with writing(path):
        target = Path(os.path.realpath(path))
        if any(name and Path(os.path.realpath(name)) == target for name in inputs):
            raise Mark1Error(f"{path} is already in use in this command: choose another path")
        if target.exists() and not target.is_file():
            raise Mark1Error(f"cannot write {path}, which is not a plain file: give a file's name")
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        if target.exists():
            with target.open("rb") as file:
                if file.read(len(opening)) not in (opening, b""):
                    raise Mark1Error(
                        f"{path} exists, and is not an earlier output of this command, so it is "
                        "left alone: choose another path, or remove it"
                    )
        tempfile.TemporaryFile(dir=target.parent).close()


def write_atomically(path: Path, content: bytes) -> None:
    """Whenever this is cut off, the file is either as it was or wholly new."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".mark1-{uuid.uuid4().hex}.tmp")
    with writing(path):
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
