"""What estimate, build and flash share: the board, the design, and how a build is shown."""

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

from . import options
from .terminal import say

if TYPE_CHECKING:
    from mark1.boards import Build, FpgaBoard
    from mark1.models.model_file import Model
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
    parser.add_argument("--no-weights", action="store_true", help="take only a model's design")
    alone = parser.add_mutually_exclusive_group().add_argument
    alone("--microphone", action="store_true", help="work alone, and listen to an I2S microphone")
    alone("--sensor", metavar="module:Class", help="work alone, with a sensor of your own")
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


class Target(NamedTuple):
    design: "Design"
    board: "FpgaBoard"
    """With its sensor, or with the weights that it is to power up with."""
    model: "Model | None"
    """The one that `--design` names, unless its weights are to be left out."""


def read_target(args: argparse.Namespace) -> Target:
    from mark1.boards import BOARDS, find_board
    from mark1.boards.estimates import refuse_if_unbuildable
    from mark1.boards.lookup import find_sensor
    from mark1.models.design_lookup import load_design, names_model

    board = find_board(args.board)
    if args.uart:
        board = board.with_uart(*args.uart)
    refuse_if_unbuildable(board)
    if args.microphone or args.sensor:
        is_stock = board in BOARDS.values()
        board = board.with_sensor(find_sensor(args.sensor)) if args.sensor else board.with_sensor()
        if not is_stock:
            refuse_if_unbuildable(board)
    design = load_design(args.design or board.default_design().name, args.wiring_seed)
    if not (args.design and names_model(args.design)) or args.no_weights:
        return Target(design, board, None)
    if args.wiring_seed is not None:
        say("The model's weights are left out, since --wiring-seed gives it other wiring.")
        return Target(design, board, None)
    from mark1.models.model_file import load_model

    model = load_model(args.design)
    return Target(model.design, board if board.sensor else _trained(board, model), model)


def _trained(board: "FpgaBoard", model: "Model") -> "FpgaBoard":
    from mark1.boards import estimate
    from mark1.driver.recording import preset

    trained = board.with_preset(preset(model.design, model.weights))
    if trained.chip == board.chip or estimate(model.design, trained).fits:
        return trained
    say(
        f"warning: {board.name} will power up without the model's weights. They fit only its "
        "SPRAM, which a bitstream cannot fill, and its flash is not free to fill it from."
    )
    return board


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
