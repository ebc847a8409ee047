"""The choice of back end. None ever stands in for another."""

import shlex
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mark1 import boards
from mark1.models.design_lookup import load_design
from mark1.spec import (
    STOCK_NAMES,
    Design,
    Geometry,
    Mark1Error,
    cached_folder,
    design_to_toml,
    stock_design,
)
from mark1.spec.input import InputKind

from .finding import connect, refuse_board_as_port
from .learner import Learner, ignore

if TYPE_CHECKING:
    from mark1.driver import Link
    from mark1.driver.lean_link import LeanLink
    from mark1.sim import VirtualBoard, VirtualFlash

Announce = Callable[[str], object]


class BackEnd:
    """A place to run designs. A device is connected at once, to fail early.

    Parameters
    ----------
    on : str
        "sim" (the simulated RTL), "model" (the golden model), "board", or a serial port.
    board : str, optional
        A board's name. Designs must fit it, and the simulator takes its geometry.
    baud : int, optional
        The port's rate. By default the known rates are tried.
    announce : callable, optional
        Given each message for the user, such as that a design is being compiled.
    """

    def __init__(
        self,
        on: str,
        *,
        board: str | None = None,
        baud: int | None = None,
        announce: Announce = ignore,
    ) -> None:
        self.on, self.announce = on, announce
        self.board = None if board is None else boards.find_board(board)
        self.is_device = on not in ("model", "sim")
        self.simulator: VirtualBoard | None = None
        self._link: Link | None = None
        self.standalone: LeanLink | None = None
        if baud is not None and (baud < 1 or not self.is_device):
            raise Mark1Error("--baud takes a positive rate, and goes with --on board or --on PORT")
        if on == "sim":
            from mark1.sim.toolchain import check_platform

            check_platform()
        elif self.is_device:
            from mark1.driver.errors import LinkError, NoBoard

            refuse_board_as_port(on, f", or --board {on} to simulate it")
            try:
                self._connect(baud)
            except LinkError as error:
                if isinstance(error, NoBoard):
                    error.add_note("With no board, --on sim simulates one.")
                elif on != "board" and on.isalpha():
                    error.add_note("Besides a serial port, --on takes sim, model or board.")
                raise

    def _connect(self, baud: int | None) -> None:
        from mark1.driver.errors import LinkError, Noise, Silence

        try:
            self.on, self._link = connect(self.on, baud, self.board, self.announce)
        except (Silence, Noise) as failure:
            from .standalone import connect_standalone

            try:
                self.on, self.standalone = connect_standalone(self.on, baud, self.board, ignore, 1)
            except LinkError:
                raise failure from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if link := self._link or self.standalone:
            link.close()

    def holds(self, design: Design) -> bool:
        link = self._link or self.standalone
        return link is not None and link.fingerprint == design.fingerprint

    @cached_property
    def held_design(self) -> Design | None:
        """The device's design, if it is a stock one or was built on this machine."""
        link = self._link or self.standalone
        return boards.known_design(link.fingerprint) if link else None

    def fits(self, design: Design) -> bool:
        """Whether to derive this design. One for sound must leave room for the microphone."""
        board = self.board
        if board is None:
            return True
        listens = design.input.kind is InputKind.SOUND and board.panel and board.panel.shows(design)
        choices = [board, board.with_sensor()] if listens else [board]
        return all(boards.estimate(design, choice).fits for choice in choices)

    def accept(self, design: Design) -> None:
        """Refuse a design that the device does not hold, or that the chosen board could not."""
        if self.holds(design):
            return
        if self.board is not None and (reason := boards.estimate(design, self.board).reason):
            raise Mark1Error(reason)
        if self.is_device:
            alike = self.held_design is not None and self.held_design.name == design.name
            raise self.refusal(design, f"this needs {'another ' * alike}design {design.name}")

    def accept_store(self) -> None:
        """Refuse the sample store where there can be none. A device speaks for itself later."""
        if self.on == "model":
            raise Mark1Error("the golden model has no flash: use --store with --on sim or a board")
        if self.board is not None and not self.board.store:
            raise Mark1Error(f"{self.board.name} has no sample store: leave --store out")

    def refuse_standalone(self) -> None:
        if self.standalone:
            raise Mark1Error(
                f"the board on {self.on} works alone, and learns only by its buttons: use mark1 "
                "predict, watch or pull, or flash it without --microphone or --sensor"
            )

    def open(self, design: Design, waves: Path | None = None, *, store: bool = False) -> Learner:
        """The learner, which lasts until the back end is closed. A board may hold old weights."""
        self.refuse_standalone()
        self.accept(design)
        if self.on == "model":
            from mark1.model import GoldenModel

            return GoldenModel(design)
        from mark1.driver import Board, Link

        if self._link is None:
            from mark1.sim import VirtualFlash

            flash = VirtualFlash.kept() if store else None
            self.simulator = simulated_board(design, self.board, self.announce, waves, flash=flash)
            self._link = Link(self.simulator)
        return Board(self._link, design)

    def flash_command(self, design: Design) -> str:
        board = self.board.name if self.board else "BOARD"
        return shlex.join(["mark1", "flash", "--board", board, *_design_options(design)])

    def refusal(self, wanted: Design, cause: str) -> Mark1Error:
        """Why the device will not do, and the command that loads a design that will."""
        held = self.held_design
        holding = f"design {held.name}" if held else "a design that was not built on this machine"
        lines = [f"the board on {self.on} holds another design: it has {holding}, and {cause}."]
        lines += ["Load the right one with:", f"  {self.flash_command(wanted)}"]
        if self.board is None:
            lines += [f"where BOARD is one of {', '.join(boards.BOARDS)}."]
            lines += ["With --board, training keeps a derived design within that board."]
        if held is None:
            lines += ["Or, if you have the file of the board's design, train with --design FILE."]
        return Mark1Error("\n".join(lines))


