"""The error for data that cannot be used, and the limits past which it is refused."""

from collections.abc import Iterable
from itertools import islice

from mark1.spec import Mark1Error

MAX_BYTES = 2 << 30
"""Of an array, or of a folder's images, once unpacked."""
MAX_TABLE_BYTES = 1 << 30


class DataError(Mark1Error, ValueError):
    """Data cannot be read or used. The message names the cause and the next step."""


def check_size(what: object, size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise DataError(
            f"{what} holds {size / 2**20:,.0f} MiB, and the limit is {limit >> 20:,} MiB: "
            "use a part of it"
        )


def check_folder_size(root: object, size: int, read: int, files: int) -> None:
    """`size` is that of the files `read` so far. Over a hundred foretell the whole, so that too
    large a folder is refused early."""
    check_size(root, size * files // read if read > 100 else size)


def listed(names: Iterable[object], most: int = 8) -> str:
    """A few names for a message, quoted so that stray characters show."""
    first = [repr(str(name)[:40]) for name in islice(names, most + 1)]
    return ", ".join(first[:most] + ["..."] * (len(first) > most))
