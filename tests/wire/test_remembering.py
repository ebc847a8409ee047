from dataclasses import replace

import numpy as np
import pytest

from mark1.model import GoldenModel
from mark1.spec import Activation, Curve
from mark1.wire import remembering
from tests.designs import TINY, random_samples


@pytest.mark.parametrize("memory", [300, 1 << 20])
@pytest.mark.parametrize("activation", [Activation(), Activation(Curve.IDENTITY, bits=2)])
def test_remembering_changes_no_answer_or_weight(activation, memory, monkeypatch):
    monkeypatch.setattr(remembering, "_MEMORY_BYTES", memory)
    design = replace(TINY, activation=activation, weight_bits=8)
    design = replace(design, stencils=tuple(replace(s, threshold=0) for s in design.stencils))
    pictures, labels = random_samples(design, 60)
    plain, quick = GoldenModel(design), remembering.RememberingModel(design)
    for part in (slice(0, 40), slice(20, 60), slice(None, None, -1)):
        expected, found = (model.learn(pictures[part], labels[part]) for model in (plain, quick))
        assert np.array_equal(found.leads, expected.leads)
    assert plain.read_weights().any()
    assert np.array_equal(quick.read_weights(), plain.read_weights())
