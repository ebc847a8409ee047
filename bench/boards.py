"""What each board holds, the clock that it closes, and the rates that follow."""

import sys
from statistics import mean
from typing import Any

from mark1.boards import BOARDS, Build, FpgaBoard, build, estimate
from mark1.boards.chips import BLOCK_RAMS, CELLS, SPRAMS, Family
from mark1.spec import Design, stock_design

from .common import table
from .runs import accuracies, rtl_run

RATES = (
    ("icebreaker", "mnist"),
    ("icebreaker", "fashion"),
    ("ulx3s-85f", "mnist-large"),
    ("ulx3s-85f", "fashion-large"),
)


def announced_build(design: Design, board: FpgaBoard) -> Build:
    return build(design, board, announce=lambda message: print(message, file=sys.stderr))


def rate_cells(built: Build, run: dict[str, Any]) -> list[str]:
    """Training and classifying, in samples a second and in cycles a sample."""
    cycles = run["training_cycles"], run["classifying_cycles"]
    return [f"{built.clock_mhz * 1e6 / count:,.0f} ({count:.1f})" for count in cycles]


def usage(built: Build) -> dict[str, str]:
    return {name: f"{n['used']:,} / {n['available']:,}" for name, n in built.utilization.items()}


def _board_row(board: FpgaBoard, design: Design) -> list[object]:
    built = announced_build(design, board)
    counts = usage(built)
    guess = estimate(design, board).needs[0].used / built.utilization[CELLS]["used"] - 1
    scores = accuracies(design)
    return [
        f"`{board.name}`",
        f"`{design.name}`",
        f"{mean(scores):.2%} ({min(scores):.2%} to {max(scores):.2%})",
        counts[CELLS],
        f"{guess:+.0%}",
        counts[BLOCK_RAMS] + (f", SPRAM {counts[SPRAMS]}" if SPRAMS in counts else ""),
        f"{built.clock_mhz:g}",
        f"{built.fmax_mhz:.1f}" + ", partly untimed" * (board.chip.family is Family.GOWIN),
    ]


def _rate_row(board: FpgaBoard, design: Design) -> list[object]:
    built, geometry = announced_build(design, board), board.geometry(design)
    run = rtl_run(design, geometry)
    sizes = geometry.sample_bytes, geometry.strips, geometry.positions, geometry.banks
    return [
        f"`{board.name}`, `{design.name}`",
        ", ".join(map(str, (*sizes, geometry.words))) + ", scoring ahead" * geometry.score_ahead,
        run["epochs"],
        *rate_cells(built, run),
    ]


def measure() -> str:
    targets = [(board, board.default_design()) for board in BOARDS.values()]
    rated = [(BOARDS[board], stock_design(design)) for board, design in RATES]
    targets[1:1] = [target for target in rated if target not in targets]
    columns = ["Board", "Design", "Test accuracy", "Logic cells", "Estimate", "Block RAMs"]
    boards = table([*columns, "Clock, MHz", "Routed, MHz"], [_board_row(*t) for t in targets])
    columns = ["Board, design", "Port bytes, strips, positions, banks, words", "Epochs"]
    rates = table([*columns, "Training", "Classifying"], [_rate_row(*t) for t in rated])
    return f"""\
## Boards

Each board's default design, as `mark1 build` makes it: the whole bitstream, with the UART and, on
the iCEBreaker and the ULX3S, the sample store. The `fashion` designs are scored on Fashion-MNIST,
and the rest on MNIST. Accuracy is the golden model's after the design's own training, as the mean
and the range of wiring seeds 0, 1 and 2; the bitstream has seed 0. "Estimate" is the error in the
logic cells that `mark1 estimate` gives. "Routed" is the fastest clock that nextpnr's timing
analysis allows.
On the Gowin parts it leaves some paths of the block RAMs untimed, so the true limit may be far
lower. Their clocks are kept at about half of it, or less.

{boards}

## Rates of the core

Samples a second, with cycles a sample in brackets. The cycles are counted by the core itself in
Verilator, in that board's geometry and with a beat always waiting at its sample port: for training
over the whole run, corrections included, and for classifying over the test set. Each run ended with
the golden model's weights. The rate is the clock above divided by those cycles.

A host on [the serial line](#the-serial-line) cannot feed the core that fast; the
[sample store](#time-to-a-trained-model) nearly can.

{rates}
"""
