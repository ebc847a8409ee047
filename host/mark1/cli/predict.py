"""`mark1 predict`."""

import argparse
import io
import sys
from pathlib import Path

from . import options
from .terminal import print_json, progress_bar, say

_NO_ANSWER = "(no answer)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `train` saved")
    parser.add_argument("data", metavar="DATA", help="samples like the training data's")
    options.add_back_end(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from mark1.learn import load_model, predict

    model = load_model(args.model)
    if model.findings is None and not model.design.regression:
        say(f"warning: {args.model} is from an unfinished run: finish it with `train --resume`")
    with options.back_end(args) as back_end, progress_bar() as bar:
        labels = predict(model, args.data, back_end, bar)
    if args.json:
        print_json({"labels": labels})
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A label may hold any character, and Windows would give a pipe its legacy code page.
            sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
        lines = {name: " ".join(name.splitlines()) + "\n" for name in model.labels}
        sys.stdout.writelines(f"{_NO_ANSWER}\n" if x is None else lines[x] for x in labels)
