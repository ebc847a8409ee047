"""`python -m bench [SECTION ...]` measures, and rewrites those sections of docs/benchmarks.md."""

import argparse
import os
import re
import sys
import time
from importlib import import_module
from pathlib import Path

SECTIONS = (
    *("boards", "store", "host", "link", "processor", "tables"),
    *("sounds", "signals", "adapting", "standalone", "wiring", "feedback"),
)
"""Modules here whose `measure()` gives Markdown, in the page's order."""

PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"
INTRODUCTION = """\
# Benchmarks

`make bench` writes this page, which takes well over an hour, and `python -m bench SECTION`
rewrites one section. MNIST comes from `$MARK1_DATA/mnist` if that is set, and is downloaded
otherwise.

Nothing here was measured on a physical board, and energy was not measured. A rate on a chip is a
clock that closed timing, divided by the cycles that the simulated gateware counted.
"""
_MARKER = re.compile(r"^<!-- python -m bench (\w+) -->\n", re.MULTILINE)


def replace_section(page: str, name: str, text: str) -> str:
    _, *parts = _MARKER.split(page)
    sections = dict(zip(parts[::2], parts[1::2], strict=True)) | {name: text}
    return INTRODUCTION + "".join(
        f"\n<!-- python -m bench {name} -->\n\n{sections[name].strip()}\n"
        for name in SECTIONS
        if name in sections
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    names = parser.parse_args().sections or SECTIONS
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}: choose from {', '.join(SECTIONS)}")
    # Before numpy loads, so that both sides of every comparison get one thread.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    for name in names:
        started = time.monotonic()
        text = import_module(f"bench.{name}").measure()
        page = PAGE.read_text("utf-8") if PAGE.exists() else ""
        PAGE.parent.mkdir(exist_ok=True)
        PAGE.write_text(replace_section(page, name, text), "utf-8")
        print(f"{name}: {time.monotonic() - started:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
