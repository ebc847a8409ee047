"""Finding a standalone board, and the notes that say which model it was given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import msgspec
import numpy as np

from mark1 import boards
from mark1.data.encode.blocks import AnyPictures
from mark1.driver import StoreError
from mark1.driver.errors import Silence
from mark1.driver.lean_link import LeanLink
from mark1.driver.serial_port import SerialStream
from mark1.driver.standalone_board import StandaloneCore
from mark1.driver.standalone_flash import StandaloneFlash
from mark1.models.progress import weights_sha256
from mark1.spec import Design
from mark1.spec.arrays import Vector, Weights

from .finding import connect_by
from .learner import Advance, call_samples

_TRIES_AT_A_RATE = 3
_ROUNDS = 15
"""Shared among the rates. That outlasts a board's learning, and a usual erase."""


@dataclass(frozen=True)
class Notes:
    labels: tuple[str, ...]
    """Those of the flashed model. A blank board has none."""
    weights_sha256: str
    """Of the weights that the board has while its log is empty."""

    def name(self, number: int) -> str:
        return self.labels[number] if number < len(self.labels) else f"class {number}"

    @classmethod
    def read(cls, flash: StandaloneFlash) -> "Notes":
        try:
            return msgspec.json.decode(flash.notes(), type=cls)
        except msgspec.DecodeError as error:
            raise StoreError("the board's flash is damaged: run mark1 flash again") from error


def open_lean(path: str, bauds: Sequence[int], rounds: int) -> LeanLink:
    """Connect to a standalone board on a serial port, at the first rate that it answers to."""
    *others, last = [*bauds] * max(1, rounds // len(bauds))
    for baud in others:
        try:
            return _open_at(path, baud)
        except Silence:
            pass
    return _open_at(path, last)


def _open_at(path: str, baud: int) -> LeanLink:
    stream = SerialStream(path, baud)
    try:
        return LeanLink(stream, name=path, tries=_TRIES_AT_A_RATE)
    except BaseException:
        stream.close()
        raise


def connect_standalone(
    on: str,
    baud: int | None,
    board: boards.FpgaBoard | None,
    announce: Callable[[str], object],
    rounds: int = _ROUNDS,
) -> tuple[str, LeanLink]:
    """The port that `on` stands for, and a link with the standalone board on it."""
    return connect_by(partial(open_lean, rounds=rounds), on, baud, board, announce)


def standalone_classes(
    link: LeanLink, design: Design, weights: Weights, pictures: AnyPictures, advance: Advance
) -> Vector:
    """The board's answers with these weights, which are sent only if it does not have them."""
    flash, core = StandaloneFlash(link), StandaloneCore(link, design)
    if flash.used_slots() or Notes.read(flash).weights_sha256 != weights_sha256(weights):
        core.write_weights(weights)
    size = call_samples(design)
    classes = [
        core.classify(pictures[start : start + size], design.training.reject, advance)
        for start in range(0, max(1, len(pictures)), size)
    ]
    link.release()
    return np.concatenate(classes)
