"""The device's design on a core with every setting that makes it wider."""

import numpy as np

from mark1.model import GoldenModel
from mark1.spec import Geometry, Layout, Rule, Settings
from tests.designs import random_samples

from . import device
from .device import DESIGN, open_board

GEOMETRY = Geometry(positions=5, strips=2, banks=10, queue_bits=2, sample_bytes=4, score_ahead=True)


def wire(m):
    return device.wire(m, GEOMETRY)


def hides_the_scoring_behind_the_decision(rig):
    board, layout = open_board(rig, stall=0), Layout(DESIGN, GEOMETRY)
    board.classify(random_samples(DESIGN, 100)[0])
    # One after the other, they would take over 50 cycles.
    assert board.counters().busy_cycles <= 100 * (layout.decision_cycles + 6)


def scores_again_after_each_correction(rig):
    """Every sample is corrected, and changes the scores of the next, which is the same picture."""
    board, model = open_board(rig, stall=0), GoldenModel(DESIGN)
    pictures = random_samples(DESIGN, 5)[0].repeat(8, axis=0)
    labels = np.arange(len(pictures)) % DESIGN.r_units
    for learner in (board, model):
        learner.configure(Settings(rule=Rule.WINNER, step=1, margin=DESIGN.max_margin))
    expected = model.learn(pictures, labels)
    assert expected.corrected.all()
    assert np.array_equal(board.learn(pictures, labels), expected)
    assert np.array_equal(board.read_weights(), model.read_weights())


CHECKS = [
    hides_the_scoring_behind_the_decision,
    scores_again_after_each_correction,
    device.starts_from_its_own_settings_after_any_reset,
    device.moves_bursts_of_every_kind,
    device.learns_as_the_model,
]
