"""Accuracy against logic for both kinds of wiring; learned designs on boards; the time to wire."""

import json
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from mark1 import boards, data
from mark1.boards.chips import CELLS
from mark1.model import a_values
from mark1.spec import Design, Geometry, stock_design
from mark1.spec.stock import LEARNED

from .boards import announced_build, rate_cells, usage
from .common import machine, mnist_source, table
from .host import command, median_seconds
from .runs import encoded_parts, fashion_source, golden_run, rtl_run

RANDOM = ("mnist-tiny", "mnist-small", "mnist", "mnist-large")
BUILT = (
    ("ice40-hx8k", "mnist-learned-tiny"),
    ("icebreaker", "mnist-learned"),
    ("ulx3s-25f", "mnist-learned-large"),
)
TIMED = LEARNED["mnist-learned-large"]
BOARD = "ulx3s-85f"
PLOT = Path(__file__).parents[1] / "docs/wiring.svg"


class Point(NamedTuple):
    design: Design
    cells: int
    active_units: float
    accuracy: float

    def row(self) -> list[object]:
        design = self.design
        taps = np.mean([len(stencil.taps) for stencil in design.stencils])
        return [
            f"`{design.name}`",
            f"{len(design.stencils):,} ANDs of {taps:.3g} taps",
            f"{design.a_units:,} x {design.weight_bits} bits",
            f"{self.active_units:,.0f}",
            f"{self.cells:,}",
            f"{self.accuracy:.2%}",
        ]


def _measure(name: str) -> Point:
    design = stock_design(name)
    active = a_values(design, encoded_parts(design)[1].pictures[::10]).sum(1).mean()
    logic, *_ = boards.find_board(BOARD).fitting(design).needs(Geometry(ram_style="block"))
    return Point(design, logic.used, float(active), golden_run(design)["accuracy"])


def _plot(series: dict[str, list[Point]]) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot(xlabel="logic cells", ylabel="MNIST test accuracy, %")
    for (label, points), marker in zip(series.items(), "os", strict=True):
        places = [(point.cells, 100 * point.accuracy) for point in points]
        axes.plot(*zip(*places, strict=True), marker=marker, label=label)
        for point, place in zip(points, places, strict=True):
            axes.annotate(point.design.name, place, (6, -11), textcoords="offset points", size=8)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.3, 0.1)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "mark1"}):
        figure.savefig(PLOT, metadata={"Date": None, "Creator": None})


def _built_row(board_name: str, name: str) -> list[object]:
    board, design = boards.find_board(board_name), stock_design(name)
    built, run = announced_build(design, board), rtl_run(design, board.geometry(design))
    return [
        f"`{board.name}`, `{name}`",
        f"{run['accuracy']:.2%}",
        usage(built)[CELLS],
        f"{built.clock_mhz:g}",
        f"{built.fmax_mhz:.1f}",
        *rate_cells(built, run),
    ]


def _peer_epoch_seconds() -> float:
    mnist = data.load(mnist_source())
    inputs = mnist.inputs.pixels.reshape(len(mnist), -1) / 255
    network = MLPClassifier(100, max_iter=1, random_state=0)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        return median_seconds(lambda: network.fit(inputs, mnist.labels))


def _wire_row(name: str, source: Path | str, epoch_seconds: float) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        cost = command("wire", source, *TIMED.split(), "--json", "--out", f"{folder}/wired.toml")
    result = json.loads(cost.output)
    return [
        name,
        f"{result['test_accuracy']:.2%}",
        f"{result['active_units']:,.0f}",
        *cost.cells(),
        f"{cost.seconds / epoch_seconds:.0f}",
    ]


def _timing() -> str:
    epoch = _peer_epoch_seconds()
    sources = {"MNIST": mnist_source(), "Fashion-MNIST": fashion_source()}
    header = ["Data", "Accuracy", "Active", "Seconds", "MiB", "Peer's epochs"]
    return table(header, [_wire_row(*source, epoch) for source in sources.items()])


def measure() -> str:
    random, learned = ([_measure(name) for name in names] for names in (RANDOM, LEARNED))
    _plot({"random wiring": random, "learned wiring": learned})
    header = ["Design", "Stencils", "Weights of an R-unit", "Active", "Logic cells", "Accuracy"]
    columns = ["Board, design", "Accuracy", "Logic cells", "Clock, MHz", "Routed, MHz"]
    built = table([*columns, "Training", "Classifying"], [_built_row(*target) for target in BUILT])
    return f"""\
## Random and learned wiring

![MNIST test accuracy against logic cells]({PLOT.name})

Accuracy is on MNIST's test set, in the golden model, after each design's own training from zero
weights, with seed 0 for wiring and order. 10,000 images leave it uncertain by about 0.1 points.
Logic is the estimate for the whole device on `{BOARD}`, with one position a cycle and one bank.
"Active" is the mean number of active A-units, each of which costs a cycle.

With random wiring, everything is learned on the chip:

{table(header, map(Point.row, random))}

With [learned wiring](wiring.md), the host first learned the stencils from the training set:

{table(header, map(Point.row, learned))}

### Learned wiring in the RTL

Built, and trained on the virtual board, as for the [rates of the core](#rates-of-the-core): samples
a second, with simulated cycles a sample in brackets. Each run ended with the golden model's
weights.

{built}

### The time to wire

`mark1 wire DATA {TIMED}`, with its loading and scoring, in CPU seconds on one thread of:
{machine()}.
The peer is scikit-learn's `MLPClassifier(100)` on MNIST, in the same run. Accuracy is on the test
set, and activity on the training set.

{_timing()}
"""
