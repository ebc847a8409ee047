"""`mark1 wire`."""

import argparse
import shlex
import time
from dataclasses import fields
from pathlib import Path

from . import options
from .terminal import print_json, say

_SHARED_WITH_TRAIN = ("test", "label", "window", "hop", "limit", "seed", "board")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="as for `mark1 train`")
    add("--out", type=Path, required=True, metavar="FILE.toml", help="the design file to write")
    add("--stencils", type=int, metavar="N", help="default: 128, or as many as fit the board")
    add("--taps", type=int, metavar="N", help="the most in a stencil (default: 12; an AND, 16)")
    add(
        "--conjunctions",
        action=argparse.BooleanOptionalAction,
        help="learn plain ANDs, or weighted sums (default: ANDs for handwriting)",
    )
    add(
        "--price",
        type=float,
        metavar="X",
        help="the loss for an active A-unit (default: 0.00002; an AND, 0.00006)",
    )
    add(
        "--distortion",
        type=float,
        metavar="X",
        help="how far to move images about, 0 to 3 (default: 1 for handwriting, else 0)",
    )
    add("--design", metavar="NAME|FILE", help="keep all of this design but its stencils")
    add("--board", help="keep within this board")
    add("--batches", type=int, metavar="N", help="steps of 64 samples (default: 8 to 20 epochs)")
    add("--seed", type=int, default=0, metavar="N", help="sets the start, the order and the split")
    options.add_json(parser)

    add = parser.add_argument_group(
        "data", "These mean what they do in `mark1 train`."
    ).add_argument
    add("--test", metavar="DATA")
    add("--label", metavar="COLUMN")
    add("--window", type=int, metavar="ROWS")
    add("--hop", type=int, metavar="ROWS")
    add("--limit", type=int, metavar="N")


def run(args: argparse.Namespace) -> None:
    from mark1.learn.backends import BackEnd
    from mark1.learn.wire import WireRequest, wire
    from mark1.learn.wording import counted

    from .watching import watch

    request = WireRequest(
        **{field.name: getattr(args, field.name) for field in fields(WireRequest)}
    )
    started = time.monotonic()
    with watch() as watcher:
        wired = wire(request, BackEnd("model", board=args.board, announce=say), watcher)
    seconds = time.monotonic() - started
    if args.json:
        print_json(
            {
                "test_accuracy": wired.test_accuracy,
                "stencils": len(wired.design.stencils),
                "taps": wired.taps,
                "active_units": wired.active_units,
                "seconds": seconds,
                "design": str(args.out),
            }
        )
        return
    command = ["mark1", "train", args.data, "--design", str(args.out)]
    for name in _SHARED_WITH_TRAIN:
        if value := getattr(args, name):
            command += [f"--{name}", str(value)]
    print(f"test accuracy   {wired.test_accuracy:.2%}, in the golden model")
    print(f"stencils        {len(wired.design.stencils):,}, with {counted(wired.taps, 'tap')}")
    print(f"active A-units  {wired.active_units:,.1f} of {wired.design.a_units:,}")
    print(f"seconds         {seconds:.1f}")
    print(f"train it with   {shlex.join(command)}")
