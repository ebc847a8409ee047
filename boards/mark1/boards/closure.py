"""Closing timing: other placements first, then lower clocks."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mark1.spec import Mark1Error

from .chips import CELLS
from .flow import Flow, Routing
from .progress import reporting
from .toolchain import Announce


class Retries(NamedTuple):
    seeds: int
    """Placements to try at one clock."""
    near_miss: float
    """Others are tried only if one reaches this share of the clock."""


SMALL_CELLS = 8_000
"""So little logic is placed and routed in about a minute."""
SMALL_RETRIES = Retries(8, 0.82)
"""Placements of one design on a full UP5K have ranged from 44 to 53 MHz."""
LARGE_RETRIES = Retries(3, 0.94)
BACK_OFF = 0.98
CLOCKS = 4


@dataclass(frozen=True)
class Closed:
    flow: Flow
    folder: Path
    seed: int
    fmax_mhz: float
    used: dict[str, int]


def close_timing(
    flow: Flow,
    flow_up_to: Callable[[float], Flow],
    check_fit: Callable[[dict[str, int]], None],
    root: Path,
    announce: Announce,
) -> Closed:
    """Route `flow`, or a slower one, under `root`. `check_fit` raises if a count is too high."""
    for attempt in range(1, CLOCKS + 1):
        clock = flow.pll.mhz
        folder = root / f"{clock:g}MHz"
        announce(f"Synthesising for {clock:g} MHz")
        with reporting(Flow.synthesis_log(folder), announce):
            flow.synthesise(folder)
        best = 0.0
        for seed, routing in enumerate(_placements(flow, folder, announce), 1):
            check_fit(routing.used)
            if routing.error:
                routing.error.add_note("If the chip is nearly full, lower the design's stencils.")
                raise routing.error
            if routing.fmax_mhz >= clock:
                return Closed(flow, folder, seed, routing.fmax_mhz, routing.used)
            announce(f"Timing missed: that placement reaches only {routing.fmax_mhz:.1f} MHz")
            best = max(best, routing.fmax_mhz)
            if best < _retries(routing).near_miss * clock:
                break
        if attempt < CLOCKS:
            flow = flow_up_to(BACK_OFF * best)
            announce(f"Lowering the clock to {flow.pll.mhz:g} MHz")
    raise Mark1Error(
        f"timing did not close even at {clock:g} MHz, so there is no bitstream: lower the "
        f"design's stencils or their taps. The critical paths are in {folder}"
    )


def _retries(routing: Routing) -> Retries:
    return SMALL_RETRIES if routing.used[CELLS] <= SMALL_CELLS else LARGE_RETRIES


def _placements(flow: Flow, folder: Path, announce: Announce) -> Iterator[Routing]:
    """In the order of their seeds, so that the bitstream does not depend on the number of cores."""
    one = partial(flow.route, folder, announce=announce)

    def route(seeds: range) -> list[Routing]:
        tries = f"tries {seeds[0]} to {seeds[-1]}" if seeds[1:] else f"try {seeds[0]}"
        announce(f"Placing and routing for {flow.pll.mhz:g} MHz, {tries}")
        with reporting(Flow.route_log(folder, seeds[0]), announce), ThreadPoolExecutor() as pool:
            others = pool.map(one, seeds[1:])
            return [one(seeds[0]), *others]

    yield (first := route(range(1, 2))[0])
    retries = _retries(first)
    # A large design would take gigabytes for each.
    at_once = (os.cpu_count() or 1) if retries is SMALL_RETRIES else 1
    others = range(2, retries.seeds + 1)
    for at in range(0, len(others), at_once):
        yield from route(others[at : at + at_once])
