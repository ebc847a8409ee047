"""Say how far a long run of Yosys or nextpnr has come, from its log."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .toolchain import Announce

REPORT_SECONDS = 30

_CONNECTIONS = re.compile(r"^Info: Routing (\d+) arcs", re.M)
_UNROUTED = re.compile(r"^Info: +\d+ \|.*\|.*\| +(\d+)\|", re.M)


def describe(log: str) -> str:
    """The step that a tool is at, given its log so far."""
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
