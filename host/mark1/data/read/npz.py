"""NumPy's .npz archives and .npy files."""

import re
import zipfile
import zlib
from pathlib import Path

import numpy as np

from ..errors import DataError, check_size, listed
from ..inputs import Array, Images, Inputs, Signals
from .arrays import read_array
from .raw import RawPart, RawTable

_SAMPLES = ("x", "images", "signals", "data", "inputs", "features", "samples", "arr0")
_LABELS = ("y", "labels", "label", "targets", "target", "arr1")
_KINDS: dict[str, type[Inputs]] = {"images": Images, "signals": Signals}


def read_npz(path: Path, label: str | None, kind: type[Inputs] | None) -> list[RawPart]:
    """The samples and labels of each part, the training part first."""
    arrays = _read(path)
    if label is not None and label not in arrays:
        raise DataError(f"{path} has no array {label!r}: give --label one of {listed(arrays)}")
    plain = {re.sub(r"[\W_]", "", key.lower()): key for key in arrays}

    def find(words: tuple[str, ...], part: str) -> tuple[str, str] | None:
        spellings = ((word, name) for word in words for name in (word + part, part + word))
        return next(((word, plain[name]) for word, name in spellings if name in plain), None)

    parts: list[tuple[str, str, str | None]] = []
    for part in ("train", "test") if find(_SAMPLES, "train") else ("", "test"):
        if samples := find(_SAMPLES, part):
            labels = find(_LABELS, part)
            named = label.replace("train", "test") if label and parts else label
            if parts and label and (named == label or named not in arrays):
                raise DataError(
                    f"{path} has a test part, but no labels for it to go with {label!r}: name "
                    "them alike, with train and test in their names"
                )
            parts.append((*samples, named or (labels and labels[1])))
    if not parts:
        # Whatever they are called, one array of several axes and one vector can only be these.
        wide = [key for key, array in arrays.items() if array.ndim > 1 and key != label]
        vectors = [key for key, array in arrays.items() if array.ndim == 1]
        if len(wide) != 1:
            raise DataError(
                f"{path} holds the arrays {listed(arrays) or 'none'}: name the samples X and the "
                "labels y, or use x_train, y_train, x_test and y_test"
            )
        parts = [("", wide[0], label or (vectors[0] if len(vectors) == 1 else None))]
    read = []
    for word, samples_key, labels_key in parts:
        raw = read_array(arrays[samples_key], kind or _KINDS.get(word))
        kind = None if isinstance(raw.samples, RawTable) else type(raw.samples)
        read.append(raw._replace(labels=arrays[labels_key] if labels_key else None))
    if others := [key for key in arrays if all(key not in part[1:] for part in parts)]:
        read[0] = read[0]._replace(notes=(*read[0].notes, f"Left out the arrays {listed(others)}."))
    return read


def _read(path: Path) -> dict[str, Array]:
    try:
        if path.suffix.lower() == ".npy":
            check_size(path, path.stat().st_size)
            return {"x": np.load(path, allow_pickle=False)}
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(item.file_size for item in archive.infolist()))
        with np.load(path, allow_pickle=False) as loaded:
            return {k: array for k in loaded if isinstance(array := loaded[k], np.ndarray)}
    except DataError:
        raise
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        if "Object arrays" in str(error):
            raise DataError(
                f"{path} holds Python objects, which could run code as they load: save arrays of "
                "numbers or text, as with y.astype(str)"
            ) from error
        raise DataError(f"{path} is empty, truncated or damaged: save it again") from error
