"""From what a user types after --board to a board."""

import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from types import UnionType

from mark1.spec import Geometry, Mark1Error

from .board import FpgaBoard
from .bridges import Bridge
from .catalog import BOARDS
from .chips import Chip
from .programmer import Programmer

_ATTRIBUTES: dict[str, tuple[type | UnionType, str]] = {
    "chip": (Chip, "one from mark1.boards.chips"),
    "clock_mhz": (int | float, "a number"),
    "bridge": (Bridge, "a mark1.boards.Bridge"),
    "programmer": (Programmer | None, "a mark1.boards.Programmer"),
    "leds": (Sequence, "a tuple of numbers"),
    "widest": (Geometry, "a mark1.spec.Geometry"),
}


def find_board(name: str) -> FpgaBoard:
    """A stock board by its name, or a user's own as `module:Class`."""
    if name.lower() in BOARDS:
        return BOARDS[name.lower()]
    module_name, _, class_name = name.rpartition(":")
    if not module_name:
        raise Mark1Error(
            f"there is no board {name!r}: choose {', '.join(BOARDS)}, "
            "or give a class of your own as module:Class"
        )
    # A console script, unlike `python -m`, does not look in the current folder.
    sys.path.append(str(Path.cwd()))
    try:
        kind = getattr(importlib.import_module(module_name.removesuffix(".py")), class_name)
    except Exception as error:
        raise Mark1Error(
            f"cannot load board {name} ({type(error).__name__}: {error}): check the names, "
            "and that the module is in the current folder or installed"
        ) from error
    finally:
        sys.path.remove(str(Path.cwd()))
    if not isinstance(kind, type) or not issubclass(kind, FpgaBoard):
        raise Mark1Error(f"{name} is not a board: make it a subclass of mark1.boards.FpgaBoard")
    board = kind()
    # Commands that mark1 suggests must name the board in a way that finds it again.
    board.name = name
    for attribute, (wanted, remedy) in _ATTRIBUTES.items():
        if not isinstance(getattr(board, attribute, None), wanted):
            raise Mark1Error(f"board {name} has no valid {attribute}: set it to {remedy}")
    return board
