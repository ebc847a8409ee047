"""What a connected board may hold: the stock builds, and those made on this machine."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mark1.spec import STOCK_NAMES, Design, Mark1Error, cache_root, read_design, stock_design

from .catalog import BOARDS

BUILDS = "builds"
RECORD = "build.json"
DESIGN = "design.toml"

USB_IDS = tuple(sorted({board.bridge.usb_id for board in BOARDS.values() if board.bridge.usb_id}))
"""The (vendor, product) of the stock boards' USB bridges."""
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


def known_usb_ids() -> tuple[tuple[int, int], ...]:
    built = [(usb_id[0], usb_id[1]) for usb_id in _recorded("usb_id") if usb_id]
    return tuple(dict.fromkeys([*USB_IDS, *built]))
