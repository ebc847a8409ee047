"""The whole core against the golden model, with its weights compared after every sample."""

import random
from dataclasses import replace

import cocotb
import numpy as np
import pytest
from cocotb.triggers import ClockCycles, RisingEdge

from mark1.driver.packing import unpack_answers
from mark1.gateware import Core, bank
from mark1.model import GoldenModel
from mark1.spec import NO_CLASS, Geometry, Layout, Register, Rule, Settings, Stencil, Tap
from mark1.spec.packets import answer_bytes
from mark1.spec.registers import OUTPUTS_BASE, weight_address
from tests.benches import bench_arguments, bus_access, pulse, receive, run_bench, send, start
from tests.designs import (
    COUNTING,
    TINY,
    random_design,
    random_samples,
    random_settings,
    sample_beats,
)

WIDE = Geometry(positions=3, strips=3, banks=11, sample_bytes=4, score_ahead=True)
GEOMETRIES = pytest.mark.parametrize(
    "geometry", [Geometry(banks=2, words=2), WIDE], ids=["folded", "scoring ahead"]
)


def peek_weights(dut, layout):
    """The weights, straight from the memories, which takes no simulated time."""
    design, bits = layout.design, layout.design.weight_bits
    words = []
    for index in range(len(layout.bank_stencils)):
        memory = getattr(dut.r_units, f"bank_{index}").weights
        words += [memory[at] for at in range(len(layout.bank_units(index)) * layout.words)]
    words += [getattr(dut.r_units.bank_0, f"biases_{word}") for word in range(layout.words)]
    values = [int(word.value) for word in words]
    fields = np.array(
        [[v >> (bits * n) & (2**bits - 1) for n in range(layout.lanes)] for v in values]
    )
    return (fields - (fields >> (bits - 1) << bits)).reshape(design.a_units + 1, -1)[
        :, : design.r_units
    ]


def assert_same_weights(found, expected, when):
    for a_unit, r_unit in np.argwhere(found != expected)[:1]:
        raise AssertionError(
            f"{when}, A-unit {a_unit}, R-unit {r_unit}: the weight is {found[a_unit, r_unit]}, "
            f"and should be {expected[a_unit, r_unit]}"
        )


async def run_samples(dut, layout, model, pictures, labels, *, flag=True, mode=True, stall=0.3):
    design = layout.design
    beats = sample_beats(layout, pictures, labels, learn=flag)
    cocotb.start_soon(send(dut, "samples", beats, stall))
    for sample in range(len(pictures)):
        [bits] = await receive(dut, "answers", 1, stall)
        found = unpack_answers(design, bits.to_bytes(answer_bytes(design), "little"))
        one = slice(sample, sample + 1)
        expected = (model.learn if flag and mode else model.classify)(pictures[one], labels[one])
        assert found == expected, f"sample {sample}: the answer is {found}, not {expected}"
        assert_same_weights(peek_weights(dut, layout), model.read_weights(), f"sample {sample}")


async def configure(dut, model, settings):
    model.configure(settings)
    await bus_access(dut, Register.RULE, settings.rule.code)
    for register in (Register.STEP, Register.MARGIN, Register.SHIFT):
        await bus_access(dut, register, getattr(settings, register.name.lower()))


async def begin(dut):
    layout = bench_arguments()["layout"]
    await start(dut, samples_valid=0, answers_ready=0, bus_valid=0)
    return layout, layout.design, GoldenModel(layout.design)


