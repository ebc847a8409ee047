import random
from dataclasses import replace

import numpy as np
import pytest

from mark1.model import GoldenModel, a_values, conjunctions, rules
from mark1.spec import NO_CLASS, Activation, Curve, Design, Settings, Stencil, Tap
from tests.designs import TINY, random_design, random_samples, random_settings


def one_at_a_time(design, settings, weights, pictures, labels):
    """The definition in Python's integers: each sample's answer, and the last weights."""
    weights, answers = weights.astype(object), []
    for values, label in zip(a_values(design, pictures).tolist(), labels.tolist(), strict=True):
        inputs = np.array([*values, 1], object)
        excess = (inputs @ weights - design.r_threshold).tolist()
        labelled = design.regression or label != NO_CLASS
        steps = rules.steps(design, settings, excess, label) if labelled else {}
        for unit, step in steps.items():
            weights[:, unit] = np.clip(weights[:, unit] + step * inputs, *design.weight_range)
        (answer,), (lead,) = rules.read_out(design, np.array([excess], object))
        answers.append((answer, lead, bool(steps)))
    return answers, weights.tolist()


def assert_as_defined(design, settings, weights, pictures, labels):
    model = GoldenModel(design)
    model.configure(settings)
    model.write_weights(weights)
    answers = zip(*(field.tolist() for field in model.learn(pictures, labels)), strict=True)
    expected = one_at_a_time(design, settings, weights, pictures, labels)
    assert (list(answers), model.read_weights().tolist()) == expected


@pytest.mark.parametrize("seed", range(40))
def test_blocks_learn_what_one_sample_after_another_does(seed):
    design, rng = random_design(seed)[0], np.random.default_rng(seed)
    pictures, labels = random_samples(design, 150, seed)
    if not design.regression:
        # Few labels make few corrections, so that whole blocks are scored too.
        labels[50:][rng.random(100) < 0.8] = NO_CLASS
    weights = rng.integers(*design.weight_range, (design.a_units + 1, design.r_units))
    for rule in design.rules:
        settings = random_settings(design, rule, random.Random(seed))
        assert_as_defined(design, settings, weights, pictures, labels)


@pytest.mark.parametrize(
    ("rows", "stencils", "weight_bits", "score_bits"),
    [(1, 1, 9, 25), (1, 1, 10, 26), (64, 1, 32, 54), (64, 2, 32, 55)],
)
def test_the_largest_scores_are_exact_at_each_floats_limit(rows, stencils, weight_bits, score_bits):
    design = Design(
        retina=(rows, 255),
        s_bits=8,
        window=(1, 1),
        cells=(rows, 255),
        stencils=(Stencil((Tap(0, 0, 1),), 0),) * stencils,
        activation=Activation(Curve.IDENTITY, bits=8),
        r_units=2,
        weight_bits=weight_bits,
    )
    assert design.score_bits == score_bits
    rng, (low, high) = np.random.default_rng(0), design.weight_range
    weights = [high, low] + rng.integers(4, size=(design.a_units + 1, 2)) * [-1, 1]
    pictures = rng.integers(250, 256, (6, *design.retina), np.uint8)
    assert_as_defined(design, Settings(step=3), weights, pictures, np.array([0, 0, 0, 0, 1, 0]))


@pytest.mark.parametrize("working_bytes", [1, 1000, 2500])
def test_conjunctions_are_the_same_however_few_windows_go_together(working_bytes, monkeypatch):
    design = replace(TINY, cells=(3, 2))
    pictures = random_samples(design, 50)[0]
    expected = a_values(design, pictures)
    monkeypatch.setattr(conjunctions, "_WORKING_BYTES", working_bytes)
    assert design.is_conjunctive
    assert np.array_equal(a_values(design, pictures), expected)
