"""`mark1 boards`: what --board takes."""

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING

from . import options
from .terminal import print_json

if TYPE_CHECKING:
    from mark1.boards.listing import Listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from mark1.boards.listing import listed_boards

    listed = list(listed_boards())
    if args.json:
        print_json({"boards": [asdict(board) for board in listed]})
        return
    print(_table([board for board in listed if board.stock]))
    print("\nFrom amaranth-boards, with the pins that it gives:\n")
    print(_table([board for board in listed if not board.stock and not board.refused]))
    print("\nRefused:\n")
    print("\n".join(f"{board.name}: {board.refused}" for board in listed if board.refused))
    print("\nNo physical board has run mark1. `mark1 estimate --board BOARD` says what fits.")


def _table(boards: "list[Listed]") -> str:
    rows = [["--board", "FPGA", "Serial", "Programmer", "Checked"]]
    for board in boards:
        cells = board.name, board.fpga, board.serial, board.programmer, ", ".join(board.checked)
        rows.append([cell or "unknown" for cell in cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
