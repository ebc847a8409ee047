"""Audio files as people save them."""

import struct

import numpy as np
import pytest
import soundfile
from scipy.signal import lfilter, resample_poly

from mark1.data import DataError, SoundEncoder, load, load_inputs
from mark1.data.read.sound_files import MAX_SECONDS
from mark1.spec import stock_design
from tests.sounds import word, write_words

ENCODER = SoundEncoder.of(stock_design("words"))
WORD = word("rise")


def read(path, notes=None):
    return load_inputs(path, ENCODER, announce=[].append if notes is None else notes.append)


def saved(folder, wave, rate=8000, name="word.wav", **options):
    soundfile.write(folder / name, wave, rate, **options)
    return folder / name


def difference(one, other):
    """The share of the first picture's lit S-units by which the two differ."""
    one, other = (ENCODER.encode(read(path)) for path in (one, other))
    return (one != other).sum() / one.sum()


@pytest.mark.parametrize(
    ("name", "rate", "subtype", "change"),
    [
        ("a.wav", 44100, "PCM_24", lambda x: x),
        ("a.WAV", 48000, "FLOAT", lambda x: x * 1e-5),
        ("a.wav", 96000, "PCM_32", lambda x: np.stack([x * 0, x], 1)),
        ("a.wav", 16000, "PCM_16", lambda x: np.stack([x, -x], 1)),
        ("a.wav", 11025, "PCM_U8", lambda x: x),
        ("a.wav", 8000, "ULAW", lambda x: x),
        ("a.wav", 8000, "FLOAT", lambda x: x * 3e4),
        ("a.wav", 8000, "PCM_16", lambda x: x / 10 + 0.5),
        ("a.wav", 8000, "PCM_16", lambda x: np.pad(x, (128 * 300, 77_777))),
        ("a.flac", 22050, "PCM_16", lambda x: x / 100),
        ("a.aiff", 32000, "PCM_16", lambda x: np.stack([x] * 6, 1)),
        ("a.ogg", 44100, "VORBIS", lambda x: x),
        ("a.mp3", 44100, "MPEG_LAYER_III", lambda x: x),
    ],
)
def test_a_word_looks_alike_however_it_is_saved(tmp_path, name, rate, subtype, change):
    wave = change(resample_poly(WORD, rate, 8000))
    plain, other = saved(tmp_path, WORD), saved(tmp_path, wave, rate, name, subtype=subtype)
    assert not read(other).silent[0]
    another_word = saved(tmp_path, word("fall"), name="fall.wav")
    assert difference(plain, other) < 0.5 < 1 < difference(plain, another_word)


@pytest.mark.parametrize("length", [0xFFFF_FFFF, 0x7FFF_F000])
def test_a_recording_from_a_pipe_has_no_length_in_its_header_and_is_whole(tmp_path, length):
    plain = saved(tmp_path, WORD)
    content = bytearray(plain.read_bytes())
    content[4:8] = content[40:44] = struct.pack("<I", length)
    (piped := tmp_path / "piped.wav").write_bytes(content)
    assert difference(plain, piped) == 0


def test_a_louder_click_is_not_taken_for_the_word(tmp_path):
    wave = np.pad(WORD / 20, (128 * 64, 0))
    clicked = wave.copy()
    clicked[1000:1010] = 0.9
    assert difference(saved(tmp_path, wave), saved(tmp_path, clicked, name="click.wav")) == 0


def _noise(seconds, size):
    return np.random.default_rng(0).normal(0, size, round(8000 * seconds))


@pytest.mark.parametrize(
    "wave",
    [
        np.zeros(8000),
        np.full(8000, 0.3),
        _noise(0.001, 0.3),
        _noise(0.4, 0.003),
        _noise(20, 0.01),
        _noise(2, 1e-5),
        lfilter([1], [1, -0.99], _noise(2, 0.002)),
        _noise(2, 3e-4) + 0.02 * np.sin(np.arange(16000) * np.pi / 80),
        np.pad(_noise(1, 0.001), 400),
    ],
    ids=[
        "zeros",
        "offset",
        "instant",
        "hiss",
        "long hiss",
        "dither",
        "rumble",
        "hum",
        "padded hiss",
    ],
)
def test_a_rooms_own_noise_is_silence(tmp_path, wave):
    assert read(saved(tmp_path, wave)).silent.tolist() == [True]


