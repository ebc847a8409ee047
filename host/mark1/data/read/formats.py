"""Which reader takes what the user names."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from ..errors import DataError
from ..inputs import Images, Inputs
from ..schema import Schema
from .downloads import DOWNLOADS, download
from .folder_data import MEDIA, read_folder, read_idx_parts
from .grid import read_grid
from .idx import is_idx
from .libsvm import is_libsvm, read_libsvm
from .npz import read_npz
from .raw import RawPart
from .ts import read_ts

Announce = Callable[[str], object]
_OTHER_FORMATS = {
    **dict.fromkeys([".xls", ".xlsb", ".ods", ".numbers"], "save it as .xlsx or CSV"),
    **dict.fromkeys([".json", ".jsonl", ".parquet", ".arff"], "convert it to CSV"),
    **dict.fromkeys([".pkl", ".pickle", ".mat", ".h5"], "save its arrays as .npz"),
    **dict.fromkeys([".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz", ".7z"], "unpack it"),
}


def read_parts(
    source: str | Path,
    announce: Announce,
    *,
    labelled: bool = True,
    label: str | None = None,
    kind: type[Inputs] | None = None,
    schema: Schema | None = None,
) -> list[RawPart]:
    """The training part, and the test part if there is one.

    `kind` and `schema` are those of a trained model, and settle what the file leaves open.
    """
    if source == "digits":
        from sklearn.datasets import load_digits

        digits = load_digits()
        return [RawPart(Images(digits.images.astype(np.uint8)), digits.target)]
    named = isinstance(source, str) and source in DOWNLOADS
    path = download(str(source), announce) if named else Path(source).expanduser()
    try:
        if named:
            with suppress(DataError):
                return _read_path(path, labelled, label, kind, schema)
            download(str(source), announce, repair=True)
        return _read_path(path, labelled, label, kind, schema)
    except OSError as error:
        raise DataError(
            f"cannot read {error.filename or path} ({error.strerror or error}): check the path"
        ) from error


def _read_path(
    path: Path, labelled: bool, label: str | None, kind: type[Inputs] | None, schema: Schema | None
) -> list[RawPart]:
    if not path.exists():
        raise DataError(
            f"{path} does not exist: give digits, {', '.join(DOWNLOADS)}, or the path of a "
            "file or folder"
        )
    if schema is None:
        grid = partial(read_grid, known_names=[label] if label and not label.isdecimal() else [])
    else:
        known = schema.names if schema.named else ()
        grid = partial(read_grid, known_names=known, usually_named=schema.named)
    suffix = path.suffix.lower()
    if path.is_dir():
        in_column = bool(label or (schema and schema.label))
        return read_folder(path, grid, kind, labelled=labelled, label_in_column=in_column)
    if is_idx(path):
        return read_idx_parts(path, list(filter(is_idx, path.parent.iterdir())), kind, labelled)
    for media in MEDIA:
        if media.has(path):
            if labelled:
                raise DataError(
                    f"{path} is one {media.noun}: give a folder with a folder for each class"
                )
            return [RawPart(media.read(path.parent, [Path(path.name)]))]
    if suffix in (".npz", ".npy"):
        return read_npz(path, label, kind)
    if suffix == ".ts":
        return [read_ts(path)]
    if suffix == ".mark1":
        raise DataError(
            f"{path} is a model, not data: give the data here, and the model to --resume, "
            "--design or mark1 predict"
        )
    if suffix in _OTHER_FORMATS:
        raise DataError(
            f"mark1 does not read {suffix} files such as {path}: {_OTHER_FORMATS[suffix]}"
        )
    return [read_libsvm(path, schema) if is_libsvm(path) else grid(path)]
