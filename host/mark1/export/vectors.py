"""The testbench's samples, and what the golden model makes of them."""

import numpy as np

from mark1.check.trials import make_trials
from mark1.driver.packing import pack_samples
from mark1.gateware.export import AxiCore
from mark1.gateware.export.files import Vectors
from mark1.gateware.export.register_map import DROPPED
from mark1.model import GoldenModel, a_values
from mark1.spec import NO_CLASS, Answers, Design, Layout, Register
from mark1.spec.arrays import Weights
from mark1.spec.packets import FLAG, NO_CLASS_CODE, answer_bytes
from mark1.spec.registers import weight_address

from .raw import RawFormat

# Icarus is slow, so a large design gets fewer samples, and only some of its weights are read.
_SAMPLES = range(4, 17)
_SAMPLE_CYCLES, _SLOW_SAMPLE_CYCLES = 6000, 100_000
_MOST_STREAMED_WEIGHTS = 1500
_READ_WEIGHTS = 48
_CYCLES_A_WEIGHT = 32
"""More than it takes to clear a word of weights, or to reach one from the bus."""


def stream_order(weights: Weights) -> list[int]:
    return list(weights.T.ravel().tolist())


def make_vectors(
    core: AxiCore, layout: Layout, weights: Weights | None, raw: RawFormat | None
) -> Vectors:
    """`weights` are those that the core powers up with, and `raw` is what its encoder takes."""
    design, random = layout.design, np.random.default_rng(0)
    cycles = layout.scan_cycles + design.a_units // 4 + 2 * core.packet_bytes
    cycles += core.encoder.cycles if core.encoder else 0
    count = min(max(_SAMPLE_CYCLES // cycles, _SAMPLES[0]), _SAMPLES[-1])
    count = 2 if cycles > _SLOW_SAMPLE_CYCLES else count
    trial = make_trials(design, 1, seed=0)[0]
    rows = raw.examples(count) if raw else None
    pictures, sources = trial.pictures[:count], np.arange(count)
    if raw and rows is not None:
        (pictures, sources), count = raw.stream(rows), len(rows)
    labels = np.resize(trial.labels, count)

    model = GoldenModel(design)
    model.configure(design.training.reset_settings(trained=weights is not None))
    streamed = model.read_weights().size <= _MOST_STREAMED_WEIGHTS
    vectors = Vectors()
    if weights is None and streamed and trial.weights is not None:
        # Small enough that corrections show, and do not just saturate.
        weights = trial.weights >> design.weight_bits - 3
        vectors.weights_in = stream_order(weights)
    if weights is not None:
        model.write_weights(weights)

    for sample in range(count):
        one, learn, own = slice(sample, sample + 1), sample % 4 != 3, pictures[sources == sample]
        [packet] = pack_samples(design, own if len(own) else pictures[:1], labels[one], learn=learn)
        sent = packet.tobytes() if rows is None else packet[:1].tobytes() + rows[sample].tobytes()
        misfits = {1: [sent[:-1]], 2: [sent + sent[-1:]]}
        vectors.packets += [*misfits.get(sample, []), sent]
        run = model.learn if learn and not core.frozen else model.classify
        if len(own):
            vectors.answers.append(_answer_bytes(design, run(own, labels[one])))

    counters, final = model.counters(), model.read_weights()
    vectors.words = [
        (Register.FINGERPRINT_LOW, design.fingerprint),
        (Register.FINGERPRINT_HIGH, design.fingerprint >> 32),
        (Register.SAMPLES, counters.samples),
        (Register.MISTAKES, counters.mistakes),
        (Register.CORRECTIONS, counters.corrections),
        (DROPPED.word, len(vectors.packets) - count),
    ]
    active = [*np.flatnonzero(a_values(design, pictures).any(axis=0)), design.a_units]
    for a_unit in [design.a_units, *random.choice(active, _READ_WEIGHTS).tolist()]:
        r_unit = int(random.choice(labels) % design.r_units)
        vectors.words.append((weight_address(design, r_unit, a_unit), int(final[a_unit, r_unit])))
    vectors.weights_out = stream_order(final) if streamed else ()
    vectors.patience = 8 * cycles + _CYCLES_A_WEIGHT * (len(final) * layout.words + 64)
    return vectors


def _answer_bytes(design: Design, answers: Answers) -> bytes:
    choice, lead, corrected = (int(field[0]) for field in answers)
    header = (NO_CLASS_CODE if choice == NO_CLASS else choice) | FLAG * corrected
    return (lead << 8 | header).to_bytes(answer_bytes(design), "little", signed=True)
