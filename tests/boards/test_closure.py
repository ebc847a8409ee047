from threading import Barrier
from types import SimpleNamespace

import pytest

from mark1.boards.chips import CELLS
from mark1.boards.closure import close_timing
from mark1.boards.flow import Routing
from mark1.boards.toolchain import ToolError
from mark1.spec import Mark1Error


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 1)


def close(routings, folder, said, cells=30_000):
    """Close timing from 50 MHz, where each placement gives the next of `routings`."""
    results = iter(r if isinstance(r, Routing) else Routing({CELLS: cells}, r) for r in routings)

    def flow(mhz):
        return SimpleNamespace(
            pll=SimpleNamespace(mhz=int(mhz)),
            synthesise=lambda folder: None,
            route=lambda folder, seed, announce: next(results),
        )

    return close_timing(flow(50), flow, lambda used: None, folder, said.append)


@pytest.mark.parametrize(
    ("fmaxes", "clock", "seed"),
    [([50], 50, 1), ([49, 48, 51], 50, 3), ([49, 48, 49.9, 49], 48, 1), ([30, 28.5, 31], 29, 2)],
)
def test_a_near_miss_gets_other_placements_and_a_far_one_a_lower_clock(
    fmaxes, clock, seed, tmp_path
):
    said = []
    closed = close(fmaxes, tmp_path, said)
    assert (closed.flow.pll.mhz, closed.seed, closed.fmax_mhz) == (clock, seed, fmaxes[-1])
    assert sum("missed" in line for line in said) == len(fmaxes) - 1
    assert (f"Lowering the clock to {clock} MHz" in said) == (clock < 50)


@pytest.mark.parametrize(
    ("fmaxes", "clock", "seed"),
    [([43, 49, 45, 47, 51], 50, 5), ([49] * 8 + [48], 48, 1), ([40, 39], 39, 1)],
)
def test_a_small_design_gets_more_placements_after_a_wider_miss(fmaxes, clock, seed, tmp_path):
    closed = close(fmaxes, tmp_path, [], cells=5_000)
    assert (closed.flow.pll.mhz, closed.seed) == (clock, seed)


def test_more_cores_try_placements_at_once_and_keep_the_same_one(tmp_path, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 3)
    fmaxes, together, said = {1: 49, 2: 48, 3: 51, 4: 55}, Barrier(3), []

    def route(folder, seed, announce):
        if seed > 1:
            together.wait(timeout=60)
        return Routing({CELLS: 5_000}, fmaxes[seed])

    flow = SimpleNamespace(pll=SimpleNamespace(mhz=50), synthesise=lambda _: None, route=route)
    closed = close_timing(flow, pytest.fail, lambda used: None, tmp_path, said.append)
    assert (closed.seed, closed.fmax_mhz) == (3, 51) and "tries 2 to 4" in said[3]


def test_timing_that_never_closes_is_an_error(tmp_path):
    with pytest.raises(Mark1Error, match="there is no bitstream"):
        close([40, 32, 25, 20], tmp_path, [])


def test_a_failure_to_route_is_passed_on(tmp_path):
    with pytest.raises(ToolError, match="no room"):
        close([Routing({}, error=ToolError("no room"))], tmp_path, [])
