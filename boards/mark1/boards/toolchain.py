"""Running Yosys, nextpnr and the packers, which come as Python packages."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from mark1.spec import Mark1Error, cached_folder

from .chips import Family

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Announce = Callable[[str], object]

_ROUTERS_AND_PACKERS = {
    Family.ICE40: ("nextpnr-ice40", "icepack"),
    Family.ECP5: ("nextpnr-ecp5", "ecppack"),
    Family.GOWIN: ("nextpnr-himbaechel-gowin", "gowin_pack"),
}
TOOLS = ("yosys", *(tool for pair in _ROUTERS_AND_PACKERS.values() for tool in pair))


class ToolError(Mark1Error):
    """A tool failed, and its log says why."""


def _entry_point(tool: str) -> "EntryPoint":
    from importlib.metadata import entry_points

    for entry in entry_points(group="console_scripts"):
        if entry.name in (f"yowasp-{tool}", tool):
            return entry
    raise Mark1Error(f"the Python package that holds {tool} is missing: install mark1 again")


def version(tool: str) -> str:
    package = _entry_point(tool).dist
    assert package is not None
    return package.version


def _call(command: Sequence[str], log: Path, seconds: float | None = None) -> int:
    entry = _entry_point(command[0])
    script = f"import sys, {entry.module}; sys.exit({entry.module}.{entry.attr}())"
    with log.open("w") as output:
        # WebAssembly tools see only relative paths, so each runs in the folder of its files.
        return subprocess.run(
            [sys.executable, "-c", script, *command[1:]],
            cwd=log.parent,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            timeout=seconds,
        ).returncode


def warm_tools(announce: Announce, tools: Sequence[str] = TOOLS) -> None:
    """Let the tools compile themselves, as they do on first use, with no other run racing them."""
    for tool in tools:
        _warm(tool, announce)


def _warm(tool: str, announce: Announce) -> None:
    def fill(folder: Path) -> None:
        announce(f"Preparing {tool}, once: this can take a minute")
        _call([tool, "--help"], folder / "help.log")

    cached_folder(f"fpga-tools/{tool}-{version(tool)}", fill)


def working_tools(family: Family | None, announce: Announce) -> dict[str, str]:
    """The versions of Yosys and of `family`'s tools. Yosys and nextpnr must start."""
    tools = ["yosys", *(_ROUTERS_AND_PACKERS[family] if family else ())]
    warm_tools(announce, tools[:2])
    with TemporaryDirectory() as scratch:
        log = Path(scratch, "version.log")
        for tool in tools[:2]:
            if _call([tool, "--version"], log):
                said = "".join(log.read_text(errors="replace").strip().splitlines()[-1:])
                raise ToolError(f"{tool} does not start ({said}): install mark1 again")
    return {tool: version(tool) for tool in tools}


def run(command: Sequence[str], log: Path, seconds: float | None = None) -> None:
    """Run a tool in the folder of `log`, which takes its output. After `seconds`, it is stopped
    with `subprocess.TimeoutExpired`."""
    if command[0] == "yosys":
        # In WebAssembly its standard output ends where ABC starts, so it writes the log itself.
        status = _call([*command, "-q", "-l", log.name], log.with_stem(f"{log.stem}-warnings"))
        log.touch()
    else:
        status = _call(command, log, seconds)
    if status:
        lines = log.read_text(errors="replace").strip().splitlines()
        errors = [line for line in lines if "ERROR" in line] or lines or [f"status {status}"]
        raise ToolError(f"{command[0]} failed ({errors[-1].strip()}): see {log}")
