"""`mark1 doctor`: why does the board not work?"""

import argparse
import platform
from dataclasses import asdict
from typing import TYPE_CHECKING

from . import options
from .target import add_cable
from .terminal import print_json, say

if TYPE_CHECKING:
    from mark1.boards import FpgaBoard


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--board", help="the kind of board, so that its programmer and flash are tested too")
    add("--on", default="board", metavar="PORT", help="its serial port (default: find it)")
    add("--baud", type=int, metavar="RATE", help="its baud rate (default: try the known ones)")
    options.add_design(parser, "the connected board's")
    add_cable(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from mark1.boards import find_board
    from mark1.check.doctor import Doctor, State
    from mark1.models.design_lookup import load_design
    from mark1.spec import Mark1Error

    if args.on in ("sim", "model"):
        raise Mark1Error("doctor tests a real board: for the simulator, run mark1 check")
    if args.baud is not None and args.baud < 1:
        raise Mark1Error("--baud takes a positive rate")
    if args.wiring_seed is not None and not args.design:
        raise Mark1Error("--wiring-seed rewires a design: give --design too")
    board = find_board(args.board) if args.board else None
    design = load_design(args.design, args.wiring_seed) if args.design else None
    doctor = Doctor(board, args.on, design=design, baud=args.baud, cable=args.cable, announce=say)
    findings, system = doctor.examine(), _system(board)
    first = next((found for found in findings if found.state is State.FAILED), None)
    if args.json:
        links = [asdict(found) for found in findings]
        print_json({"first_failure": first and first.link, "system": system, "links": links})
        return int(first is not None)
    gateware = next(found for found in findings if found.link == "gateware")
    if first:
        print(f"The first link to fail is the {first.link}: {first.remedy}")
    elif gateware.state is State.UNTESTED:
        print(f"None failed, but the gateware and the memories were not tested: {gateware.fact}.")
    else:
        print("None failed.")
    print(f"\nFor a bug report, with nothing personal in it:\n\n    {system}")
    for found in findings:
        print(f"    {found.link:<11} {found.state}: {found.fact}")
    return int(first is not None)


def _system(board: "FpgaBoard | None") -> str:
    from importlib.metadata import version

    from mark1.boards import BOARDS

    parts = [f"mark1 {version('mark1')}", f"Python {platform.python_version()}"]
    parts += [f"{platform.system()} on {platform.machine()}"]
    if board:
        parts += [board.name if board.name in BOARDS else f"another {board.chip.family} board"]
    return ", ".join(parts)
