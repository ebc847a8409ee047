"""Options that several commands share."""

import argparse
import io
import sys
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, Any

from .terminal import choose_port, say

if TYPE_CHECKING:
    from mark1.backends import BackEnd
    from mark1.data import Dataset
    from mark1.models.recipe import Recipe


def add_design(parser: argparse.ArgumentParser, default: str) -> None:
    """`--design` and `--wiring-seed`, for `load_design`. `default` is for the help."""
    parser.add_argument(
        "--design",
        metavar="NAME|FILE",
        help=f"a stock design, a TOML file or a model file (default: {default})",
    )
    parser.add_argument(
        "--wiring-seed", type=int, metavar="N", help="draw other random wiring for the design"
    )


def add_back_end(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--on",
        default="sim",
        metavar="sim|model|board|PORT",
        help="the simulated RTL (default), the golden model, a connected board or a serial port",
    )
    parser.add_argument(
        "--board", help="keep within this board, and simulate the geometry that it would have"
    )
    parser.add_argument(
        "--baud",
        type=int,
        metavar="RATE",
        help="the port's baud rate (default: try the known ones)",
    )


def back_end(args: argparse.Namespace) -> "BackEnd":
    from mark1.backends import BackEnd, SeveralBoards

    connect = partial(BackEnd, board=args.board, baud=args.baud, announce=say)
    try:
        return connect(args.on)
    except SeveralBoards as several:
        if not sys.stdin.isatty():
            raise
        return connect(choose_port(several.ports))


def add_data(parser: argparse.ArgumentParser) -> None:
    """What `train` and `wire` learn from, and how it is read and split."""
    parser.add_argument(
        "data", metavar="DATA", help="digits, mnist, fashion-mnist, or a file or folder"
    )
    add = parser.add_argument_group("data").add_argument
    add(
        "--test", metavar="DATA", help="score on this (default: DATA's test part, or a fifth of it)"
    )
    add("--label", metavar="COLUMN", help="a table's label column (default: the last)")
    add("--ignore", action="append", metavar="COLUMN", help="leave a column out; may be repeated")
    add(
        "--use",
        action="append",
        metavar="COLUMN",
        help="keep a column that looks like a row number or a clock; may be repeated",
    )
    add("--group", metavar="COLUMN", help="keep each person or recording on one side of the split")
    add("--series", action="store_const", const=True, help="read each row of a table as one signal")
    add("--window", type=int, metavar="ROWS", help="cut a log into signals of this many rows")
    add("--hop", type=int, metavar="ROWS", help="rows from the start of one window to the next")
    add("--limit", type=int, metavar="N", help="use a seeded, stratified N samples of each part")
    add("--seed", type=int, metavar="N", help="sets the split and the order (default: 0)")


def given(args: argparse.Namespace, record: Any) -> dict[str, Any]:
    """The options that the user gave, among the fields of the dataclass `record`."""
    values = {field.name: getattr(args, field.name, None) for field in fields(record)}
    return {name: value for name, value in values.items() if value is not None}


def load_data(source: str, recipe: "Recipe") -> "Dataset":
    from mark1.data import load
    from mark1.data.read.raw import TableChoices

    choices = {field.name: getattr(recipe, field.name) for field in fields(TableChoices)}
    return load(source, **choices, announce=say)


def use_utf_8() -> None:
    """A label may hold any character, and Windows would give a pipe its legacy code page."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")


def label_line(label: str | None) -> str:
    return "(no answer)" if label is None else " ".join(label.splitlines())


def place(on: str) -> str:
    return {"sim": "the simulated RTL", "model": "the golden model"}.get(on, f"the board at {on}")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
