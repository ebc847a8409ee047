"""`mark1 report`."""

import argparse
from pathlib import Path

from . import options
from .terminal import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `train` saved")
    parser.add_argument(
        "--out", type=Path, metavar="FILE.html", help="default: beside the model, with its name"
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from mark1.report import write_report

    path = write_report(args.model, args.out)
    if args.json:
        print_json({"report": str(path)})
    else:
        print(path)
