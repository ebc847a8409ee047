"""Spoken digits as one stream, as a microphone in a room would hear them."""

from typing import NamedTuple

import numpy as np
import soundfile

from mark1.data.encode.sound import SoundEncoder
from mark1.data.inputs import Array
from mark1.spec.hearing import RATE, ROW_READINGS

from .spoken_digits import Take

MIDDLE_RMS = 1000
"""About 70 dB SPL at an INMP441, after the receiver's gain."""
SPREAD_DB, NOISE_DB = 10, 30
PAUSE_SECONDS = 0.6, 1.2


class Stream(NamedTuple):
    readings: Array
    spans: Array
    """The first reading of each word, and the one after its last."""


def shuffled(some: list[Take], seed: int = 0) -> list[Take]:
    return [some[n] for n in np.random.default_rng(seed).permutation(len(some))]


def stream_of(some: list[Take], seed: int = 0) -> Stream:
    """Each take at a loudness of its own, between pauses, over steady white noise."""
    rng = np.random.default_rng(seed)
    parts, spans, length = [], [], 0
    for take in some:
        pause = np.zeros(round(RATE * rng.uniform(*PAUSE_SECONDS)))
        clip = soundfile.read(take.path)[0]
        clip -= clip.mean()
        loudness = MIDDLE_RMS * 10 ** (rng.uniform(-SPREAD_DB, SPREAD_DB) / 20)
        parts += [pause, clip * loudness / clip.std()]
        spans.append((length + len(pause), length := length + len(pause) + len(clip)))
    sound = np.concatenate([*parts, np.zeros(RATE)])
    sound += rng.normal(0, MIDDLE_RMS * 10 ** (-NOISE_DB / 20), len(sound))
    return Stream(sound.round().clip(-(2**15), 2**15 - 1).astype(np.int16), np.array(spans))


def heard(encoder: SoundEncoder, stream: Stream) -> tuple[Array, Array]:
    """The pictures that the front end finds, and the word that each is of, or -1 in a pause."""
    pictures, ends = encoder.words_in(stream.readings)
    loudest = (ends - (encoder.rows - 1 - encoder.peak_row) + 0.5) * ROW_READINGS
    word = np.searchsorted(stream.spans[:, 0] - ROW_READINGS, loudest) - 1
    return pictures, np.where(loudest <= stream.spans[word, 1] + ROW_READINGS, word, -1)


def right_words(some: list[Take], words: Array, answers: Array) -> Array:
    """Whether each take got one answer, and that its own word."""
    return np.array(
        [answers[words == n].tolist() == [int(take.word)] for n, take in enumerate(some)]
    )
