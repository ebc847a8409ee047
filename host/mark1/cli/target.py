"""What estimate, build and flash share: the board, the design, and how a build is shown."""

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING

from . import options

if TYPE_CHECKING:
    from mark1.boards import Build, FpgaBoard
    from mark1.spec import Design


def add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--board", required=True, help="one that `mark1 boards` lists, or module:Class"
    )
    options.add_design(parser, "the most accurate randomly wired MNIST design that fits")
    parser.add_argument(
        "--baud",
        type=int,
        metavar="RATE",
        help="the UART's baud rate (default: the fastest that the board carries reliably)",
    )
    parser.add_argument(
        "--uart",
        type=_two_pins,
        metavar="RX,TX",
        help="the FPGA's receiving and sending pins, where a USB serial adapter is connected",
    )
    options.add_json(parser)


def add_cable(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cable", metavar="NAME", help="a JTAG cable, from `openFPGALoader --list-cables`"
    )


def _two_pins(text: str) -> list[str]:
    pins = [pin.strip() for pin in text.split(",")]
    if len(pins) != 2 or not all(pins):
        raise argparse.ArgumentTypeError(f"give two pins, such as 4,6 or N17,M18, not {text!r}")
    return pins


def read_target(args: argparse.Namespace) -> tuple["Design", "FpgaBoard"]:
    from mark1.boards import find_board
    from mark1.boards.estimates import refuse_if_unbuildable
    from mark1.models.design_lookup import load_design

    board = find_board(args.board)
    if args.uart:
        board = board.with_uart(*args.uart)
    refuse_if_unbuildable(board)
    return load_design(args.design or board.default_design().name, args.wiring_seed), board


def usage_line(resource: str, used: int, available: int, *, exact: bool = True) -> str:
    count = f"{'' if exact else 'about '}{used:,}"
    return f"  {resource:<12} {count:>13} of {available:,} ({used / available:.0%})"


def build_fields(design: "Design", board: "FpgaBoard", built: "Build") -> dict[str, object]:
    paths = {"bitstream": str(built.bitstream), "timing_log": str(built.timing_log)}
    return {"board": board.name, "design": design.name} | asdict(built) | paths


def describe_build(design: "Design", board: "FpgaBoard", built: "Build") -> str:
    lowered = f", lowered from {built.target_mhz:g}" if built.clock_mhz < built.target_mhz else ""
    return "\n".join(
        [
            f"Design {design.name} on {board.name}{', from the cache' if built.cached else ''}:",
            *(usage_line(name, n["used"], n["available"]) for name, n in built.utilization.items()),
            f"  clock        {built.clock_mhz:g} MHz{lowered}; routed for {built.fmax_mhz:g}",
            f"  UART         {built.baud:,} baud",
            f"  timing       {built.timing_log}",
            f"  bitstream    {built.bitstream}",
        ]
    )
