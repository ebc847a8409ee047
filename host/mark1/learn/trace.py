"""A CSV file of every training sample's answer, for checking a run by hand."""

import csv
import re
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from mark1.models.findings import answered_classes
from mark1.models.model_file import Model
from mark1.output.files import writing
from mark1.spec import Mark1Error

from .feed import Stretch
from .preparation import Part

HEADER = b"number,epoch,sample,label,answer,lead,corrected,step\r\n"
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)[=+\-@\t\r]")


def _as_text(label: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{label}" if _FORMULA.match(label) else label


class Trace:
    def __init__(self, path: Path, model: Model, train: Part) -> None:
        """Start the file, or carry on with it from as far as `model` has come."""
        self._path, self._training = path, model.design.training
        self._numbers, self._labels = train.numbers, train.labels
        self._names = np.array([*map(_as_text, model.labels), ""], object)
        self._done = done = model.progress.samples
        with writing(path), path.open("a+b") as file:
            file.seek(0)
            kept = 0
            if done and file.readline() == HEADER:
                # The run that was cut off wrote on past its checkpoint.
                rows = takewhile(lambda line: _is_within(line, done), file)
                kept = len(HEADER) + sum(map(len, rows))
            file.truncate(kept)
            file.write(b"" if kept else HEADER)

    def add(self, epoch: int, stretch: Stretch) -> None:
        answers, indices = stretch.answers, stretch.indices
        if answers is None or indices is None:
            raise Mark1Error("a chip that feeds itself reports no answers: leave out --trace")
        columns = (
            np.full(len(indices), epoch + 1),
            self._numbers[indices],
            self._names[self._labels[indices]],
            self._names[answered_classes(answers.classes, len(self._names) - 1)],
            answers.leads,
            answers.corrected.astype(int),
            answers.corrected * self._training.settings(epoch).step,
        )
        rows = zip(count(self._done + 1), *(column.tolist() for column in columns))
        with writing(self._path), self._path.open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        self._done += len(indices)


def _is_within(line: bytes, done: int) -> bool:
    number = line.partition(b",")[0]
    return line.endswith(b"\n") and not (number.isdigit() and int(number) > done)
