"""Find a simulator, or install conda-forge's into the user's cache."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mark1.spec import Mark1Error, cached_folder

Announce = Callable[[str], object]

_PACKAGES = {
    "verilator": ("verilator >=5.036,<6", "about 250 MB, with a C++ compiler"),
    "iverilog": ("iverilog >=12", "about 20 MB"),
}
_OLDEST_VERILATOR = "5.006"


class SimulatorError(Mark1Error):
    """The simulator cannot be had, or cannot compile."""


def to_stderr(message: str) -> None:
    print(message, file=sys.stderr)


def check_platform() -> None:
    if sys.platform == "win32":
        raise SimulatorError(
            "the RTL cannot be simulated on Windows, which has no Verilator build: "
            "run mark1 under WSL2, or use the golden model with --on model"
        )


def installed_prefix(program: str, announce: Announce = to_stderr) -> Path | None:
    """The folder of our own copy of `program`, or None where PATH has one that will do."""
    check_platform()
    found = shutil.which(program)
    fault = _verilator_fault(found) if found and program == "verilator" else None
    if found and not fault:
        return None
    if fault:
        announce(f"{found} {fault}, so mark1 uses its own.")
    return cached_folder(
        f"tools/{program}", lambda folder: _install(program, folder, announce), checksums=False
    )


def _verilator_fault(path: str) -> str | None:
    """Why that Verilator cannot be used, if it cannot."""
    try:
        said = subprocess.run([path, "--version"], capture_output=True, text=True).stdout
    except OSError as error:
        return f"cannot be run ({error.strerror})"
    version = re.search(r"Verilator (\d+\.\d+)", said)
    if version is None:
        return "does not give its version"
    if float(version[1]) < float(_OLDEST_VERILATOR):
        return f"is version {version[1]}, older than the {_OLDEST_VERILATOR} that mark1 needs"
    return None


def tool_environment(program: str, announce: Announce = to_stderr) -> dict[str, str]:
    """An environment in which `program` is on PATH."""
    prefix = installed_prefix(program, announce)
    if prefix is None:
        return dict(os.environ)
    # The prefix has a Python and compilers too, so it goes first only to hide an unusable program.
    folders = [os.environ.get("PATH", ""), str(prefix / "bin")]
    path = os.pathsep.join(reversed(folders) if shutil.which(program) else folders)
    return {**os.environ, "PATH": path}


def run_tool(command: Sequence[str | Path], folder: Path, env: Mapping[str, str]) -> str:
    """Run a program in `folder` and give its output. A failure leaves a log there."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    except OSError as error:
        raise SimulatorError(f"cannot run {name} ({error.strerror}): reinstall it") from error
    if done.returncode:
        log = folder / f"{name}.log"
        log.write_text(done.stdout + done.stderr)
        raise SimulatorError(f"{name} failed: its messages are in {log}")
    return done.stdout


def _install(program: str, prefix: Path, announce: Announce) -> None:
    import rattler

    package, size = _PACKAGES[program]
    announce(f"Installing conda-forge's {program} ({size}) into {prefix}")
    downloads = prefix / "downloads"

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [package],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=downloads / "packages", show_progress=False
        )

    try:
        # In a thread of its own, since a notebook's thread already runs an event loop.
        ThreadPoolExecutor(1).submit(asyncio.run, install()).result()
    except Exception as error:  # rattler's errors have no base class of their own
        raise SimulatorError(
            f"cannot install {program} from conda-forge ({error}): check the network and run this "
            f"again, put a recent {program} on PATH, or use --on model"
        ) from error
    shutil.rmtree(downloads)
    # These specs add the prefix to every link unquoted, which fails if it has a space. GCC's
    # built-in specs are enough, since the simulator loads no library from the prefix.
    for specs in prefix.glob("lib/gcc/*/*/specs"):
        specs.unlink()
