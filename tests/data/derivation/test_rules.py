from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_digits

from mark1.data.derivation.rules import training_for, with_rule
from mark1.learn import Samples, train
from mark1.model import GoldenModel
from mark1.spec import Activation, Curve, DesignError, Rule, stock_design
from mark1.spec.classic import single_layer
from tests.designs import TINY
from tests.runs import stripes

DIGITS = stock_design("digits")


@pytest.mark.parametrize(
    ("design", "least"),
    [
        (DIGITS, 0.9),
        (replace(DIGITS, weight_bits=4), 0.8),
        (replace(DIGITS, weight_bits=16, output=Activation(Curve.SIGMOID, 8, 12)), 0.8),
        (single_layer(64, 10), 0.7),
    ],
    ids=["stock", "narrow", "sigmoid", "single-layer"],
)
def test_delta_learns_on_a_design_that_was_tuned_for_another_rule(design, least):
    digits = load_digits()
    pictures = digits.images.astype(np.uint8).reshape(-1, *design.retina)
    design = with_rule(design, "delta")
    training = training_for(design, design.training, pictures[:600:2], rule="delta", epochs=3)
    model = GoldenModel(design)
    train(model, Samples(pictures[:600:2], digits.target[:600:2]), training)
    assert np.mean(model.classify(pictures[1:600:2]).classes == digits.target[1:600:2]) > least


def test_a_rule_that_is_built_in_needs_no_rebuild():
    assert with_rule(TINY, "hebb") is TINY
    assert with_rule(TINY, "delta").rules == tuple(Rule)


def test_choices_replace_only_their_own_defaults():
    training = training_for(TINY, TINY.training, stripes(9)[0], margin=0, epochs=4)
    assert training == replace(TINY.training, margin=0, epochs=4)


def test_a_step_that_the_weights_cannot_hold_is_refused():
    with pytest.raises(DesignError, match="step must be a whole number from 1 to 7"):
        training_for(TINY, TINY.training, stripes(9)[0], step=8)
