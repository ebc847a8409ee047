"""Compile Verilog and a harness into a shared library.

Verilator's makefiles refuse folders with spaces in their names, so the compiler is run directly.
"""

import hashlib
import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mark1.spec import cached_folder

from .toolchain import Announce, SimulatorError, installed_prefix, run_tool, to_stderr

LIBRARY = "simulation.so"
_RUNTIME = ("verilated.cpp", "verilated_threads.cpp", "verilated_vcd_c.cpp")


@dataclass(frozen=True)
class _Tools:
    verilator: Path
    root: Path
    compiler: tuple[str, ...]
    env: dict[str, str]

    def compile(self, folder: Path, *arguments: str | Path) -> None:
        include = self.root / "include"
        common = ["-std=c++17", "-w", "-fPIC", "-fvisibility=hidden", "-pthread"]
        includes = ["-I", str(include), "-I", str(include / "vltstd")]
        run_tool([*self.compiler, *common, *includes, *arguments], folder, self.env)


def _find_tools(folder: Path, announce: Announce) -> _Tools:
    env = dict(os.environ)
    prefix = installed_prefix("verilator", announce)
    if prefix is None:
        verilator = Path(shutil.which("verilator") or "")
        root = Path(run_tool([verilator, "--getenv", "VERILATOR_ROOT"], folder, env).strip())
    else:
        verilator, root = prefix / "bin/verilator_bin", prefix / "share/verilator"
        env["VERILATOR_ROOT"] = str(root)
    if prefix is not None and sys.platform == "linux":
        # The library must not need a newer C++ runtime than the one that Python has loaded, and
        # must hide its own, or the two would share their locales' tables.
        own = next(prefix.glob("bin/*-conda-linux-gnu-g++"))
        private = ("-static-libstdc++", "-static-libgcc", "-Wl,--exclude-libs,ALL")
        return _Tools(verilator, root, (str(own), *private), env)
    compiler = shutil.which("c++")
    if compiler is None:
        remedy = "run xcode-select --install" if sys.platform == "darwin" else "install g++"
        raise SimulatorError(f"Verilator needs a C++ compiler, and PATH has none: {remedy}")
    return _Tools(verilator, root, (compiler,), env)


def _runtime(tools: _Tools, folder: Path) -> Path:
    """Verilator's run-time code, compiled once for all designs."""
    versions = [
        run_tool([t, "--version"], folder, tools.env) for t in (tools.verilator, tools.compiler[0])
    ]

    def compile_runtime(into: Path) -> None:
        (into / "runtime.cpp").write_text("".join(f'#include "{name}"\n' for name in _RUNTIME))
        tools.compile(into, "-O1", "-c", "runtime.cpp")

    key = hashlib.sha256("".join(versions).encode()).hexdigest()[:16]
    return cached_folder(f"simulations/runtime-{key}", compile_runtime) / "runtime.o"


def build_library(
    folder: Path,
    sources: Sequence[str],
    top: str,
    harness: Path,
    *,
    options: Sequence[str] = (),
    optimisation: str = "-O2",
    announce: Announce = to_stderr,
) -> Path:
    """Build LIBRARY in `folder` from the Verilog `sources` there. The harness sees class `Vtop`.

    What the Verilog leaves uninitialised starts as the harness's `randReset` says.
    """
    tools = _find_tools(folder, announce)
    verilate: list[str | Path] = [
        *(tools.verilator, "--cc", "-O3", "--prefix", "Vtop", "--top-module", top, "--Mdir", "obj"),
        *("--x-assign", "fast", "--x-initial", "unique", "--no-timing", "--output-split", "0"),
        *("-Wno-fatal", "-Wno-lint", "-Wno-style", *options, *sources),
    ]
    run_tool(verilate, folder, tools.env)
    # One translation unit reads Verilator's large headers once, and inlines across the harness.
    generated = sorted(path.name for path in (folder / "obj").glob("*.cpp"))
    hot, slow = (
        "".join(f'#include "{name}"\n' for name in generated if name.endswith("Slow.cpp") == once)
        for once in (False, True)
    )
    # Verilator's Slow.cpp files run once, and optimising them would take most of the build's time.
    unoptimised = '\n#pragma GCC optimize("O0")\n#pragma clang optimize off\n'
    (folder / "obj/all.cpp").write_text(hot + harness.read_text() + unoptimised + slow)
    trace = f"-DVM_TRACE={int('--trace' in options)}"
    runtime = _runtime(tools, folder)
    tools.compile(folder, optimisation, trace, "-shared", "obj/all.cpp", runtime, "-o", LIBRARY)
    shutil.rmtree(folder / "obj")
    return folder / LIBRARY
