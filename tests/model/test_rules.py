from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from mark1.model import GoldenModel, rules
from mark1.model.rules import steps
from mark1.spec import NO_CLASS, Activation, Curve, Readout, Rule, Settings
from mark1.spec.classic import adaline, single_layer

THREE = replace(single_layer(2, 3), rules=tuple(Rule))
ONE = replace(THREE, r_units=1)
REGRESSION = replace(adaline(2), output=Activation(Curve.IDENTITY))


def read_out(design, excess):
    return tuple(field.item() for field in rules.read_out(design, np.array([excess])))


def test_the_largest_readout_gives_a_tie_to_the_lowest_class():
    assert read_out(THREE, [-5, 4, 1]) == (1, 3)
    assert read_out(THREE, [-5, -2, -2]) == (1, 0)


@pytest.mark.parametrize(
    ("excess", "answer"), [([0, 1, -3], 1), ([0, 0, -3], NO_CLASS), ([1, 9, -3], NO_CLASS)]
)
def test_the_threshold_readout_answers_only_when_one_unit_fires_alone(excess, answer):
    assert read_out(replace(THREE, readout=Readout.THRESHOLD), excess)[0] == answer


def test_every_rule_corrects_a_mistake_in_its_own_way():
    found = [steps(THREE, Settings(rule=rule), [0, 5, 7], 0) for rule in Rule]
    assert all(found)
    assert len({tuple(sorted(own.items())) for own in found}) == len(Rule)


def test_a_rule_that_the_model_does_not_know_is_refused():
    settings = SimpleNamespace(rule="oja", step=1, margin=0, shift=0)
    with pytest.raises(AssertionError, match="oja"):
        steps(THREE, settings, [0, 5, 7], 0)


def test_a_single_r_unit_fires_for_the_second_class():
    assert [read_out(ONE, [excess]) for excess in (-2, 0, 2)] == [(0, -2), (0, 0), (1, 2)]


@pytest.mark.parametrize(
    ("excess", "label", "expected"),
    [
        ([9, 5, 0], 0, {}),
        ([8, 5, 0], 0, {0: 2, 1: -2}),
        ([0, 5, 7], 0, {0: 2, 2: -2}),
        ([5, 5, 5], 1, {1: 2, 0: -2}),
        ([5, 5, 5], 0, {0: 2, 1: -2}),
    ],
)
def test_winner_corrects_the_class_and_its_best_rival_up_to_the_margin(excess, label, expected):
    assert steps(THREE, Settings(rule=Rule.WINNER, step=2, margin=3), excess, label) == expected


def test_rosenblatt_corrects_each_unit_that_is_not_past_the_margin():
    settings = Settings(rule=Rule.ROSENBLATT, step=2, margin=3)
    assert steps(THREE, settings, [3, -3, -4], 0) == {0: 2, 1: -2}
    assert steps(THREE, settings, [4, -4, 9], 0) == {2: -2}


@pytest.mark.parametrize("rule", [Rule.WINNER, Rule.ROSENBLATT])
def test_a_single_r_unit_is_corrected_on_a_score_of_zero_for_either_class(rule):
    assert [steps(ONE, Settings(rule=rule), [0], label) for label in (0, 1)] == [{0: -1}, {0: 1}]
    assert steps(ONE, Settings(rule=rule), [-1], 0) == steps(ONE, Settings(rule=rule), [1], 1) == {}


def test_hebb_strengthens_the_true_class_even_when_it_is_right():
    settings = Settings(rule=Rule.HEBB, step=3)
    assert steps(THREE, settings, [0, 99, 0], 1) == {1: 3}
    assert [steps(ONE, settings, [99], label) for label in (0, 1)] == [{0: -3}, {0: 3}]


def test_delta_aims_identity_outputs_at_the_margin():
    settings = Settings(rule=Rule.DELTA, margin=40, shift=2)
    assert steps(THREE, settings, [0, -40, 60], 2) == {0: -10, 2: -5}


