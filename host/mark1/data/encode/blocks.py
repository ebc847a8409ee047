"""Encoding any number of samples in bounded memory."""

import numpy as np

from mark1.spec import Design
from mark1.spec.arrays import Pictures, Vector

from ..inputs import Inputs
from .kinds import Encoder

_BLOCK_S_UNITS = 1 << 23


class PackedPictures:
    """Binary pictures at a bit for each S-unit. A slice or an array of rows gives their bytes."""

    def __init__(self, count: int, retina: tuple[int, int]) -> None:
        self._retina = retina
        self._bits = np.empty((count, -(-retina[0] * retina[1] // 8)), np.uint8)

    def __len__(self) -> int:
        return len(self._bits)

    def __setitem__(self, rows: slice, pictures: Pictures) -> None:
        self._bits[rows] = np.packbits(pictures.reshape(len(pictures), -1), axis=1)

    def __getitem__(self, rows: slice | Vector) -> Pictures:
        s_units = np.unpackbits(self._bits[rows], axis=1, count=self._retina[0] * self._retina[1])
        return s_units.reshape(-1, *self._retina)


AnyPictures = Pictures | PackedPictures


def encode_all(encoder: Encoder, design: Design, inputs: Inputs) -> AnyPictures:
    """The pictures of the inputs. Many binary ones are made a block at a time, and kept packed."""
    count, block = len(inputs), _BLOCK_S_UNITS // (design.retina[0] * design.retina[1])
    if design.s_bits > 1 or count <= 8 * block:
        return encoder.encode(inputs)
    pictures = PackedPictures(count, design.retina)
    for at in range(0, count, block):
        pictures[at : at + block] = encoder.encode(inputs[np.arange(at, min(at + block, count))])
    return pictures
