"""How fast the host's side is: the simulator, the golden model, and each step at two sizes."""

import json
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from mark1 import data, learn
from mark1.driver import Board, Link
from mark1.learn import Samples, load_model, open_learner
from mark1.model import epoch_order
from mark1.models.model_file import save_model
from mark1.models.progress import Progress
from mark1.sim import VirtualBoard
from mark1.spec import Design, RandomWiring, stock_design

from .common import machine, mnist_source, table

TABLE_ROWS, TABLE_COLUMNS = 20_000, 20

# A child's peak memory starts from its parent's, so a small process stands between.
_TIMER = """
import json, resource, subprocess, sys
output = subprocess.run(sys.argv[1:], check=True, stdout=subprocess.PIPE, text=True).stdout
used = resource.getrusage(resource.RUSAGE_CHILDREN)
unit = 1 if sys.platform == "darwin" else 1024
print(json.dumps([used.ru_utime + used.ru_stime, used.ru_maxrss * unit, output]))
"""


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str = ""

    def cells(self) -> list[str]:
        return [f"{self.seconds:.3g}", f"{self.peak_bytes / 2**20:,.0f}"]


def command(*arguments: object) -> Cost:
    mark1 = [sys.executable, "-m", "mark1.cli", *map(str, arguments)]
    timed = subprocess.run(
        [sys.executable, "-c", _TIMER, *mark1], check=True, stdout=subprocess.PIPE
    )
    return Cost(*json.loads(timed.stdout))


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def median_seconds(work: Callable[[], object]) -> float:
    return statistics.median(seconds(work) for _ in range(3))


def call(work: Callable[[], object]) -> Cost:
    """Tracing slows Python down, so memory gets a run of its own."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Cost(seconds(work), peak)


def train_one_epoch(on: str, model: Path) -> tuple[Cost, dict]:
    cost = command("train", mnist_source(), "--epochs", 1, "--on", on, "--out", model, "--json")
    return cost, json.loads(cost.output)


class Tape:
    """Keeps what a driver writes to a virtual board."""

    def __init__(self, board: VirtualBoard) -> None:
        self.read, self.close, self._write = board.read, board.close, board.write
        self.written = bytearray()

    def write(self, sent: bytes) -> None:
        self.written += sent
        self._write(sent)


def simulator(mnist: data.Dataset, model_path: Path) -> str:
    model = load_model(model_path)
    train, test = data.split(mnist)
    train = train[epoch_order(len(train), 0, 0)]
    tape = Tape(VirtualBoard(model.design))
    with closing(Board(Link(tape), model.design)) as learner:
        learner.learn(model.encoder.encode(train.inputs), train.labels)
        learner.classify(model.encoder.encode(test.inputs))

    with closing(VirtualBoard(model.design)) as board:
        board.write(bytes(tape.written))
        bare = seconds(lambda: list(iter(board.read, b"")))
        cycles = board.cycles
    cost, result = train_one_epoch("sim", model_path)
    VirtualBoard(stock_design("digits")).close()  # so that it is compiled
    check = command("check", "--design", "digits")
    rows = [
        ["Bare Verilator loop", f"{bare:.1f}", f"{cycles / bare / 1e6:.2f}", "", ""],
        [
            "`mark1 train mnist --epochs 1`",
            f"{cost.seconds:.1f}",
            f"{cycles / cost.seconds / 1e6:.2f}",
            f"{bare / cost.seconds:.0%}",
            cost.cells()[1],
        ],
    ]
    return f"""\
### The virtual board

One MNIST epoch and the test set, once the RTL is compiled. The bare loop is fed the same frames
from one buffer. The command's time includes start-up, loading, encoding, checkpoints and saving.
It scores {result["test_accuracy"]:.2%}.

{table(["", "Seconds", "Simulated MHz", "Share of the bare speed", "Peak MiB"], rows)}

`mark1 check --design digits` takes {check.seconds:.1f} seconds, once the RTL is compiled.
"""


def golden_model(mnist: data.Dataset, model_path: Path) -> str:
    cost, result = train_one_epoch("model", model_path)
    train, test = data.split(mnist)
    inputs, test_inputs = (p.inputs.pixels.reshape(len(p), -1) / 255 for p in (train, test))
    network = MLPClassifier(100, max_iter=1, random_state=0)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        rival = median_seconds(lambda: network.fit(inputs, train.labels))
    model = load_model(model_path)

    def epoch() -> None:
        samples = Samples(model.encoder.encode(train.inputs), train.labels)
        learn.train(open_learner("model", model.design), samples, model.design.training)

    figures = {
        "scikit-learn's `MLPClassifier(100).fit` on float64": (
            rival,
            network.score(test_inputs, test.labels),
        ),
        "`--on model`: encoding and the epoch": (median_seconds(epoch), result["test_accuracy"]),
        "The whole command, with start-up, loading, testing and saving": (
            cost.seconds,
            result["test_accuracy"],
        ),
    }
    rows = [
        [name, f"{taken:.2f}", f"{taken / rival:.1f}", f"{accuracy:.2%}"]
        for name, (taken, accuracy) in figures.items()
    ]
    return f"""\
