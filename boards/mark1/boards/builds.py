"""From a design and a board to a cached bitstream that meets its clock."""

import hashlib
import json
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mark1.spec import Design, Layout, cached_folder, design_to_toml
from mark1.spec.flash import ERASED
from mark1.spec.preset import RECORDING_ADDRESS

from . import toolchain
from .board import FpgaBoard
from .chips import BLOCK_RAMS
from .estimates import Estimate, estimate
from .floorplan import plan_floor
from .history import BUILDS, DESIGN, RECORD
from .pll import fastest_pll

if TYPE_CHECKING:
    from .flow import Flow

CROWDED_CELLS = 28_000
"""With more logic than this, nextpnr's default router slows to a crawl."""
FULL_RAM_SHARE = 0.7
_SMALLEST_ECP5_RAMS = 56
"""The placer sees the whole die, and the 12F's is the 25F's."""


@dataclass(frozen=True)
class Build:
    bitstream: Path
    timing_log: Path
    """nextpnr's log, with the critical path. The other tools' logs are beside it."""
    target_mhz: float
    clock_mhz: float
    fmax_mhz: float
    baud: int
    utilization: dict[str, dict[str, int]]
    """Each resource's `used` and `available`."""
    cached: bool = False


def build(
    design: Design,
    board: FpgaBoard,
    *,
    baud: int | None = None,
    announce: toolchain.Announce = lambda message: None,
) -> Build:
    """Make a bitstream of `design` for `board` that meets its clock, or find it in the cache.

    `baud` replaces the bridge's own rate, and `announce` is given each line of progress.
    """
    planned = estimate(design, board, baud=baud)
    planned.refuse_if_hopeless()
    announce(f"Elaborating design {design.name} for {board.name}")
    first = make_flow(planned, planned.clock_mhz, baud)
    digest = hashlib.sha256(first.digest().encode()).hexdigest()[:16]
    made: list[Path] = []

    def fill(folder: Path) -> None:
        made.append(folder)
        announce(f"Logs go to {folder}")
        record = _make(planned, first, baud, folder, announce)
        (folder / DESIGN).write_text(design_to_toml(design), encoding="utf-8")
        # The record is written last and renamed into place, as it is read without the lock.
        (folder / "record.part").write_text(json.dumps(record, indent=2, default=str))
        (folder / "record.part").replace(folder / RECORD)

    folder = cached_folder(f"{BUILDS}/{board.file_name}-{digest}", fill)
    record = json.loads((folder / RECORD).read_text())
    record = {field.name: record[field.name] for field in fields(Build)}
    paths = {field: folder / record[field] for field in ("bitstream", "timing_log")}
    return replace(Build(**record | paths), cached=not made)


def make_flow(planned: Estimate, most_mhz: float, baud: int | None = None) -> "Flow":
    """The flow for the fastest clock up to `most_mhz`."""
    from .flow import Flow
    from .platforms import oscillator_mhz

    board = planned.board
    pll = fastest_pll(board.chip.family, oscillator_mhz(board), most_mhz)
    device = _device(planned, round(pll.mhz * 1e6), board.bridge.baud_at(pll.mhz * 1e6, baud))
    full_of_rams = any(
        need.used > FULL_RAM_SHARE * max(need.available, _SMALLEST_ECP5_RAMS)
        for need in planned.needs
        if need.resource == BLOCK_RAMS
    )
    floorplan = plan_floor(Layout(planned.design, planned.geometry), board.chip)
    crowded = planned.needs[0].used > CROWDED_CELLS
    return Flow(device, board, pll, crowded=crowded, full_of_rams=full_of_rams, floorplan=floorplan)


def _device(planned: Estimate, clock_hz: int, baud: int) -> Any:
    from mark1.gateware import SerialDevice
    from mark1.gateware.standalone import Standalone

    design, geometry, board = planned.design, planned.geometry, planned.board
    if board.sensor and board.panel:
        pins = len(board.panel.sensor_pins.split())
        return Standalone(design, geometry, board.sensor, clock_hz=clock_hz, baud=baud, pins=pins)
    return SerialDevice(
        design,
        geometry,
        clock_hz=clock_hz,
        baud=baud,
        store=board.store,
        sdram=board.sdram,
        packed=board.packed,
        preset=board.preset,
    )


def _make(
    planned: Estimate, first: "Flow", baud: int | None, folder: Path, announce: toolchain.Announce
) -> dict[str, Any]:
    from .closure import close_timing

    toolchain.warm_tools(announce, first.tools)
    closed = close_timing(
        first, lambda mhz: make_flow(planned, mhz, baud), planned.check_routed, folder, announce
    )
    announce("Packing the bitstream")
    board, clock = planned.board, closed.flow.pll.mhz
    bitstream = closed.flow.pack(closed.folder, closed.seed)
    if board.preset and board.preset.is_played(planned.geometry):
        padded = bitstream.read_bytes().ljust(RECORDING_ADDRESS, bytes([ERASED]))
        bitstream.write_bytes(padded + board.preset.recording)
    result = Build(
        bitstream=bitstream.relative_to(folder),
        timing_log=closed.flow.route_log(closed.folder, closed.seed).relative_to(folder),
        target_mhz=first.pll.mhz,
        clock_mhz=clock,
        fmax_mhz=round(closed.fmax_mhz, 2),
        baud=board.bridge.baud_at(clock * 1e6, baud),
        utilization={
            need.resource: {"used": closed.used[need.resource], "available": need.available}
            for need in planned.needs
        },
    )
    return asdict(result) | {
        "usb_id": board.bridge.usb_id,
        "usb_names": board.bridge.products,
        "fingerprint": planned.design.fingerprint,
    }
