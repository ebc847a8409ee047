"""A board that works alone: words in a stream, teaching by button, and its builds.

The long sweeps run on the golden model. The gateware then repeats a part of each from its pins, and
must give the same.
"""

import tempfile
from pathlib import Path

import numpy as np

from mark1 import boards
from mark1.data.encode.sound import SoundEncoder
from mark1.driver.lean_link import LeanLink
from mark1.driver.standalone_flash import StandaloneFlash
from mark1.driver.standalone_image import Start, image_of
from mark1.learn.standalone import checked_replay, replay, start_from
from mark1.model import GoldenModel
from mark1.models.kept_samples import Kept
from mark1.models.model_file import Model, load_model
from mark1.sim import VirtualFlash, VirtualStandalone
from mark1.spec import Geometry
from mark1.spec.flash import PAGE_BYTES, data_start
from mark1.spec.packets import sample_bytes
from mark1.spec.standalone import Button

from . import speech
from .common import table
from .spoken_digits import MISSING, Studio, Take, takes

BOARDS = "icebreaker", "ulx3s-25f"
RTL_WORDS = 8
TAUGHT_TAKES = range(5)
PROGRAM_SECONDS = 0.003
"""The longest that a W25Q128JV takes for a page. The flash's model is quicker."""


def trained(board: str) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        parts = (lambda take: not take.is_test), (lambda take: take.is_test)
        result = Studio(Path(folder)).train(*parts, "--board", board, "--spare-classes", 2)
        return load_model(result["model"])


def switched_on(start: Start, geometry: Geometry, log: Kept | None = None) -> VirtualStandalone:
    flash = VirtualFlash()
    image = np.frombuffer(image_of(start, log), np.uint8)
    flash.array[data_start(flash.part.size) :][: len(image)] = image
    return VirtualStandalone(start.design, flash, geometry=geometry)


def listen(model: Model, geometry: Geometry) -> tuple[float, int]:
    """The share of the test part that is found and right, and the answers in its pauses."""
    encoder, some = (
        SoundEncoder.of(model.design),
        speech.shuffled([take for take in takes() if take.is_test]),
    )
    golden, stream = GoldenModel(model.design), speech.stream_of(some)
    golden.write_weights(model.weights)
    pictures, words = speech.heard(encoder, stream)
    answers = golden.classify(pictures).classes

    part = stream.readings[: stream.spans[RTL_WORDS, 0]]
    board = switched_on(start_from(model), geometry)
    board.say(part)
    board.until(lambda: board.played)
    board.wait(0.05)
    expected = answers[: len(encoder.words_in(part)[0])].tolist()
    if not expected or board.answers != expected:
        raise RuntimeError(f"the gateware heard {board.answers}, and the golden model {expected}")
    return speech.right_words(some, words, answers).mean(), (words < 0).sum()


def lessons(encoder: SoundEncoder, some: list[Take]) -> Kept:
    """The first word that is found in each take. One in which none is found teaches nothing."""
    pictures, words = speech.heard(encoder, speech.stream_of(some, seed=1))
    found, first = np.unique(words, return_index=True)
    labels = np.array([int(some[n].word) for n in found[found >= 0]])
    return Kept(pictures[first[found >= 0]], labels)


def teach_blank(start: Start) -> list[float]:
    """For each speaker, the share of their other takes that is found and right."""
    encoder, everything, scores = SoundEncoder.of(start.design), takes(), []
    for speaker in sorted({take.speaker for take in everything}):
        own = [take for take in everything if take.speaker == speaker]
        golden, _ = replay(start, lessons(encoder, [t for t in own if t.number in TAUGHT_TAKES]))
        others = speech.shuffled([take for take in own if take.number not in TAUGHT_TAKES])
        pictures, words = speech.heard(encoder, speech.stream_of(others, seed=2))
        scores.append(speech.right_words(others, words, golden.classify(pictures).classes).mean())
    return scores


def seconds_to_learn(start: Start, geometry: Geometry, clock_mhz: float) -> float:
    """For the last of a speaker's 50 takes, which is taught by button after a log of the rest."""
    some = [t for t in takes() if t.speaker == "george" and t.number in TAUGHT_TAKES][::-1]
    board = switched_on(start, geometry, lessons(SoundEncoder.of(start.design), some[:-1]))
    board.press(Button.TEACH)
    board.wait(0.6)  # for the microphone to start
    board.say(speech.stream_of(some[-1:]).readings)
    board.until(lambda: not board.ready)
    cycles = board.until(lambda: board.ready)
    link = LeanLink(board)
    log = Kept(*StandaloneFlash(link).log(start.design))
    if len(log.labels) != len(some):
        raise RuntimeError(f"the log has {len(log.labels)} samples")
    checked_replay(link, start, log)
    programs = 2 + -(-sample_bytes(start.design) // PAGE_BYTES)
    return cycles / clock_mhz / 1e6 + programs * PROGRAM_SECONDS


def column(name: str) -> list[str]:
    model, board = trained(name), boards.BOARDS[name].with_sensor()
    design = model.design
    built, geometry = boards.build(design, board), board.geometry(design)
    blank = start_from(design)
    (right, in_pauses), scores = listen(model, geometry), teach_blank(blank)
    seconds = (seconds_to_learn(s, geometry, built.clock_mhz) for s in (blank, start_from(model)))
    return [
        f"`{design.name}`",
        *("{used:,} / {available:,}".format(**built.utilization[r]) for r in RESOURCES),
        f"{built.clock_mhz:g} ({built.fmax_mhz:.1f})",
        f"{right:.1%}",
        str(in_pauses),
        f"{np.mean(scores):.1%} ({min(scores):.1%} to {max(scores):.1%})",
        *(f"{time:.2f} s" for time in seconds),
    ]


RESOURCES = "logic cells", "block RAMs"
ROWS = (
    "Design",
    "Logic cells",
    "Block RAMs",
    "Clock (routed), MHz",
    "Test words found and right, of 300",
    "Answers in the pauses",
    "Blank, then five takes a word: that speaker's other 450",
    "Ready again after the 50th take, from blank",
    "The same, on top of the model",
)


def measure() -> str:
    if not takes():
        return f"## A board that works alone\n\n{MISSING}"
    rows = zip(ROWS, *map(column, BOARDS), strict=True)
    shortest, longest = speech.PAUSE_SECONDS
    spread, noise, program_ms = speech.SPREAD_DB, speech.NOISE_DB, PROGRAM_SECONDS * 1000
    return f"""\
## A board that works alone

The [standalone](standalone.md) bitstreams, with `--microphone`, for the model of
`mark1 train spoken-digits --board BOARD --spare-classes 2`. The data is that of [Sound](#sound).

Takes are played as one stream, with pauses of {shortest} to {longest} s. Each is up to {spread} dB
louder or softer than a middle level, and white noise lies {noise} dB below that level. A word is
right if it gets one answer, and the correct one. The blank board's figure is the mean and the range
of the six speakers.

{table(["", *(f"`{name}`" for name in BOARDS)], rows)}

The shares are the golden model's. The whole device, simulated from its pins with models of the
microphone and the flash, gave the same answers to the stream's first {RTL_WORDS} words, and the
same weights after each timed take. A time is simulated cycles at the clock above, from the word's
picture to the READY pin, with {program_ms:g} ms added for each write to the flash.
"""
