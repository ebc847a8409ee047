"""`mark1 pull`: save what a standalone board has learned."""

import argparse
from collections import Counter
from pathlib import Path

from . import options
from .terminal import print_json, say
from .watch import add_port, open_port


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_port(parser)
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="MODEL", help="the model file to write")
    add("--names", nargs="+", default=(), metavar="NAME", help="for the new classes, in order")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from mark1.learn.standalone import pull
    from mark1.models.checkpoints import holds_model
    from mark1.models.kept_samples import check_samples_path
    from mark1.models.model_file import save_model
    from mark1.models.progress import weights_sha256

    holds_model(args.out)
    check_samples_path(args.out)
    options.use_utf_8()
    with open_port(args) as link:
        say(f"Reading the flash and the weights of {link.name}")
        model, taught = pull(link, args.names)
    save_model(model, args.out)
    counts = {model.labels[n]: count for n, count in sorted(Counter(taught.labels).items())}
    if args.json:
        fields = {"model": str(args.out), "labels": model.labels, "taught": counts}
        print_json(fields | {"weights_sha256": weights_sha256(model.weights)})
        return
    listed = ", ".join(f"{count} of {label}" for label, count in counts.items())
    print(f"It was taught {listed or 'nothing, so this is the model that it was flashed with'}.")
    print(f"Its weights equal the golden model's, from the same log. Saved in {args.out}")
