"""A signal model in a core that takes one time step at a time."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from amaranth import signed
from amaranth.sim import Simulator

from bench.sensor import CLOCK_MHZ, routed, sensor_core
from mark1.boards.chips import BLOCK_RAMS, CELLS
from mark1.data import Signals
from mark1.data.encode.filters import Filter, responses
from mark1.export import encoder_stage
from mark1.export.plans import plan_export
from mark1.gateware import Core
from mark1.gateware.export.signal_filters import Filters, TapFilter
from mark1.learn import PerceptronClassifier, load_model
from mark1.model import GoldenModel
from mark1.spec.packets import NO_CLASS_CODE
from tests.exports import lint, run_testbench
from tests.gateware.rigs.rig import Build, Top
from tests.runs import mark1, refusal, result_of

FORMAT_1 = Path(__file__).parents[1] / "models/format-1"
SMALL = """\
retina = [12, 3]
window = [1, 3]
cells = [4, 1]
counts = 2
r_units = 1
[wiring]
stencils = 3
excitatory = 1
inhibitory = 1
threshold = 1
[input]
kind = "signal"
bands = 2
"""


@pytest.fixture
def small(workplace):
    signals = np.random.default_rng(0).integers(-99, 99, (40, 2, 6))
    np.savez("waves.npz", signals=signals, y=np.arange(40) % 2)
    Path("small.toml").write_text(SMALL)
    assert mark1("train waves.npz --design small.toml --on model --out m.mark1").status == 0


def six_axes(tmp_path, signals, labels):
    PerceptronClassifier(on="model", board="icebreaker").fit(signals, labels).save(tmp_path / "m")
    return str(tmp_path / "m")


def test_a_sliding_core_passes_its_testbench_and_its_c_still_takes_a_window(small):
    assert mark1("export --design m.mark1 --encoder int16 --hop 2 --out core").status == 0
    assert run_testbench("core") == "PASS"
    lint("core")
    assert "a packet holds 2 numbers" in Path("core/mark1_core_encoder.md").read_text()
    assert "_INPUTS 12\n" in Path("core/mark1_core_encoder.h").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--design m.mark1 --hop 2", "give it with --encoder"),
        ("--design m.mark1 --encoder --hop 0", "--hop must be a whole number from 1"),
        ("--design fruit.mark1 --encoder --hop 2", "a model of signals"),
    ],
)
@pytest.mark.parametrize("command", ["export --out core", "estimate --board icebreaker"])
def test_a_hop_that_makes_no_sense_is_refused(small, command, options, cause):
    shutil.copy(FORMAT_1 / "fruit.mark1", ".")
    assert cause in " ".join(refusal(f"{command} {options}").split())


def test_six_axes_fit_the_icebreaker_a_step_at_a_time_but_not_a_window_at_a_time(tmp_path):
    model = six_axes(tmp_path, np.random.default_rng(0).normal(size=(28, 6, 128)), [*range(7)] * 4)
    line = f"estimate --board icebreaker --design {model} --encoder float32"
    assert result_of(f"{line} --hop 1")["fits"]
    assert "the packets' length with --hop" in " ".join(mark1(line).err.split())


@pytest.mark.slow
@pytest.mark.parametrize("source", ["Watch", "format 1"])
def test_the_rtl_answers_raw_readings_as_python_does(source, request, tmp_path):
    if source == "Watch":
        watch = np.load(request.getfixturevalue("shared_data") / "signals/Watch.npz")
        path = six_axes(tmp_path, watch["x_train"], watch["y_train"])
        steps = np.hstack(watch["x_test"][::150]).T
    else:
        path = str(FORMAT_1 / "signal.mark1")
        steps = np.loadtxt(FORMAT_1 / "log.csv", delimiter=",", skiprows=1, usecols=[1], ndmin=2)
    hop, model, steps = 37, load_model(path), np.ascontiguousarray(steps, np.float32)
    plan = plan_export(path, encoder="float32", hop=hop)
    starts = range(0, len(steps) - model.encoder.steps + 1, hop)
    windows = np.array([steps[at : at + model.encoder.steps].T for at in starts])
    golden = GoldenModel(model.design)
    golden.write_weights(model.weights)
    expected = golden.classify(model.encoder.encode(Signals(windows)))
    assert len(set(expected.classes)) > 1
    stage = encoder_stage(model.design, plan.raw)

    def wire(m):
        m.submodules.stage = stage
        m.submodules.core = core = Core(model.design, weights=model.weights.tolist())
        m.d.comb += [
            core.samples.payload.eq(stage.o.payload.data),
            core.samples.valid.eq(stage.o.valid),
            stage.o.ready.eq(core.samples.ready),
        ]
        return {"raw": stage.i}, {"answers": core.answers}

    def check(rig):
        rig.send_packets("raw", [bytes([NO_CLASS_CODE]) + step.tobytes() for step in steps])
        found = rig.collect("answers", len(windows), quiet=stage.cycles).astype(np.int64)
        assert (found % 128).tolist() == expected.classes.tolist()
        bits = model.design.score_bits
        assert ((found >> 8) % 2**bits).tolist() == (expected.leads % 2**bits).tolist()
        assert rig.cycles < len(windows) * stage.cycles

    Build(Top(wire)).check(check)


@pytest.mark.slow
def test_a_smartwatchs_encoder_and_core_are_placed_and_routed_on_the_icebreaker(shared_data):
    _, plan, core = sensor_core(shared_data / "signals/Watch.npz")
    used, estimated = routed(core), {need.resource: need.used for need in plan.fit.needs}
    assert used["fmax"] >= CLOCK_MHZ
    assert used[BLOCK_RAMS] == estimated[BLOCK_RAMS]
    assert estimated[CELLS] == pytest.approx(used[CELLS], rel=0.12)


@pytest.mark.parametrize("seed", range(8))
def test_filters_of_any_size_slide_as_python_says(seed):
    """The first seeds have the least that there can be: one step, one channel, one filter."""
    random = np.random.default_rng(seed)
    steps, channels, hop = 1 + seed, 1 + seed % 3, int(random.integers(1, seed + 4))
    filters = [
        Filter(channel, width, tuple(random.choice([-2, -1, 1, 2], taps).tolist()), spacing, 0)
        for channel, width, taps, spacing in random.integers(
            [0, 1, 1, 1], [channels, steps + 1, 2 + seed, steps + 1], (1 + seed % 3, 4)
        ).tolist()
    ]
    readings = random.choice([-7, -7, 7, 7, 0, 3], (steps + 2 * hop, channels)).astype(np.int32)
    expected = []
    for start in (0, hop, 2 * hop):
        found = dict(responses(readings[start : start + steps].T[:, :, None], filters))
        expected += [value for one in filters for value in found[one].ravel().tolist()]
    taps = [TapFilter(*one[:4]) for one in filters]
    step, given = Filters(signed(4), channels, steps, taps, hop=hop), []

    async def bench(context):
        waiting = readings.ravel().tolist()
        for _ in range(6 * step.cycles):
            context.set(step.i.valid, bool(waiting))
            context.set(step.i.payload, waiting[0] if waiting else 0)
            context.set(step.o.ready, ready := bool(random.integers(2)))
            *_, taken, valid, value = await context.tick().sample(
                step.i.ready, step.o.valid, step.o.payload
            )
            del waiting[:taken]
            given.extend([value] * (valid and ready))

    simulator = Simulator(step)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    assert given == expected