def simulated_board(
    design: Design,
    board: boards.FpgaBoard | None,
    announce: Announce = ignore,
    waves: Path | None = None,
    *,
    flash: "VirtualFlash | None" = None,
) -> "VirtualBoard":
    """The virtual board, built as `board` is. A `flash` or an SDRAM gives it the store."""
    from mark1.sim import VirtualBoard, VirtualSdram

    if board is None:
        return VirtualBoard(design, Geometry(), announce, waves, flash)
    sdram = VirtualSdram(board.clock_mhz) if board.sdram else None
    geometry = board.geometry(design)
    return VirtualBoard(design, geometry, announce, waves, flash, sdram=sdram, packed=board.packed)


def open_learner(
    on: str,
    design: Design | str | Path,
    *,
    board: str | None = None,
    baud: int | None = None,
    announce: Announce = ignore,
) -> Learner:
    """The machine itself, which takes pictures and class numbers. Close it when you are done.

    Parameters
    ----------
    on, board, baud, announce
        As for `BackEnd`.
    design : Design, str or Path
        A design, a stock design's name, a TOML file or a model file.
    """
    if not isinstance(design, Design):
        design = load_design(design)
    back_end = BackEnd(on, board=board, baud=baud, announce=announce)
    try:
        return back_end.open(design)
    except BaseException:
        back_end.close()
        raise


def _design_options(design: Design) -> list[str]:
    """How to name a design to `mark1 flash`. Any but a stock design gets a file in the cache."""
    for name in STOCK_NAMES:
        if stock_design(name).fingerprint == design.fingerprint:
            return ["--design", name]
    folder = cached_folder(
        f"designs/{design.fingerprint:016x}",
        lambda folder: (folder / "design.toml").write_text(design_to_toml(design), "utf-8"),
    )
    return ["--design", str(folder / "design.toml")]
