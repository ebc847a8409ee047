"""From what a user types after --on to a link with a device."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from mark1 import boards
from mark1.spec import Mark1Error

if TYPE_CHECKING:
    from mark1.driver import Link, UsbPort
    from mark1.driver.lean_link import LeanLink

AnyLink = TypeVar("AnyLink", "Link", "LeanLink")


class SeveralBoards(Mark1Error):
    """More than one board answers, on these `ports`."""

    def __init__(self, ports: Sequence[str]) -> None:
        self.ports = ports
        super().__init__(f"several boards answer, on {', '.join(ports)}: choose one with --on PORT")


def board_ports(board: boards.FpgaBoard | None = None) -> list["UsbPort"]:
    """The ports that may be a known board's, or `board`'s. Raises LinkError if there are none."""
    from mark1.driver import usb_ports
    from mark1.driver.errors import NoBoard

    bridges = [*boards.known_bridges(), *([board.bridge] if board else [])]
    present = usb_ports()
    if ports := [p for p in present if any(b.matches(p.usb_id, p.product) for b in bridges)]:
        return ports
    error = NoBoard(
        "no supported board is plugged in: check its USB cable, or name its port with --on PORT"
    )
    if present:
        error.add_note(
            f"These may be anything, and were left alone: {', '.join(map(str, present))}"
        )
    raise error


def refuse_board_as_port(on: str, remedy: str = "") -> None:
    if on.lower() in boards.BOARDS:
        raise Mark1Error(
            f"{on} is a kind of board, not a port: use --on board for one that is plugged in"
            + remedy
        )


def connect(
    on: str, baud: int | None, board: boards.FpgaBoard | None, announce: Callable[[str], object]
) -> tuple[str, "Link"]:
    """The port that `on` stands for, and a link with the device on it."""
    from mark1.driver import open_serial

    return connect_by(open_serial, on, baud, board, announce)


def connect_by(
    open_serial: Callable[[str, Sequence[int]], AnyLink],
    on: str,
    baud: int | None,
    board: boards.FpgaBoard | None,
    announce: Callable[[str], object],
) -> tuple[str, AnyLink]:
    """The same for any kind of link, which `open_serial` opens from a port and rates to try."""
    from mark1.driver import LinkError

    refuse_board_as_port(on)
    bauds = (baud,) if baud else boards.known_bauds()
    if on != "board":
        return on, open_serial(on, bauds)
    candidates = board_ports(board)
    announce(f"Looking for a board on {', '.join(map(str, candidates))}")
    ports = [port.device for port in candidates]

    def probe(port: str) -> "AnyLink | LinkError":
        try:
            return open_serial(port, bauds)
        except LinkError as error:
            return error

    # All at once, since each silent port takes seconds.
    with ThreadPoolExecutor(len(ports)) as pool:
        results = dict(zip(ports, pool.map(probe, ports), strict=True))
    links = {port: link for port, link in results.items() if not isinstance(link, LinkError)}
    if not links:
        failures = [result for result in results.values() if isinstance(result, LinkError)]
        raise type(failures[0])("\n".join(map(str, failures)))
    if len(links) == 1:
        return links.popitem()
    for link in links.values():
        link.close()
    raise SeveralBoards(list(links))
