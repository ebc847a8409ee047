"""The AXI adapters around a core with graded units and every rule."""

from functools import cache

import numpy as np
from amaranth import Cat

from mark1.check.comparison import first_difference
from mark1.check.trials import make_trials
from mark1.driver.packing import pack_samples, unpack_answers
from mark1.gateware.export import AxiCore
from mark1.gateware.export.axi_lite import OKAY, SLVERR
from mark1.gateware.export.register_map import DROPPED, MISFITS, SEND_WEIGHTS
from mark1.model import GoldenModel
from mark1.spec import (
    Activation,
    Counters,
    Curve,
    Design,
    Geometry,
    Register,
    Rule,
    Settings,
    Stencil,
    Tap,
    Training,
)
from mark1.spec.packets import answer_bytes
from mark1.spec.registers import OUTPUTS_BASE, weight_address
from tests.designs import random_samples

from .rig import pins

DESIGN = Design(
    retina=(5, 6),
    s_bits=3,
    window=(2, 3),
    stride=(2, 1),
    cells=(1, 2),
    stencils=(
        Stencil((Tap(0, 0, 1), Tap(1, 2, -1)), 3),
        Stencil(tuple(Tap(y, x, (-2, 1, 3)[(x + y) % 3]) for y in (0, 1) for x in (0, 1, 2)), 24),
        Stencil((Tap(0, 1, 2), Tap(1, 1, -3), Tap(1, 0, 1)), 9),
    ),
    activation=Activation(Curve.SIGMOID, 3, 1),
    r_units=3,
    weight_bits=9,
    readout="threshold",
    r_threshold=3,
    output=Activation(Curve.IDENTITY, shift=1),
    rules=tuple(Rule),
    training=Training(steps=(2,), margin=50),
)
_STALLED = ("samples", "answers", "aw", "w", "b", "ar", "r", "weights in", "weights out")
_SHAPE = DESIGN.a_units + 1, DESIGN.r_units


def wire(m):
    m.submodules.dut = dut = AxiCore(DESIGN, Geometry(words=2, queue_bits=8))
    lite = dut.s_axi

    def axis(port):
        return pins(port.tvalid, port.tready, Cat(port.tdata, port.tlast))

    inputs = {
        "samples": axis(dut.s_axis),
        "weights in": axis(dut.s_axis_weights),
        "send": pins(dut.send_weights, payload=Cat()),
        "aw": pins(lite.awvalid, lite.awready, lite.awaddr),
        "w": pins(lite.wvalid, lite.wready, Cat(lite.wdata, lite.wstrb)),
        "ar": pins(lite.arvalid, lite.arready, lite.araddr),
    }
    outputs = {
        "answers": axis(dut.m_axis),
        "weights out": axis(dut.m_axis_weights),
        "b": pins(lite.bvalid, lite.bready, lite.bresp),
        "r": pins(lite.rvalid, lite.rready, Cat(lite.rdata, lite.rresp)),
    }
    for name in ("busy", "learning", "mistake", "dropped"):
        outputs[name] = pins(getattr(dut, f"status_{name}"), payload=1)
    return inputs, outputs


