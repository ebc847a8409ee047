"""An export as a processor sees it, through bus models that we did not write.

Those are cocotbext-axi and cocotbext-wishbone. The C driver runs in a thread beside the simulator.
"""

import random

import cocotb
import numpy as np
import pytest
from cocotb.clock import Clock
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge, Timer
from cocotbext.axi import AxiResp
from cocotbext.wishbone.driver import WBOp, WishboneMaster

from mark1.driver.packing import pack_samples
from mark1.export import RawFormat, encoder_stage, export
from mark1.gateware.export import AxiCore, Bus, Number
from mark1.gateware.export.mailbox import KEPT_ANSWERS
from mark1.gateware.export.register_map import (
    ANSWER,
    CONTROL,
    DROPPED,
    SAMPLE,
    SAMPLE_END,
    STATUS,
    Control,
)
from mark1.gateware.export.register_map import Status as Bits
from mark1.learn import load_model
from mark1.model import GoldenModel
from mark1.spec import Register, design_to_toml
from mark1.spec.packets import NO_CLASS_CODE
from mark1.spec.registers import weight_address
from tests.benches import CLOCK_NS, bench_arguments, run_bench
from tests.c_driver import (
    WIDE_REGRESSION,
    Driver,
    Status,
    compile_driver,
    learns_as_the_model,
    rows,
    write_driver,
)
from tests.designs import TINY, random_samples
from tests.exports import design_for
from tests.gateware.export.test_axi import Buses
from tests.gateware.rigs import processor, sound
from tests.gateware.rigs.rig import Build, Top
from tests.runs import TRAIN, mark1


class Axi:
    def __init__(self, dut):
        self.clock, self._buses = dut.aclk, Buses(dut)
        self.reset = self._buses.reset

    async def read(self, word):
        return await self._buses.lite.read_dword(4 * word)

    async def write(self, word, value, length=4):
        """Whether it was accepted."""
        done = await self._buses.lite.write(4 * word, int(value).to_bytes(4, "little")[:length])
        return done.resp == AxiResp.OKAY


class Wishbone:
    def __init__(self, dut):
        self._dut, self.clock, dut.wb_rst_i.value = dut, dut.wb_clk_i, 1
        inputs = ("s_axis_tvalid", "m_axis_tready", "s_axis_weights_tvalid", "send_weights")
        for name in (*inputs, "m_axis_weights_tready"):
            if hasattr(dut, name):
                dut[name].value = 0
        Clock(self.clock, CLOCK_NS, "ns", impl="gpi").start(start_high=False)

    async def reset(self, cycles=2):
        self._dut.wb_rst_i.value = 1
        await ClockCycles(self.clock, cycles)
        names = {name: f"{name}_i" for name in ("cyc", "stb", "we", "adr", "sel")}
        names |= {"datwr": "dat_i", "datrd": "dat_o", "ack": "ack_o", "err": "err_o"}
        self.master = WishboneMaster(self._dut, "wb", self.clock, signals_dict=names)
        self._dut.wb_rst_i.value = 0

    async def _access(self, word, **more):
        idle = random.choice([0, 0, 0, 1, 2, 9])
        [result] = await self.master.send_cycle([WBOp(int(word), idle=idle, **more)])
        return result

    async def read(self, word):
        result = await self._access(word)
        assert result.ack == 1
        return int(result.datrd)

    async def write(self, word, value, length=4):
        return (await self._access(word, dat=int(value), sel=(1 << length) - 1)).ack == 1


async def _start(dut):
    bus = Axi(dut) if hasattr(dut, "aclk") else Wishbone(dut)
    await bus.reset()
    return bus


