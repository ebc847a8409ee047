"""What a connected board may hold: the stock builds, and those made on this machine."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from mark1.spec import STOCK_NAMES, Design, Mark1Error, cache_root, read_design, stock_design

from .bridges import FACTORY_NAMES, Bridge
from .catalog import BOARDS

BUILDS = "builds"
RECORD = "build.json"
DESIGN = "design.toml"

BAUDS = tuple(sorted({board.bridge.baud for board in BOARDS.values()}, reverse=True))


def _records() -> list[tuple[Path, dict[str, Any]]]:
    """Each cached build's design file and record, the newest first, but for damaged ones."""
    found = []
    for path in cache_root().glob(f"{BUILDS}/*/{RECORD}"):
        with suppress(OSError, ValueError):
            design = path.with_name(DESIGN)
            found.append((design.stat().st_mtime, design, json.loads(path.read_text())))
    return [(design, record) for _, design, record in sorted(found, reverse=True)]


def _built_designs(fingerprint: int) -> Iterator[Design]:
    for path, record in _records():
        # Reading a design is slow. A record with no fingerprint leaves no other way.
        if record.get("fingerprint", fingerprint) == fingerprint:
            with suppress(Mark1Error):
                yield read_design(path)


def known_design(fingerprint: int) -> Design | None:
    """The stock design, or else the newest that was built on this machine, with that hash."""
    designs = chain(map(stock_design, STOCK_NAMES), _built_designs(fingerprint))
    return next((design for design in designs if design.fingerprint == fingerprint), None)


def known_bauds() -> tuple[int, ...]:
    return tuple(dict.fromkeys([*(record["baud"] for _, record in _records()), *BAUDS]))


def known_bridges() -> list[Bridge]:
    """What `--on board` looks for. A factory name counts once such a board has been built for."""
    stock = [
        board.bridge.named(*(name for name in board.bridge.products if name not in FACTORY_NAMES))
        for board in BOARDS.values()
        if board.bridge.usb_id
    ]
    built = []
    for _, record in _records():
        usb_id = record["usb_id"] and tuple(record["usb_id"])
        # A record from mark1 0.1 has no names, and must not stand for every FTDI device.
        if usb_id and ("usb_names" in record or all(usb_id != b.usb_id for b in stock)):
            built.append(Bridge(usb_id, record["baud"]).named(*record.get("usb_names", ())))
    return list(dict.fromkeys([*stock, *built]))
