"""Every board that `--board` takes, and what has been checked for each."""

from collections.abc import Iterator
from dataclasses import dataclass

from mark1.spec import Mark1Error

from . import found_boards
from .board import FpgaBoard
from .catalog import BOARDS
from .estimates import refuse_if_unbuildable
from .own_tool import OwnTool
from .programmer import PROGRAM


@dataclass(frozen=True)
class Listed:
    name: str
    stock: bool
    fpga: str | None = None
    serial: str | None = None
    programmer: str | None = None
    checked: tuple[str, ...] = ()
    """By mark1's tests. None of them has a physical board."""
    refused: str | None = None
    """Why nothing can be built for it."""


def listed_boards() -> Iterator[Listed]:
    """The stock boards, then amaranth-boards' other iCE40, ECP5 and Gowin platforms."""
    for board in BOARDS.values():
        simulated = [f"{board.simulated} simulated"] if board.simulated else []
        serial = "USB" if board.bridge.usb_id else "adapter"
        checked = ("pins", "timing", *simulated)
        yield Listed(board.name, True, board.chip.name, serial, _loader(board), checked)
    for module in found_boards.modules():
        for name, kind in found_boards.platforms_in(module).items():
            if found_boards.is_open_family(kind) and (found := _found(name, kind)):
                yield found


def _found(name: str, kind: type) -> Listed | None:
    from .platforms import NoUart

    serial = "--on PORT"
    try:
        board = found_boards.board_from(name, kind)
        if board in BOARDS.values():
            return None
        try:
            refuse_if_unbuildable(board)
        except NoUart:
            serial = "--uart"
    except Mark1Error as error:
        cause = str(error).partition(": ")[0].removeprefix(f"board {name} ")
        return Listed(name, False, refused=cause)
    return Listed(name, False, board.chip.name, serial, _loader(board), ("elaborates",))


def _loader(board: FpgaBoard) -> str | None:
    if isinstance(board.programmer, OwnTool):
        return board.programmer.program
    return PROGRAM if board.programmer else None
