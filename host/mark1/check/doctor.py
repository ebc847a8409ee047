"""`mark1 doctor`: each link of the chain from this computer to a board's memories."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from mark1 import boards
from mark1.backends.finding import SeveralBoards, board_ports, connect
from mark1.backends.learner import ignore
from mark1.backends.standalone import connect_standalone
from mark1.boards.flashing import programmer_of
from mark1.boards.programmer import PROGRAM
from mark1.boards.toolchain import working_tools
from mark1.driver import Board, Link, LinkError, Sdram
from mark1.driver.errors import Noise, Silence
from mark1.driver.flash import Flash
from mark1.driver.requests import read_requests
from mark1.driver.sdram import has_sdram
from mark1.driver.serial_port import SerialStream
from mark1.spec import STOCK_NAMES, Design, Mark1Error, Register, stock_design

from .proof import short_check

LINE_REQUESTS, MOST_RESENDS = 500, 3
"""The test of the line. A busy computer can cause a few resends on a perfect one."""


class State(StrEnum):
    PASSED = "ok"
    FAILED = "FAILED"
    UNTESTED = "not tested"


@dataclass(frozen=True)
class Finding:
    link: str
    state: State
    fact: str
    """Fit for a bug report: it has no path, port, serial number or name that the user chose."""
    remedy: str | None = None
    """For the user alone."""


class _Fault(Exception):
    def __init__(self, fact: str, remedy: object) -> None:
        self.fact = fact
        self.remedy = "\n".join([str(remedy), *getattr(remedy, "__notes__", ())])


class _Untested(Exception):
    """The message says why."""


class Doctor:
    """Tests a board without loading it, and gives it its weights back.

    `on` is "board" or a serial port. Without a `design`, the known ones are tried.
    """

    def __init__(
        self,
        board: boards.FpgaBoard | None,
        on: str,
        *,
        design: Design | None = None,
        baud: int | None = None,
        cable: str | None = None,
        announce: Callable[[str], object],
    ) -> None:
        self._board, self._on, self._design = board, on, design
        self._baud, self._cable, self._announce = baud, cable, announce
        self._ports: list[str] = []
        self._link: Link | None = None
        self._device: Board | None = None
        self._silence: LinkError | None = None
        self._works_alone = False

    def examine(self) -> list[Finding]:
        """In the chain's order."""
        tools = self._test("tools", self._tools)
        try:
            serial = list(self._serial_links())
        finally:
            if self._link is not None:
                self._link.close()
        # Last, since opening the programmer can reset the FPGA.
        return [tools, self._test("programmer", self._programmer), *serial]

    def _serial_links(self) -> Iterator[Finding]:
        tests = {"port": self._port, "baud rate": self._baud_rate}
        tests |= {"gateware": self._gateware, "memories": self._memories}
        failed = False
        for link, test in tests.items():
            found = self._test(link, _waiting if failed else test)
            failed |= found.state is State.FAILED
            yield found

    def _test(self, link: str, test: Callable[[], str]) -> Finding:
        self._announce(f"Testing the {link}")
        try:
            return Finding(link, State.PASSED, test())
        except _Untested as reason:
            return Finding(link, State.UNTESTED, str(reason))
        except Mark1Error as error:
            fault = _Fault(f"stopped by {type(error).__name__}", error)
        except _Fault as found:
            fault = found
        return Finding(link, State.FAILED, fault.fact, fault.remedy)

    def _tools(self) -> str:
        versions = working_tools(self._board.chip.family if self._board else None, self._announce)
        return ", ".join(f"{tool} {version}" for tool, version in versions.items())

    def _programmer(self) -> str:
        if self._board is None:
            raise _Untested("--board was not given")
        if self._board.programmer is None:
            raise _Untested("mark1 knows none for this board")
        programmer = programmer_of(self._board, self._cable)
        if isinstance(programmer, boards.OwnTool):
            if shutil.which(programmer.program) is None:
                remedy = f"{programmer.program}, which loads this board, is not on PATH: install it"
                raise _Fault("not installed", remedy)
            return "the board's own is installed, and was not run"
        try:
            name = f"{PROGRAM} {programmer.installed_version()}"
        except Mark1Error as error:
            raise _Fault("not installed", error) from error
        if self._link is not None or self._works_alone:
            return f"{name}, not run, since that can reset a design that answers"
        try:
            programmer.check(self._board.bridge.usb_id)
        except Mark1Error as error:
            raise _Fault(f"{name} cannot reach the board", error) from error
        return f"{name} reaches the board"

    def _port(self) -> str:
        found, kinds = [self._on], "the one that was named"
        if self._on == "board":
            try:
                ports = board_ports(self._board)
            except LinkError as error:
                raise _Fault("none has a known board's USB identity", error) from error
            self._announce(f"Looking for a board on {', '.join(map(str, ports))}")
            found = [port.device for port in ports]
            kinds = ", ".join("USB {:04x}:{:04x}".format(*port.usb_id) for port in ports)
        errors = []
        for port in found:
            try:
                SerialStream(port, boards.bridges.ADAPTER.baud).close()
                self._ports.append(port)
            except LinkError as error:
                errors.append(error)
        if not self._ports:
            raise _Fault(f"{kinds} cannot be opened", errors[0])
        return f"{kinds} opens"

    def _baud_rate(self) -> str:
        bauds = list(dict.fromkeys(filter(None, [self._baud, *boards.known_bauds()])))
        baud = self._find_baud(bauds)
        if self._link is None:
            with suppress(LinkError):
                connect_standalone(self._place, self._baud, self._board, ignore, 1)[1].close()
                self._works_alone = True
                return "it answers as a board that works alone"
            if isinstance(self._silence, Noise):
                raise _Fault("noise, and no reply at any known rate", self._silence)
            raise _Untested("no reply at " + ", ".join(map(str, bauds)))
        if self._baud not in (None, baud):
            remedy = f"the board answers at {baud} baud: give that --baud, or leave it out"
            raise _Fault(f"answers at {baud}, not at {self._baud}", remedy)
        before = self._link.errors
        self._link.transact([read_requests(Register.FINGERPRINT_LOW, 2)] * LINE_REQUESTS)
        resends = self._link.errors - before
        fact = f"{baud}, with {resends} resends in {LINE_REQUESTS} requests"
        if resends > MOST_RESENDS:
            remedy = "the line loses data: try another cable, or flash with a lower --baud"
            raise _Fault(fact, remedy)
        return fact

    @property
    def _place(self) -> str:
        return self._ports[0] if len(self._ports) == 1 else "board"

    def _find_baud(self, bauds: list[int]) -> int | None:
        for baud in bauds:
            try:
                _, self._link = connect(self._place, baud, self._board, ignore)
                return baud
            except SeveralBoards as error:
                raise _Fault("several boards answer", error) from error
            except LinkError as error:
                # Noise, or a reply in another protocol, tells more than silence.
                if self._silence is None or isinstance(self._silence, Silence):
                    self._silence = error
        return None

    def _gateware(self) -> str:
        if self._works_alone:
            raise _Untested("it works alone, so mark1 pull compares it with the golden model")
        if self._link is None:
            assert self._silence is not None
            if self._board and self._board.hint:
                self._silence.add_note(f"{self._board.hint}.")
            silent = isinstance(self._silence, Silence)
            raise _Fault("nothing answers" if silent else "no usable reply", self._silence)
        fingerprint = self._link.fingerprint
        design = self._design or boards.known_design(fingerprint)
        if design is None:
            raise _Untested(f"it holds the unknown design {fingerprint:016x}: give --design")
        if design.fingerprint != fingerprint:
            remedy = "the board holds another design than --design: run mark1 flash with that one"
            raise _Fault(f"another design, {fingerprint:016x}", remedy)
        stock = design.name in STOCK_NAMES and stock_design(design.name).fingerprint == fingerprint
        name = f"design {design.name if stock else f'{fingerprint:016x}'}"
        self._device = Board(self._link, design)
        try:
            return f"{name} equals the golden model on {short_check(self._device)} samples"
        except LinkError:
            raise
        except Mark1Error as error:
            raise _Fault(f"{name} differs from the golden model", error) from error

    def _memories(self) -> str:
        device = self._device
        if device is None:
            raise _Untested("the design is unknown")
        if not _keeps_weights(device):
            remedy = "the weights do not read back as written: check the board's power supply"
            raise _Fault("the weights' memory loses bits", remedy)
        passed = ["the weights' memory keeps every bit"]
        if has_sdram(device):
            if not Sdram(device).passes_test():
                remedy = "the SDRAM fails its test. Training works without it; --store is faster"
                raise _Fault("the SDRAM fails its test", remedy)
            passed += ["the SDRAM passes its test"]
        if has_sdram(device) or (self._board and self._board.store):
            try:
                passed += [f"the flash is a {Flash(device.link).part.name}"]
            except Mark1Error as error:
                raise _Fault("the flash cannot be used", error) from error
        return "; ".join(passed)


def _waiting() -> str:
    raise _Untested("an earlier link failed")


def _keeps_weights(device: Board) -> bool:
    """Whether each bit of each weight can be both 0 and 1."""
    kept, limit = device.read_weights(), 1 << device.design.weight_bits - 1
    pattern = np.random.default_rng(0).integers(-limit, limit, kept.shape)
    try:
        for weights in pattern, ~pattern:
            device.write_weights(weights)
            if not np.array_equal(device.read_weights(), weights):
                return False
        return True
    finally:
        device.write_weights(kept)
