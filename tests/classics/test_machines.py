"""Each historical machine, in the RTL."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from mark1 import boards
from mark1.data.letters import LETTERS, draw_figures
from mark1.learn import PerceptronClassifier, Samples, train
from mark1.spec import Activation, Curve, Design, RandomWiring, Rule, Training, stock_design
from mark1.spec.classic import GATES, adaline, logic_gates, single_layer
from tests.classics.separable import can_learn, column

INPUTS = [(0, 0), (0, 1), (1, 0), (1, 1)]
FUNCTIONS = list(product((0, 1), repeat=4))
XOR, XNOR = (0, 1, 1, 0), (1, 0, 0, 1)


def test_mcculloch_pitts_neurons_are_logic_gates(rtl):
    design, weights = logic_gates()
    learner = rtl(design)
    learner.write_weights(np.array(weights))
    x, y = np.array(INPUTS, np.bool_).T
    fired = learner.outputs(np.array(INPUTS, np.uint8)[:, None, :])
    truth = {"AND": x & y, "OR": x | y, "NOT": ~x, "NAND": ~(x & y), "NOR": ~(x | y), "XOR": x ^ y}
    np.testing.assert_equal(dict(zip(GATES, fired.T, strict=True)), truth)


def test_a_single_layer_learns_14_functions_of_two_inputs_and_never_xor_or_xnor(rtl):
    learner = rtl(single_layer(2, 2))
    assert [f for f in FUNCTIONS if not can_learn(learner, column(INPUTS), f)] == [XOR, XNOR]


def test_a_random_a_layer_learns_all_16(rtl):
    # With one threshold for all, A-units need an S-unit that is always lit to tell 00 from 11.
    wiring = RandomWiring(stencils=16, excitatory=1, inhibitory=1, threshold=1)
    learner = rtl(Design(retina=(3, 1), window=(3, 1), wiring=wiring, r_units=1))
    pictures = column([(*each, 1) for each in INPUTS])
    assert all(can_learn(learner, pictures, function) for function in FUNCTIONS)


@pytest.mark.parametrize("function", [XOR, XNOR])
def test_the_default_design_learns_exclusive_or_from_its_four_rows(function):
    assert PerceptronClassifier(on="model").fit(INPUTS, function).score(INPUTS, function) == 1


def test_hebbs_weights_are_the_sums_of_each_classs_samples(rtl):
    random = np.random.default_rng(0)
    points, labels = random.integers(256, size=(100, 2)), random.integers(3, size=100)
    plan = Training(rule=Rule.HEBB, epochs=1)
    weights = train(rtl(single_layer(2, 3)), Samples(column(points), labels), plan).weights
    for label, learned in enumerate(weights.T):
        assert learned.tolist() == [*points[labels == label].sum(0), np.sum(labels == label)]


@pytest.mark.slow
@pytest.mark.parametrize("curve", [Curve.IDENTITY, Curve.PIECEWISE_LINEAR, Curve.SIGMOID])
def test_the_delta_rule_learns_classes_through_each_rising_output(rtl, curve):
    points = np.random.default_rng(0).integers(256, size=(1500, 2))
    labels = (points @ [2, 1] > 350).astype(np.int64)
    design = adaline(2, classes=2)
    if curve is not Curve.IDENTITY:
        design = replace(
            design, output=Activation(curve, 8, 22), training=Training(rule=Rule.DELTA)
        )
    learner = rtl(design)
    learner.learn(column(points[:1000]), labels[:1000])
    assert np.mean(learner.classify(column(points[1000:])).classes == labels[1000:]) > 0.9


@pytest.mark.parametrize(
    ("names", "shown", "least"),
    [
        (["X", "E"], 300, 0.98),
        (["E", "F"], 500, 0.98),
        (["square", "diamond"], 300, 0.98),
        (LETTERS, 3000, 0.93),
    ],
    ids=["X against E", "E against F", "square against diamond", "eight letters"],
)
def test_the_mark_i_learns_figures_under_shifts_and_noise(rtl, names, shown, least):
    learner = rtl(stock_design("mark-i"))
    learner.learn(*draw_figures(names, shown, seed=0))
    pictures, labels = draw_figures(names, 240, seed=1)
    assert np.mean(learner.classify(pictures).classes == labels) >= least
    assert learner.counters().busy_cycles > shown


def test_the_mark_i_fits_a_board():
    assert boards.estimate(stock_design("mark-i"), boards.find_board("ulx3s-25f")).fits
