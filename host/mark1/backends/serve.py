"""Setting up the virtual board that `mark1 serve` offers."""

from mark1.models.design_lookup import load_design
from mark1.sim.terminal import PseudoTerminal
from mark1.spec import Design

from .choice import Announce, BackEnd


def open_terminal(
    name: str | None, *, wiring_seed: int | None, board: str | None, store: bool, announce: Announce
) -> tuple[PseudoTerminal, Design]:
    back_end = BackEnd("sim", board=board, announce=announce)
    if store:
        back_end.accept_store()
    default = back_end.board.default_design().name if back_end.board and not name else "mnist"
    design = load_design(name or default, wiring_seed)
    back_end.open(design, store=store)
    assert back_end.simulator is not None
    return PseudoTerminal(back_end.simulator), design
