"""One S-unit for each input number."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from mark1.spec.arrays import Pictures

from ..errors import DataError
from ..inputs import (
    Array,
    Inputs,
    Signals,
    Sounds,
    Table,
    describe,
    is_whole,
    trained_schema,
    wrong_shape,
)
from ..schema import Schema

_BLOCK_NUMBERS = 1 << 20


@dataclass(frozen=True)
class LevelEncoder:
    """S-unit i is (input i - lows[i]) / steps[i], rounded half to even and clipped.

    Inputs are taken row by row, but signals time step by time step if `time_first`.
    """

    retina: tuple[int, int]
    s_bits: int
    lows: tuple[float, ...]
    steps: tuple[float, ...]
    time_first: bool = False
    schema: Schema | None = None

    def __post_init__(self) -> None:
        if not len(self.lows) == len(self.steps) == math.prod(self.retina):
            raise ValueError("it needs a low and a step for each S-unit")
        if not 1 <= self.s_bits <= 8 or min(self.retina) < 1 or not min(self.steps) > 0:
            raise ValueError("its sizes or steps are out of range")

    @classmethod
    def fit(cls, inputs: Inputs, retina: tuple[int, int], s_bits: int, scale: bool = False) -> Self:
        """Whole numbers that fit pass as they are, unless `scale`; others fill the S-values."""
        schema, top = trained_schema(inputs), (1 << s_bits) - 1
        time_first = isinstance(inputs, Signals) and inputs.values.shape[:0:-1] == retina
        numbers = _flat(inputs, schema, time_first)
        count = numbers.shape[1]
        if count != math.prod(retina):
            raise wrong_retina(retina, inputs)
        lows, highs = numbers.min(0).astype(np.float64), numbers.max(0).astype(np.float64)
        if not scale and lows.min() >= 0 and highs.max() <= top and is_whole(numbers):
            return cls(retina, s_bits, (0.0,) * count, (1.0,) * count, time_first, schema)
        if not isinstance(inputs, Table):
            # A stencil slides, so the S-units that it passes over need one scale.
            channels = retina[1] if time_first else 1
            lows = np.resize(lows.reshape(-1, channels).min(0), count)
            highs = np.resize(highs.reshape(-1, channels).max(0), count)
        steps = np.where(highs / top > lows / top, highs / top - lows / top, 1)
        return cls(retina, s_bits, tuple(lows.tolist()), tuple(steps.tolist()), time_first, schema)

    @property
    def is_unscaled(self) -> bool:
        return set(self.lows) == {0} and set(self.steps) == {1}

    def encode(self, inputs: Inputs) -> Pictures:
        numbers = _flat(inputs, self.schema, self.time_first)
        if numbers.shape[1] != len(self.lows):
            raise wrong_shape(inputs, f"{len(self.lows)} numbers a sample")
        lows, steps = np.array(self.lows), np.array(self.steps)
        pictures = np.empty(numbers.shape, np.uint8)
        block = max(1, _BLOCK_NUMBERS // len(lows))
        for at in range(0, len(numbers), block):
            levels = np.rint((numbers[at : at + block] - lows) / steps)
            pictures[at : at + block] = levels.clip(0, (1 << self.s_bits) - 1)
        return pictures.reshape(-1, *self.retina)


def wrong_retina(retina: tuple[int, int], inputs: Inputs) -> DataError:
    return DataError(
        f"the design's retina is {retina[0]} x {retina[1]}, and the data holds {describe(inputs)}: "
        "choose a design of the data's shape, or let mark1 derive one"
    )


def count_numbers(inputs: Inputs) -> int:
    """The numbers in one sample."""
    if isinstance(inputs, Table):
        return len(inputs.used)
    return int(_flat(inputs, None, time_first=False).shape[1])


def _flat(inputs: Inputs, schema: Schema | None, time_first: bool) -> Array:
    if isinstance(inputs, Table):
        return inputs.numbers(schema)
    if isinstance(inputs, Sounds):
        raise wrong_shape(inputs, "numbers")
    if isinstance(inputs, Signals):
        array = inputs.values.transpose(0, 2, 1) if time_first else inputs.values
    else:
        array = inputs.pixels
    if array.dtype == object:
        raise DataError(
            "this design takes each pixel as it is, and the images differ in size or colour: "
            "make them alike, or let mark1 derive a design"
        )
    return array.reshape(len(array), -1)
