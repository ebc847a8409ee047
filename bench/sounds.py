"""Spoken words, through the command line's defaults."""

import tempfile
import time
from pathlib import Path
from statistics import mean

from .common import table
from .spoken_digits import MISSING, Studio, Take, takes

UNSEEN = ("george", "theo")
SEEDS = (0, 1, 2)
NOISE_DB = (30, 20, 15)
_DESIGNS = {"`words`, the default": (), "`words-small`": ("--design", "words-small")}


def _trains(take: Take) -> bool:
    return not take.is_test


def _tests(take: Take) -> bool:
    return take.is_test


def _design_row(studio: Studio, name: str, options: tuple[str, ...]) -> list[str]:
    def over_seeds(*parts: object) -> str:
        runs = [studio.train(*parts, *options, "--wiring-seed", seed) for seed in SEEDS]
        first, *_ = scores = [run["test_accuracy"] for run in runs]
        return f"{first:.2%} ({min(scores):.2%} to {max(scores):.2%})"

    started = time.process_time()
    golden = studio.train(_trains, _tests, *options)
    seconds = time.process_time() - started
    rtl = studio.train(_trains, _tests, *options, "--on", "sim")
    if rtl["weights_sha256"] != golden["weights_sha256"]:
        raise AssertionError(f"the RTL of {name} and the golden model learned other weights")
    unseen = over_seeds(lambda t: t.speaker not in UNSEEN, lambda t: t.speaker in UNSEEN)
    return [name, over_seeds(_trains, _tests), unseen, f"{seconds:.1f}"]


def _noise_rows(studio: Studio) -> list[list[str]]:
    clean, rows = studio.train(_trains, _tests)["model"], []
    for below_db in NOISE_DB:
        noisy = studio.with_noise(below_db)
        scores = noisy.accuracy(clean, _tests), noisy.train(_trains, _tests)["test_accuracy"]
        rows.append([f"{below_db} dB", *(f"{score:.2%}" for score in scores)])
    return rows


def lesson(studio: Studio, field: str, count: int) -> list[str]:
    """Each speaker or word in turn is left out, and then taught from its first training takes."""

    def scores(left_out: str) -> list[float]:
        def is_new(take: Take) -> bool:
            return getattr(take, field) == left_out

        def old_tests(take: Take) -> bool:
            return take.is_test and not is_new(take)

        def new_tests(take: Take) -> bool:
            return take.is_test and is_new(take)

        offered = sorted(
            (t for t in studio.takes if is_new(t) and _trains(t)), key=lambda t: t.number
        )
        base = studio.train(lambda t: _trains(t) and not is_new(t), old_tests)
        taught = studio.train(offered[:count].__contains__, new_tests, "--from", base["model"])
        return [
            studio.accuracy(base["model"], new_tests),
            taught["test_accuracy"],
            base["test_accuracy"],
            studio.accuracy(taught["model"], old_tests),
        ]

    each = map(scores, sorted({getattr(take, field) for take in studio.takes}))
    means = list(map(mean, zip(*each, strict=True)))
    return ["{:.2%} to {:.2%}".format(*pair) for pair in (means[:2], means[2:])]


def measure() -> str:
    if not takes():
        return f"## Sound\n\n{MISSING}"
    with tempfile.TemporaryDirectory() as folder:
        studio = Studio(Path(folder))
        designs = [_design_row(studio, *design) for design in _DESIGNS.items()]
        noise = _noise_rows(studio)
        lessons = [
            [
                "A speaker, from 3 takes of each word; mean of the six",
                *lesson(studio, "speaker", 30),
            ],
            ["A word, from 20 takes; mean of the ten", *lesson(studio, "word", 20)],
        ]
    header = ["Design", "Official split", "Two unseen speakers", "CPU seconds"]
    return f"""\
## Sound

`mark1 train` with its defaults on the Free Spoken Digit Dataset (Jackson and its contributors,
CC BY-SA 4.0), laid out as `$MARK1_DATA/spoken-digits/PART/WORD/SPEAKER_TAKE.wav`. The official
split has 2,700 recordings to train and 300 to test. For unseen speakers, all those of george and
theo are the test, and all those of the other four the training. In brackets is the range over
wiring seeds 0, 1 and 2. The seconds are the whole command's on the golden model, from reading 3,000
files to saving. On the official split, the RTL ends with the same weights.

{table(header, designs)}

The filter bank and the designs were chosen on takes 5 to 16 of the training part, clean and with
noise 30 dB down, and by leaving out each of the other four speakers in turn.

This is `words` on the official test part, with white noise added to each recording.

{table(["The noise is below the word by", "Trained without noise", "Trained with it"], noise)}

`--from`, with no other option, teaches a `words` model what was left out of its training. Accuracy
is on the official test part, before and after.

{table(["What is learned", "The new data", "The old data"], lessons)}
"""
