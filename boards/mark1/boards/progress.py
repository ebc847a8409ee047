"""Say how far a long run of Yosys or nextpnr has come, from its log."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .toolchain import Announce

REPORT_SECONDS = 30

_OVERUSED = re.compile(r"^Info: +iter=(\d+) wires=\d+ overused=(\d+)", re.M)
_CONNECTIONS = re.compile(r"^Info: Routing (\d+) arcs", re.M)
_UNROUTED = re.compile(r"^Info: +\d+ \|.*\|.*\| +(\d+)\|", re.M)


def describe(log: str) -> str:
    """The step that a tool is at, given its log so far."""
    # The second router makes every connection in each pass, until no two share a wire.
    if passes := _OVERUSED.findall(log):
        return f"routing, {int(passes[-1][1]):,} wires still shared after pass {passes[-1][0]}"
    if "Running router2" in log:
        return "routing, first pass"
    if connections := _CONNECTIONS.search(log):
        total = int(connections[1])
        unrouted = [total, *map(int, _UNROUTED.findall(log))][-1]
        return f"routing, {max(0, total - unrouted):,} of {total:,} connections"
    if "placer for refinement" in log:
        return "refining the placement"
    return "placing" if "Device utilisation" in log else "mapping the logic"


@contextmanager
def reporting(log: Path, announce: Announce) -> Iterator[None]:
    """Announce the progress in `log` every REPORT_SECONDS, until the block ends."""
    finished, start = threading.Event(), time.monotonic()

    def report() -> None:
        while not finished.wait(REPORT_SECONDS):
            minutes, seconds = divmod(round(time.monotonic() - start), 60)
            text = log.read_text(errors="replace") if log.exists() else ""
            announce(f"  {minutes}:{seconds:02} {describe(text)}")

    thread = threading.Thread(target=report)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
