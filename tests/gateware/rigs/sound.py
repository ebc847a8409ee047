"""The word finder, against the Python encoder."""

from functools import cache

import numpy as np

from mark1.data import SoundEncoder
from mark1.data.encode.spectrogram import band_levels
from mark1.gateware.sound import WordFinder
from mark1.gateware.sound.filter_bank import FilterBank
from mark1.gateware.sound.word_frames import WordFrames
from mark1.spec import Plane
from mark1.spec.hearing import FAINTEST, QUIET, Band, filter_bank
from tests.sounds import stream

PLANES = Plane((20,)), Plane((2,), offset=(2, 0)), Plane((-1,), offset=(0, -1))
# Short kernels keep it quick. The last band has the extremes of every coefficient's range.
BANDS = (*filter_bank(16)[-4:], Band(((85, -85, 85), (-85, -85, -85)), 0))
ENCODER = SoundEncoder(24, BANDS, PLANES)
WIDEST = (filter_bank(16)[0], Band(((85,) * 64, (-85,) * 64), 24))


def wire(m):
    m.submodules.finder = finder = WordFinder(ENCODER)
    m.submodules.bank = bank = FilterBank(WIDEST)
    m.submodules.frames = frames = WordFrames(ENCODER)
    inputs = {"readings": finder.i, "bank": bank.i, "rows": frames.i}
    return inputs, {"pictures": finder.o, "levels": bank.o, "greys": frames.o}


def _unsigned(readings):
    return readings.view(np.uint16)


@cache
def _words():
    readings = stream(["high", "high"], pause=2000)[1500:]
    pictures, _ = ENCODER.words_in(readings)
    assert len(pictures) == 2
    packed = np.packbits(pictures.reshape(2, -1), 1, "little").astype(np.uint64)
    packed[:, -1] |= 256
    return _unsigned(readings), packed.ravel()


def give_the_python_encoders_pictures(rig):
    readings, expected = _words()
    rig.send("readings", readings)
    assert np.array_equal(rig.collect("pictures", quiet=20_000), expected)


def give_them_under_stalls_and_after_a_reset(rig):
    readings, expected = _words()
    rig.send("readings", readings[1000:])
    rig.wait(77_777)
    rig.reset()
    rig.stall(90, "readings", "pictures")
    rig.send("readings", readings)
    assert np.array_equal(rig.collect("pictures", quiet=20_000), expected)


def give_every_level_from_silence_to_full_scale(rig):
    random = np.random.default_rng(0)
    sizes = np.repeat([2**15, 0, *2 ** np.arange(0, 16, 0.7)], 128)
    readings = (random.uniform(-1, 1, len(sizes)) * sizes).clip(-32768, 32767).astype(np.int16)
    readings = np.concatenate([readings, np.repeat(np.int16([-32768, 32767]), 256)])
    rig.stall(50, "levels")
    rig.send("bank", _unsigned(readings))
    expected = band_levels(readings, WIDEST).ravel()
    assert np.array_equal(rig.receive("levels", len(expected)), expected)


def find_words_at_the_very_limits_of_the_rule(rig):
    random = np.random.default_rng(1)
    # Few distinct levels make ties, and put peaks and dips on both sides of each threshold.
    heights = FAINTEST + random.choice(
        [-QUIET, 1 - QUIET, -1, 0, 1], 500, p=[0.1, 0.2, 0.5, 0.1, 0.1]
    )
    heights = np.repeat(heights, random.integers(1, 5, 500))
    rows = (heights[:, None] - random.integers(0, 70, (len(heights), len(BANDS)))).clip(0)
    rows[np.arange(len(rows)), random.integers(len(BANDS), size=len(rows))] = heights
    expected, _ = ENCODER.frames_in(rows)
    assert len(expected) > 10
    rig.send("rows", rows)
    assert np.array_equal(rig.collect("greys", quiet=2000), expected.ravel())


CHECKS = [
    give_every_level_from_silence_to_full_scale,
    find_words_at_the_very_limits_of_the_rule,
    give_the_python_encoders_pictures,
    give_them_under_stalls_and_after_a_reset,
]