@cocotb.test(timeout_time=600, timeout_unit="us")
async def learns_as_the_model(dut):
    layout, design, model = await begin(dut)
    rng = random.Random(design.fingerprint)
    # Straight after the reset, with the design's own settings.
    await run_samples(dut, layout, model, *random_samples(design, 4))

    # From near both bounds, so that even wide weights saturate.
    low, high = design.weight_range
    weights = np.array(
        rng.choices([low, low + 1, -1, 0, 2, high - 1, high], k=model.read_weights().size)
    )
    weights = weights.reshape(-1, design.r_units)
    model.write_weights(weights)
    for (a_unit, r_unit), weight in np.ndenumerate(weights):
        await bus_access(dut, weight_address(design, r_unit, a_unit), weight)

    for seed, rule in enumerate(design.rules * (4 // len(design.rules))):
        await configure(dut, model, random_settings(design, rule, rng))
        pictures, labels = random_samples(design, 10, seed)
        labels[5] = NO_CLASS
        await run_samples(dut, layout, model, pictures, labels, stall=rng.choice([0, 0.3]))
    await run_samples(dut, layout, model, pictures[:2], labels[:2], flag=False)
    await bus_access(dut, Register.MODE, 0)
    await run_samples(dut, layout, model, pictures[:2], labels[:2], mode=False)

    counters = model.counters()
    assert counters.corrections > 0
    for register in (Register.SAMPLES, Register.MISTAKES, Register.CORRECTIONS):
        assert await bus_access(dut, register) == getattr(counters, register.name.lower()), register
    for r_unit, expected in enumerate(model.outputs(pictures[1:2])[0]):
        low_word, high_word = [await bus_access(dut, OUTPUTS_BASE + 2 * r_unit + n) for n in (0, 1)]
        assert high_word << 32 | low_word % 2**32 == expected, f"the output of R-unit {r_unit}"
    for a_unit, r_unit in np.ndindex(weights.shape):
        weights[a_unit, r_unit] = await bus_access(dut, weight_address(design, r_unit, a_unit))
    assert_same_weights(weights, model.read_weights(), "read over the bus")


@pytest.mark.parametrize(
    "seed", [*range(14), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(14, 70))]
)
def test_any_design_in_any_geometry_learns_as_the_model(seed, tmp_path):
    design, geometry = random_design(seed)
    run_bench(
        Core(design, geometry), learns_as_the_model, tmp_path, layout=Layout(design, geometry)
    )


@pytest.mark.parametrize(
    "geometry", [Geometry(), Geometry(words=7, banks=2)], ids=["wide", "folded"]
)
@pytest.mark.slow
def test_the_most_r_units_learn_as_the_model(geometry, tmp_path):
    design = replace(TINY, r_units=64)
    run_bench(
        Core(design, geometry), learns_as_the_model, tmp_path, layout=Layout(design, geometry)
    )


@pytest.mark.parametrize(
    "geometry",
    [Geometry(queue_bits=4), Geometry(positions=2, strips=2, banks=3, score_ahead=True)],
    ids=["narrow", "wide"],
)
def test_a_design_that_counts_learns_as_the_model(geometry, tmp_path):
    design = replace(COUNTING, retina=(7, 8), cells=(1, 2))
    run_bench(
        Core(design, geometry), learns_as_the_model, tmp_path, layout=Layout(design, geometry)
    )


ALWAYS_ACTIVE = replace(TINY, wiring=None, stencils=(Stencil((Tap(0, 0, 1),), 0),) * 21)


@cocotb.test(timeout_time=600, timeout_unit="us")
async def saturates_both_ways(dut):
    layout, design, model = await begin(dut)
    low, high = design.weight_range
    await configure(dut, model, Settings(rule=Rule.WINNER, step=3, margin=design.max_margin))
    # The first sample ties everywhere, and every sample corrects the weights of the one before.
    blank = np.zeros((8, *design.retina), np.uint8)
    await run_samples(dut, layout, model, blank, np.full(8, 2), stall=0)
    assert (peek_weights(dut, layout) == [low, low, high]).all()
    # These are the largest scores that there can be.
    await run_samples(dut, layout, model, blank, np.zeros(8, int), stall=0)
    assert (peek_weights(dut, layout)[:, 0] == high).all()


def test_every_unit_active_saturates_both_ways(tmp_path):
    geometry = Geometry(queue_bits=4)
    layout = Layout(ALWAYS_ACTIVE, geometry)
    run_bench(Core(ALWAYS_ACTIVE, geometry), saturates_both_ways, tmp_path, layout=layout)


def test_a_wrong_saturation_bound_fails_the_bench_by_sample_and_unit(tmp_path, monkeypatch):
    right = bank.saturated
    monkeypatch.setattr(bank, "saturated", lambda total, bits: right(total, bits) ^ (total == 9))
    layout = Layout(ALWAYS_ACTIVE, Geometry())
    with pytest.raises(AssertionError, match=r"sample 2, A-unit 0, R-unit 2: the weight is 6"):
        run_bench(Core(ALWAYS_ACTIVE), saturates_both_ways, tmp_path, layout=layout)


@cocotb.test(timeout_time=600, timeout_unit="us")
async def corrects_back_to_back(dut):
    layout, design, model = await begin(dut)
    await configure(dut, model, Settings(rule=Rule.WINNER, step=1, margin=design.max_margin))
    pictures, labels = random_samples(design, 30)
    r_units, wasted = dut.r_units, []

    async def watch():
        while True:
            await RisingEdge(r_units.lockstep.rewind)
            wasted.append(int(r_units.lockstep.parked.value) != 0)

    cocotb.start_soon(watch())
    await run_samples(dut, layout, model, pictures, labels, stall=0)
    assert model.counters().corrections == len(wasted) == 30
    # Some bank had finished the next picture with the old weights, before nearly every correction.
    assert sum(wasted) >= 27


@pytest.mark.parametrize("geometry", [Geometry(score_ahead=True), WIDE], ids=["one bank", "wide"])
def test_a_sample_that_was_scored_ahead_sees_the_correction_before_it(geometry, tmp_path):
    design = replace(TINY, cells=(1, 2), r_units=7)
    run_bench(
        Core(design, geometry), corrects_back_to_back, tmp_path, layout=Layout(design, geometry)
    )


@cocotb.test(timeout_time=600, timeout_unit="us")
async def serves_the_bus(dut):
    layout, design, model = await begin(dut)
    pictures, labels = random_samples(design, 30)

    async def meddle():
        while True:
            await bus_access(dut, random.choice([Register.SAMPLES, weight_address(design, 1, 2)]))
            await ClockCycles(dut.clk, random.randrange(1, 90))
            if done:
                return

    done = False
    meddler = cocotb.start_soon(meddle())
    await run_samples(dut, layout, model, pictures, labels)
    done = True
    await meddler

    words = [await bus_access(dut, Register.FINGERPRINT_LOW + n) % 2**32 for n in (0, 1)]
    assert words[1] << 32 | words[0] == design.fingerprint
    assert await bus_access(dut, Register.MARGIN) == design.training.margin
    busy = await bus_access(dut, Register.BUSY_CYCLES)
    await ClockCycles(dut.clk, 50)
    assert await bus_access(dut, Register.BUSY_CYCLES) == busy > 30 * layout.scan_cycles

    beyond_weights = weight_address(design, 0, design.a_units + 1)
    for address in (6, 13, 0x1A, 0x47, OUTPUTS_BASE + 2 * design.r_units, beyond_weights):
        await bus_access(dut, address, 5)
        assert await bus_access(dut, address) == 0, address
    await run_samples(dut, layout, model, pictures[:3], labels[:3])

    assert model.read_weights().any()
    await bus_access(dut, Register.CLEAR, 1)
    model.clear_weights()
    await run_samples(dut, layout, model, pictures[:3], labels[:3])

    # A reset at any moment leaves no trace of what was going on.
    beats = sample_beats(layout, pictures, labels)
    for cycles in range(5, 120, 13):
        sender = cocotb.start_soon(send(dut, "samples", beats, 0))
        await ClockCycles(dut.clk, cycles)
        sender.cancel()
        dut.samples_valid.value = 0
        await pulse(dut, dut.rst)
        await run_samples(dut, layout, GoldenModel(design), pictures[:2], labels[:2])
        assert await bus_access(dut, Register.SAMPLES) == 2


@GEOMETRIES
def test_the_bus_and_the_reset_disturb_nothing(geometry, tmp_path):
    run_bench(Core(TINY, geometry), serves_the_bus, tmp_path, layout=Layout(TINY, geometry))


@cocotb.test(timeout_time=600, timeout_unit="us")
async def starts_trained(dut):
    layout, design, model = await begin(dut)
    arguments = bench_arguments()
    model.write_weights(arguments["weights"])
    await run_samples(dut, layout, model, *random_samples(design, 9), mode=not arguments["frozen"])


@pytest.mark.parametrize("frozen", [False, True])
@GEOMETRIES
def test_a_preset_core_starts_with_its_weights(geometry, frozen, tmp_path):
    weights = np.random.default_rng(0).integers(-8, 8, (TINY.a_units + 1, TINY.r_units))
    layout = Layout(TINY, geometry)
    core = Core(TINY, layout.geometry, weights=weights, frozen=frozen)
    run_bench(core, starts_trained, tmp_path, layout=layout, weights=weights, frozen=frozen)
