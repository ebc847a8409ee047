"""From what the user names to inputs and labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..dataset import Dataset
from ..encode.image import ImageEncoder
from ..encode.kinds import Encoder
from ..encode.signal import SignalEncoder
from ..errors import DataError
from ..inputs import Array, Images, Inputs, Signals
from ..labels import check_classes, labelled, spelling_notes
from .arrays import as_inputs
from .downloads import DOWNLOADS, download
from .idx import idx_files, is_idx, read_idx
from .image_files import is_image, part_folders, read_folder, read_images
from .logs import channels_of, cut_windows
from .npz import read_npz
from .tables import labelled_rows, read_table, read_table_like

Announce = Callable[[str], object]
_OTHER_FORMATS = {
    **dict.fromkeys([".xls", ".xlsb", ".ods", ".numbers"], "save it as .xlsx or CSV"),
    **dict.fromkeys([".json", ".jsonl", ".parquet", ".arff"], "convert it to CSV"),
    **dict.fromkeys([".pkl", ".pickle", ".mat", ".h5", ".wav"], "save its arrays as .npz"),
    **dict.fromkeys([".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz", ".7z"], "unpack it"),
}


def load(
    source: str | Path,
    *,
    label: str | int | None = None,
    window: int | None = None,
    hop: int | None = None,
    announce: Announce = lambda _: None,
) -> Dataset:
    """Labelled data to train on: `digits`, `mnist`, `fashion-mnist` or a path."""
    if window is None and hop is not None:
        raise DataError("--hop is the step between windows: give --window too")
    reader = _Reader(None if label is None else str(label), window, hop)
    dataset = _dataset(source, reader.read(source, announce))
    try:
        check_classes(dataset)
    except DataError as error:
        # What was left out may be the cause.
        for note in dataset.notes:
            error.add_note(note)
        raise
    return replace(dataset, notes=dataset.notes + spelling_notes(dataset.classes))


def load_like(
    source: str | Path,
    encoder: Encoder,
    classes: Sequence[str],
    *,
    label: str | None = None,
    announce: Announce = lambda _: None,
) -> Dataset:
    """More labelled data for a trained model, read as its training data was."""
    return _dataset(source, _Reader(label, encoder=encoder).read(source, announce), classes)


def load_inputs(
    source: str | Path, encoder: Encoder, *, announce: Announce = lambda _: None
) -> Inputs:
    """Inputs to predict, which need no labels. Of data in two parts, the test part."""
    part = _Reader(encoder=encoder, labelled=False).read(source, announce)[-1]
    for note in part.notes:
        announce(note)
    return part.inputs


class _Part(NamedTuple):
    inputs: Inputs
    labels: Array | None
    notes: tuple[str, ...] = ()


def _dataset(source: object, parts: list[_Part], classes: Sequence[str] | None = None) -> Dataset:
    datasets = []
    for inputs, labels, _ in parts:
        if labels is None:
            raise DataError(
                f"{source} has samples but no labels: add an array y to an .npz file, or put the "
                "file of labels beside an IDX file"
            )
        dataset = labelled(inputs, labels)
        classes = classes or dataset.classes
        datasets.append(dataset.with_classes(classes))
    notes = tuple(note for part in parts for note in part.notes)
    return replace(datasets[0], test=datasets[1] if datasets[1:] else None, notes=notes)


@dataclass(frozen=True)
class _Reader:
    label: str | None = None
    window: int | None = None
    hop: int | None = None
    encoder: Encoder | None = None
    labelled: bool = True

    def read(self, source: str | Path, announce: Announce) -> list[_Part]:
        """The training part, and the test part if there is one."""
        if source == "digits":
            from sklearn.datasets import load_digits

            self._refuse_table_options(source)
            digits = load_digits()
            return [_Part(Images(digits.images.astype(np.uint8)), digits.target)]
        named = isinstance(source, str) and source in DOWNLOADS
        path = download(str(source), announce) if named else Path(source).expanduser()
        try:
            return self._read_path(path)
        except OSError as error:
            raise DataError(
                f"cannot read {error.filename or path} ({error.strerror or error}): check the path"
            ) from error

    def _read_path(self, path: Path) -> list[_Part]:
        if not path.exists():
            raise DataError(
                f"{path} does not exist: give digits, {', '.join(DOWNLOADS)}, or the path of a "
                "file or folder"
            )
        suffix = path.suffix.lower()
        wanted = slice(None) if self.labelled else slice(-1, None)
        if is_idx(path) or (path.is_dir() and any(map(is_idx, path.iterdir()))):
            self._refuse_table_options(path)
            return [self._read_idx(*files) for files in idx_files(path)[wanted]]
        if path.is_dir():
            self._refuse_table_options(path)
            folders = part_folders(path)[wanted]
            return [_Part(*read_folder(folder, labelled=self.labelled)) for folder in folders]
        if is_image(path):
            if self.labelled:
                raise DataError(f"{path} is one image: give a folder with a folder for each class")
            return [_Part(read_images(path.parent, [Path(path.name)]), None)]
        if suffix in (".npz", ".npy"):
            replace(self, label=None)._refuse_table_options(path)
            return [_Part(*part) for part in read_npz(path, self.label, self._kind)]
        if suffix == ".mark1":
            raise DataError(
                f"{path} is a model, not data: give the data here, and the model to --resume, "
                "--design or mark1 predict"
            )
        if suffix in _OTHER_FORMATS:
            raise DataError(
                f"mark1 does not read {suffix} files such as {path}: {_OTHER_FORMATS[suffix]}"
            )
        return [self._read_table(path)]

    @property
    def _kind(self) -> type[Inputs] | None:
        if isinstance(self.encoder, SignalEncoder):
            return Signals
        return Images if isinstance(self.encoder, ImageEncoder) else None

    def _refuse_table_options(self, source: object) -> None:
        if self.encoder is None and (self.label is not None or self.window is not None):
            option = "--window" if self.label is None else "--label"
            raise DataError(f"{option} is for tables, and {source} is not one: leave it out")

    def _read_idx(self, samples: Path, labels: Path | None) -> _Part:
        inputs = as_inputs(read_idx(samples), self._kind)
        return _Part(inputs, read_idx(labels) if labels and self.labelled else None)

    def _read_table(self, path: Path) -> _Part:
        labels: Array | None
        window, hop = self.window, self.hop
        notes: tuple[str, ...] = ()
        if self.encoder is None:
            table, labels = read_table(path, self.label)
            if window is not None:
                table, notes = channels_of(table)
        elif (schema := self.encoder.schema) is None:
            raise DataError(
                f"{path} is a table, and the model was trained on images or arrays: "
                "give data like that which it was trained on"
            )
        else:
            table, labels = read_table_like(path, schema, labelled=self.labelled, label=self.label)
            window, hop = schema.window, schema.hop
        if window is not None:
            signals, more = cut_windows(table, labels, window, window if hop is None else hop)
            return _Part(signals, None if labels is None else labels[signals.starts], notes + more)
        return _Part(table, None) if labels is None else _Part(*labelled_rows(table, labels))
