"""The container of a model file: a zip of one JSON header and some NumPy arrays."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mark1.spec import Mark1Error

FORMAT = 2
MAX_UNPACKED_BYTES = 1 << 28

_HEADER = "mark1.json"
_ZIP_MAGIC = b"PK\x03\x04"
_FIRST_NAME_OFFSET = 30

Arrays = Mapping[str, NDArray[Any]]


class ModelFileError(Mark1Error):
    """A model file cannot be read."""


def is_model_file(path: Path, first: str = _HEADER) -> bool:
    """Whether the file starts with the member `first`, even if it is damaged further on."""
    with path.open("rb") as file:
        start = file.read(_FIRST_NAME_OFFSET + len(first))
    return start.startswith(_ZIP_MAGIC) and start[_FIRST_NAME_OFFSET:] == first.encode()


def pack(header: Mapping[str, object], arrays: Arrays, first: str = _HEADER) -> bytes:
    members = {first: json.dumps({"format": FORMAT, **header}).encode()}
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, so that equal runs give equal files.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()


@contextmanager
def unpack(path: Path, first: str = _HEADER) -> Iterator[tuple[dict[str, Any], Arrays]]:
    """The header and the arrays. Whatever the caller trips over in them is reported as damage."""
    try:
        is_model = path.is_file() and is_model_file(path, first)
        path.stat()
    except OSError as error:
        raise ModelFileError(f"cannot read {path} ({error.strerror}): check the path") from error
    if not is_model:
        raise ModelFileError(f"{path} is not a mark1 model: give a file that `mark1 train` saved")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB")
            header = json.loads(archive.read(first))
            _check_format(path, header["format"])
            arrays = {
                name.removesuffix(".npy"): _array(archive.read(name))
                for name in archive.namelist()[1:]
            }
        yield header, arrays
    except ModelFileError:
        raise
    except (
        Mark1Error, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError,
        ArithmeticError, AttributeError, LookupError, TypeError, ValueError,
    ) as error:  # fmt: skip
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ModelFileError(
            f"{path} is damaged or cut short ({cause}): restore it from a copy, or train again"
        ) from error


def _check_format(path: Path, version: object) -> None:
    if isinstance(version, int) and version > FORMAT:
        raise ModelFileError(
            f"{path} comes from a newer mark1: it has model format {version}, and this one reads "
            f"up to {FORMAT}; upgrade mark1"
        )
    if version not in range(1, FORMAT + 1):
        raise ValueError(f"its format is {version!r}")


def _array(content: bytes) -> NDArray[Any]:
    """Unlike np.load, this never allocates what a header merely claims."""
    file = io.BytesIO(content)
    np.lib.format.read_magic(file)
    shape, by_columns, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.kind not in "biu":
        raise ValueError(f"it holds an array of {dtype}")
    flat = np.frombuffer(content, dtype, math.prod(shape), file.tell())
    return flat.reshape(shape, order="F" if by_columns else "C")
