"""cocotb benches on Icarus: run one from pytest, and drive streams, the bus and a UART in it."""

import os
import pickle
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from unittest.mock import patch
from xml.etree import ElementTree

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge, Timer
from cocotb_tools.runner import get_runner

from mark1.gateware import to_verilog
from mark1.sim.toolchain import tool_environment

CLOCK_NS = 10
CLOCK_HZ = 1e9 / CLOCK_NS
_ARGUMENTS = "MARK1_BENCH_ARGUMENTS"


def run_bench(component: Any, bench: Any, folder: Path, **arguments: object) -> None:
    """Run one `@cocotb.test()` on a component, or on Verilog text whose top module is `top`.

    The bench gets `arguments` from `bench_arguments()`. Its failure is raised here.
    """
    verilog = component if isinstance(component, str) else to_verilog(component, "top")
    (folder / "top.v").write_text(f"`timescale 1ns / 1ps\n{verilog}")
    (folder / "arguments").write_bytes(pickle.dumps(arguments))
    results, log = folder / "results.xml", folder / "bench.log"
    with patch.dict(os.environ, tool_environment("iverilog")):
        # Without this the runner would exit on a failure, and lose its message.
        os.environ.pop("PYTEST_CURRENT_TEST", None)
        runner = get_runner("icarus")
        runner.build(sources=[folder / "top.v"], hdl_toplevel="top", build_dir=folder, always=True)
        runner.test(
            test_module=bench.module,
            test_filter=rf"\.{bench.name}$",
            hdl_toplevel="top",
            build_dir=folder,
            seed=1,
            extra_env={_ARGUMENTS: str(folder / "arguments"), "COCOTB_REWRITE_ASSERTION_FILES": ""},
            results_xml=str(results),
            log_file=log,
        )
    cases = ElementTree.parse(results).findall(".//testcase") if results.exists() else []
    if len(cases) != 1 or any(cases[0].find(tag) is not None for tag in ("failure", "error")):
        raise AssertionError(log.read_text())


def bench_arguments() -> dict[str, Any]:
    return dict(pickle.loads(Path(os.environ[_ARGUMENTS]).read_bytes()))


async def start(dut: Any, **inputs: int) -> None:
    """Start the clock, set the named inputs, and reset for one cycle."""
    for name, value in inputs.items():
        getattr(dut, name).value = value
    dut.rst.value = 1
    Clock(dut.clk, CLOCK_NS, "ns", impl="gpi").start(start_high=False)
    await RisingEdge(dut.clk)
    dut.rst.value = 0


async def _stall(dut: Any, chance: float) -> None:
    """Mostly short stalls, and now and then one that is long enough to fill every buffer."""
    while random.random() < chance:
        await ClockCycles(dut.clk, 60 if random.random() < 0.03 else 1)


async def _edge_with(dut: Any, signal: Any) -> None:
    """Wait for the next clock edge at which `signal` is high."""
    await RisingEdge(dut.clk)
    while not signal.value:
        await RisingEdge(signal)
        await RisingEdge(dut.clk)


async def send(dut: Any, stream: str, items: Iterable[int], stall: float = 0.3) -> None:
    valid, ready, payload = (getattr(dut, f"{stream}_{n}") for n in ("valid", "ready", "payload"))
    for item in items:
        await _stall(dut, stall)
        valid.value, payload.value = 1, item
        await _edge_with(dut, ready)
        valid.value, payload.value = 0, random.getrandbits(len(payload))


async def receive(dut: Any, stream: str, count: int, stall: float = 0.3) -> list[int]:
    valid, ready, payload = (getattr(dut, f"{stream}_{n}") for n in ("valid", "ready", "payload"))
    items = []
    for _ in range(count):
        await _stall(dut, stall)
        ready.value = 1
        await _edge_with(dut, valid)
        items.append(int(payload.value))
        ready.value = 0
    return items


async def pulse(dut: Any, signal: Any) -> None:
    signal.value = 1
    await RisingEdge(dut.clk)
    signal.value = 0


async def bus_access(dut: Any, address: int, data: int | None = None) -> int:
    """Write `data`, or read a signed word."""
    dut.bus_address.value, dut.bus_write.value = int(address), data is not None
    dut.bus_write_data.value, dut.bus_valid.value = int(data or 0) % 2**32, 1
    await _edge_with(dut, dut.bus_ready)
    dut.bus_valid.value = 0
    return int(dut.bus_read_data.value.to_signed()) if data is None else 0


async def uart_send(pin: Any, data: bytes, baud: float) -> None:
    """Send bytes back to back."""
    for byte in data:
        for bit in (0, *(byte >> n & 1 for n in range(8)), 1):
            pin.value = bit
            await Timer(round(1e12 / baud), "ps")


async def uart_receive(pin: Any, baud: float) -> int:
    await FallingEdge(pin)
    await Timer(round(0.5e12 / baud), "ps")
    bits = []
    for _ in range(9):
        await Timer(round(1e12 / baud), "ps")
        bits.append(int(pin.value))
    if not bits.pop():
        raise AssertionError("a byte came without its stop bit")
    return sum(bit << n for n, bit in enumerate(bits))
