"""`mark1 serve`."""

import argparse

from . import options
from .terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_design(parser, "--board's, or mnist")
    parser.add_argument("--board", help="simulate the geometry that this board would have")
    parser.add_argument("--store", action="store_true", help="include a flash for the sample store")


def run(args: argparse.Namespace) -> None:
    from mark1.backends.serve import open_terminal

    terminal, design = open_terminal(
        args.design, wiring_seed=args.wiring_seed, board=args.board, store=args.store, announce=say
    )
    print(terminal.path, flush=True)
    say(f"Serving design {design.name}. Use it with --on {terminal.path}; stop it with Ctrl-C.")
    terminal.serve()