### The golden model

`mark1 train mnist --epochs 1 --on model` beside a multilayer perceptron. The first two rows are
medians of three runs.

{table(["One MNIST epoch", "Seconds", "Ratio", "Test accuracy"], rows)}
"""


def write_idx(folder: Path, dataset: data.Dataset, copies: int) -> Path:
    folder.mkdir()
    arrays = {"images-idx3": dataset.inputs.pixels, "labels-idx1": dataset.labels.astype(np.uint8)}
    for name, array in arrays.items():
        shape = len(array) * copies, *array.shape[1:]
        with (folder / f"train-{name}-ubyte").open("wb") as file:
            file.write(struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *shape))
            file.writelines([array.tobytes()] * copies)
    return folder


def steps(
    mnist: data.Dataset, model_path: Path, folder: Path, scale: int
) -> Iterator[tuple[str, Cost]]:
    model = load_model(model_path)
    train, test = data.split(mnist)
    images = write_idx(folder / f"images{scale}", train, scale)
    yield f"Loading {len(train):,} images from IDX", call(lambda: data.load(images))
    yield "Encoding them", call(partial(model.encoder.encode, data.load(images).inputs))

    cells = np.random.default_rng(0).normal(size=(TABLE_ROWS * scale, TABLE_COLUMNS)).round(3)
    frame = pd.DataFrame(cells).add_prefix("x").assign(label=cells[:, :4].argmax(axis=1))
    frame.to_csv(sheet := folder / "table.csv", index=False)
    yield f"Loading {TABLE_ROWS:,} rows of {TABLE_COLUMNS} from CSV", call(lambda: data.load(sheet))
    rows = data.load(sheet)
    encoder = data.derive(data.limit(rows, 2000))[1]
    yield "Encoding them", call(lambda: encoder.encode(rows.inputs))

    # Few stencils and many cells make many weights that are quick to compile.
    design = Design(
        retina=(288 * scale, 4),
        window=(1, 4),
        cells=(288 * scale, 1),
        wiring=RandomWiring(stencils=32, excitatory=2, inhibitory=1, threshold=2),
        r_units=10,
        weight_bits=6,
    )
    weights = np.random.default_rng(0).integers(-32, 32, (design.a_units + 1, design.r_units))
    large = replace(model, design=design, progress=Progress(last_weights=weights), findings=None)
    yield (
        f"Saving a model of {weights.size // scale:,} weights",
        call(lambda: save_model(large, folder / "large.mark1")),
    )
    with closing(open_learner("sim", design)) as learner:
        learner.write_weights(weights)
        yield "Reading them back from the virtual board", call(learner.read_weights)
    unseen = write_idx(folder / f"unseen{scale}", test, scale)
    yield (
        f"`mark1 predict --on model`, {len(test):,} images",
        command("predict", model_path, unseen, "--on", "model"),
    )


def scaling(mnist: data.Dataset, model_path: Path, folder: Path) -> str:
    usual, tenfold = (list(steps(mnist, model_path, folder, scale)) for scale in (1, 10))
    rows = [["`mark1 --help`", *command("--help").cells(), "", "", ""]] + [
        [name, *small.cells(), *large.cells(), f"{large.seconds / small.seconds:.1f}"]
        for (name, small), (_, large) in zip(usual, tenfold, strict=True)
    ]
    header = ["Step", "Seconds", "Peak MiB", "Seconds at 10x", "Peak MiB at 10x", "Time ratio"]
    return f"""\
### Each step, at the usual size and at ten times that

A command's peak is its process's; any other step's is what it allocates through Python and NumPy.

{table(header, rows)}
"""


def measure() -> str:
    mnist = data.load(mnist_source())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = folder / "mnist.mark1"
        parts = [golden_model(mnist, model), simulator(mnist, model), scaling(mnist, model, folder)]
    opening = f"## The host\n\nTimes are CPU seconds, on one thread of: {machine()}.\n"
    return "\n".join([opening, *parts])
