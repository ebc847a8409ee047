"""Audio files."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np

from mark1.spec.hearing import FAINTEST, QUIET, RATE, ROW_READINGS, filter_bank

from ..encode.spectrogram import band_levels, loudness, with_silence
from ..errors import DataError, check_folder_size, check_size, listed
from ..inputs import Array, Sounds

SOUND_SUFFIXES = frozenset(
    ".wav .wave .flac .ogg .oga .opus .mp3 .aif .aiff .aifc .au".split()  # noqa: SIM905
)
_UNREAD_SUFFIXES = frozenset(".m4a .aac .wma .webm .amr .3gp".split())  # noqa: SIM905
MAX_SECONDS = 30
_RATES = range(1000, 768_001)
_UNKNOWN_LENGTH = 0x7FFF_0000
"""A recorder that writes to a pipe puts at least this in the header, in place of the length."""
_CUT_SHORT = re.compile(r"^\s*(?:data|SSND|Data Size)\s*: (\d+) \(should be (\d+)\)", re.MULTILINE)
_SURVEY_BANDS = 16
_LOUD = 1 / 32
"""A sound that never varies is the room's own noise, unless its RMS is this share of full scale."""
_STEADY = 5.5
"""In noise no band's level, smoothed over three rows, has this standard deviation. In speech some
band's has more."""
_DITHER_VALUES = 5
_JUDGED_ROWS = 32
"""On either side of the loudest. Over a whole long recording, its pauses would outweigh a word."""


def is_sound(path: Path) -> bool:
    return path.suffix.lower() in SOUND_SUFFIXES | _UNREAD_SUFFIXES


def read_sounds(root: Path, files: list[Path]) -> Sounds:
    clips, size = np.empty(len(files), object), 0
    silent, reach = np.empty(len(files), np.bool_), np.empty((len(files), 2), np.int64)
    failure, unread = None, list[Path]()
    for number, file in enumerate(files):
        try:
            wave, rate = _decode(root / file)
        except DataError as error:
            # Only the first is kept, since an error holds on to what was decoded.
            failure = failure or error
            unread.append(file)
            continue
        clips[number] = _readings(wave, rate)
        levels = band_levels(with_silence(clips[number], 0), filter_bank(_SURVEY_BANDS))
        loud = loudness(np.pad(levels, ((1, 1), (0, 0))))
        silent[number], reach[number] = _is_silent(wave, rate, levels, loud), _reach(loud)
        size += clips[number].nbytes
        check_folder_size(root, size, number + 1, len(files))
    if failure:
        if others := unread[1:]:
            names = listed(others, 5)
            failure.add_note(f"{len(others):,} more file(s) cannot be read either ({names}).")
        raise failure
    return Sounds(clips, np.array([file.as_posix() for file in files], object), silent, reach, root)


def _decode(path: Path) -> tuple[Array, int]:
    """The loudest channel, from -1 to 1, and its rate. Mixing channels could cancel them."""
    import soundfile

    if path.suffix.lower() in _UNREAD_SUFFIXES:
        raise DataError(
            f"mark1 does not read {path.suffix} files such as {path}: convert it to WAV or FLAC"
        )
    damaged = DataError(
        f"{path} is empty, truncated or not audio: if it plays, save it again as WAV, and "
        "otherwise remove it"
    )
    try:
        with path.open("rb") as file, soundfile.SoundFile(file.fileno(), closefd=False) as sound:
            rate, log = sound.samplerate, sound.extra_info
            if rate not in _RATES:
                raise damaged
            # A header's length is not always to be trusted, so the reading itself is bounded.
            most = MAX_SECONDS * rate
            check_size(path, 4 * sound.channels * min(sound.frames, most))
            channels = sound.read(min(sound.frames, most + 1), "float32", always_2d=True)
            # An MP3's length is only an estimate.
            short = len(channels) < sound.frames and sound.format != "MP3"
    except soundfile.SoundFileError as error:
        raise damaged from error
    if len(channels) > most:
        raise DataError(
            f"{path} lasts over {MAX_SECONDS} s, the limit: cut it into a file for each word, or "
            "remove it"
        )
    lengths = [(int(said), int(found)) for said, found in _CUT_SHORT.findall(log)]
    short |= any(found + 1 < said < _UNKNOWN_LENGTH for said, found in lengths)
    if short or not len(channels) or not np.isfinite(channels).all():
        raise damaged
    channels = channels.astype(np.float64)
    return channels[:, channels.std(0).argmax() if channels.shape[1] > 1 else 0], rate


def _readings(wave: Array, rate: int) -> Array:
    """As 16 bits at the encoder's rate."""
    if abs(mean := wave.mean()) > wave.std() / 4:
        # So large an offset would click at both ends, and use up the range.
        wave = wave - mean
    if rate != RATE:
        from scipy.signal import resample_poly

        wave = resample_poly(wave, *Fraction(RATE, rate).limit_denominator(1000).as_integer_ratio())
    # A power of two moves every level alike, so it leaves a 16-bit file's picture as it is.
    octaves = np.frexp(max(wave.max(), -wave.min() * (1 - 2**-16)))[1]
    readings: Array = np.rint(np.ldexp(wave, 15 - octaves)).clip(-32768, 32767)
    return readings.astype(np.int16)


def _is_silent(wave: Array, rate: int, levels: Array, loud: Array) -> bool:
    if loud.max(initial=0) < FAINTEST:
        return True
    # Zeros at the ends are padding, beside which a room's noise would seem to be a sound.
    row, peak, ends = rate * ROW_READINGS / RATE, loud.argmax(), np.flatnonzero(wave)[[0, -1]]
    first, last = (ends / row).astype(int).clip(peak - _JUDGED_ROWS, peak + _JUDGED_ROWS)
    wave, levels = wave[int(first * row) : int((last + 1) * row)], levels[first : last + 1]
    if wave.std() >= _LOUD:
        return False
    # The sound's ends cut the first and the last row.
    smooth = (levels[1:-3] + levels[2:-2] + levels[3:-1]) / 3
    steady = len(smooth) > 2 and smooth.std(0).max() < _STEADY
    return bool(steady or len(np.unique(wave)) <= _DITHER_VALUES)


def _reach(loud: Array) -> tuple[int, int]:
    """How many rows a sound goes on for before and after its loudest."""
    peak, heard = loud.argmax(), np.flatnonzero(loud > loud.max() - QUIET)
    return peak - heard[0], heard[-1] - peak
