"""The RTL against results that others proved."""

from dataclasses import replace
from itertools import combinations, product
from math import comb

import numpy as np
import pytest
from scipy.optimize import minimize

from mark1.learn import Samples, Stop, train
from mark1.spec import Rule, Training, stock_design
from mark1.spec.classic import ADALINE_TARGET, adaline, single_layer
from tests.classics.separable import can_learn, column


def with_bias(points):
    return np.column_stack([points, np.ones(len(points))])


def widest_margin(points, labels):
    """The margin of the best plane through the origin, the bias being one more input."""
    signed = with_bias(points) * (2 * labels - 1)[:, None]
    weights = minimize(
        lambda w: w @ w,
        np.zeros(signed.shape[1]),
        jac=lambda w: 2 * w,
        constraints={"type": "ineq", "fun": lambda w: signed @ w - 1, "jac": lambda w: signed},
    ).x
    return (signed @ weights).min() / np.linalg.norm(weights)


def test_novikoff_corrections_are_at_most_the_square_of_radius_over_margin(rtl):
    learner, random = rtl(single_layer(2, 2)), np.random.default_rng(0)
    shares_of_bound = []
    for gap in [12, 6, 3, 1] * 3:
        points = random.integers(16, size=(60, 2))
        side = points @ [random.integers(2, 5), -random.integers(2, 5)] + random.integers(-3, 4)
        points, labels = points[abs(side) >= gap], (side[abs(side) >= gap] > 0).astype(np.int64)
        radius, margin = (
            np.linalg.norm(with_bias(points), axis=1).max(),
            widest_margin(points, labels),
        )
        assert margin > 0
        bound = (radius / margin) ** 2
        training = Training(rule=Rule.ROSENBLATT, epochs=int(bound) + 1)
        run = train(learner, Samples(column(points), labels), training)
        assert run.stop is Stop.CONVERGED
        shares_of_bound.append(run.corrections / bound)
    # The bound is no formality on this data: some run uses a fair part of it.
    assert 0.1 < max(shares_of_bound) <= 1


PLANE = [(0, 1), (1, 0), (2, 3), (3, 2), (0, 2), (3, 1), (1, 3), (2, 0)]
SPACE = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1), (2, 1, 3)]


@pytest.mark.parametrize(
    "points",
    [
        *(PLANE[:count] for count in (3, 4, 5, 6)),
        *(pytest.param(points, marks=pytest.mark.slow) for points in (PLANE[:7], PLANE, SPACE)),
    ],
    ids=lambda points: f"{len(points)} points of {len(points[0])} features",
)
def test_cover_counts_the_labellings_that_a_unit_can_learn(rtl, points):
    count, inputs = with_bias(points).shape
    for chosen in combinations(with_bias(points), inputs):
        assert np.linalg.matrix_rank(chosen) == inputs, "the points must be in general position"
    learner = rtl(single_layer(inputs - 1, 2))
    learned = sum(
        can_learn(learner, column(points), each) for each in product((0, 1), repeat=count)
    )
    assert learned == 2 * sum(comb(count - 1, k) for k in range(inputs))


def share_firing(wiring, lit):
    """Rosenblatt's (1958) P_a: enough more excitatory than inhibitory taps see light."""

    def binomial(taps, seeing):
        return comb(taps, seeing) * lit**seeing * (1 - lit) ** (taps - seeing)

    return sum(
        binomial(wiring.excitatory, e) * binomial(wiring.inhibitory, i)
        for e in range(wiring.excitatory + 1)
        for i in range(wiring.inhibitory + 1)
        if e - i >= wiring.threshold
    )


def test_rosenblatts_formula_gives_the_quoted_share_for_the_mark_i():
    assert share_firing(stock_design("mark-i").wiring, 0.2) == pytest.approx(0.0848)


@pytest.mark.parametrize("lit", [0.05, 0.2, 0.5, 0.8])
def test_the_share_of_a_units_that_fire_follows_rosenblatts_formula(rtl, lit):
    design = stock_design("mark-i")
    learner = rtl(design)
    # With a weight of 1 from every A-unit, the first R-unit leads by the number that fire.
    weights = np.zeros((design.a_units + 1, design.r_units), np.int64)
    weights[:-1, 0] = 1
    learner.write_weights(weights)
    pictures = np.random.default_rng(0).random((400, *design.retina)) < lit
    shares = learner.classify(pictures.astype(np.uint8)).leads / design.a_units
    standard_error = shares.std() / np.sqrt(len(shares))
    assert standard_error < 0.003
    assert abs(shares.mean() - share_firing(design.wiring, lit)) < 4 * standard_error


def test_the_delta_rule_approaches_the_least_squares_solution(rtl):
    random = np.random.default_rng(0)
    points = random.integers(256, size=(200, 2))
    points[:, 1] = (points[:, 0] + 2 * points[:, 1]) // 3
    noisy = points @ [0.6, -0.9] + 40 + random.normal(0, 15, len(points))
    targets = np.rint(noisy / 256 * ADALINE_TARGET).astype(np.int64)
    best = with_bias(points) @ np.linalg.lstsq(with_bias(points), targets)[0]
    noise = np.std(targets - best)

    design = adaline(2)
    learner, distances = rtl(design), []
    # The weights jitter about least squares, and the less so the slower the rate.
    for step in (64, 8, 1):
        training = replace(design.training, steps=(64, 64, 8, 8, step), epochs=30)
        train(learner, Samples(column(points), targets), training)
        distances.append(np.sqrt(np.mean((learner.outputs(column(points))[:, 0] - best) ** 2)))
    assert distances == sorted(distances, reverse=True)
    assert distances[-1] < 0.05 * noise
