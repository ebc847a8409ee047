"""Small designs and samples for tests, drawn from seeds."""

import random
from dataclasses import replace

import numpy as np

from mark1.driver.packing import pack_samples
from mark1.model.a_units import tallies
from mark1.spec import (
    Activation,
    Curve,
    Design,
    Geometry,
    RandomWiring,
    Rule,
    Settings,
    Stencil,
    Tap,
    Training,
)

TINY = Design(
    name="tiny",
    retina=(6, 5),
    window=(3, 3),
    cells=(2, 1),
    wiring=RandomWiring(stencils=11, excitatory=2, inhibitory=2, threshold=2),
    r_units=3,
    weight_bits=4,
    training=Training(steps=(2,), margin=30),
)
"""Shared by many tests, so that it is compiled once."""


COUNTING = replace(TINY, retina=(10, 5), counts=tuple(1 + n * 7 % 3 for n in range(TINY.a_units)))


def random_samples(design, count, seed=0):
    """Pictures of every density, the empty and the full one among them, with random labels."""
    rng = np.random.default_rng(seed)
    shape = (count, *design.retina)
    lit = rng.random(shape) < rng.uniform(0.1, 0.9, (count, 1, 1))
    pictures = (lit * rng.integers(1, 1 << design.s_bits, shape)).astype(np.uint8)
    pictures[3::17], pictures[7::17] = 0, (1 << design.s_bits) - 1
    if design.regression:
        return pictures, rng.integers(-(2**31), 2**31, count) >> rng.integers(0, 31, count)
    return pictures, rng.integers(0, design.classes, count)


def sample_beats(layout, pictures, labels, *, learn=True):
    """What the core's `samples` port takes. The padding is not zero, since it must be ignored."""
    size = layout.geometry.sample_bytes
    packed = pack_samples(layout.design, pictures, labels, learn=learn)
    padded = np.pad(packed, [(0, 0), (0, -packed.shape[1] % size)], constant_values=0xB7)
    return [int.from_bytes(beat.tobytes(), "little") for beat in padded.reshape(-1, size)]


def _random_activation(rng, curves, longest_shift):
    curve = rng.choice(curves)
    if curve is Curve.STEP:
        return Activation()
    return Activation(curve, rng.choice([1, 2, 3, 5, 8]), rng.randint(0, longest_shift))


def _random_stencil(rng, window, s_bits, conjunction):
    taps = tuple(
        Tap(rng.randrange(window[0]), rng.randrange(window[1]), rng.choice([1, 1, -1, -1, 2, -3]))
        for _ in range(rng.choice([1, 2, 3, 5, 9] if conjunction else [1, 3, 4, 6, 18]))
    )
    if conjunction:
        return Stencil(taps, sum(tap.coefficient for tap in taps if tap.coefficient > 0))
    middle = sum(tap.coefficient for tap in taps) * (2**s_bits - 1) // 2
    return Stencil(taps, middle + rng.randint(-1, 2**s_bits))


def random_design(seed):
    """A design and a geometry, with sizes that are mostly no power of two."""
    rng = random.Random(seed)
    conjunctive = seed % 3 == 0
    s_bits = 1 if conjunctive else rng.choice([1, 1, 2, 3, 5, 8])
    retina = rng.randint(1, 7), rng.randint(1, 9)
    window = tuple(rng.randint(1, min(size, 4)) for size in retina)
    stride = rng.choice([1, 1, 2, 3][: retina[0]]), rng.choice([1, 1, 2, 3][: retina[1]])
    positions = [(r - w) // s + 1 for r, w, s in zip(retina, window, stride, strict=True)]
    stencils = rng.choice([1, 2, 5, 9, 19] if conjunctive else [1, 2, 3, 6])
    regression = seed % 7 == 5
    rules = rng.sample(list(Rule), rng.choice([1, 2, 4, 4]))
    design = Design(
        retina=retina,
        s_bits=s_bits,
        window=window,
        stride=stride,
        cells=tuple(rng.randint(1, min(count, 3)) for count in positions),
        stencils=tuple(_random_stencil(rng, window, s_bits, conjunctive) for _ in range(stencils)),
        activation=_random_activation(rng, [Curve.STEP] if conjunctive else list(Curve), s_bits),
        r_units=1 if regression else rng.choice([1, 2, 3, 5, 7]),
        weight_bits=rng.choice([4, 4, 5, 6, 9, 17, 32]),
        readout=rng.choice(["largest", "threshold"]),
        r_threshold=rng.choice([0, 0, 3, -5]),
        output=_random_activation(rng, [Curve.IDENTITY, *Curve], 6),
        rules=(Rule.DELTA,) if regression else tuple(rules),
        regression=regression,
        training=Training(rule=Rule.DELTA if regression else rules[0], margin=3),
    )
    geometry = Geometry(
        positions=rng.choice([1, 1, 2, 3]),
        banks=rng.choice([1, 1, 2, 3]),
        words=rng.choice([1, 1, 2, 3]),
        queue_bits=rng.choice([1, 2, 8, 64]),
        sample_bytes=rng.choice([1, 1, 2, 3, 4, 8]),
        strips=rng.choice([1, 2, 3]),
    )
    if seed % 2:
        geometry = replace(geometry, score_ahead=True, words=1, banks=rng.choice([1, 2, 3, 32]))
    if seed % 5 in (1, 3) and design.activation.bits == 1:
        design = with_counts(design, seed)
    return design, geometry


def with_counts(design, seed=0):
    """Counts for all A-units, each stencil or each A-unit, that random samples only just reach."""
    rng = random.Random(seed)
    reached = tallies(design, random_samples(design, 10, seed)[0]).tolist()
    size = rng.choice([1, len(design.stencils), design.a_units, design.a_units])
    counts = [max(1, rng.choice(reached)[n * design.a_units // size]) for n in range(size)]
    counts[rng.randrange(size)] = rng.randint(min(2, design.cell_positions), design.cell_positions)
    return replace(design, counts=tuple(counts))


def random_settings(design, rule, rng):
    graded = rule is Rule.DELTA and design.output.curve is not Curve.IDENTITY
    return Settings(
        rule=rule,
        step=rng.choice([1, 2, design.max_step]),
        margin=min(design.max_margin, rng.choice([0, 2, 40, 2**40])) or int(rule is Rule.DELTA),
        shift=rng.randrange(design.output.bits) if graded else rng.choice([0, 1, 3, 8]),
    )
