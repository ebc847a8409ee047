"""`mark1 wire`."""

import argparse
import shlex
import time
from pathlib import Path

from mark1.spec import Mark1Error

from . import options
from .terminal import print_json, progress_bar, say

_SHARED_WITH_TRAIN = ("test", "label", "window", "hop", "group", "limit", "seed", "board")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_data(parser)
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
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from mark1.backends import BackEnd
    from mark1.models.descriptions import counted
    from mark1.models.design_lookup import load_design
    from mark1.models.recipe import Recipe
    from mark1.output.files import check_writable
    from mark1.wire import OPENING, WiringOptions, wire

    started = time.monotonic()
    recipe, wiring = (
        Recipe(**options.given(args, Recipe)),
        WiringOptions(**options.given(args, WiringOptions)),
    )
    if args.out.suffix.lower() != ".toml":
        raise Mark1Error(f"{args.out} would not be read as a design: end its name in .toml")
    check_writable(args.out, inputs=(args.data, args.test, args.design), opening=OPENING)
    given = None if args.design is None else load_design(args.design)
    back_end = BackEnd("model", board=args.board, announce=say)
    dataset = options.load_data(args.data, recipe)
    with progress_bar() as bar:
        wired = wire(
            dataset, recipe, wiring, back_end, args.out, given=given, test=args.test, meter=bar
        )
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
    command += [f"--{n}={column}" for n in ("ignore", "use") for column in getattr(recipe, n)]
    command += ["--series"] * recipe.series
    print(f"test accuracy   {wired.test_accuracy:.2%}, in the golden model")
    print(f"stencils        {len(wired.design.stencils):,}, with {counted(wired.taps, 'tap')}")
    print(f"active A-units  {wired.active_units:,.1f} of {wired.design.a_units:,}")
    print(f"seconds         {seconds:.1f}")
    print(f"train it with   {shlex.join(command)}")
