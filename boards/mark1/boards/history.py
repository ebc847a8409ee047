"""What a connected board may hold: the stock builds, and those made on this machine."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mark1.spec import STOCK_NAMES, Design, Mark1Error, cache_root, read_design, stock_design

from .bridges import FACTORY_NAMES, Bridge
from .catalog import BOARDS

BUILDS = "builds"
RECORD = "build.json"
DESIGN = "design.toml"

BAUDS = tuple(sorted({board.bridge.baud for board in BOARDS.values()}, reverse=True))


def _is_readable(record: Path) -> bool:
    try:
        json.loads(record.read_text())
        read_design(record.with_name(DESIGN))
    except (OSError, ValueError, Mark1Error):
        return False
    return True


def _records() -> list[Path]:
    """Each cached build's record, the newest first. A damaged one is passed over."""
    found = filter(_is_readable, cache_root().glob(f"{BUILDS}/*/{RECORD}"))
    return sorted(found, key=lambda record: -record.stat().st_mtime)


def _recorded(field: str) -> list[Any]:
    return [json.loads(record.read_text())[field] for record in _records()]


def known_designs() -> Iterator[Design]:
    yield from map(stock_design, STOCK_NAMES)
    yield from (read_design(record.with_name(DESIGN)) for record in _records())


def known_bauds() -> tuple[int, ...]:
    return tuple(dict.fromkeys([*_recorded("baud"), *BAUDS]))


def known_bridges() -> list[Bridge]:
    """What `--on board` looks for. A factory name counts once such a board has been built for."""
    stock = [
        board.bridge.named(*(name for name in board.bridge.products if name not in FACTORY_NAMES))
        for board in BOARDS.values()
        if board.bridge.usb_id
    ]
    built = []
    for record in (json.loads(record.read_text()) for record in _records()):
        usb_id = record["usb_id"] and tuple(record["usb_id"])
        # A record from mark1 0.1 has no names, and must not stand for every FTDI device.
        if usb_id and ("usb_names" in record or all(usb_id != b.usb_id for b in stock)):
            built.append(Bridge(usb_id, record["baud"]).named(*record.get("usb_names", ())))
    return list(dict.fromkeys([*stock, *built]))


def known_usb_ids() -> tuple[tuple[int, int], ...]:
    return tuple(dict.fromkeys(bridge.usb_id for bridge in known_bridges() if bridge.usb_id))
