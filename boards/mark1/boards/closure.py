"""Closing timing: other placements first, then lower clocks."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mark1.spec import Mark1Error

from .flow import Flow
from .progress import reporting
from .toolchain import Announce

SEEDS = 3
"""Placements to try at one clock."""
NEAR_MISS = 0.94
"""Other placements are tried only if one reaches this share of the clock; they seldom gain more."""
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
        for seed in range(1, SEEDS + 1):
            announce(f"Placing and routing for {clock:g} MHz, try {seed} of {SEEDS}")
            with reporting(Flow.route_log(folder, seed), announce):
                routing = flow.route(folder, seed)
            check_fit(routing.used)
            if routing.error:
                routing.error.add_note("If the chip is nearly full, lower the design's stencils.")
                raise routing.error
            if routing.fmax_mhz >= clock:
                return Closed(flow, folder, seed, routing.fmax_mhz, routing.used)
            announce(f"Timing missed: that placement reaches only {routing.fmax_mhz:.1f} MHz")
            best = max(best, routing.fmax_mhz)
            if best < NEAR_MISS * clock:
                break
        if attempt < CLOCKS:
            flow = flow_up_to(BACK_OFF * best)
            announce(f"Lowering the clock to {flow.pll.mhz:g} MHz")
    raise Mark1Error(
        f"timing did not close even at {clock:g} MHz, so there is no bitstream: lower the "
        f"design's stencils or their taps. The critical paths are in {folder}"
    )
