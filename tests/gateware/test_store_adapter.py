"""The store alone, between a bench that plays the host and the core, and the flash model."""

import random

import cocotb
from cocotb.triggers import ClockCycles, RisingEdge

from mark1.driver.flash import DESELECT, command
from mark1.gateware.store import SampleStore
from mark1.model import epoch_order
from mark1.sim.flash_model import WAKE_CYCLES, with_flash
from mark1.sim.virtual_flash import PARTS, VirtualFlash
from mark1.spec import stock_design
from mark1.spec.order import epoch_key
from mark1.spec.packets import sample_bytes
from mark1.spec.protocol import ADDRESS_BYTES
from mark1.spec.store import SHUFFLE, StoreRegister
from tests import benches
from tests.designs import TINY

BLOCK, RECORDS = 0x45, 60_000


def stored_byte(address):
    return random.Random(address).getrandbits(8)


def records(design, numbers):
    size = sample_bytes(design)
    stride = 1 << (size - 1).bit_length()
    return [stored_byte((BLOCK << 16) + n * stride + at) for n in numbers for at in range(size)]


async def hold_array(dut):
    while True:
        await dut.array_address.value_change
        dut.array_data.value = stored_byte(int(dut.array_address.value))


async def write(dut, address, value=0):
    dut.host_bus_address.value, dut.host_bus_write_data.value = int(address), value
    dut.host_bus_write.value = dut.host_bus_valid.value = 1
    await RisingEdge(dut.host_bus_ready)
    await RisingEdge(dut.clk)
    dut.host_bus_valid.value = 0
    await RisingEdge(dut.clk)


async def start_run(dut):
    """Give the order in which the records should come."""
    idle = ("host_bus_valid", "host_samples_valid", "core_samples_ready", "core_answers_valid")
    await benches.start(
        dut,
        part=VirtualFlash(PARTS["W25Q128JV-IQ"]).straps(),
        **dict.fromkeys([*idle, "core_bus_ready", "core_busy", "array_data"], 0),
    )
    cocotb.start_soon(hold_array(dut))
    for request in command(0xAB) + DESELECT:
        for byte in request.payload[ADDRESS_BYTES:]:
            await write(dut, request.payload[0], byte)
    await ClockCycles(dut.clk, WAKE_CYCLES)
    await write(dut, StoreRegister.PLACE, BLOCK | SHUFFLE)
    await write(dut, StoreRegister.LAST, RECORDS - 1)
    await write(dut, StoreRegister.KEY, epoch_key(5, 2))
    await write(dut, StoreRegister.RUN)
    return epoch_order(RECORDS, 5, 2).tolist()


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def stalls(dut):
    order = await start_run(dut)
    expected = records(TINY, order[:40])
    assert await benches.receive(dut, "core_samples", len(expected), stall=0.6) == expected
    assert not dut.violation.value


def test_records_come_in_the_epochs_order_however_the_core_stalls(tmp_path):
    benches.run_bench(with_flash(SampleStore(TINY)), stalls, tmp_path)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def interruptions(dut):
    order = await start_run(dut)
    size, done = sample_bytes(TINY), 0
    for delay in range(0, 75, 2):
        await ClockCycles(dut.clk, 1 + delay)
        cocotb.start_soon(benches.send(dut, "host_samples", [256 - size + n for n in range(size)]))
        # Whole stored records, then the host's sample, whole.
        while (packet := await benches.receive(dut, "core_samples", size))[0:2] != [251, 252]:
            assert packet == records(TINY, order[done : done + 1])
            done += 1
        assert packet == [251, 252, 253, 254, 255]
        await ClockCycles(dut.clk, 3)
        assert not dut.feeding.value
        await write(dut, StoreRegister.RUN)
    assert done > 20
    assert not dut.violation.value


def test_a_sample_from_the_host_pauses_the_run_between_records(tmp_path):
    benches.run_bench(with_flash(SampleStore(TINY)), interruptions, tmp_path)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def full_speed(dut):
    design, flash = stock_design("mnist"), dut.inner
    order = await start_run(dut)
    times = []
    for number in order[:4]:
        packet = await benches.receive(dut, "core_samples", sample_bytes(design), stall=0)
        assert packet == records(design, [number])
        times.append(cocotb.simtime.get_sim_time("ns") / benches.CLOCK_NS)
    assert times[-1] - times[-2] == 4 * sample_bytes(design) + 43
    dut.core_samples_ready.value = 1
    await write(dut, StoreRegister.STOP)
    assert [int(pin.value) for pin in (flash.flash__enable, flash.flash__dq_oe)] == [0, 0]
    assert not dut.violation.value


def test_a_byte_takes_four_cycles_and_the_pins_are_released_afterwards(tmp_path):
    benches.run_bench(with_flash(SampleStore(stock_design("mnist"))), full_speed, tmp_path)
