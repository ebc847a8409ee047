"""How a stream of sound becomes pictures of words: the numbers that every implementation shares.

A filter bank gives a row of levels, one for each band, for every 16 ms. A row's loudness is its
highest level, or that of either neighbour if lower, so that a click has none. A word is a row that
is the loudest in the frame around it, with quiet before and after it in that frame. The frame's
levels, taken relative to that loudness, are the grey values that the planes compare.
"""

import cmath
import math
from dataclasses import dataclass
from functools import cache
from typing import Self

from .design import Design
from .errors import DesignError, check_int
from .input import InputKind
from .plane import GREY, MAX_PLANES, Plane

RATE = 8000
"""Signed 16-bit readings a second."""
ROW_READINGS = 128
HOP = 32
"""Each kernel is applied once in so many readings."""
MAX_KERNEL_TAPS = 64
MAX_COEFFICIENT = 85
"""The most that four digits of -2 to 1 in base 4 hold. With those, no multiplier is needed."""
FLOOR_BITS, FRACTION_BITS = 8, 3
"""A level is the logarithm of a band's magnitude over 2**8, in eighths of an octave: 0.75 dB."""
MAX_GAIN = 24
DEPTH = 48
"""The grey value at a word's loudness. Levels that lie further below it are all 0."""
QUIET = 20
"""A row is quiet if its loudness is this far below the word's. Steady noise varies by less."""
FAINTEST = DEPTH + MAX_GAIN
"""The least loudness of a word: a tone of about 20 in 32,768."""
MAX_ROWS, MAX_BANDS = 128, 32

_LOWEST_HZ, _HIGHEST_HZ, _MEL_BREAK_HZ = 150, 3500, 700
_FEWEST_TAPS = 24
_TILT = 0.25
"""Gain rises with this power of the frequency. More would help hiss to drown the vowels."""


@dataclass(frozen=True)
class Band:
    """Its magnitude in a row is the sum of both kernels' absolute responses at every hop."""

    kernels: tuple[tuple[int, ...], tuple[int, ...]]
    """A cosine and a sine, each from the newest reading back."""
    gain: int
    """Added to the level."""

    def __post_init__(self) -> None:
        cosine, sine = self.kernels
        check_int("a band's taps", len(cosine), 2, MAX_KERNEL_TAPS)
        check_int("a band's taps", len(sine), len(cosine), len(cosine))
        check_int("a band's coefficients", max(map(abs, cosine + sine)), 1, MAX_COEFFICIENT)
        check_int("a band's gain", self.gain, 0, MAX_GAIN)


@cache
def filter_bank(count: int) -> tuple[Band, ...]:
    """Bands that are evenly spaced on the mel scale, each about as wide as that spacing."""
    low, high = (math.log1p(hz / _MEL_BREAK_HZ) for hz in (_LOWEST_HZ, _HIGHEST_HZ))
    step, bands = (high - low) / (count - 1), []
    for number in range(count):
        hz = _MEL_BREAK_HZ * math.expm1(low + number * step)
        spacing = (hz + _MEL_BREAK_HZ) * step
        taps = min(max(2 * round(RATE / spacing / 2), _FEWEST_TAPS), MAX_KERNEL_TAPS)
        times = [tap - (taps - 1) / 2 for tap in range(taps)]
        window = [math.cos(math.pi * time / (taps + 1)) ** 2 for time in times]
        wave = [cmath.exp(2j * math.pi * hz / RATE * time) for time in times]
        mean = sum(w * z for w, z in zip(window, wave, strict=True)) / sum(window)
        kernel = [w * (z - mean) for w, z in zip(window, wave, strict=True)]
        # One is kept in hand for `_balanced`.
        scale = (MAX_COEFFICIENT - 1) / max(map(abs, kernel))
        parts = (_balanced([getattr(scale * z, part) for z in kernel]) for part in ("real", "imag"))
        gain = (1 << FRACTION_BITS) * math.log2(hz**_TILT / (scale * taps))
        bands.append(((next(parts), next(parts)), gain))
    least = min(gain for _, gain in bands)
    return tuple(Band(kernels, min(round(gain - least), MAX_GAIN)) for kernels, gain in bands)


def _balanced(kernel: list[float]) -> tuple[int, ...]:
    """Rounded so that it sums to zero, and so is deaf to a microphone's offset."""
    rounded = [round(coefficient) for coefficient in kernel]
    excess = sum(rounded)
    start = (len(rounded) - abs(excess)) // 2
    for tap in range(start, start + abs(excess)):
        rounded[tap] -= 1 if excess > 0 else -1
    return tuple(rounded)


@dataclass(frozen=True)
class Hearing:
    """Plane p of band b is the retina's column b * len(planes) + p."""

    rows: int
    """In a word's frame."""
    bands: tuple[Band, ...]
    planes: tuple[Plane, ...]

    def __post_init__(self) -> None:
        _check_size(self.rows, len(self.bands))
        check_int("the number of planes", len(self.planes), 1, MAX_PLANES)
        if any(len(plane.cuts) > 1 or plane.mix != GREY for plane in self.planes):
            raise DesignError("each of a sound's planes needs one cut, and no mix")

    @classmethod
    def of(cls, design: Design) -> Self:
        planes = design.input.planes
        if design.input.kind is not InputKind.SOUND or not planes or design.s_bits > 1:
            raise DesignError(
                f'design {design.name} does not hear: that takes input.kind = "sound", '
                "input.planes and s_bits = 1, as in the stock design words"
            )
        rows, bands = design.input.frame(design.retina)
        _check_size(rows, bands)
        return cls(rows, filter_bank(bands), planes)

    @property
    def size(self) -> tuple[int, int]:
        return self.rows, len(self.bands)

    @property
    def retina(self) -> tuple[int, int]:
        return self.rows, len(self.bands) * len(self.planes)

    @property
    def peak_row(self) -> int:
        """Where in its frame a word is loudest. Words fade more slowly than they start."""
        return self.rows * 5 // 12


def _check_size(rows: int, bands: int) -> None:
    if rows % 8 or not (16 <= rows <= MAX_ROWS and 4 <= bands <= MAX_BANDS):
        raise DesignError(
            f"retina must have 16 to {MAX_ROWS} rows for sound, in eights, and 4 to {MAX_BANDS} "
            f"bands of planes across, not {rows} and {bands}"
        )
