"""The options of `mark1 train`."""

import argparse
from pathlib import Path

from mark1.spec import Rule

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_data(parser)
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

    add(
        "--balance",
        action="store_const",
        const=True,
        help="draw rare classes more often, so that all count alike",
    )
    add(
        "--reject",
        type=float,
        metavar="SHARE",
        help="give no answer to leads as small as those of this share of held-out samples",
    )
    add(
        "--spare-classes",
        type=int,
        metavar="N",
        help="build in R-units for classes that are learned later",
    )

    add = parser.add_argument_group("files").add_argument
    add("--out", type=Path, metavar="MODEL", help="default: a new file, named after the data")
    add(
        "--from",
        dest="base",
        type=Path,
        metavar="MODEL",
        help="go on learning from this model, on new data, and leave it as it is",
    )
    add("--resume", type=Path, metavar="MODEL", help="carry on with a run, on the same data")
    add("--trace", type=Path, metavar="FILE.csv", help="write each training sample's answer")
