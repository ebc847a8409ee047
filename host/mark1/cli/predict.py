"""`mark1 predict`."""

import argparse
import sys
from pathlib import Path

from . import options
from .terminal import print_json, progress_bar, say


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
        options.use_utf_8()
        lines = {name: f"{options.label_line(name)}\n" for name in (*model.labels, None)}
        sys.stdout.writelines(lines[label] for label in labels)
