"""Vector answers and feedback in the RTL, against the golden model, over random designs."""

import random
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from mark1.check.comparison import first_difference
from mark1.check.trials import make_trials
from mark1.driver import Board, Link
from mark1.model import GoldenModel
from mark1.sim import VirtualBoard
from mark1.spec import Feedback, Geometry, Rule, Training
from mark1.spec.coupled import net
from tests.designs import random_design


def vector_design(seed):
    """In turn one that settles, one with feedback to the next sample, and one with none."""
    rng = random.Random(seed)
    noisy = seed < 3 or rng.random() < 0.5
    if seed % 3 == 0:
        units = rng.choice([2, 5, 8, 11, 37]) if seed else 11
        design = replace(net(units, rng.choice([4, 8, 17])), noisy=noisy, r_threshold=seed % 2)
        design = replace(design, unlinked=((0, 1, units // 2, units),) * (seed % 4 == 0))
        return design, Geometry(words=rng.choice([2, 3]) if seed % 2 == 0 else 1)
    design, geometry = random_design(7 * 3 * seed if seed % 3 == 1 else 7 * seed + 1)
    feedback, r_units = None, rng.choice([1, 3, 8, 19, 70])
    if seed % 3 == 1:
        feedback, r_units = (
            Feedback.NEXT_SAMPLE,
            rng.randint(1, design.retina[0] * design.retina[1]),
        )
        geometry = replace(geometry, sample_bytes=1)
    changes = {"rules": (Rule.ROSENBLATT, Rule.HEBB), "training": Training(rule=Rule.HEBB)}
    changes |= {"readout": "each", "feedback": feedback, "noisy": noisy, "r_units": r_units}
    return replace(design, **changes), geometry


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 12))]
)
def test_the_rtl_equals_the_golden_model(seed):
    design, geometry = vector_design(seed)
    with closing(Board(Link(VirtualBoard(design, geometry)), design)) as board:
        assert first_difference(board, make_trials(design, 64, seed)) is None


def _never_cools(units):
    units._settings = replace(units._settings, cooling=0)


def _skips_a_draw(units):
    units._fires(0, 1)


def _carries_a_one(units):
    units._carried = np.ones_like(units._carried)


@pytest.mark.parametrize(
    ("seed", "fault"), [(0, _never_cools), (0, _skips_a_draw), (1, _carries_a_one)]
)
def test_the_check_catches_a_fault_in_the_feedback(seed, fault):
    class Faulty(GoldenModel):
        def configure(self, settings):
            super().configure(settings)
            fault(self._vectors)

    design, _ = vector_design(seed)
    assert first_difference(GoldenModel(design), make_trials(design, 64, seed)) is None
    assert "in the gateware" in first_difference(Faulty(design), make_trials(design, 64, seed)).what
