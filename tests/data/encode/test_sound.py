"""The filter bank, and finding words in a stream."""

import hashlib

import numpy as np
import pytest
import soundfile
from scipy.signal import lfilter

from mark1.data import DataError, SoundEncoder, load_inputs
from mark1.data.encode.spectrogram import band_levels
from mark1.spec import stock_design
from mark1.spec.hearing import MAX_BANDS, filter_bank
from tests.sounds import GLIDES, stream

ENCODER = SoundEncoder.of(stock_design("words"))


def test_the_filter_bank_never_changes():
    """A design file names only the number of its bands."""
    digest = hashlib.sha256(repr([filter_bank(n) for n in range(4, MAX_BANDS + 1)]).encode())
    assert digest.hexdigest()[:16] == "f9e1d84b35414491"


def test_levels_are_what_the_definition_says_in_whole_numbers():
    readings = (np.random.default_rng(0).normal(size=700) * np.geomspace(0.1, 9000, 700)).astype(
        int
    )
    for band, levels in zip(ENCODER.bands, band_levels(readings, ENCODER.bands).T, strict=True):
        responses = [np.convolve(readings, kernel)[31:640:32] for kernel in band.kernels]
        magnitudes = np.abs(responses).reshape(2, 5, 4).sum((0, 2)).clip(256).tolist()
        eighths = [8 * (m.bit_length() - 10) + (m >> m.bit_length() - 4) for m in magnitudes]
        assert levels.tolist() == [level + band.gain for level in eighths]


def test_rising_tones_peak_in_rising_bands_and_an_offset_in_none():
    tones = (9000 * np.sin(np.arange(512) * hz * np.pi / 4000) for hz in range(150, 3550, 25))
    peaks = [band_levels(tone.astype(np.int16), ENCODER.bands)[-1].argmax() for tone in tones]
    assert peaks == sorted(peaks) and len(set(peaks)) == 16
    levels = band_levels(np.full(512, 30000, np.int16), ENCODER.bands)[-1]
    assert levels.tolist() == [band.gain for band in ENCODER.bands]


def test_each_word_of_a_stream_is_found_once_whatever_its_loudness():
    pictures, ends = ENCODER.words_in(stream([*GLIDES] * 10))
    assert len(pictures) == 30 and np.diff(ends).min() > 40


def test_a_word_in_a_stream_has_the_picture_of_its_file(tmp_path):
    soundfile.write(tmp_path / "word.wav", readings := stream(["rise"]), 8000)
    pictures, _ = ENCODER.words_in(readings)
    assert np.array_equal(pictures, ENCODER.encode(load_inputs(tmp_path / "word.wav", ENCODER)))


@pytest.mark.parametrize("poles", [[1], [1, -0.99], [1, -1.8, 0.9]])
def test_noise_and_clicks_hold_no_word_even_if_the_noise_is_switched_on_and_off(poles):
    noise = lfilter([1], poles, np.random.default_rng(0).normal(0, 100, 8000 * 60))
    noise[80_000:160_000] = 0
    noise[::9999] = 30_000
    assert not len(ENCODER.words_in(noise.astype(np.int16))[0])


def test_a_stream_too_short_for_a_row_holds_no_word():
    assert ENCODER.words_in(np.zeros(5, np.int16))[0].shape == (0, *ENCODER.retina)
    with pytest.raises(DataError, match="give one channel of int16"):
        ENCODER.words_in(np.zeros(5))
