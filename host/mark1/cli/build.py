"""`mark1 build`: make a bitstream."""

import argparse

from .target import add_target, build_fields, describe_build, read_target
from .terminal import print_json, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)


def run(args: argparse.Namespace) -> None:
    from mark1.boards import build

    design, board, _ = read_target(args)
    built = build(design, board, baud=args.baud, announce=say)
    if args.json:
        print_json(build_fields(design, board, built))
    else:
        print(describe_build(design, board, built))
