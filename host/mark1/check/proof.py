"""That a board which has just been loaded runs its design."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from mark1.backends.finding import AnyLink, connect
from mark1.boards import FpgaBoard
from mark1.driver import Board, LinkError
from mark1.spec import Design, Mark1Error

from .comparison import first_difference
from .trials import TRIAL_SAMPLES, make_trials

RETURN_SECONDS = 10.0
"""How long the port may be away, and the FPGA may take to read its flash."""
_PAUSE_SECONDS = 0.5
RELOAD = "the load failed, so connect only one board, and flash it again"

Connect = Callable[[str, int, FpgaBoard, Callable[[str], object]], tuple[str, AnyLink]]


@dataclass(frozen=True)
class Proof:
    port: str
    fingerprint: str
    samples: int


def short_check(device: Board) -> int:
    """The number of samples on which `device` equalled the golden model. It keeps its weights."""
    trials = make_trials(device.design, TRIAL_SAMPLES, seed=0)
    if difference := first_difference(device, trials):
        raise Mark1Error(
            f"the board differs from the golden model at {difference}: check its power supply. "
            "If `mark1 check --on sim` passes for this design and board, please report this"
        )
    return sum(map(len, trials))


def prove(
    design: Design, board: FpgaBoard, on: str, baud: int, announce: Callable[[str], object]
) -> Proof:
    """Read the fingerprint back from the board at `on`, and run a short check."""
    port, link = wait_for_design(connect, design, board, on, baud, announce)
    with closing(link):
        device = Board(link, design)
        if board.preset and not device.powered_up_with(board.preset.weights):
            raise Mark1Error(
                f"the board on {port} did not power up with the model's weights: flash it again"
            )
        announce("Checking it against the golden model")
        return Proof(port, f"{link.fingerprint:016x}", short_check(device))


def wait_for_design(
    connect: Connect[AnyLink],
    design: Design,
    board: FpgaBoard,
    on: str,
    baud: int,
    announce: Callable[[str], object],
    remedy: str = RELOAD,
) -> tuple[str, AnyLink]:
    """The port of a board that has just been loaded with `design`, and a link with it."""
    port, link = _wait_for_link(connect, board, on, baud, announce)
    if link.fingerprint != design.fingerprint:
        link.close()
        raise Mark1Error(
            f"the board on {port} still holds another design (fingerprint "
            f"{link.fingerprint:016x}, not {design.fingerprint:016x}): {remedy}"
        )
    return port, link


def _wait_for_link(
    connect: Connect[AnyLink],
    board: FpgaBoard,
    on: str,
    baud: int,
    announce: Callable[[str], object],
) -> tuple[str, AnyLink]:
    deadline, said = time.monotonic() + RETURN_SECONDS, set[str]()

    def announce_once(message: str) -> None:
        if message not in said:
            said.add(message)
            announce(message)

    while True:
        try:
            return connect(on, baud, board, announce_once)
        except LinkError as error:
            if time.monotonic() < deadline:
                time.sleep(_PAUSE_SECONDS)
                continue
            raise _no_answer(board, error) from error


def _no_answer(board: FpgaBoard, error: LinkError) -> LinkError:
    failure = LinkError(f"the programmer finished, but the design does not answer: {error}")
    for note in (*getattr(error, "__notes__", ()), board.hint and f"{board.hint}."):
        if note:
            failure.add_note(note)
    failure.add_note("`mark1 doctor` tests each link of the chain.")
    return failure
