"""An image as a picture: a frame of a fixed size, and comparisons of its pixels."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from mark1.spec import Plane
from mark1.spec.arrays import Pictures

from ..inputs import Array, Images, Inputs, Signals, Table, wrong_shape
from ..schema import Schema
from .framing import cropped, ink, resample
from .placement import Placement
from .planes import lay_planes

_BLOCK_PIXELS = 1 << 20


class Framing(StrEnum):
    """How an image becomes a frame. The steps are those of `frames`."""

    PLAIN = "plain"
    """resample"""
    POLARITY = "polarity"
    """resample, ink without stretching"""
    INK = "ink"
    """resample, ink"""
    CROP = "crop"
    """ink, cropped, resample, ink"""


@dataclass(frozen=True)
class ImageEncoder:
    size: tuple[int, int]
    framing: Framing
    planes: tuple[Plane, ...]
    black: float = 0.0
    white: float = 255.0
    """The values in an array that become the bytes 0 and 255. Files of bytes stay as they are."""
    shape: tuple[int, int] | None = None
    """The size of the training images, if they had one. Arrays must have it; files need not."""
    schema: Schema | None = None
    """The columns, if the pixels came as the rows of a table."""
    deep: bool = False
    """Whether `black` and `white` also hold for files of over 8 bits."""
    placement: Placement | None = None
    """Where the training images had their figures, if all had them alike."""
    side_by_side: bool = False
    """Whether a pixel's planes lie side by side in its row. If not, each has a row of its own."""

    def __post_init__(self) -> None:
        if min(self.size) < 1 or not 1 <= self.retina[0] * self.retina[1] <= 1 << 17:
            raise ValueError("its size is out of range")
        if not self.black < self.white:
            raise ValueError("its black is not below its white")

    @property
    def retina(self) -> tuple[int, int]:
        (rows, columns), planes = self.size, len(self.planes)
        return (rows, columns * planes) if self.side_by_side else (rows * planes, columns)

    def encode(self, inputs: Inputs) -> Pictures:
        pictures, at = np.empty((len(inputs), *self.retina), np.uint8), 0
        for frames in self.frames(inputs):
            laid = lay_planes(self.planes, frames, side_by_side=self.side_by_side)
            pictures[at : (at := at + len(frames))] = laid
        return pictures

    def frames(self, inputs: Inputs) -> Iterator[Array]:
        """The frames, a block at a time: bytes of (samples, rows, columns), and colour if any."""
        if (
            isinstance(inputs, Images)
            and not inputs.from_files
            and self.shape not in (None, inputs.pixels.shape[1:3])
        ):
            raise wrong_shape(inputs, "images of {} x {} pixels".format(*self.shape or ()))
        for block in self.byte_blocks(inputs):
            if self.framing is Framing.CROP:
                block = np.concatenate([resample(cropped(f)[None], self.size) for f in ink(block)])
            block = resample(block, self.size)
            plain = self.framing is Framing.PLAIN
            yield block if plain else ink(block, stretch=self.framing is not Framing.POLARITY)

    def byte_blocks(self, inputs: Inputs) -> Iterator[Array]:
        """The images at their own size, from 0 for black to 255 for white, a block at a time."""
        pixels, from_files = self._pixels(inputs), isinstance(inputs, Images) and inputs.from_files
        count = 1 if pixels.dtype == object else max(1, _BLOCK_PIXELS // pixels[:1].size)
        for at in range(0, len(pixels), count):
            block = pixels[at][None] if pixels.dtype == object else pixels[at : at + count]
            if block.dtype == np.uint8 and (from_files or (self.black, self.white) == (0, 255)):
                yield block
                continue
            floats, block = block.dtype.kind == "f", block.astype(np.float64)
            black, white = (
                self._range_of_files(block, floats)
                if from_files and not self.deep
                else (self.black, self.white)
            )
            yield np.rint((block - black) / (white - black) * 255).clip(0, 255).astype(np.uint8)

    def _range_of_files(self, block: Array, floats: bool) -> tuple[Any, Any]:
        """Black and white for files of over 8 bits, if training had none to settle them."""
        lows, highs = block.min((1, 2), keepdims=True), block.max((1, 2), keepdims=True)
        if self.framing in (Framing.INK, Framing.CROP):
            return lows, np.where(highs > lows, highs, np.inf)
        return 0, np.maximum(highs, 1) if floats else 65535

    def _pixels(self, inputs: Inputs) -> Array:
        if isinstance(inputs, Images):
            return inputs.pixels
        if isinstance(inputs, Signals) and inputs.values.shape[1:] == self.size:
            return inputs.values
        if isinstance(inputs, Table):
            schema = self.schema or inputs.schema
            if len(schema.inputs) == self.size[0] * self.size[1]:
                return inputs.numbers(schema).reshape(-1, *self.size)
        raise wrong_shape(inputs, "images")
