"""Sensor sets with mark1's defaults, against aeon's MiniRocket; and one of them on a small chip."""

import os
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from mark1.data.inputs import Array
from mark1.learn import PerceptronClassifier

from .common import machine, table
from .sensor import measure_sensor

SEEDS = 3
SENSOR = "Watch"

Parts = tuple[Array, Array, Array, Array]


def read(path: Path) -> Parts:
    with np.load(path) as file:
        return file["x_train"], file["y_train"], file["x_test"], file["y_test"]


def learners(seed: int) -> list[Any]:
    from aeon.classification.convolution_based import MiniRocketClassifier

    mark1 = PerceptronClassifier(on="model", random_state=seed, wiring_seed=seed)
    return [mark1, MiniRocketClassifier(random_state=seed)]


def trial(learner: Any, parts: Parts) -> tuple[float, float]:
    """Its test accuracy in percent, and the CPU seconds that fitting took."""
    signals, labels, test_signals, test_labels = parts
    started = time.process_time()
    learner.fit(signals, labels)
    seconds = time.process_time() - started
    return 100 * np.mean(learner.predict(test_signals) == test_labels), seconds


def measure() -> str:
    paths = sorted(Path(os.environ.get("MARK1_DATA", ""), "signals").glob("*.npz"))
    if not paths:
        return "## Signals\n\nNot measured: it needs sensor sets in `$MARK1_DATA/signals/*.npz`."
    lines, results = [], []
    for path in paths:
        parts = read(path)
        # numba compiles MiniRocket for each type and layout of array, which is not to be timed.
        for learner in learners(0):
            learner.fit(*parts[:2])
        results.append([[trial(each, parts) for each in learners(s)] for s in range(SEEDS)])
        scores, seconds = np.mean(results[-1], 0).T
        shape = " x ".join(f"{size:,}" for size in parts[0].shape)
        cells = [*(f"{score:.1f}%" for score in scores), *(f"{own:.2f}" for own in seconds)]
        lines.append([path.stem, shape, len(set(parts[1])), *cells])
    scores, seconds = np.array(results).transpose(3, 2, 1, 0)
    totals = [f"{own.mean():.1f}%" for own in scores] + [
        f"{own.sum() / SEEDS:.2f}" for own in seconds
    ]
    lines.append(["Mean accuracy, total time", "", "", *totals])
    gaps = (scores[0] - scores[1]).mean(1)
    quicker = np.count_nonzero(seconds[0].mean(0) <= seconds[1].mean(0))
    header = ["Set", "Training samples x channels x steps", "Classes", "mark1", "MiniRocket"]
    header += ["mark1's fit, s", "MiniRocket's fit, s"]
    sensor = next((path for path in paths if path.stem == SENSOR), None)
    return f"""\
## Signals

Accuracy on the whole of each set's own test part, as the mean of {SEEDS} seeds, each learner with
its defaults. MiniRocket is `MiniRocketClassifier` of aeon {version("aeon")}, with its ridge
regression. mark1 runs on the golden model, whose weights equal the RTL's; its seeds change the
wiring and the order of the samples. The sets are the `.npz` files in `$MARK1_DATA/signals`.
{SENSOR} is six-axis smartwatch data (Burns and others, as seglearn distributes it), tested on three
other people. The rest are from the UCR and UEA archives (Dau, Keogh, Bagnall and others, and each
set's donors).

{table(header, lines)}

Against MiniRocket, mark1 is {gaps.mean():+.1f} points on average, and from {gaps.min():+.1f} to
{gaps.max():+.1f} over the seeds. Its fit is the quicker on {quicker} of the {len(paths)} sets.
A fit is in CPU seconds on one thread, from arrays to weights, and leaves out imports and numba's
compiling ({machine()}).

The host [chooses the tests and the counts](designs.md#signals) from the training part; only the
weights are learned on the chip. The method was tuned on validation splits of these sets' training
parts, starting from prototypes that had their test scores in view. Three versions of it were scored
on the test parts, and all came within 0.1 points of one another.
{measure_sensor(sensor) if sensor else ""}"""
