"""Every kind of encoder stage, against the Python encoder."""

import re
from functools import cache

import numpy as np

from mark1.driver.packing import pack_samples
from mark1.export import RawFormat, encoder_stage
from mark1.gateware.export import Number
from tests.exports import ENCODERS, design_for

FORMATS = [
    ("table", Number.FLOAT64),
    ("table", Number.INT8),
    ("levels", Number.FLOAT32),
    ("signal", Number.FLOAT32),
    ("signal-stretched", Number.INT32),
    ("signal by 1", Number.INT16),
    ("signal-stretched by 7", Number.INT8),
    ("ink", Number.UINT8),
    ("polarity", Number.UINT16),
    ("crop", Number.UINT8),
    ("shrunk", Number.FLOAT64),
    ("colour", Number.UINT8),
    ("side-by-side", Number.UINT8),
]


def _parts(kind, number):
    kind, _, hop = kind.partition(" by ")
    encoder, s_bits = ENCODERS[kind]
    return design_for(encoder, s_bits), RawFormat(encoder, number, int(hop) if hop else None)


def wire(m):
    stages = {f"{kind} {n}": encoder_stage(*_parts(kind, n)) for kind, n in FORMATS}
    for name, stage in stages.items():
        m.submodules[re.sub(r"\W", "_", name)] = stage
    inputs = {f"raw {name}": stage.i for name, stage in stages.items()}
    return inputs, {name: stage.o for name, stage in stages.items()}


def hard_rows(raw, count):
    """The testbench's kind of example, then rows with the type's extremes among them."""
    rows, rng = raw.examples(count), np.random.default_rng(0)
    limits = (np.finfo if raw.number.is_float else np.iinfo)(raw.dtype)
    extremes = [limits.min, limits.max, 0, 1]
    if raw.number.is_float:
        extremes += [-0.0, limits.smallest_subnormal, -limits.smallest_subnormal, 3e8, -2.9e9]
        extremes += [np.inf, -np.inf] * 2
    wild = rows[: count // 4]
    chosen = rng.random(wild.shape) < rng.random((len(wild), 1))
    wild[chosen] = rng.choice(np.array(extremes, raw.dtype), chosen.sum())
    rows[-1], rows[-2] = rows[-1, 0], 0
    return rows


@cache
def _vectors(kind, number):
    design, raw = _parts(kind, number)
    rows = hard_rows(raw, 60)
    with np.errstate(over="ignore"):
        pictures, sources = raw.stream(rows)
    assert len(np.unique(pictures, axis=0)) > 10
    labels = np.arange(len(rows)) * 37
    headers = pack_samples(design, pictures[[0] * len(rows)], labels, learn=True)[:, :1]
    packets = np.hstack([headers, rows.view(np.uint8)]).astype(np.uint64)
    expected = pack_samples(design, pictures, labels[sources], learn=True).astype(np.uint64)
    packets[:, -1] |= 256
    expected[:, -1] |= 256
    return packets, expected, sources


def _send_all(rig, count=None):
    for kind, number in FORMATS:
        packets, _, sources = _vectors(kind, number)
        rig.send(f"raw {kind} {number}", packets[: sources[:count][-1] + 1])


def _expect_all(rig, count=None):
    for kind, number in FORMATS:
        expected = _vectors(kind, number)[1][:count]
        found = rig.receive(f"{kind} {number}", expected.size).reshape(expected.shape)
        wrong = np.flatnonzero((found != expected).any(axis=1))
        assert not len(wrong), f"{kind} as {number}: samples {wrong} differ"


def match_the_python_encoders(rig):
    _send_all(rig)
    _expect_all(rig)


def match_them_under_stalls_and_after_a_reset(rig):
    _send_all(rig)
    rig.wait(777)
    rig.reset()
    for kind, number in FORMATS:
        rig.stall(30, f"raw {kind} {number}")
        rig.stall(95, f"{kind} {number}")
    _send_all(rig, 25)
    _expect_all(rig, 25)


def offer_a_byte_without_waiting_for_ready(rig):
    names = [f"{kind} {number}" for kind, number in FORMATS]
    rig.stall(100, *names)
    _send_all(rig, 1)
    rig.wait(5000)
    rig.stall(0, *names)
    rig.wait(1)
    assert all(len(rig.collect(name)) == 1 for name in names)


CHECKS = [
    offer_a_byte_without_waiting_for_ready,
    match_the_python_encoders,
    match_them_under_stalls_and_after_a_reset,
]
