"""Framing in the gateware against the `cobs` and `zlib` libraries, with random stalls."""

import random
from dataclasses import replace

import cocotb

from mark1.driver.frames import frame
from mark1.gateware.link.frames import FrameReceiver, FrameSender
from mark1.spec.protocol import Kind, request_lengths
from tests.benches import receive, run_bench, send, start
from tests.designs import TINY

LONG_SAMPLES = replace(TINY, retina=(60, 5), s_bits=8)


def random_body(size):
    zeros = random.choice([0, 0.02, 0.5, 1])
    return bytes(0 if random.random() < zeros else random.randrange(1, 256) for _ in range(size))


def with_last(bodies):
    return [byte | (at == len(body)) << 8 for body in bodies for at, byte in enumerate(body, 1)]


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def passes_only_sound_requests(dut):
    await start(dut, rx_valid=0, requests_ready=0)
    lengths = request_lengths(LONG_SAMPLES)
    opcodes = [*lengths, *[Kind.SAMPLE] * 8]
    bodies = [bytes([opcode]) + random_body(lengths[opcode] - 1) for opcode in opcodes]
    line = b""
    for body in bodies:
        sound = frame(body)
        damaged = sound[:-2] + bytes([sound[-2] % 255 + 1, 0])
        line += random.choice([b"", b"\0", damaged, frame(body[:-1]), frame(body + b"\0")]) + sound
    cocotb.start_soon(send(dut, "rx", line, stall=0.1))
    expected = with_last(bodies)
    assert await receive(dut, "requests", len(expected), stall=0.5) == expected


def test_the_receiver_passes_only_sound_requests(tmp_path):
    run_bench(FrameReceiver(LONG_SAMPLES), passes_only_sound_requests, tmp_path)


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def frames_replies(dut):
    await start(dut, replies_valid=0, tx_ready=0)
    for stall in (0, 0.7):
        bodies = [random_body(size) for size in (1, 133, 133, 133, 133, *range(2, 16))]
        cocotb.start_soon(send(dut, "replies", with_last(bodies), stall=0.7 - stall))
        expected = b"".join(map(frame, bodies))
        assert bytes(await receive(dut, "tx", len(expected), stall)) == expected


def test_the_sender_frames_as_the_libraries_do(tmp_path):
    run_bench(FrameSender(), frames_replies, tmp_path)
