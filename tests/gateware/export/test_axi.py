"""The exported file under bus models that we did not write: those of cocotbext-axi."""

import itertools
import logging
import random

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import (
    AxiLiteBus,
    AxiLiteMaster,
    AxiResp,
    AxiStreamBus,
    AxiStreamSink,
    AxiStreamSource,
)

from mark1.driver.packing import pack_samples, unpack_answers
from mark1.export import export
from mark1.gateware.export.register_map import DROPPED, SEND_WEIGHTS
from mark1.learn import load_model
from mark1.model import GoldenModel
from mark1.spec import Register, Rule, Settings
from mark1.spec.packets import answer_bytes
from mark1.spec.registers import weight_address
from tests.benches import CLOCK_NS, bench_arguments, run_bench
from tests.designs import TINY, random_samples
from tests.runs import TRAIN, mark1


def _pauses():
    while True:
        yield from itertools.repeat(random.random() < 0.4, random.choice([1, 1, 1, 2, 3, 12]))


class Buses:
    def __init__(self, dut):
        logging.getLogger("cocotb.top").setLevel(logging.WARNING)
        self._dut, dut.send_weights.value, dut.aresetn.value = dut, 0, 0
        Clock(dut.aclk, CLOCK_NS, "ns", impl="gpi").start(start_high=False)
        clocking = {"clock": dut.aclk, "reset": dut.aresetn, "reset_active_level": False}
        self.samples = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), **clocking)
        self.answers = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), **clocking)
        self.weights_out = AxiStreamSink(
            AxiStreamBus.from_prefix(dut, "m_axis_weights"), **clocking
        )
        self._streams = [self.samples, self.answers, self.weights_out]
        if hasattr(dut, "s_axis_weights_tdata"):
            bus = AxiStreamBus.from_prefix(dut, "s_axis_weights")
            self.weights_in = AxiStreamSource(bus, **clocking)
            self._streams.append(self.weights_in)
        self.lite = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi"), **clocking)
        write, read = self.lite.write_if, self.lite.read_if
        channels = (
            write.aw_channel,
            write.w_channel,
            write.b_channel,
            read.ar_channel,
            read.r_channel,
        )
        for channel in (*self._streams, *channels):
            channel.set_pause_generator(_pauses())

    async def reset(self, cycles=2):
        self._dut.aresetn.value = 0
        for stream in self._streams:
            stream.clear()
        await ClockCycles(self._dut.aclk, cycles)
        self._dut.aresetn.value = 1

    def send(self, pictures, labels):
        for packet in pack_samples(TINY, pictures, labels, learn=True):
            self.samples.send_nowait(packet.tobytes())

    async def expect(self, expected):
        beats = [(await self.answers.recv()).tdata for _ in expected.classes]
        found = unpack_answers(TINY, b"".join(beat[: answer_bytes(TINY)] for beat in beats))
        assert np.array_equal(found, expected)

    async def weights(self):
        await self.lite.write_dword(SEND_WEIGHTS.offset, 1)
        packet = await self.weights_out.recv()
        return np.frombuffer(packet.tdata, np.int8).reshape(TINY.r_units, -1).T


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def learns_under_back_pressure_and_resets(dut):
    buses = Buses(dut)
    for seed in range(5):
        await buses.reset(1 + seed % 2)
        model, samples = GoldenModel(TINY), random_samples(TINY, 6, seed)
        buses.send(*samples)
        await buses.expect(model.learn(*samples))
        assert await buses.lite.read_dwords(0, 3) == [
            6,
            model.counters().mistakes,
            model.counters().corrections,
        ]
        # The next reset comes in the middle of samples, a write, a read and a packet of weights.
        buses.send(*samples)
        buses.lite.init_write(4 * Register.MARGIN, bytes(4))
        buses.lite.init_read(4 * weight_address(TINY, 1), 16)
        if seed % 2:
            buses.weights_in.send_nowait(bytes([3] * 69))
        await ClockCycles(dut.aclk, random.randrange(5, 150))

    await buses.reset()
    model, weights = GoldenModel(TINY), np.random.default_rng(0).integers(-8, 8, (23, 3))
    model.write_weights(weights)
    await buses.weights_in.send(weights.T.astype(np.int8).tobytes())
    await buses.weights_in.wait()
    model.configure(Settings(rule=Rule.ROSENBLATT, step=3, margin=5))
    await buses.lite.write_dwords(4 * Register.RULE, [Rule.ROSENBLATT.code, 3, 5])
    assert (await buses.lite.write(4 * Register.STEP, b"\1")).resp == AxiResp.SLVERR
    pictures, labels = random_samples(TINY, 12)
    for sample, length in enumerate([1, 4, 6, 10, 40, 2] * 2):
        buses.samples.send_nowait(bytes([0x81] * length))
        buses.send(pictures[sample : sample + 1], labels[sample : sample + 1])
    await buses.expect(model.learn(pictures, labels))
    assert await buses.lite.read_dword(DROPPED.offset) == 12
    assert (await buses.weights() == model.read_weights()).all()
    column = await buses.lite.read(4 * weight_address(TINY, 2), 4 * len(weights))
    assert (np.frombuffer(column.data, "<i4") == model.read_weights()[:, 2]).all()


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def stays_as_it_was_trained(dut):
    buses, model, samples = Buses(dut), GoldenModel(TINY), random_samples(TINY, 6)
    model.write_weights(bench_arguments()["weights"])
    for _ in range(2):
        await buses.reset()
        for address in (Register.MODE, Register.CLEAR, weight_address(TINY, 0)):
            assert (await buses.lite.write(4 * address, b"\1\0\0\0")).resp == AxiResp.SLVERR
        buses.send(*samples)
        await buses.expect(model.classify(*samples))
    assert (await buses.weights() == model.read_weights()).all()


def _exported(design, folder, **options):
    export(design, folder / "core", name="top", **options)
    return (folder / "core/top.v").read_text()


def test_the_exported_core_learns_under_back_pressure_and_resets(workplace):
    run_bench(_exported("tiny.toml", workplace), learns_under_back_pressure_and_resets, workplace)


def test_a_frozen_core_stays_as_it_was_trained(workplace):
    assert mark1(f"{TRAIN} --epochs 1 --out tiny.model").status == 0
    verilog, weights = (
        _exported("tiny.model", workplace, frozen=True),
        load_model("tiny.model").weights,
    )
    run_bench(verilog, stays_as_it_was_trained, workplace, weights=weights)
