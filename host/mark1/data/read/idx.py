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
from ..labels import is_one_hot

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


def idx_parts(path: Path, files: list[Path]) -> list[tuple[Path, Path | None]]:
    """The samples and labels among a folder's `files`, training part first; or one file's."""
    # Of a file that is there both packed and unpacked, the unpacked one comes last and stays.
    found = {_identity(file): file for file in sorted(files, key=lambda f: f.suffix != ".gz")}
    labels = {key[:2]: file for key, file in found.items() if key[2]}
    samples = [file for key, file in found.items() if not key[2]]
    if path.is_file():
        if _LABELS.search(path.name):
            raise DataError(f"{path} holds labels: give the file of images, or their folder")
        samples = [path]
    samples.sort(key=lambda file: bool(_TEST.search(file.name)))
    tests = [bool(_TEST.search(file.name)) for file in samples]
    if tests not in ([False], [True], [False, True]):
        raise DataError(
            f"{path} should hold one IDX file of training images and at most one of test images, "
            f"but it has {listed(file.relative_to(path) for file in samples) or 'none'}: "
            "give a folder that holds one data set"
        )
    return [(file, labels.get(_identity(file)[:2])) for file in samples]


def read_idx_labels(path: Path) -> Array:
    """Of several columns, as in QMNIST, the class is the first."""
    labels = read_idx(path)
    return labels[:, 0] if labels.ndim == 2 and not is_one_hot(labels) else labels


def _identity(file: Path) -> tuple[Path, str, bool]:
    """Its folder, what it shares with its samples or labels, and whether it holds labels."""
    # Some archives unpack each file into a folder of the file's name.
    folder = file.parent.parent if _NAME.search(file.parent.name) else file.parent
    shared = re.sub(
        r"images?|labels?|samples?|data|idx\d?(-[a-z]+)?|ubyte|gz|[-._]", "", file.name.lower()
    )
    return folder, shared, bool(_LABELS.search(file.name))
