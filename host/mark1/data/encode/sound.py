"""A word as a picture: planes of the spectrogram around its loudest moment."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mark1.spec.arrays import Pictures
from mark1.spec.hearing import DEPTH, FAINTEST, QUIET, RATE, ROW_READINGS, Hearing

from ..errors import DataError, listed
from ..inputs import Array, Inputs, Sounds, wrong_shape
from .planes import lay_planes
from .spectrogram import band_levels, loudness, with_silence

_BLOCK = 256


@dataclass(frozen=True)
class SoundEncoder(Hearing):
    schema = None

    def encode(self, inputs: Inputs) -> Pictures:
        """The loudest word of each sound. Where a stream would find it, the picture is the same."""
        if not isinstance(inputs, Sounds):
            raise wrong_shape(inputs, "sounds")
        pictures = np.empty((len(inputs), *self.retina), np.uint8)
        for at in range(0, len(inputs), _BLOCK):
            frames = np.stack([self._loudest(clip) for clip in inputs.clips[at : at + _BLOCK]])
            pictures[at : at + _BLOCK] = lay_planes(self.planes, frames)
        return pictures

    def words_in(self, readings: Array) -> tuple[Pictures, Array]:
        """The picture of each word in a stream, and the number of the row that ends its frame.

        Parameters
        ----------
        readings : array of int16
            8,000 a second. Silence comes before them. A word whose frame they do not reach the
            end of is not found yet.
        """
        readings = np.asarray(readings)
        if readings.ndim != 1 or readings.dtype != np.int16:
            raise DataError(
                f"the readings are {readings.dtype} of the shape {readings.shape}: give one "
                f"channel of int16, {RATE:,} a second"
            )
        frames, ends = self.frames_in(band_levels(readings, self.bands))
        return lay_planes(self.planes, frames), ends

    def frames_in(self, levels: Array) -> tuple[Array, Array]:
        """The grey values of each word among rows of levels, and the row that ends each."""
        levels = np.pad(levels, ((self.rows, 0), (0, 0)))
        # One for each row of the stream: the loudness within the frame that ends with it.
        around = sliding_window_view(loudness(levels), self.rows - 2)[1:]
        before, peak, after = np.split(around, [self.peak_row - 1, self.peak_row], axis=1)
        peak = peak[:, 0]
        loudest = (peak > before.max(1)) & (peak >= after.max(1)) & (peak >= FAINTEST)
        ends = np.flatnonzero(loudest & (np.maximum(before.min(1), after.min(1)) <= peak - QUIET))
        frames = levels[ends[:, None] + 1 + np.arange(self.rows)]
        return _greys(frames, peak[ends, None, None]), ends

    def notes_on(self, sounds: Sounds) -> tuple[str, ...]:
        """What the frame leaves out of these sounds."""
        if not (cut := sounds.reach_beyond(self)).any():
            return ()
        names, seconds = listed(sounds.files[cut], 3), self.rows * ROW_READINGS / RATE
        return (
            f"{cut.sum():,} sound(s) hold several words, a long one, or much noise ({names}). The "
            f"model hears only the {seconds:.2f} s around the loudest moment of each.",
        )

    def _loudest(self, clip: Array) -> Array:
        levels = band_levels(with_silence(clip, 1), self.bands)
        padded = np.zeros((len(levels) + 2 * self.rows, len(self.bands)), levels.dtype)
        padded[self.rows : -self.rows] = levels
        loud = loudness(padded[self.rows - 1 : -self.rows + 1])
        start = self.rows + loud.argmax() - self.peak_row
        return _greys(padded[start : start + self.rows], np.maximum(loud.max(), FAINTEST))


def _greys(levels: Array, peak: Array) -> Array:
    greys: Array = np.maximum(levels - peak + DEPTH, 0)
    return greys
