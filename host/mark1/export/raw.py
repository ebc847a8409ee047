"""A model's raw inputs as rows of numbers, which is how exported encoders take them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mark1.data import (
    Encoder,
    ImageEncoder,
    Images,
    LevelEncoder,
    SignalEncoder,
    Signals,
    SoundEncoder,
    Table,
    TableEncoder,
)
from mark1.data.inputs import Array
from mark1.data.read.cells import category
from mark1.data.read.numbers import MISSING, TRUTHS
from mark1.data.schema import Holds
from mark1.gateware.export import Number
from mark1.spec.arrays import Pictures
from mark1.spec.hearing import ROW_READINGS

MAX_IMAGE_PIXELS = 128 * 128
"""The gateware stores a whole image, so it takes larger ones already shrunk to the frame."""


@dataclass(frozen=True)
class RawFormat:
    encoder: Encoder
    number: Number
    hop: int | None = None
    """For a signal that comes a time step at a time: the steps from one window to the next."""

    @property
    def dtype(self) -> np.dtype[np.number]:
        return np.dtype(self.number.value).newbyteorder("<")

    @property
    def shape(self) -> tuple[int, ...]:
        """An image is (rows, columns, channels), and a signal (time steps, channels). Sound comes a
        row of its frame at a time."""
        match encoder := self.encoder:
            case ImageEncoder(shape=shape):
                size = shape if shape and math.prod(shape) <= MAX_IMAGE_PIXELS else encoder.size
                in_colour = any(plane.mix != (1, 2, 1) for plane in encoder.planes)
                return (*size, 3 if in_colour else 1)
            case SignalEncoder():
                return 1 if self.hop else encoder.steps, len(encoder.exponents)
            case SoundEncoder():
                return (ROW_READINGS,)
            case TableEncoder():
                return (len(encoder.schema.names),)
            case LevelEncoder():
                return encoder.retina

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def categories(self) -> dict[int, list[str]]:
        """For each column of text, the categories that are tested. Each travels as its place in
        the list, and every other as the list's length."""
        if not isinstance(encoder := self.encoder, TableEncoder):
            return {}
        return {
            at: sorted({str(test.value) for test in encoder.tests if test.column == at})
            for at, column in enumerate(encoder.schema.columns)
            if column.holds is Holds.CATEGORIES
        }

    def spellings(self, column: int) -> dict[str, int]:
        """The number for each text of a column of categories. A cell that is none of them takes the
        first that differs from it only in letter case, as it does when a table is read."""
        assert isinstance(self.encoder, TableEncoder)
        tested = self.categories[column]
        texts = [*self.encoder.schema.columns[column].categories, *tested]
        meanings = {text: text for text in texts}
        meanings |= {text: category(text) for text in (*TRUTHS, *sorted(MISSING))}
        # A text that is not tested is listed only if it could be taken for one that is.
        folded = {text.casefold() for text, meaning in meanings.items() if meaning in tested}
        return {
            text: tested.index(meaning) if meaning in tested else len(tested)
            for text, meaning in meanings.items()
            if text.casefold() in folded
        }

    def stream(self, rows: Array) -> tuple[Pictures, Array]:
        """The Python encoder's pictures for rows that follow one another, and the row of each."""
        if isinstance(self.encoder, SoundEncoder):
            return self.encoder.words_in(rows.ravel())
        if isinstance(self.encoder, SignalEncoder) and self.hop:
            windows = sliding_window_view(rows, self.encoder.steps, 0)[:: self.hop]
            ends = np.arange(self.encoder.steps - 1, len(rows), self.hop)
            return self.encoder.encode(Signals(windows)), ends
        return self.encode(rows), np.arange(len(rows))

    def encode(self, rows: Array) -> Pictures:
        """The Python encoder's pictures for rows of raw numbers."""
        samples = rows.reshape(-1, *self.shape)
        match encoder := self.encoder:
            case ImageEncoder():
                pixels = samples[..., 0] if self.shape[2] == 1 else samples
                return replace(encoder, shape=None).encode(Images(pixels))
            case SignalEncoder() if not self.hop:
                return encoder.encode(Signals(samples.transpose(0, 2, 1)))
            case SignalEncoder() | SoundEncoder():
                return self.stream(rows)[0]
            case TableEncoder():
                columns = list(samples.T.astype(np.float64))
                for column, known in self.categories.items():
                    names, other = dict(enumerate(known)), "?" + "".join(known)
                    columns[column] = np.array(
                        [names.get(c, other) for c in columns[column]], object
                    )
                return encoder.encode(Table(encoder.schema, tuple(columns)))
            case LevelEncoder():
                return encoder.encode(Images(samples))

    def examples(self, count: int, seed: int = 0) -> Array:
        """Rows that put the encoder to work, on and around its cuts. Sound gets one word
        whatever the count, since a word takes a simulator a million cycles."""
        if isinstance(self.encoder, SignalEncoder) and self.hop:
            steps = self.encoder.steps + (count - 1) * self.hop
            windows = replace(self, hop=None).examples(-(-steps // self.encoder.steps), seed)
            return windows.reshape(-1, self.count)[:steps]
        random, shape = np.random.default_rng(seed), (count, *self.shape)
        match encoder := self.encoder:
            case ImageEncoder():
                values = encoder.black + _figures(random, shape) * (encoder.white - encoder.black)
            case SignalEncoder():
                largest = max(abs(test.cut) / test.filter.gain for test in encoder.tests) + 1
                sizes = largest * 2 ** random.uniform(-7, 1, (count, 1, shape[2]))
                walks = random.normal(size=shape).cumsum(1) / 4 + random.normal(size=shape) / 4
                values = np.ldexp(walks * sizes, -np.array(encoder.exponents, np.intc))
            case SoundEncoder():
                values, count = _chirp(random), encoder.rows - encoder.peak_row + 6
                values = np.pad(values, (0, count * ROW_READINGS - len(values)))
            case TableEncoder():
                values = np.stack([random.choice(c, count) for c in self._cells(encoder)], axis=1)
            case LevelEncoder():
                halves = random.integers(-2, 2 << encoder.s_bits, (count, self.count)) / 2
                values = encoder.lows + halves * encoder.steps
        if not self.number.is_float:
            values = np.rint(np.nan_to_num(values)).clip(self.number.keys[0], self.number.keys[-1])
        with np.errstate(over="ignore"):
            return values.astype(self.dtype).reshape(count, -1)

    def _cells(self, encoder: TableEncoder) -> list[list[float]]:
        cells = [[0.0, math.nan] for _ in encoder.schema.names]
        for column, cut, _, _ in encoder.tests:
            if column in self.categories:
                cells[column].append(len(cells[column]) % (len(self.categories[column]) + 1))
            elif cut is not None:
                cells[column] += [float(cut), math.nextafter(float(cut), math.inf), float(cut) + 1]
        return cells


def _chirp(random: np.random.Generator) -> Array:
    """Seven rows of a rising tone in noise, which swells and fades."""
    times = np.linspace(0, 1, 7 * ROW_READINGS)
    wave = np.sin(200 * times + 900 * times**2) + random.normal(0, 0.1, len(times))
    return np.asarray(20_000 * wave * np.sin(np.pi * times))


def _figures(random: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """Patches of noise on plain grounds, dark and light, faint and strong, from 0 to 1."""
    figures = np.zeros(shape)
    for figure in figures:
        (top, bottom), (left, right) = (sorted(random.integers(n, size=2)) for n in shape[1:3])
        patch = figure[top : bottom + 1, left : right + 1]
        patch[:] = random.uniform(-0.5, 1.5, patch.shape).clip(0, 1)
        ground, ink = random.choice([0, 1, random.random()]), random.random()
        figure[:] = ground + figure * ((1 - ground if ground in (0, 1) else ink) - ground)
    return figures
