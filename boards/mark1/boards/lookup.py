"""From what a user types after --board to a board."""

import importlib
import inspect
import sys
from collections.abc import Sequence
from pathlib import Path
from types import UnionType
from typing import Any

from mark1.spec import Geometry, Mark1Error

from . import found_boards
from .board import FpgaBoard
from .bridges import Bridge
from .catalog import BOARDS
from .chips import Chip
from .own_tool import OwnTool
from .programmer import Programmer

_ATTRIBUTES: dict[str, tuple[type | UnionType, str]] = {
    "chip": (Chip, "one from mark1.boards.chips"),
    "clock_mhz": (int | float, "a number"),
    "bridge": (Bridge, "a mark1.boards.Bridge"),
    "programmer": (Programmer | OwnTool | None, "a mark1.boards.Programmer or OwnTool"),
    "leds": (Sequence, "a tuple of numbers"),
    "widest": (Geometry, "a mark1.spec.Geometry"),
}


def find_board(name: str) -> FpgaBoard:
    """A stock board by its name, one of amaranth-boards by its module's, or `module:Class`."""
    if name.lower() in BOARDS:
        return BOARDS[name.lower()]
    module_name, _, class_name = name.rpartition(":")
    if not module_name:
        return _by_module(name)
    if module_name in found_boards.modules():
        platforms = found_boards.platforms_in(module_name)
        for platform in platforms.values():
            if platform.__name__ == class_name:
                return found_boards.board_from(name, platform)
        if platforms and not Path(f"{module_name}.py").exists():
            raise Mark1Error(f"there is no board {name}: choose {', '.join(platforms)}")
    kind = _load_class("board", name)
    if found_boards.is_platform(kind):
        return found_boards.board_from(name, kind)
    if not isinstance(kind, type) or not issubclass(kind, FpgaBoard):
        raise Mark1Error(
            f"{name} is not a board: make it a subclass of mark1.boards.FpgaBoard, or of one of "
            "Amaranth's platforms"
        )
    board = kind()
    # Commands that mark1 suggests must name the board in a way that finds it again.
    board.name = name
    for attribute, (wanted, remedy) in _ATTRIBUTES.items():
        if not isinstance(getattr(board, attribute, None), wanted):
            raise Mark1Error(f"board {name} has no valid {attribute}: set it to {remedy}")
    return board


def find_sensor(name: str) -> Any:
    """The class of a user's own sensor, from `module:Class`."""
    kind = _load_class("sensor", name)
    try:
        inspect.signature(kind).bind("design", "clock_hz")
    except (TypeError, ValueError) as error:
        raise Mark1Error(
            f"{name} is not a sensor: name a class that is made as Class(design, clock_hz)"
        ) from error
    return kind


def _load_class(what: str, name: str) -> Any:
    module_name, _, class_name = name.rpartition(":")
    # A console script, unlike `python -m`, does not look in the current folder.
    sys.path.append(str(Path.cwd()))
    try:
        return getattr(importlib.import_module(module_name.removesuffix(".py")), class_name)
    except Exception as error:
        raise Mark1Error(
            f"cannot load {what} {name} ({type(error).__name__}: {error}): check the names, as in "
            "module:Class, and that the module is in the current folder or installed"
        ) from error
    finally:
        sys.path.remove(str(Path.cwd()))


def _by_module(name: str) -> FpgaBoard:
    modules = {module.lower(): module for module in found_boards.modules()}
    choices = [stock for stock in BOARDS if stock.startswith(f"{name.lower()}-")]
    if module_name := modules.get(name.lower().replace("-", "_")):
        platforms = found_boards.platforms_in(module_name)
        if len(platforms) == 1:
            return found_boards.board_from(*platforms.popitem())
        choices = choices or list(platforms)
    if choices:
        raise Mark1Error(f"{name} may be several boards: choose {', '.join(choices)}")
    raise Mark1Error(
        f"there is no board {name!r}: choose {', '.join(BOARDS)}, another from `mark1 boards`, "
        "or give a class of your own as module:Class"
    )
