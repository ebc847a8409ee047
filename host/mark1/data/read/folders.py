"""Which files of a folder are data, and the part and the class that each belongs to."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..errors import DataError, listed

MAX_FILES = 1_000_000
_CLUTTER = ("__macosx", "thumbs.db", "desktop.ini")
_TRAIN, _TEST, _VALIDATION = (
    re.compile(rf"(?<![a-z])({words})(set|data)?(?![a-z])", re.IGNORECASE)
    for words in ("train|training", "test|testing", "val|valid|validation|dev|eval")
)


class FolderPart(NamedTuple):
    root: Path
    files: list[Path]
    """Inside `root`, in the order of their paths. The first step of each is its class."""


def list_files(root: Path) -> list[Path]:
    """The paths inside `root` of all that is not hidden."""

    def fail(error: OSError) -> None:
        raise error

    files: list[Path] = []
    visited = set()
    for folder, folders, names in os.walk(root, onerror=fail, followlinks=True):
        # A link may lead back up the tree.
        if (real := Path(folder).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_visible, folders))
        inside = Path(folder).relative_to(root)
        files += [inside / name for name in names if _visible(name)]
        if len(files) > MAX_FILES:
            raise DataError(f"{root} holds over {MAX_FILES:,} files, the limit: use a part of it")
    return sorted(files)


def _visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _CLUTTER


def folder_parts(
    root: Path, files: list[Path], *, class_depth: int, labelled: bool, notes: list[str]
) -> list[FolderPart]:
    """The training part, and the test part if there is one.

    A file has a class if its path has `class_depth` steps: 2 for images and sounds, which lie in a
    class's folder, and 1 for tables, each of which may be a class.
    """
    whole = _unwrapped(FolderPart(root, files))
    files = whole.files
    names = dict.fromkeys(file.parts[0] for file in files if file.parts[1:])
    tops = {name: _unwrapped(_inside(whole, name), name) for name in names}

    def classes(name: str) -> set[str]:
        return {file.parts[0] for file in tops[name].files if len(file.parts) >= class_depth}

    train, test, validation = (_named(words, tops) for words in (_TRAIN, _TEST, _VALIDATION))
    held = test + validation
    # "train" and "test" may be classes themselves, beside others such as "bus".
    shared = any(classes(one) & classes(other) for one in train for other in held)
    only_parts = {*train, *held} == {*tops}
    if len(train) != 1 or not (held and classes(train[0])) or not (shared or only_parts):
        nested = [name for name in tops if any(file.parts[1:] for file in tops[name].files)]
        if labelled and nested:
            notes.append(
                f"The folders inside {listed(nested)} are no classes. If they should be, give "
                "the folder that holds them, and any other to --test."
            )
        return [whole]
    chosen = train + [name for name in held if classes(name) or not labelled][:1]
    if not labelled:
        return [tops[chosen[-1]]]
    notes.append(
        f"Training on the folder {train[0]!r}"
        + "".join(f", and testing on {n!r}" for n in chosen[1:])
        + "."
    )
    if others := sorted({file.parts[0] for file in files} - set(chosen)):
        notes.append(f"Left out {listed(others)}, beside them.")
    return [tops[name] for name in chosen]


def _named(words: re.Pattern[str], names: Iterable[str]) -> list[str]:
    return [name for name in names if words.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))]


def _unwrapped(part: FolderPart, name: str | None = None) -> FolderPart:
    """An archive often unpacks into a folder that holds nothing but the real one.

    Inside a folder called `name`, only another of that name is taken for such a wrapper.
    """
    while len({file.parts[0] for file in part.files}) == 1 and part.files[0].parts[1:]:
        only = part.files[0].parts[0]
        if only != name and (name or all(len(file.parts) < 3 for file in part.files)):
            break
        part = _inside(part, only)
    return part


def _inside(part: FolderPart, name: str) -> FolderPart:
    files = [Path(*f.parts[1:]) for f in part.files if f.parts[0] == name and f.parts[1:]]
    return FolderPart(part.root / name, files)


def empty_classes(part: FolderPart) -> list[str]:
    """The folders beside the classes that hold no data."""
    folders = (child.name for child in part.root.iterdir() if child.is_dir())
    return sorted(set(filter(_visible, folders)) - {file.parts[0] for file in part.files})


def are_parts(names: list[str]) -> bool:
    """Whether some are named as a training part and a test part."""
    return all(_named(words, names) for words in (_TRAIN, _TEST))
