"""The time to a trained model on a board, and the rates at which a chip feeds itself."""

import io
import json
from collections import defaultdict
from contextlib import ExitStack, redirect_stdout
from dataclasses import astuple
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from mark1 import driver, learn
from mark1.backends.choice import simulated_board
from mark1.boards import BOARDS, FpgaBoard
from mark1.cli.main import main
from mark1.driver.store_runs import StoreRuns
from mark1.sim import VirtualFlash
from mark1.spec import Design, design_to_toml, source_hash, stock_design
from mark1.spec.protocol import buffer_bytes

from .boards import announced_build
from .common import mnist_source, table
from .line import ERASE_SECONDS, LATENCY, PAGE_SECONDS, TimedLine
from .runs import cached_run, golden_run

_TIMED_MODULES = ("learn.stored_feed", "models.checkpoints", "cli.train")
"""Their pauses and checkpoints go by the line's clock."""


def _train(
    board: FpgaBoard, design: Design, mhz: float, baud: int, *options: str
) -> dict[str, Any]:
    """`mark1 train` over the timed line: its result, its time, and each kind of stored pass."""
    device = simulated_board(design, board, flash=VirtualFlash() if board.store else None)
    line = TimedLine(device, baud, mhz * 1e6, buffer_bytes(design, packed=board.packed))
    cycles, samples, run = defaultdict(int), defaultdict(int), StoreRuns.run

    def counted(store: StoreRuns, remaining: int, *, learn: bool, **rest: Any) -> tuple[int, int]:
        before, kind = device.cycles, "training" if learn else "scoring"
        done, mistakes = run(store, remaining, learn=learn, **rest)
        cycles[kind] += device.cycles - before
        samples[kind] += done
        return done, mistakes

    with ExitStack() as stack:
        stack.enter_context(patch("mark1.backends.choice.simulated_board", return_value=line))
        stack.enter_context(patch.object(VirtualFlash, "kept"))
        stack.enter_context(patch.object(StoreRuns, "run", counted))
        for module in _TIMED_MODULES:
            stack.enter_context(patch(f"mark1.{module}.monotonic", lambda: line.now))
        out = stack.enter_context(redirect_stdout(io.StringIO()))
        model = Path(stack.enter_context(TemporaryDirectory()), "model.mark1")
        chosen = ["--design", design.name, "--board", board.name, "--out", str(model), "--json"]
        if main(["train", mnist_source(), *chosen, *options]):
            raise AssertionError(f"training {design.name} on {board.name} failed")
    return {
        "weights": json.loads(out.getvalue())["weights_sha256"],
        "seconds": line.now,
        "sent": line.sent,
        "cycles": {kind: cycles[kind] / samples[kind] for kind in cycles},
    }


def timed_run(
    board: FpgaBoard, design: Design, mhz: float, baud: int, *options: str
) -> dict[str, Any]:
    """`_train`, cached. It must end with the golden model's weights."""
    folders = [Path(package.__file__).parent for package in (driver, learn)]
    paths = [*(p for folder in folders for p in sorted(folder.glob("*.py")))]
    paths += [Path(__file__), Path(__file__).with_name("line.py")]
    identity = [design_to_toml(design), astuple(board.geometry(design)), board.name, mhz, baud]
    identity += [options, source_hash(), [path.read_bytes() for path in paths]]
    result = cached_run(identity, lambda: _train(board, design, mhz, baud, *options))
    if result["weights"] != golden_run(design)["weights"]:
        raise AssertionError(f"{design.name} on {board.name} and the golden model differ")
    return result


def _row(name: str, design_name: str, source: str, *options: str) -> list[object]:
    board, design = BOARDS[name], stock_design(design_name)
    built = announced_build(design, board)
    run = timed_run(board, design, built.clock_mhz, built.baud, *options)
    rates = [run["cycles"].get(kind) for kind in ("training", "scoring")]
    return [
        f"`{name}`, `{design_name}`",
        source,
        f"{built.clock_mhz:g}",
        f"{run['seconds']:.1f} s",
        f"{run['sent'] / 1e6:.1f}",
        *(
            f"{built.clock_mhz * 1e6 / count:,.0f} ({count:.1f})" if count else ""
            for count in rates
        ),
    ]


def measure() -> str:
    rows = [
        _row("ulx3s-85f", "mnist-large", "SDRAM"),
        _row("icebreaker", "mnist", "Flash, with `--store`", "--store"),
    ]
    header = ["Board, design", "Samples from", "Clock, MHz", "Time", "MB sent"]
    return f"""\
## Time to a trained model

`mark1 train mnist`: ten epochs, each scored on the test set, from first byte to saved model.
The real command drives the RTL of that board, with its memories' models, over a simulated line at
the board's baud rate that holds every reply back for {LATENCY * 1000:.0f} ms. Times are on a
simulated clock, and the host's own computing takes none. The flash starts blank, and takes
{PAGE_SECONDS * 1000:g} ms to program a page and {ERASE_SECONDS * 1000:g} ms to erase a block.
Each run ended with the golden model's weights.

The rates are samples a second from the [sample store](store.md), with cycles a sample in brackets.
They count every cycle of every pass that the chip ran by itself: from the SDRAM, epochs 2 to 10,
refresh included. Scoring's also count the order's search past the last record, which runs while
the host's next request is on its way.

{table([*header, "Training", "Scoring"], rows)}
"""
