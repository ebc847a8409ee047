# amaranth: UnusedElaboratable=no
"""The UART, and the real driver, at the pins."""

import random
from dataclasses import replace

import cocotb
import pytest
from cocotb.queue import Queue
from cocotb.task import bridge, resume
from cocotb.triggers import SimTimeoutError, Timer, with_timeout

from mark1.driver import Board, Link
from mark1.gateware import SerialDevice
from mark1.gateware.link.uart import UartReceiver, UartTransmitter
from mark1.model import GoldenModel
from mark1.spec import DesignError, Geometry, Stencil, Tap
from tests.benches import (
    CLOCK_HZ,
    CLOCK_NS,
    bench_arguments,
    receive,
    run_bench,
    send,
    start,
    uart_receive,
    uart_send,
)
from tests.designs import TINY, random_samples
from tests.lines import short_run

# The fewest clocks a bit, 3 Mbaud from 25 MHz, and an awkward fraction.
BAUDS = [int(CLOCK_HZ / clocks) for clocks in (8, 25 / 3, 14.7)]
FASTEST = BAUDS[0]
HARD_BYTES = bytes([0x00, 0xFF, 0x55, 0xAA, 0x80, 0x7F, 0x01, 0x00, 0x00])


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def receives(dut):
    baud = bench_arguments()["baud"]
    await start(dut, rx=1, bytes_ready=0)
    bit_ns = 1e9 / baud

    async def expect(data, disturbance):
        receiver = cocotb.start_soon(receive(dut, "bytes", len(data), stall=0))
        await disturbance
        assert bytes(await with_timeout(receiver, round(3 * bit_ns), "ns")) == data

    for error in (-0.025, 0, 0.025):
        data = HARD_BYTES + random.randbytes(120)
        await expect(data, uart_send(dut.rx, data, baud * (1 + error)))

    async def hold(level, ns):
        dut.rx.value = level
        await Timer(round(ns * 1000), "ps")

    async def glitches_then_a_byte():
        for low_ns in (3, CLOCK_NS, 2 * CLOCK_NS, 0.3 * bit_ns, 25 * bit_ns):  # the last is a break
            await hold(0, low_ns)
            await hold(1, 12 * bit_ns)
        await uart_send(dut.rx, b"\x42", baud)

    await expect(b"\x42", glitches_then_a_byte())

    async def spiked(byte, where):
        for bit in (0, *(byte >> n & 1 for n in range(8)), 1):
            await hold(bit, where * bit_ns)
            await hold(1 - bit, 0.9 * CLOCK_NS)
            await hold(bit, (1 - where) * bit_ns - 0.9 * CLOCK_NS)

    for tenth in range(3, 8):
        await expect(b"\x6c", spiked(0x6C, tenth / 10))


@pytest.mark.parametrize("baud", BAUDS)
def test_the_receiver_bears_baud_error_and_glitches(baud, tmp_path):
    run_bench(UartReceiver(clock_hz=CLOCK_HZ, baud=baud), receives, tmp_path, baud=baud)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def transmits(dut):
    baud = bench_arguments()["baud"]
    await start(dut, bytes_valid=0)
    data = HARD_BYTES + random.randbytes(91)
    cocotb.start_soon(send(dut, "bytes", data, stall=0))
    ends = []
    for byte in data:
        assert await uart_receive(dut.tx, baud) == byte
        ends.append(cocotb.simtime.get_sim_time("sec"))
    assert 10 * (len(data) - 1) / (ends[-1] - ends[0]) == pytest.approx(baud, rel=0.002)


def test_the_transmitter_fills_the_line(tmp_path):
    baud = BAUDS[1]
    run_bench(UartTransmitter(clock_hz=CLOCK_HZ, baud=baud), transmits, tmp_path, baud=baud)


def test_a_baud_rate_too_near_the_clock_is_refused():
    with pytest.raises(DesignError, match="baud must be from 1 to 1500000"):
        UartReceiver(clock_hz=12e6, baud=3_000_000)


class Pins:
    """A byte stream on the simulated pins, for a driver in its own thread."""

    def __init__(self, dut, baud):
        self._to_send, self._frames = Queue(), Queue()
        cocotb.start_soon(self._send(dut.rx, baud))
        cocotb.start_soon(self._listen(dut.tx, baud))

    async def _send(self, pin, baud):
        while True:
            await uart_send(pin, await self._to_send.get(), baud)

    async def _listen(self, pin, baud):
        heard = b""
        while True:
            heard += bytes([await uart_receive(pin, baud)])
            if heard.endswith(b"\0"):
                self._frames.put_nowait(heard)
                heard = b""

    @resume
    async def write(self, data):
        self._to_send.put_nowait(data)

    @resume
    async def read(self):
        try:
            return await with_timeout(self._frames.get(), 200, "us")
        except SimTimeoutError:
            return b""


@cocotb.test(timeout_time=3, timeout_unit="ms")
async def trains_through_the_pins(dut):
    await start(dut, rx=1)
    pins = Pins(dut, FASTEST * 1.02)
    found = await bridge(lambda: short_run(Board(Link(pins), TINY)))()
    assert found == short_run(GoldenModel(TINY))


def test_the_driver_trains_through_the_pins(tmp_path):
    device = SerialDevice(TINY, Geometry(), clock_hz=CLOCK_HZ, baud=FASTEST)
    run_bench(device, trains_through_the_pins, tmp_path)


SLOWER_THAN_THE_LINE = replace(
    TINY, wiring=None, cells=(4, 3), stencils=(Stencil((Tap(0, 0, 1),), 0),) * 30
)


@cocotb.test(timeout_time=30, timeout_unit="ms")
async def recovers_from_overruns(dut):
    await start(dut, rx=1)
    pins, design = Pins(dut, FASTEST), SLOWER_THAN_THE_LINE
    samples = random_samples(design, 90)

    def run():
        board = Board(Link(pins), design)
        return board.learn(*samples), board.link.errors

    answers, errors = await bridge(run)()
    assert (answers.leads == GoldenModel(design).learn(*samples).leads).all()
    assert errors > 0


@pytest.mark.slow
def test_a_device_that_is_slower_than_its_line_loses_no_sample(tmp_path):
    device = SerialDevice(SLOWER_THAN_THE_LINE, Geometry(words=3), clock_hz=CLOCK_HZ, baud=FASTEST)
    run_bench(device, recovers_from_overruns, tmp_path)
