"""`mark1 flash`: build a bitstream and put it on the connected board."""

import argparse

from .target import add_target, build_fields, describe_build, read_target
from .terminal import print_json, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    parser.add_argument(
        "--permanent", action="store_true", help="write the flash, so that it outlasts a power cut"
    )
    parser.add_argument(
        "--no-backup", action="store_true", help="do not first save what the flash holds"
    )


def run(args: argparse.Namespace) -> None:
    from mark1.boards import flash

    design, board = read_target(args)
    done = flash(
        design,
        board,
        permanent=args.permanent,
        backup=not args.no_backup,
        baud=args.baud,
        announce=say,
    )
    if args.json:
        loaded = {"permanent": done.permanent, "backup": done.backup and str(done.backup)}
        print_json(build_fields(design, board, done.build) | loaded)
        return
    print(describe_build(design, board, done.build))
    where = "the board's flash" if done.permanent else "the FPGA's RAM, until the power goes off"
    print(f"It is in {where}. Train it with `mark1 train DATA --on board`.")
