"""The `mark1` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

COMMANDS = {
    "train": "train a perceptron on a data set, and save the model",
    "predict": "print a model's label for each sample",
    "check": "compare the gateware with the golden model",
    "doctor": "test each link from this computer to a board, and name the first that fails",
    "boards": "list the boards, and what has been checked for each",
    "serve": "put a virtual board on a pseudo-terminal, as a serial port",
    "estimate": "say whether a design will fit a board, and how fast it will run",
    "build": "make a bitstream for a board",
    "flash": "build a bitstream and put it on the connected board",
    "watch": "print the answers of a board that works alone, as they come",
    "pull": "save what a board that works alone has learned, as a model",
    "export": "write the core as Verilog for AXI or Wishbone, with a C driver and a testbench",
    "setup": "fetch and warm the tools and data sets, for use offline",
    "wire": "learn the S-to-A wiring by back-propagation, and write a design",
    "report": "write one HTML page about a model",
}
_INTERRUPTED = 130
_BROKEN_PIPE = 141


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"mark1 {version('mark1')}")
        parser.exit()


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="mark1", description="Rosenblatt's perceptron as gateware that learns on the chip."
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show mark1's version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        # Only the chosen command is imported.
        if name in arguments[:1]:
            module = import_module(f"{__package__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(arguments or ["--help"])


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parse(sys.argv[1:] if arguments is None else arguments)
    from mark1.spec import Mark1Error

    from .terminal import say

    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            status: int | None = args.run(args)
        sys.stdout.flush()
    except Mark1Error as error:
        say("\n".join([f"error: {error}", *getattr(error, "__notes__", [])]))
        return 1
    except KeyboardInterrupt as interrupt:
        say("\n".join(["Interrupted.", *getattr(interrupt, "__notes__", [])]))
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except OSError as error:
        say(f"error: {error}")
        return 1
    return status or 0