def test_delta_aims_graded_outputs_at_full_scale_and_zero():
    design = replace(THREE, output=Activation(Curve.SIGMOID, bits=8, shift=4))
    # The sigmoid puts out 128 for a score of 0, and 0 for one far below.
    assert steps(design, Settings(rule=Rule.DELTA), [0, 0, -999], 0) == {0: 127, 1: -128}


def delta_step(error, shift):
    return steps(REGRESSION, Settings(rule=Rule.DELTA, shift=shift), [0], error).get(0, 0)


@pytest.mark.parametrize("shift", range(7))
def test_delta_rounds_to_the_nearest_step_without_bias(shift):
    errors = range(-4 << shift, 4 << shift)
    assert all(delta_step(error, shift) == round(Fraction(error, 2**shift)) for error in errors)
    assert all(delta_step(-error, shift) == -delta_step(error, shift) for error in errors)
    # Symmetry alone would let halves round away from zero, which inflates every error.
    positive = range(4 << shift)
    assert sum(delta_step(error, shift) << shift for error in positive) == sum(positive)


def test_delta_rounds_exactly_beyond_the_precision_of_a_float():
    half = 2**55
    assert [delta_step(half + more, 56) for more in (0, 1)] == [0, 1]


def column(*values):
    return np.array(values, np.uint8).reshape(1, -1, 1)


def test_a_correction_adds_step_times_a_value_and_the_next_sample_sees_it():
    model = GoldenModel(ONE)
    model.configure(Settings(rule=Rule.ROSENBLATT, step=2))
    answers = model.learn(np.concatenate([column(3, 5)] * 2), np.array([1, 1]))
    assert model.read_weights().tolist() == [[6], [10], [2]]
    assert answers.leads.tolist() == [0, 3 * 6 + 5 * 10 + 2]
    assert answers.corrected.tolist() == [True, False]
    counters = model.counters()
    assert (counters.samples, counters.mistakes, counters.corrections) == (2, 1, 1)


@pytest.mark.parametrize(("label", "limit"), [(0, -8), (1, 7)])
def test_weights_and_biases_saturate(label, limit):
    model = GoldenModel(replace(ONE, weight_bits=4))
    model.configure(Settings(rule=Rule.HEBB, step=3))
    model.learn(np.concatenate([column(255, 0)] * 4), np.full(4, label))
    assert model.read_weights().tolist() == [[limit], [0], [limit]]


def test_the_largest_delta_step_saturates_and_does_not_wrap():
    design = replace(adaline(4096), output=Activation(Curve.IDENTITY))
    model = GoldenModel(design)
    model.configure(Settings(rule=Rule.DELTA))
    model.write_weights(np.full((design.a_units + 1, 1), -(2**31)))
    model.learn(column(*[128] * 4096), np.array([2**31 - 1]))
    assert (model.read_weights() == 2**31 - 1).all()


def test_classifying_and_unlabelled_samples_leave_the_weights_alone():
    model = GoldenModel(THREE)
    assert not model.classify(column(1, 2), np.array([2])).corrected.any()
    assert not model.learn(column(1, 2), np.array([NO_CLASS])).corrected.any()
    assert not model.read_weights().any()
    assert model.counters().mistakes == 1


def test_minus_one_is_an_ordinary_target_in_regression():
    model = GoldenModel(REGRESSION)
    model.configure(Settings(rule=Rule.DELTA))
    assert model.learn(column(0, 0), np.array([-1])).corrected.all()


def test_the_r_threshold_moves_the_readout_and_the_rule_alike():
    model = GoldenModel(replace(ONE, r_threshold=10))
    model.write_weights(np.array([[1], [0], [0]]))
    pictures = np.concatenate([column(11, 0), column(10, 0)])
    answers = model.learn(pictures, np.array([1, 1]))
    assert (answers.classes.tolist(), answers.corrected.tolist()) == ([1, 0], [False, True])
