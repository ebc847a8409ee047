"""`mark1 train`."""

from __future__ import annotations

import argparse
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from mark1.spec import Rule

from . import options
from .terminal import print_json, say

if TYPE_CHECKING:
    from mark1.learn.job import Outcome
    from mark1.learn.preparation import Prepared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="digits, mnist, fashion-mnist, or a file or folder")
    add(
        "--test", metavar="DATA", help="score on this (default: DATA's test part, or a fifth of it)"
    )
    add("--label", metavar="COLUMN", help="a table's label column (default: the last)")
    add("--window", type=int, metavar="ROWS", help="cut a log into signals of this many rows")
    add("--hop", type=int, metavar="ROWS", help="rows from the start of one window to the next")
    add("--limit", type=int, metavar="N", help="use a seeded, stratified N samples of each part")
    options.add_design(parser, "the connected board's, or else one derived from the data")
    options.add_back_end(parser)
    add(
        "--store",
        action="store_true",
        help="keep the samples in the board's flash, and let the chip feed itself; "
        "other data that is in the way is saved to a file first",
    )
    options.add_json(parser)

    add = parser.add_argument_group("learning", "Defaults come from the design.").add_argument
    add("--rule", choices=[str(rule) for rule in Rule], help="the correction rule")
    add("--step", type=int, metavar="N", help="the size of a correction, in every epoch")
    add("--margin", type=int, metavar="N", help="the lead that spares a sample its correction")
    add("--epochs", type=int, metavar="N", help="the most epochs to run")
    add("--seed", type=int, metavar="N", help="sets the order and the split (default: 0)")
    add(
        "--no-shuffle",
        dest="shuffle",
        action="store_const",
        const=False,
        help="keep the data's order",
    )
    add(
        "--validation",
        type=float,
        metavar="SHARE",
        help="hold this share of the training part out, and stop when it stops improving",
    )
    add(
        "--patience",
        type=int,
        metavar="EPOCHS",
        help="how long to wait for that (default: 5; alone, it holds out 0.1)",
    )
    add(
        "--pocket",
        action="store_const",
        const=True,
        help="keep the best epoch's weights, by validation or else training accuracy",
    )

    add = parser.add_argument_group("files").add_argument
    add("--out", type=Path, metavar="MODEL", help="default: a new file, named after the data")
    add("--resume", type=Path, metavar="MODEL", help="carry on with a run, on the same data")
    add("--trace", type=Path, metavar="FILE.csv", help="write each training sample's answer")


def run(args: argparse.Namespace) -> None:
    from mark1.learn.job import Job
    from mark1.learn.request import Request

    from .watching import watch

    request = Request(**{field.name: getattr(args, field.name) for field in fields(Request)})
    with options.back_end(args) as back_end:
        job = Job(request, back_end)
        _introduce(job.prepared, back_end.on)
        learner = back_end.open(job.prepared.model.design, store=args.store)
        with watch(validating=job.prepared.validation is not None) as watcher:
            with _stopping_gently(job.ask_to_stop):
                outcome = job.run(learner, watcher)
    if args.json:
        print_json(_as_json(outcome, back_end.on))
    else:
        _summarise(outcome)


@contextmanager
def _stopping_gently(ask_to_stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C or `kill` waits for a checkpoint. A second one does not."""

    def first(number: int, _: object) -> None:
        signal.signal(number, signal.default_int_handler)
        ask_to_stop()
        # Not `say`, which the signal may have interrupted.
        os.write(2, b"\nStopping at a checkpoint. Press Ctrl-C again to stop at once.\n")

    handlers = {number: signal.signal(number, first) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _introduce(prepared: Prepared, on: str) -> None:
    from mark1.learn.wording import describe_design, describe_training

    model = prepared.model
    held_out = f"{len(prepared.validation):,} validation, " if prepared.validation else ""
    say(
        f"Data: {len(prepared.train):,} training, {held_out}{len(prepared.test):,} test samples; "
        f"{len(model.labels)} classes"
    )
    say(f"Design {model.design.name}: {describe_design(model.design)}")
    say(f"Training on {options.place(on)}: {describe_training(model.design.training)}")


def _as_json(outcome: Outcome, on: str) -> dict[str, object]:
    from mark1.learn import weights_sha256

    model, progress = outcome.model, outcome.model.progress
    held_out = model.recipe.validation is not None
    return {
        "test_accuracy": outcome.findings.accuracy,
        "weights_sha256": weights_sha256(model.weights),
        "samples": progress.samples,
        "updates": progress.corrections,
        "seconds": outcome.seconds,
        "cycles_per_sample": progress.cycles_per_sample,
        "link_errors": outcome.link_errors,
        "epochs": len(progress.epochs),
        "kept_epoch": progress.kept_epoch + 1,
        "stopped": progress.stop,
        "on": on,
        "design": model.design.name,
        "model": str(outcome.path),
        "history": [
            {
                "updates": epoch.corrections,
                "training_accuracy": 1 - epoch.training_error,
                "validation_accuracy": 1 - (epoch.selection_error or 0) if held_out else None,
                "test_accuracy": 1 - (epoch.test_error or 0),
            }
            for epoch in progress.epochs
        ],
    }


def _summarise(outcome: Outcome) -> None:
    from mark1.learn import weights_sha256
    from mark1.learn.wording import describe_ending

    progress, confusion = outcome.model.progress, outcome.findings.confusion
    print(describe_ending(progress))
    cycles = progress.cycles_per_sample
    lines = {
        "test accuracy": f"{outcome.findings.accuracy:.2%} "
        f"({confusion.trace():,} of {confusion.sum():,})",
        "samples": f"{progress.samples:,}, with {progress.corrections:,} corrections",
        "seconds": f"{outcome.seconds:.1f}",
        "cycles a sample": cycles and f"{cycles:,.1f}",
        "link errors": outcome.link_errors and f"{outcome.link_errors:,}, all recovered",
        "weights_sha256": weights_sha256(progress.weights),
        "model": outcome.path,
    }
    for name, value in lines.items():
        if value:
            print(f"{name:<16}{value}")