class Learner:
    """The core as a learner, through its pins. Weights go as streams."""

    design = DESIGN

    def __init__(self, rig, stall=25):
        self.rig = rig
        rig.stall(stall, *_STALLED)

    def write(self, words, strobes=15):
        self.rig.send("aw", [4 * address for address in words])
        self.rig.send("w", [strobes << 32 | int(value) % 2**32 for value in words.values()])
        return self.rig.receive("b", len(words)).tolist()

    def read(self, *addresses):
        self.rig.send("ar", [4 * address for address in addresses])
        words = self.rig.receive("r", len(addresses))
        assert (words >> 32 == OKAY).all()
        return words.astype(np.uint32).view(np.int32).tolist()

    def configure(self, settings):
        words = {
            Register[name.upper()]: getattr(settings, name) for name in ("step", "margin", "shift")
        }
        assert set(self.write({**words, Register.RULE: settings.rule.code})) == {OKAY}

    def answers(self, count):
        beats = self.rig.receive("answers", count)
        assert (beats >> 32 == 1).all()
        answers = beats.view(np.uint8).reshape(count, 8)[:, : answer_bytes(DESIGN)]
        return unpack_answers(DESIGN, answers.tobytes())

    def learn(self, pictures, labels, learn=True):
        self.rig.send_packets("samples", pack_samples(DESIGN, pictures, labels, learn=learn))
        return self.answers(len(pictures))

    def classify(self, pictures, labels=None):
        return self.learn(pictures, labels, learn=False)

    def outputs(self, picture):
        self.classify(picture)
        words = self.read(*range(OUTPUTS_BASE, OUTPUTS_BASE + 2 * DESIGN.r_units))
        return np.array([words], np.int32).view(np.int64)

    def sent_weights(self):
        beats = self.rig.receive("weights out", np.prod(_SHAPE))
        assert np.flatnonzero(beats >> 16).tolist() == [len(beats) - 1]
        return beats.astype(np.int16).reshape(_SHAPE[::-1]).T.astype(np.int64)

    def read_weights(self):
        self.rig.send("send", [0])
        return self.sent_weights()

    def write_weights(self, weights):
        self.rig.send_packets("weights in", [weights.T.ravel()], bits=16)
        self.rig.collect("b", quiet=700)

    def clear_weights(self):
        assert self.write({Register.CLEAR: 0}) == [OKAY]

    def counters(self):
        return Counters(*self.read(Register.SAMPLES, Register.MISTAKES, Register.CORRECTIONS))


def _same(found, expected):
    assert np.array_equal(found, expected)


def _weights(seed):
    return np.random.default_rng(seed).integers(-99, 99, _SHAPE)


@cache
def _trials():
    return make_trials(DESIGN, 128, seed=0)


def learns_as_the_model(rig):
    assert first_difference(Learner(rig), _trials()) is None


