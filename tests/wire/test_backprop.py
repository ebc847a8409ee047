from dataclasses import replace

import numpy as np
import pytest

from mark1.data.derivation.margins import for_learned_wiring
from mark1.learn import Samples, train
from mark1.model import GoldenModel, a_values
from mark1.output.meter import Meter
from mark1.spec import Activation, Curve, Design, RandomWiring, Rule, Training
from mark1.wire.backprop import learn_stencils
from mark1.wire.hidden import Budget

FRAME = Design(
    retina=(7, 7),
    window=(3, 3),
    wiring=RandomWiring(stencils=24, excitatory=2, inhibitory=2, threshold=2),
    r_units=3,
    weight_bits=12,
)
MOTIFS = np.array(
    [
        [[1, 0, 1], [0, 1, 0], [1, 0, 1]],
        [[1, 1, 1], [0, 0, 0], [1, 1, 1]],
        [[0, 1, 0], [1, 1, 1], [0, 1, 0]],
    ]
)


def motifs(count, seed):
    """One motif, anywhere, in noise that sets off any short stencil."""
    rng = np.random.default_rng(seed)
    pictures = (rng.random((count, 7, 7)) < 0.4).astype(np.uint8)
    labels = rng.integers(3, size=count)
    for picture, label, (y, x) in zip(
        pictures, labels, rng.integers(5, size=(count, 2)), strict=True
    ):
        picture[y : y + 3, x : x + 3] = MOTIFS[label]
    return Samples(pictures, labels)


TRAIN, TEST = motifs(600, 0), motifs(300, 1)


def learned(frame=FRAME, taps=9, conjunctions=False, batches=250, price=0, seed=0):
    budget = Budget(24, taps, conjunctions)
    stencils = learn_stencils(
        frame,
        budget,
        TRAIN,
        batches=batches,
        price=price,
        distortion=0,
        seed=seed,
        meter=Meter(),
    )
    return replace(frame, wiring=None, stencils=stencils)


def accuracy(design):
    design = replace(design, training=for_learned_wiring(design, TRAIN.pictures)[0])
    model = GoldenModel(design)
    train(model, TRAIN, replace(design.training, steps=(8, 4, 2, 1), epochs=4))
    return (model.classify(TEST.pictures).classes == TEST.labels).mean()


def test_random_stencils_miss_the_motifs():
    assert accuracy(FRAME) < 0.7


@pytest.mark.parametrize(
    "activation",
    [
        Activation(),
        Activation(Curve.IDENTITY, bits=2),
        Activation(Curve.SIGMOID, bits=3, shift=1),
    ],
)
def test_learned_sums_find_the_motifs(activation):
    assert accuracy(learned(replace(FRAME, activation=activation))) > 0.85


def test_learned_conjunctions_find_the_motifs():
    design = learned(conjunctions=True, batches=400)
    assert design.is_conjunctive
    assert accuracy(design) > 0.85


def test_stencils_keep_to_few_small_taps():
    for stencil in learned(taps=4, batches=30).stencils:
        assert 1 <= len(stencil.taps) <= 4
        assert all(1 <= abs(tap.coefficient) <= 3 for tap in stencil.taps)


def test_a_price_lowers_activity():
    free, priced = (a_values(learned(batches=80, price=p), TEST.pictures).mean() for p in (0, 0.05))
    assert priced < 0.7 * free


def test_the_seed_alone_decides_the_wiring():
    first, again, other = (learned(batches=10, seed=seed).stencils for seed in (3, 3, 4))
    assert first == again != other


@pytest.mark.parametrize("rule", list(Rule))
@pytest.mark.parametrize("weight_bits", [4, 32])
def test_the_settings_keep_the_rule_and_suit_the_weights(rule, weight_bits):
    training = Training(rule=rule, margin=1)
    frame = replace(FRAME, rules=(rule,), weight_bits=weight_bits, training=training)
    training, active = for_learned_wiring(frame, TRAIN.pictures)
    design = replace(frame, training=training)
    assert design.training.rule == rule
    assert design.training.steps[-1] == 1
    assert active == a_values(frame, TRAIN.pictures).sum(1).mean()
