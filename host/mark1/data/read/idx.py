"""IDX files, the format of MNIST, gzipped or not."""

import gzip
import math
import re
import struct
import zlib
from pathlib import Path

import numpy as np

from ..errors import DataError, check_size, listed
from ..inputs import Array

_NAME = re.compile(r"[-._](idx\d?(-[a-z]+)?|ubyte)(\.gz)?$", re.IGNORECASE)
_LABELS = re.compile(r"label|idx1", re.IGNORECASE)
_TEST = re.compile(r"t10k|test", re.IGNORECASE)
_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def is_idx(path: Path) -> bool:
    return bool(_NAME.search(path.name)) and not path.name.startswith(".") and path.is_file()


def read_idx(path: Path) -> Array:
    with path.open("rb") as file:
        # Browsers unpack downloads and keep their names, so the suffix proves nothing.
        packed = file.read(2) == b"\x1f\x8b"
    try:
        with gzip.open(path) if packed else path.open("rb") as stream:
            zero, code, axes = struct.unpack(">HBB", stream.read(4))
            if zero or code not in _TYPES or not axes:
                raise DataError(f"{path} does not start as an IDX file does: fetch it again")
            shape = struct.unpack(f">{axes}I", stream.read(4 * axes))
            dtype = np.dtype(_TYPES[code])
            size = math.prod(shape) * dtype.itemsize
            check_size(path, size)
            data = stream.read(size + 1)
    except (EOFError, struct.error, zlib.error, gzip.BadGzipFile) as error:
        raise DataError(f"{path} is empty, truncated or damaged: fetch it again") from error
    if len(data) != size:
        raise DataError(
            f"{path} is {'truncated' if len(data) < size else 'too long'}: its header promises "
            f"{size:,} bytes of data. Fetch it again"
        )
    return np.frombuffer(data, dtype).reshape(shape).astype(dtype.newbyteorder("="), copy=False)


def idx_files(path: Path) -> list[tuple[Path, Path | None]]:
    """The files of samples and labels in a folder, training part first; or those of one file."""
    folder = path if path.is_dir() else path.parent
    # Of a file that is there both packed and unpacked, the unpacked one comes last and stays.
    found = {f.name.removesuffix(".gz"): f for f in sorted(folder.iterdir())[::-1] if is_idx(f)}
    labels = {_part(name): file for name, file in found.items() if _LABELS.search(name)}
    samples = [file for name, file in found.items() if not _LABELS.search(name)]
    if path.is_file():
        if _LABELS.search(path.name):
            raise DataError(f"{path} holds labels: give the file of images, or their folder")
        samples = [path]
    samples.sort(key=lambda file: bool(_TEST.search(file.name)))
    tests = [bool(_TEST.search(file.name)) for file in samples]
    if tests not in ([False], [True], [False, True]):
        raise DataError(
            f"{folder} should hold one IDX file of training images and at most one of test "
            f"images, but it has {listed(file.name for file in samples) or 'none'}: "
            "give each data set a folder of its own"
        )
    return [(file, labels.get(_part(file.name))) for file in samples]


def _part(name: str) -> str:
    """What a file of samples and its file of labels have in common."""
    words = r"images?|labels?|samples?|data|idx\d?|ubyte|gz|[-._]"
    return re.sub(words, "", name.lower())
