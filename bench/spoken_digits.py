"""The Free Spoken Digit Dataset, and the command line run on parts of it."""

import contextlib
import io
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile

from mark1.cli.main import main

MISSING = "Not measured: `$MARK1_DATA/spoken-digits` is missing."


class Take(NamedTuple):
    path: Path
    word: str
    speaker: str
    number: int
    is_test: bool


def takes() -> list[Take]:
    """From `$MARK1_DATA/spoken-digits/PART/WORD/SPEAKER_NUMBER.wav`."""
    paths = Path(os.environ.get("MARK1_DATA", ""), "spoken-digits").absolute().glob("*/*/*.wav")
    return [
        Take(path, path.parent.name, speaker, int(number), path.parts[-3] == "test")
        for path in sorted(paths)
        for speaker, number in [path.stem.split("_")]
    ]


class Studio:
    """Folders of chosen takes, and models of them, in a temporary folder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._count, self.takes = folder, 0, takes()

    def with_noise(self, below_db: int) -> "Studio":
        """The same takes, each with white noise so far below its own level."""
        (folder := self._new_path()).mkdir()
        noisy, rng = Studio(folder), np.random.default_rng(0)
        for number, take in enumerate(self.takes):
            wave, rate = soundfile.read(take.path)
            wave += rng.normal(0, wave.std() * 10 ** (-below_db / 20), len(wave))
            path = folder / f"{take.word}_{take.path.name}"
            soundfile.write(path, wave, rate, "FLOAT")
            noisy.takes[number] = take._replace(path=path)
        return noisy

    def _new_path(self) -> Path:
        self._count += 1
        return self._folder / str(self._count)

    def _linked(self, chosen: Callable[[Take], bool]) -> Path:
        root = self._new_path()
        for take in filter(chosen, self.takes):
            (root / take.word).mkdir(parents=True, exist_ok=True)
            (root / take.word / take.path.name).symlink_to(take.path)
        return root

    def train(
        self, train: Callable[[Take], bool], test: Callable[[Take], bool], *options: object
    ) -> dict[str, Any]:
        """What `--json` prints."""
        folders = self._linked(train), "--test", self._linked(test)
        return _run("train", *folders, "--on", "model", "--out", self._new_path(), *options)

    def accuracy(self, model: str, chosen: Callable[[Take], bool]) -> float:
        folder = self._linked(chosen)
        words = [path.parent.name for path in sorted(folder.glob("*/*"))]
        labels = _run("predict", model, folder, "--on", "model")["labels"]
        return sum(map(str.__eq__, words, map(str, labels))) / len(words)


def _run(*line: object) -> dict[str, Any]:
    with (
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()) as log,
    ):
        if main([*map(str, line), "--json"]):
            raise RuntimeError(log.getvalue())
    return json.loads(out.getvalue())