def rounds_delta_steps_as_the_model(rig):
    learner, model = Learner(rig, stall=0), GoldenModel(DESIGN)
    for shift in (0, 1, 2, 3, 5, 9, 63):
        for machine in (learner, model):
            machine.write_weights(_weights(shift) // 16)
            machine.configure(Settings(rule=Rule.DELTA, margin=77, shift=shift))
        samples = random_samples(DESIGN, 12, shift)
        _same(learner.learn(*samples), model.learn(*samples))
        _same(learner.read_weights(), model.read_weights())


def drops_and_counts_what_is_no_sample(rig):
    learner, model = Learner(rig), GoldenModel(DESIGN)
    pictures, labels = random_samples(DESIGN, 45)
    packets = pack_samples(DESIGN, pictures, labels, learn=True)
    length = packets.shape[1]
    misfits = [np.resize(packets[0], n) for n in (*range(1, length), *range(length + 1, 41), 99)]
    misfits += [[label, *packets[0, 1:]] for label in (DESIGN.classes, 126, 128 + DESIGN.classes)]
    for misfit, packet in zip(misfits, packets, strict=False):
        rig.send_packets("samples", [misfit, packet])
    used = slice(len(misfits))
    _same(learner.answers(len(misfits)), model.learn(pictures[used], labels[used]))
    assert learner.read(DROPPED.word, MISFITS.word) == [len(misfits), 0]
    assert len(rig.collect("dropped")) == len(misfits)


def pulses_its_status_pins(rig):
    learner, samples = Learner(rig), random_samples(DESIGN, 20)
    learner.learn(*samples)
    learner.classify(*samples)
    learner.learn(samples[0], None)
    busy, mistakes = learner.read(Register.BUSY_CYCLES, Register.MISTAKES)
    rig.wait(99)
    counts = [len(rig.collect(name)) for name in ("busy", "mistake", "learning")]
    assert counts == [busy, mistakes, 20]


def serves_whole_words_only(rig):
    learner, weights = Learner(rig), _weights(0)
    settings = {Register.MODE: 1, Register.RULE: 0, Register.STEP: 2, Register.MARGIN: 50}
    assert learner.read(*settings) == list(settings.values())
    for strobes in (0, 1, 7, 14):
        words = {Register.STEP: 9, SEND_WEIGHTS.word: 1, Register.SHIFT: 1}
        assert learner.write(words, strobes) == [SLVERR] * 3
    assert learner.read(Register.STEP, Register.SHIFT) == [2, 0]
    assert not len(rig.collect("weights out", quiet=500))

    words = {weight_address(DESIGN, r, a): weight for (a, r), weight in np.ndenumerate(weights)}
    assert set(learner.write(words)) == {OKAY}
    assert learner.read(*words) == list(words.values())
    nowhere = 6, 13, 0x1A, 0x4A, OUTPUTS_BASE + 6, weight_address(DESIGN, 0, DESIGN.a_units + 1)
    learner.write(dict.fromkeys(nowhere, -1))
    assert learner.read(*nowhere, Register.CLEAR) == [0] * 7
    assert learner.read(*settings) == list(settings.values())
    assert learner.write({SEND_WEIGHTS.word: 0}) == [OKAY]
    _same(learner.sent_weights(), weights)

    learner.write({Register.MODE: 0})
    assert not learner.learn(*random_samples(DESIGN, 9)).corrected.any()
    _same(learner.read_weights(), weights)


def lets_reads_writes_and_weights_take_turns(rig):
    learner = Learner(rig, stall=0)
    learner.write_weights(_weights(0))
    rig.send("ar", [4 * Register.MARGIN] * 200)
    rig.send("send", [0])
    assert learner.write(dict.fromkeys(range(16, 24), 1)) == [OKAY] * 8
    assert 7 <= len(rig.collect("r")) <= 9
    _same(learner.sent_weights(), _weights(0))
    assert set(rig.receive("r", 180).tolist()) == {50}


def recovers_from_weight_packets_of_the_wrong_length(rig):
    learner, size = Learner(rig), np.prod(_SHAPE)
    for misfits, length in enumerate((1, size - 1, size + 1, 3 * size), 1):
        rig.send_packets("weights in", [np.resize(_weights(9).T, length)], bits=16)
        learner.write_weights(_weights(length))
        _same(learner.read_weights(), _weights(length))
        assert learner.read(MISFITS.word, DROPPED.word) == [misfits, 0]


def moves_weights_only_between_samples(rig):
    learner, (pictures, labels) = Learner(rig), random_samples(DESIGN, 12)
    model, snapshots = GoldenModel(DESIGN), []
    for sample in range(len(labels) + 1):
        snapshots.append(model.read_weights())
        model.learn(pictures[sample : sample + 1], labels[sample : sample + 1])
    for delay in range(0, 400, 23):
        rig.reset()
        rig.send_packets("samples", pack_samples(DESIGN, pictures, labels, learn=True))
        rig.wait(delay)
        found = learner.read_weights()
        assert any(np.array_equal(found, snapshot) for snapshot in snapshots)
        learner.answers(len(labels))
        _same(learner.read_weights(), snapshots[-1])

    # Weights that wait at the end of a reset go first, however slowly they come.
    rig.reset()
    rig.stall(97, "weights in")
    rig.send_packets("weights in", [_weights(1).T.ravel()], bits=16)
    model.write_weights(_weights(1))
    _same(learner.learn(pictures, labels), model.learn(pictures, labels))


CHECKS = [
    serves_whole_words_only,
    drops_and_counts_what_is_no_sample,
    rounds_delta_steps_as_the_model,
    pulses_its_status_pins,
    lets_reads_writes_and_weights_take_turns,
    recovers_from_weight_packets_of_the_wrong_length,
    moves_weights_only_between_samples,
    learns_as_the_model,
]
