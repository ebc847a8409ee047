"""A folder as data: IDX or .ts files, or for each class its images, its sounds or a table."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import DataError, listed
from ..inputs import Images, Inputs, Sounds, unheard
from ..schema import column_key
from .arrays import read_array
from .cells import Cells
from .folders import FolderPart, are_parts, empty_classes, folder_parts, list_files
from .grid import MAX_CELLS
from .idx import idx_parts, is_idx, read_idx, read_idx_labels
from .image_files import IMAGE_SUFFIXES, is_image, read_images
from .raw import RawPart, RawTable
from .sound_files import SOUND_SUFFIXES, is_sound, read_sounds
from .ts import read_ts, ts_parts
from .workbooks import WORKBOOK_SUFFIXES

_TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)


class Media(NamedTuple):
    """A kind of file that holds one sample."""

    noun: str
    kind: type[Inputs]
    has: Callable[[Path], bool]
    read: Callable[[Path, list[Path]], Inputs]


MEDIA = Media("image", Images, is_image, read_images), Media("sound", Sounds, is_sound, read_sounds)


def read_idx_parts(
    path: Path, files: list[Path], kind: type[Inputs] | None, labelled: bool
) -> list[RawPart]:
    return [
        read_array(read_idx(samples), kind)._replace(
            labels=read_idx_labels(labels) if labels and labelled else None
        )
        for samples, labels in idx_parts(path, files)[0 if labelled else -1 :]
    ]


def read_folder(
    root: Path,
    read_grid: Callable[[Path], RawPart],
    kind: type[Inputs] | None,
    *,
    labelled: bool,
    label_in_column: bool,
) -> list[RawPart]:
    """The training part and the test part, if `labelled`; or else only the last of them."""
    everything = list_files(root)
    if idx := [root / file for file in everything if is_idx(root / file)]:
        return read_idx_parts(root, idx, kind, labelled)
    if pair := ts_parts(everything):
        return [read_ts(root / file) for file in pair[0 if labelled else -1 :]]
    counts = {media: sum(map(media.has, everything)) for media in MEDIA}
    media = max(MEDIA, key=lambda media: (media.kind is kind and counts[media] > 0, counts[media]))
    samples = list(filter(media.has, everything))
    tables = [file for file in everything if file.suffix.lower() in _TABLE_SUFFIXES]
    # Text files are often notes, or the annotations of images and sounds.
    tables = tables or [
        f for f in everything if f.suffix.lower() in (".txt", ".log") and not samples
    ]
    of_media = len(samples) >= len(tables)
    files, notes = samples if of_media else tables, list[str]()
    if not files:
        raise DataError(
            f"{root} holds no images, sounds, tables or IDX files"
            + f" (it has {listed(everything, 3)})" * bool(everything)
            + ": check the path, or name a file in it. In a folder, mark1 reads "
            + " ".join(sorted({*IMAGE_SUFFIXES, *SOUND_SUFFIXES, *_TABLE_SUFFIXES}))
        )
    if others := sorted(set(everything) - set(files)):
        what = f"{media.noun}s" if of_media else "tables"
        notes.append(f"Left out {len(others):,} file(s) that are not {what} ({listed(others, 3)}).")
    parts = folder_parts(root, files, class_depth=1 + of_media, labelled=labelled, notes=notes)
    if labelled and (empty := empty_classes(parts[0])):
        notes.append(f"Left out {listed(empty)}: a folder with no samples is no class.")
    read = [
        _samples(part, media, labelled)
        if of_media
        else _tables(part, read_grid, labelled and not label_in_column)
        for part in parts
    ]
    return [read[0]._replace(notes=(*notes, *read[0].notes)), *read[1:]]


def _samples(part: FolderPart, media: Media, labelled: bool) -> RawPart:
    (root, files), noun = part, media.noun
    if not labelled:
        return RawPart(media.read(root, files))
    loose, classed = ([f for f in files if bool(f.parts[1:]) == nested] for nested in (False, True))
    if not classed:
        raise DataError(
            f"{root} holds no folders of {noun}s: put each class's {noun}s in a folder of its name"
        )
    note = f"Left out {len(loose):,} {noun}(s) outside the classes' folders ({listed(loose, 3)})."
    inputs, notes = media.read(root, classed), [note] * bool(loose)
    labels = np.array([file.parts[0] for file in classed], object)
    if (silent := unheard(inputs)).any():
        if silent.all():
            raise DataError(f"every sound in {root} is silent: check the microphone, and its level")
        names = listed(np.array(classed)[silent], 3)
        notes.append(f"Left out {silent.sum():,} silent file(s) ({names}): silence gets no answer.")
        if lost := sorted(set(labels) - set(labels[~silent])):
            notes.append(
                f"Left out the class(es) {listed(lost)}, with only silence or a steady noise below "
                "-30 dB. If that is a sound to learn, record it louder."
            )
        inputs, labels = inputs[np.flatnonzero(~silent)], labels[~silent]
    return RawPart(inputs, labels, tuple(notes))


def _tables(part: FolderPart, read_grid: Callable[[Path], RawPart], by_name: bool) -> RawPart:
    """The tables end to end. If `by_name`, a row's class is the name of its folder or file."""
    root, files = part
    classes = [file.parts[0] if file.parts[1:] else file.stem for file in files]
    if by_name and are_parts([file.stem for file in files if not file.parts[1:]]):
        raise DataError(
            f"{root} seems to hold a training table and a test table ({listed(files, 3)}): give "
            "the first as the data, and the second to --test"
        )
    tables, notes, count = [], list[str](), 0
    for file in files:
        table, _, own = read_grid(root / file)
        assert isinstance(table, RawTable)
        tables.append(table)
        notes += own
        if sorted(map(column_key, table.names)) != sorted(map(column_key, tables[0].names)):
            raise DataError(
                f"{table.source} has the columns {listed(table.names)}, and {tables[0].source} has "
                f"{listed(tables[0].names)}: give every file the same"
            )
        if (count := count + len(table.columns) * len(table.columns[0].raw)) > MAX_CELLS:
            raise DataError(f"{root} has over {MAX_CELLS:,} cells, the limit: use a part of it")
    sizes = [len(table.columns[0].raw) for table in tables]
    numbers, starts = np.repeat(np.arange(len(files)), sizes), np.cumsum([0, *sizes])

    def where(row: int) -> str:
        file = int(numbers[row])
        return tables[file].columns[0].where(row - starts[file])

    columns = [
        Cells(name, np.concatenate([t.columns[t.place(name, "")].raw for t in tables]), where)
        for name in tables[0].names
    ]
    joined = RawTable(str(root), columns, tables[0].named, tables[0].separator, numbers)
    labels = np.array(classes, object)[numbers] if by_name else None
    return RawPart(joined, labels, tuple(dict.fromkeys(notes)))
