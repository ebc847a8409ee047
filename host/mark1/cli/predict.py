"""`mark1 predict`."""

import argparse
import sys
from pathlib import Path

from . import options
from .terminal import print_json, progress_bar, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `train` saved")
    parser.add_argument("data", metavar="DATA", help="samples like the training data's")
    parser.add_argument(
        "--paths", action="store_true", help="print each image's or sound's path before its label"
    )
    options.add_back_end(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from mark1.learn import load_model
    from mark1.learn.prediction import predict_files
    from mark1.spec import Mark1Error

    model = load_model(args.model)
    if model.findings is None and not model.design.regression:
        say(f"warning: {args.model} is from an unfinished run: finish it with `train --resume`")
    with options.back_end(args) as back_end, progress_bar() as bar:
        labels, paths = predict_files(model, args.data, back_end, bar)
    if args.paths and paths is None:
        raise Mark1Error(f"the samples of {args.data} are not files: leave --paths out")
    if args.json:
        print_json({"labels": labels} | ({"paths": paths} if args.paths else {}))
        return
    options.use_utf_8()
    lines = {name: f"{options.label_line(name)}\n" for name in (*model.labels, None)}
    if args.paths and paths:
        for path, label in zip(paths, labels, strict=True):
            print(options.label_line(path), lines[label], sep="\t", end="")
    else:
        sys.stdout.writelines(lines[label] for label in labels)