def test_a_soft_word_in_a_long_noisy_recording_is_a_sound(tmp_path):
    wave = _noise(25, 0.003)
    wave[99_000 : 99_000 + len(WORD)] += WORD / 30
    assert not read(saved(tmp_path, wave)).silent[0]


def test_a_class_of_only_silence_is_named(tmp_path):
    (write_words(tmp_path, 2) / "room").mkdir()
    saved(tmp_path / "room", _noise(1, 0.001))
    assert "Left out the class(es) 'room'" in load(tmp_path).notes[-1]


def test_a_model_of_sounds_takes_them_from_among_more_images(tmp_path):
    saved(tmp_path, WORD)
    for name in "a.png", "b.png":
        (tmp_path / name).touch()
    assert read(tmp_path).files.tolist() == ["word.wav"]


def test_a_loud_steady_tone_is_a_sound(tmp_path):
    assert not read(saved(tmp_path, 0.2 * np.sin(np.arange(4000) / 2))).silent[0]


def test_no_spoken_digit_is_taken_for_silence(shared_data):
    digits = load(shared_data / "spoken-digits")
    assert (len(digits), len(digits.test)) == (2700, 300)


@pytest.mark.parametrize("suffix", ["wav", "flac", "aiff", "au"])
@pytest.mark.parametrize("share", [0, 0.002, 0.6])
def test_a_truncated_file_is_named_and_refused(tmp_path, suffix, share):
    path = saved(tmp_path, np.tile(WORD, 4), name=f"cut.{suffix}")
    path.write_bytes(path.read_bytes()[: round(share * path.stat().st_size)])
    with pytest.raises(DataError, match=f"cut.{suffix} is empty, truncated or not audio"):
        read(path)


@pytest.mark.parametrize(
    ("wave", "message"),
    [
        (np.zeros(0), "is empty"),
        (np.append(WORD, np.nan), "is empty, truncated or not audio"),
        (np.zeros(8000 * MAX_SECONDS + 1), f"lasts over {MAX_SECONDS} s"),
    ],
)
def test_one_bad_file_in_a_folder_is_named_and_refused(tmp_path, wave, message):
    saved(write_words(tmp_path, 2) / "fall", wave, name="bad.wav", subtype="FLOAT")
    with pytest.raises(DataError, match=f"bad.wav {message}"):
        load(tmp_path)


def test_a_phones_recording_is_refused_with_the_remedy(tmp_path):
    (write_words(tmp_path, 2) / "fall/memo.m4a").write_bytes(b"\0\0\0 ftypM4A ")
    (tmp_path / "rise/empty.wav").touch()
    with pytest.raises(DataError, match=r"(?s)memo.m4a: convert it to WAV.*1 more.*empty.wav"):
        load(tmp_path)


def test_a_folder_is_laid_out_as_one_of_images_and_says_what_it_left_out(tmp_path):
    write_words(tmp_path / "train", 3)
    write_words(tmp_path / "test", 1)
    saved(tmp_path / "train/rise", np.zeros(999), name="quiet.wav")
    (tmp_path / "train/rise/notes.txt").write_text("said twice")
    words = load(tmp_path)
    assert (words.classes, len(words), len(words.test)) == (("fall", "high", "rise"), 9, 3)
    assert "not sounds ('train/rise/notes.txt')" in words.notes[0]
    assert "1 silent file(s) ('rise/quiet.wav')" in words.notes[-1]


def test_a_file_of_two_words_says_that_only_the_louder_is_heard(tmp_path):
    louder = saved(tmp_path, WORD)
    both = np.concatenate([word("fall") / 2, np.zeros(128 * 80 - len(word("fall"))), WORD])
    read(path := saved(tmp_path, both, name="two.wav"), notes := [])
    assert "several words" in notes[0] and "two.wav" in notes[0]
    assert difference(louder, path) == 0
