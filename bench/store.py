"""The rates at which a chip feeds itself from its flash."""

from contextlib import closing
from dataclasses import astuple
from typing import Any

import numpy as np

from mark1.boards import BOARDS, FpgaBoard
from mark1.boards.estimates import UART_BITS_PER_BYTE
from mark1.driver import Board, Link, Store
from mark1.driver.store_image import Labelled
from mark1.model import GoldenModel, epoch_order
from mark1.sim import VirtualFlash
from mark1.spec import Design, Geometry, design_to_toml, source_hash, stock_design
from mark1.spec.order import epoch_key

from .boards import RATES, announced_build
from .common import table
from .runs import MeteredBoard, cached_run, encoded_parts

WRITTEN_SAMPLES = 512, 1024
"""Writing is extrapolated from these counts, since simulating all of it would take minutes."""


def storing_bytes(design: Design, geometry: Geometry, samples: Labelled, count: int) -> float:
    """The bytes on the line, in both directions, to store `count` samples on a blank flash."""
    totals = []
    for written in WRITTEN_SAMPLES:
        device = MeteredBoard(design, geometry, flash=VirtualFlash())
        with closing(Board(Link(device), design)) as board:
            Store(board, [(samples[0][:written], samples[1][:written])]).write()
        totals.append(device.sent + device.received)
    return float(np.polyval(np.polyfit(WRITTEN_SAMPLES, totals, 1), count))


def _first_epoch(design: Design, geometry: Geometry) -> dict[str, Any]:
    training, test = sets = [(part.pictures, part.labels) for part in encoded_parts(design)]
    flash = VirtualFlash()
    device = MeteredBoard(design, geometry, flash=flash)
    with closing(Board(Link(device), design)) as board:
        store = Store(board, sets)
        for address, data in {store.image.start: store.image.seal, **store.image.blocks}.items():
            flash.array[address : address + len(data)] = np.frombuffer(data, np.uint8)
        cycles = []
        for stored, key in zip(store.image.sets, (epoch_key(0, 0), None), strict=True):
            store.rewind(stored, key)
            before = device.cycles
            _, mistakes = store.run(stored.records, learn=key is not None)
            cycles.append((device.cycles - before) / stored.records)
        weights = board.read_weights()

    model, order = GoldenModel(design), epoch_order(len(training[1]), 0, 0)
    model.learn(*(array[order] for array in training))
    wrong = np.count_nonzero(model.classify(test[0]).classes != test[1])
    if mistakes != wrong or not np.array_equal(weights, model.read_weights()):
        raise AssertionError(f"{design.name} from flash and the golden model differ")
    count = len(training[1]) + len(test[1])
    return {"cycles": cycles, "line_bytes": storing_bytes(design, geometry, training, count)}


def stored_run(design: Design, geometry: Geometry) -> dict[str, Any]:
    identity = ["store", design_to_toml(design), astuple(geometry), source_hash()]
    return cached_run(identity, lambda: _first_epoch(design, geometry))


def _row(board: FpgaBoard, design: Design) -> list[object]:
    built, run = announced_build(design, board), stored_run(design, board.geometry(design))
    return [
        f"`{board.name}`, `{design.name}`",
        f"{built.clock_mhz:g}",
        *(f"{built.clock_mhz * 1e6 / count:,.0f} ({count:.1f})" for count in run["cycles"]),
        f"{run['line_bytes'] * UART_BITS_PER_BYTE / built.baud:.0f} s",
    ]


def measure() -> str:
    rows = [_row(BOARDS[board], stock_design(design)) for board, design in RATES]
    header = ["Board, design", "Clock, MHz", "Training", "Scoring", "Storing, once"]
    return f"""\
## Rates from the sample store

Samples a second that a chip reads from its own flash, with cycles a sample in brackets. The cycles
are all those that the virtual board, with its flash model, takes from the start of a pass to its
end. Training is the first shuffled epoch of 60,000 samples, which has the most corrections and so
is the slowest. Scoring is the 10,000 test samples. Both ended as on the golden model.

"Storing" is the time on the serial line to read a blank flash's area, then write and verify all
70,000 samples. It is extrapolated from the bytes, in both directions together, that
{WRITTEN_SAMPLES[0]} and {WRITTEN_SAMPLES[1]:,} samples took. USB's latency comes on top, and so
does the time to erase a flash that is not blank.

{table(header, rows)}
"""