async def _open(bus):
    """The driver, and the writes that the core refused it."""
    driver, refused = Driver(bench_arguments()["library"], bench_arguments()["design"]), []

    @resume
    async def read(offset):
        return await bus.read(offset // 4)

    @resume
    async def write(offset, word):
        if not await bus.write(offset // 4, word):
            refused.append(offset)

    assert await bridge(driver.open)(read, write) is Status.OK
    return driver, refused


def _words(packet):
    """Each with the register that it goes to."""
    words = np.frombuffer(bytes(packet) + b"\xa5" * (-len(packet) % 4), "<u4").tolist()
    return [(SAMPLE.word, word) for word in words[:-1]] + [(SAMPLE_END.word, words[-1])]


async def _send(bus, packet):
    return all([await bus.write(*word) for word in _words(packet)])


def _answer_words(answers):
    return [(lead << 8 | corrected << 7 | n) % 2**32 for n, lead, corrected in rows(answers)]


@cocotb.test(timeout_time=5, timeout_unit="ms")
async def the_driver_learns(dut):
    driver, refused = await _open(await _start(dut))
    await bridge(learns_as_the_model)(driver, GoldenModel(driver.design), 6)
    assert not refused


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def no_access_waits_for_an_unread_answer(dut):
    bus, model = await _start(dut), GoldenModel(TINY)
    pictures, labels = random_samples(TINY, KEPT_ANSWERS + 2)
    packets = pack_samples(TINY, pictures, labels, learn=True)
    assert not await _send(bus, packets[0])
    assert await bus.read(STATUS.word) == 0
    assert not await bus.write(CONTROL.word, Control.REGISTERS, length=1)
    assert await bus.write(CONTROL.word, Control.REGISTERS)
    assert await bus.read(ANSWER.word) == NO_CLASS_CODE
    for misfit in (packets[0][:4], np.resize(packets[0], 99), [TINY.classes, *packets[0][1:]]):
        assert await _send(bus, misfit)
        await ClockCycles(bus.clock, 5)
    for packet in packets[:-1]:
        assert await bus.read(STATUS.word) & Bits.ROOM
        assert await _send(bus, packet)
        await ClockCycles(bus.clock, 400)
    assert await bus.read(STATUS.word) == Bits.REGISTERS | Bits.ANSWER | Bits.PENDING
    assert not await bus.write(*_words(packets[-1])[0])
    assert await bus.read(DROPPED.word) == 3
    assert not dut.m_axis_tvalid.value and not dut.s_axis_tready.value

    # The last sample that was taken is still held back, and the weights can be reached.
    expected = _answer_words(model.learn(pictures[:KEPT_ANSWERS], labels[:KEPT_ANSWERS]))
    for r_unit, bias in enumerate(model.read_weights()[-1].tolist()):
        assert await bus.read(weight_address(TINY, r_unit, TINY.a_units)) == bias % 2**32
    assert await bus.write(Register.MODE, 1)
    expected += _answer_words(model.learn(pictures[-2:-1], labels[-2:-1]))

    assert not dut.irq.value
    await bus.write(CONTROL.word, Control.REGISTERS | Control.INTERRUPT)
    for word in expected:
        await ClockCycles(bus.clock, 3)
        if not dut.irq.value:
            await RisingEdge(dut.irq)
        assert await bus.read(ANSWER.word) == word
    await ClockCycles(bus.clock, 200)
    assert not dut.irq.value
    assert await bus.read(STATUS.word) == Bits.REGISTERS | Bits.ROOM


@cocotb.test(timeout_time=5, timeout_unit="ms")
async def the_driver_survives_resets_of_either_side(dut):
    bus, (pictures, labels) = await _start(dut), random_samples(TINY, 3)
    packets = pack_samples(TINY, pictures, labels, learn=True)

    async def keep_busy():
        await _send(bus, packets[0])
        while True:
            await bus.write(weight_address(TINY, 1), 3)

    for round_ in range(6):
        (driver, _), model = await _open(bus), GoldenModel(TINY)
        [inputs, *_], answer = driver.inputs(pictures), bridge(driver.answer)
        # The processor restarts with answers unread, and then in the middle of a sample.
        for packet in packets[: round_ % 4]:
            while not await bus.read(STATUS.word) & Bits.ROOM:
                pass
            await _send(bus, packet)
        model.learn(pictures[: round_ % 4], labels[: round_ % 4])
        await _open(bus)
        await bus.write(*_words(packets[0])[0])
        await _open(bus)
        assert [await answer("classify", inputs)] == rows(model.classify(pictures[:1]))

        # The core is reset in the middle of an access.
        busy = cocotb.start_soon(keep_busy())
        await ClockCycles(bus.clock, random.randrange(1, 90))
        busy.cancel()
        if isinstance(bus, Wishbone):
            bus.master.busy = False
        await bus.reset(1 + round_ % 2)
        assert await answer("classify", inputs) is Status.WAS_RESET
        assert await bridge(driver.load_weights)(model.read_weights()) is Status.WAS_RESET


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def wishbone_takes_blocks_and_abandoned_cycles(dut):
    bus, first = await _start(dut), weight_address(TINY, 2)
    weights = [random.randrange(8) for _ in range(TINY.a_units)]
    writes = [WBOp(first + at, weight, idle=at % 3) for at, weight in enumerate(weights)]
    reads = [WBOp(first + at, idle=at % 2) for at in range(len(weights))]
    results = await bus.master.send_cycle(writes + reads)
    assert [result.ack for result in results] == [1] * 2 * len(weights)
    assert [int(result.datrd) for result in results[len(writes) :]] == weights

    # The bus model cannot abandon a cycle, so the pins do.
    for patience in range(1, 22):
        await FallingEdge(bus.clock)
        dut.wb_adr_i.value, dut.wb_cyc_i.value, dut.wb_stb_i.value = first, 1, 1
        await Timer(patience * CLOCK_NS, "ns")
        dut.wb_cyc_i.value = dut.wb_stb_i.value = 0
        await Timer(1, "ns")
        assert not dut.wb_ack_o.value
        assert await bus.read(Register.FINGERPRINT_LOW) == TINY.fingerprint % 2**32


@cocotb.test(timeout_time=5, timeout_unit="ms")
async def a_frozen_core_classifies_raw_inputs(dut):
    bus, trained = await _start(dut), load_model(bench_arguments()["model"])
    (driver, refused), model = await _open(bus), GoldenModel(trained.design)
    raw = RawFormat(trained.encoder, Number.FLOAT32)
    examples, call = raw.examples(3), bridge(driver.call)
    model.write_weights(trained.weights)
    # A sample that an earlier program left in the encoder does not pass for the first answer.
    await _send(bus, b"\x7f" + examples[-1].tobytes())
    await _open(bus)
    found = [await bridge(driver.answer)("classify", row.tobytes()) for row in examples]
    assert found == rows(model.classify(raw.encode(examples)))
    assert await call("learn", examples[0].tobytes(), 0, None) is Status.FROZEN
    assert await call("write", 4 * Register.CLEAR, 0) is Status.FROZEN
    assert await bridge(driver.load_weights)(trained.weights) is Status.FROZEN
    assert not refused and not await bus.write(Register.CLEAR, 0)
    assert (await bridge(driver.save_weights)() == trained.weights).all()


def _run(bench, folder, bus, design=TINY, source=None, **options):
    (folder / "design.toml").write_text(design_to_toml(design))
    export(source or str(folder / "design.toml"), folder / "core", name="top", bus=bus, **options)
    verilog, library = (folder / "core/top.v").read_text(), compile_driver(folder / "core")
    run_bench(verilog, bench, folder, library=library, design=design, model=source)


def _on(fast):
    buses = ("axi", "wishbone")
    marked = [pytest.param(bus, marks=() if bus == fast else pytest.mark.slow) for bus in buses]
    return pytest.mark.parametrize("bus", marked)


@_on(fast="wishbone")
def test_the_c_driver_learns_as_the_model(bus, tmp_path):
    _run(the_driver_learns, tmp_path, bus)


@pytest.mark.slow
def test_the_c_driver_carries_targets_and_wide_weights_and_leads(tmp_path):
    _run(the_driver_learns, tmp_path, "wishbone", WIDE_REGRESSION)


@_on(fast="axi")
def test_no_access_waits_for_an_answer_that_is_unread(bus, tmp_path):
    _run(no_access_waits_for_an_unread_answer, tmp_path, bus)


@_on(fast="wishbone")
def test_the_c_driver_survives_resets_of_either_side(bus, tmp_path):
    _run(the_driver_survives_resets_of_either_side, tmp_path, bus)


@pytest.mark.slow
def test_wishbone_takes_blocks_and_abandoned_cycles(tmp_path):
    _run(wishbone_takes_blocks_and_abandoned_cycles, tmp_path, "wishbone")


@pytest.mark.slow
def test_a_frozen_core_with_its_encoder_classifies_through_the_c_driver(workplace):
    assert mark1(f"{TRAIN} --epochs 1 --out tiny.model").status == 0
    source, bench = str(workplace / "tiny.model"), a_frozen_core_classifies_raw_inputs
    _run(bench, workplace, "wishbone", source=source, frozen=True, encoder="float32")


@pytest.mark.slow
def test_the_c_driver_sends_a_stream_whose_packets_mostly_bring_no_answer(tmp_path):
    """In Verilator, since a word is too many cycles for Icarus."""
    design, raw = design_for(sound.ENCODER), RawFormat(sound.ENCODER, Number.INT16)
    packets, model = np.tile(raw.examples(1), (3, 1)), GoldenModel(design)
    pictures, _ = raw.stream(packets)
    assert 1 < len(pictures) < len(packets) / 4

    def core():
        return AxiCore(design, encoder=encoder_stage(design, raw), bus=Bus.WISHBONE)

    def check(rig):
        cpu, found = processor.Processor(rig), []
        driver = Driver(write_driver(tmp_path, core()), design)
        opened = driver.open(lambda at: cpu.read(at // 4), lambda at, w: cpu.write(at // 4, w))
        assert opened is Status.OK
        for packet in packets:
            while (answer := driver.answer("learn", packet.tobytes(), 2)) is Status.NO_ROOM:
                rig.wait(200)
            found.append(answer)
        for _ in pictures:
            rig.wait(100_000)
            found.append(driver.answer("receive"))
        expected = model.learn(pictures, np.full(len(pictures), 2))
        assert [answer for answer in found if answer is not Status.NOT_YET] == rows(expected)
        assert (driver.save_weights() == model.read_weights()).all()

        # With no answer taken, the buffer fills, and still no access waits.
        for packet in np.tile(packets, (3, 1)):
            rig.wait(2000)
            if (status := driver.call("send", packet.tobytes(), 2, 0)) is not Status.OK:
                break
        assert status is Status.NO_ROOM and driver.read(DROPPED.word) == 0

    Build(Top(lambda m: processor.wire(m, core()))).check(check)
