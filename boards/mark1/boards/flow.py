"""One design at one clock, through synthesis, placement and routing, and packing."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any

from . import toolchain
from .board import FpgaBoard
from .floorplan import Floorplan
from .platforms import wired_platform
from .pll import Pll
from .top import Top
from .vendor import VENDORS

AFTER_READ = (
    # The gateware never uses what it reads from an address that is being written. Unless told so,
    # Yosys builds a bypass around each memory to give the old word.
    "setparam -set COLLISION_X_MASK 1'1 t:$memrd_v2 r:TRANSPARENCY_MASK=1'0 %i",
    # Tables stay in logic: a curve's would otherwise take one block RAM for each stencil.
    'setattr -set rom_style "logic" m:*_table',
    # State machines are faster one-hot. Yosys recodes none that has an initial value, and the
    # reset makes that value needless.
    "setattr -unset init w:fsm_state",
    'setattr -set fsm_encoding "one-hot" w:fsm_state',
    "proc -norom",
    # Amaranth calls an array's element x[1], which is also what Yosys calls bit 1 of x as it takes
    # ABC's result back. It would confuse the two.
    "rename -hide w:*]",
    # On an iCE40 a wire takes longer than a LUT. With its default of 250 ps, ABC chains up to seven
    # LUTs where it expects a carry chain to be slower anyway.
    "scratchpad -set synth_ice40.abc9.W 1500",
)

_RIP_UP = "--tmg-ripup"
RIP_UP_SECONDS = 25 * 60

_COUNT = re.compile(r"^Info:\s+(\w+):\s+(\d+)/\s*\d+\s+\d+%$", re.M)


@dataclass(frozen=True)
class Routing:
    used: dict[str, int]
    """The count of each resource."""
    fmax_mhz: float = 0
    error: toolchain.ToolError | None = None


class Flow:
    """Making one elaborates the gateware. Its steps then run the tools in a folder.

    A `crowded` design gets nextpnr's second router, which copes better with congestion. One that
    is `full_of_rams` gets its default placer, since the static one may never pull them apart.
    """

    def __init__(
        self,
        device: Any,
        board: FpgaBoard,
        pll: Pll,
        *,
        crowded: bool = False,
        full_of_rams: bool = False,
        floorplan: Floorplan | None = None,
    ) -> None:
        self.pll = pll
        self._vendor = VENDORS[board.chip.family]
        overrides = self._vendor.overrides(store=board.store)
        after_read = [*AFTER_READ, *self._vendor.after_read]
        if floorplan:
            after_read += floorplan.before
            overrides["script_after_synth"] = "\n".join(floorplan.after)
        # With no source locations, the plan changes only when the logic does.
        self._plan = wired_platform(board).prepare(
            Top(device, board, pll),
            emit_src=False,
            verbose=True,
            script_after_read="\n".join(after_read),
            **overrides,
        )
        commands = json.loads(self._plan.files["build_top.json"])["commands"]
        # Any further command only wraps the bitstream for a bootloader, which takes it bare too.
        synthesise, route, self._pack, *_ = commands
        self._synthesise = _without_option(synthesise, "-l")
        self._route = self._vendor.route_command(_without_option(route, "--log"))
        self._route += ["--router", "router2"] * crowded
        # That router winds a signal from one bank to the next, unless it may redo late routes.
        self._route += [_RIP_UP] * (crowded and floorplan is not None)
        if full_of_rams and "static" in self._route:
            self._route = _without_option(self._route, "--placer")
        self.tools = [command[0] for command in (self._synthesise, self._route, self._pack)]

    def digest(self) -> str:
        """Stands for everything that the tools will be given, and for their versions."""
        return repr([self._plan.digest(), self._route, [*map(toolchain.version, self.tools)]])

    def write_sources(self, folder: Path) -> None:
        self._plan.extract(folder)

    def synthesise(self, folder: Path) -> None:
        self.write_sources(folder)
        toolchain.run(self._synthesise, self.synthesis_log(folder))
        self._vendor.mend_netlist(folder)

    def route(self, folder: Path, seed: int, announce: toolchain.Announce) -> Routing:
        """Place and route. Only a result that meets the clock is kept for `pack`."""
        log, report = self.route_log(folder, seed), folder / f"timing-seed{seed}.json"
        options = ["--seed", str(seed), "--freq", str(self.pll.mhz), "--report", report.name]
        routed = self._routed(folder, seed)
        command = [routed.name if word == self._vendor.routed else word for word in self._route]
        try:
            _run_router([*command, *options, "--timing-allow-fail"], log, announce)
        except toolchain.ToolError as error:
            return Routing(self._counts(log), error=error)
        fmax = min(clock["achieved"] for clock in json.loads(report.read_text())["fmax"].values())
        if fmax < self.pll.mhz:
            routed.unlink()
        return Routing(self._counts(log), fmax)

    def count(self, folder: Path) -> dict[str, int]:
        """The counts that `route` would give, without placing anything."""
        at = self._route.index(self._vendor.routed)
        command = [*self._route[: at - 1], *self._route[at + 1 :], "--pack-only"]
        toolchain.run(command, folder / "nextpnr-pack.log")
        return self._counts(folder / "nextpnr-pack.log")

    @staticmethod
    def synthesis_log(folder: Path) -> Path:
        return folder / "yosys.log"

    @staticmethod
    def route_log(folder: Path, seed: int) -> Path:
        return folder / f"nextpnr-seed{seed}.log"

    def _routed(self, folder: Path, seed: int) -> Path:
        return folder / f"seed{seed}-{self._vendor.routed}"

    def pack(self, folder: Path, seed: int) -> Path:
        self._routed(folder, seed).replace(folder / self._vendor.routed)
        toolchain.run(self._pack, folder / "pack.log")
        return folder / self._vendor.bitstream

    def _counts(self, log: Path) -> dict[str, int]:
        counts = dict(_COUNT.findall(log.read_text(errors="replace")))
        names = self._vendor.resources
        return {names[kind]: int(count) for kind, count in counts.items() if kind in names}


def _run_router(command: list[str], log: Path, announce: toolchain.Announce) -> None:
    """Redoing late routes never ends if the clock is out of reach, so it has a time limit."""
    try:
        toolchain.run(command, log, RIP_UP_SECONDS if _RIP_UP in command else None)
    except TimeoutExpired:
        kept = log.replace(log.with_suffix(".stopped.log"))
        announce(f"Redoing late routes took too long, as {kept} shows. Routing again without that")
        toolchain.run([word for word in command if word != _RIP_UP], log)


def _without_option(command: list[str], option: str) -> list[str]:
    at = command.index(option)
    return command[:at] + command[at + 2 :]
