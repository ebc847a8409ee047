"""The UART top under a line model that we did not write: that of cocotbext-uart."""

import logging
import struct

import cocotb
import pytest
from cocotb.triggers import Timer
from cocotbext.uart import UartSink, UartSource

from mark1.driver.frames import ReplyParser, frame
from mark1.driver.packing import pack_samples, unpack_answers
from mark1.driver.requests import read_requests
from mark1.gateware import SerialDevice
from mark1.model import GoldenModel
from mark1.spec import Geometry, Register
from mark1.spec.protocol import REPLY_HEADER_BYTES, Kind, Status
from tests.benches import CLOCK_HZ, bench_arguments, run_bench, start
from tests.designs import TINY, random_samples

BAUD = 10_000_000


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def learns_over_the_line(dut):
    logging.getLogger("cocotb.top").setLevel(logging.WARNING)
    await start(dut, rx=1)
    baud = 1e9 / bench_arguments()["bit_ns"]
    source, sink = UartSource(dut.rx, baud=baud), UartSink(dut.tx, baud=baud)
    await Timer(1, "us")

    pictures, labels = random_samples(TINY, 5)
    [read] = read_requests(Register.SAMPLES, 1)
    bodies = [
        (Kind.SAMPLE, row.tobytes()) for row in pack_samples(TINY, pictures, labels, learn=True)
    ]
    frames = [
        frame(struct.pack("<BH", opcode, sequence) + payload)
        for sequence, (opcode, payload) in enumerate([*bodies, read])
    ]
    damaged = frames[1][:5] + bytes([frames[1][5] ^ 0x10]) + frames[1][6:]
    opening = frame(struct.pack("<BH", Kind.OPEN, 77))
    await source.write(b"".join([opening, frames[0], damaged, *frames[1:]]))

    parser, replies = ReplyParser(), []
    while len(replies) < 1 + len(frames):
        replies += parser.feed(bytes(await sink.read()))
    assert [reply[0] for reply in replies] == [Status.OPENED, *[Status.ANSWER] * 5, Status.DONE]
    *answers, count = (reply[REPLY_HEADER_BYTES:] for reply in replies[1:])
    expected = GoldenModel(TINY).learn(pictures, labels)
    for found, wanted in zip(unpack_answers(TINY, b"".join(answers)), expected, strict=True):
        assert found.tolist() == wanted.tolist()
    assert count == struct.pack("<I", 5)


@pytest.mark.parametrize("bit_ns", [98, 102], ids=["2% fast", "2% slow"])
def test_the_device_learns_over_another_uart(bit_ns, tmp_path):
    device = SerialDevice(TINY, Geometry(), clock_hz=CLOCK_HZ, baud=BAUD)
    run_bench(device, learns_over_the_line, tmp_path, bit_ns=bit_ns)
