"""`mark1 export`."""

import argparse
import shlex
from pathlib import Path

from .options import add_design
from .terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_design(parser, "digits, or the board's")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="where to write")
    parser.add_argument(
        "--name", default="mark1_core", help="of the module and its files (default: %(default)s)"
    )
    parser.add_argument(
        "--board", help="shape the core for this board's chip, and check that it fits"
    )
    parser.add_argument(
        "--bus",
        choices=("axi", "wishbone"),
        default="axi",
        help="what the registers are on (default: %(default)s)",
    )
    parser.add_argument("--frozen", action="store_true", help="leave out a model's learning logic")
    add_encoder(parser, "put the model's input encoding in the core")


def add_encoder(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--encoder",
        nargs="?",
        const=True,
        default=False,
        metavar="TYPE",
        help=f"{purpose}, so that it takes raw pixels or features as uint8, int8, uint16, int16, "
        "int32, float32 or float64 (default: what suits the model)",
    )
    parser.add_argument(
        "--hop",
        type=int,
        metavar="N",
        help="with --encoder, for signals: take one time step at a time into a sliding window, "
        "and answer every N steps (default: take whole windows)",
    )


def run(args: argparse.Namespace) -> None:
    from mark1.export import export

    done = export(
        args.design,
        args.out,
        name=args.name,
        wiring_seed=args.wiring_seed,
        board=args.board,
        frozen=args.frozen,
        encoder=args.encoder,
        hop=args.hop,
        bus=args.bus,
    )
    print(*done.files, sep="\n")
    for note in done.notes:
        say(note)
    say(f"Exported design {done.design.name} as module {args.name}. To test it in Icarus Verilog:")
    sources = f"{args.name}.v {args.name}_tb.v"
    say(f"  cd {shlex.quote(str(args.out))} && iverilog {sources} && vvp a.out")
