from dataclasses import replace

import numpy as np
import pytest

from mark1.model import a_values
from mark1.model.curves import a_unit_value
from mark1.spec import Activation, Curve
from mark1.wire.windows import Windows
from tests.designs import random_design, random_samples


def dense(design):
    coefficients = np.zeros((len(design.stencils), *design.window), np.int64)
    for row, stencil in zip(coefficients, design.stencils, strict=True):
        for dy, dx, coefficient in stencil.taps:
            row[dy, dx] += coefficient
    thresholds = np.array([stencil.threshold for stencil in design.stencils])
    return coefficients.reshape(len(coefficients), -1), thresholds


@pytest.mark.parametrize("seed", range(40))
def test_pooling_gives_the_golden_models_a_values(seed):
    design = replace(random_design(seed)[0], counts=())
    if design.activation.curve is Curve.GAUSSIAN:
        # With dropped bits, the bell is not quite symmetric.
        design = replace(design, activation=Activation(Curve.GAUSSIAN, bits=4, shift=2))
    pictures, _ = random_samples(design, 30)
    excess, _ = Windows(design).pool(pictures, *dense(design))
    values = a_unit_value(design.activation, excess).reshape(design.a_units, -1).T
    assert np.array_equal(values, a_values(design, pictures))


@pytest.mark.parametrize("seed", range(20))
def test_the_gathered_windows_are_those_that_gave_the_maxima(seed):
    design, _ = random_design(seed)
    pictures, _ = random_samples(design, 9)
    coefficients, thresholds = dense(design)
    windows = Windows(design)
    excess, winners = windows.pool(pictures, coefficients, thresholds)
    amounts = np.random.default_rng(seed).integers(-2, 3, excess.shape).astype(np.float32)
    gathered = windows.gather(pictures, winners, amounts)
    drives = excess + thresholds[:, None, None]
    assert np.array_equal((gathered * coefficients).sum(1), (amounts * drives).sum((1, 2)))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("count", [5, 64, 70])
def test_packed_conjunctions_agree_with_the_sums(seed, count):
    rng = np.random.default_rng(seed)
    design, _ = random_design(seed)
    design = replace(design, activation=Activation())
    windows = Windows(design)
    coefficients = np.sign(dense(design)[0])
    coefficients[~coefficients.any(1), 0] = 1
    thresholds = (coefficients > 0).sum(1)
    pictures = rng.integers(2, size=(count, *design.retina), dtype=np.uint8)
    excess, winners = windows.pool_conjunctions(pictures, coefficients)
    assert np.array_equal(excess, windows.pool(pictures, coefficients, thresholds)[0].clip(-2))
    amounts = ((excess > -2) * rng.integers(1, 9, excess.shape)).astype(np.float32)
    gathered = windows.gather(pictures, winners, amounts)
    drives = excess + thresholds[:, None, None]
    assert np.array_equal((gathered * coefficients).sum(1), (amounts * drives).sum((1, 2)))
