"""The machines with feedback. The examples' claims are tested in the RTL."""

from dataclasses import replace

import numpy as np
import pytest

from mark1.learn import Boltzmann, Hopfield
from mark1.spec import DesignError, Mark1Error, design_to_toml, read_design, stock_design
from mark1.spec.coupled import back_coupled, net
from tests.designs import TINY
from tests.runs import refusal, result_of

slow = pytest.mark.slow


@pytest.mark.parametrize("on", ["model", pytest.param("sim", marks=slow)])
def test_coupled_perceptrons_learn_what_needs_a_memory(run, on):
    variables, picture = run("coupled", on)
    assert len(variables["accuracies"]) == 2 and picture.std() > 0.05
    for with_feedback, without in variables["accuracies"].values():
        assert with_feedback == 1 and abs(without - 0.5) < 0.05


@pytest.mark.parametrize("on", ["model", pytest.param("sim", marks=slow)])
def test_hopfields_memory_restores_patterns_up_to_its_capacity(run, on):
    v, _ = run("hopfield", on)
    assert (v["restored"] == v["pictures"]).all()
    assert ((v["cues"] != v["pictures"]).sum((1, 2)) == 26).all()
    rises = np.diff(v["energies"], axis=0)
    assert (rises <= 0).all() and (rises[0] < 0).all()
    assert v["recalled"][0.1] >= 0.9 and v["recalled"][0.2] <= 0.2
    assert (
        v["held"]["hebb"][1] == 0
        and v["held"]["rosenblatt"][1] == v["held"]["rosenblatt"][1.25] == 1
    )


@slow
def test_the_boltzmann_machine_samples_its_distribution_and_learns_the_encoder(run):
    v, _ = run("boltzmann", "sim")
    assert v["distance"] < 0.02
    assert len(np.unique(v["codes"], axis=0)) == 4 and v["passed_on"] > 0.9
    assert not v["weights"][:4, 6:].any() and v["weights"][:4, 4:6].all()


@slow
def test_annealing_cuts_within_a_percent_of_dwaves(run):
    pytest.importorskip("dwave.samplers")
    from bench.feedback import peer_cut

    v, _ = run("annealing", "sim")
    assert (
        v["cuts"][300].mean() > 0.99 * peer_cut(np.triu(v["edges"]), 300)[0] > v["cuts"][10].mean()
    )


@slow
def test_256_units_close_timing_on_the_icebreaker():
    built = result_of("build --board icebreaker --design net-256")
    assert built["fmax_mhz"] >= built["clock_mhz"] >= 36


def test_a_single_unit_fires_as_often_as_the_logistic_curve_says():
    with Boltzmann(2, on="model") as pair:
        pair.write_weights(np.zeros((2, 2)), [0.5, -1.5])
        shares = pair.sample(8000, temperature=2, sweeps=1).mean(0)
        assert np.allclose(shares, 1 / (1 + np.exp([-0.5, 1.5])), atol=0.015)
        assert pair.sample(50, given=[1], visible=[1])[:, 1].all()


def test_recall_keeps_the_shape_and_the_two_values_of_its_cue():
    pattern = np.array([[[1, -1, 1], [-1, -1, 1]]])
    with Hopfield(6, on="model") as memory:
        assert memory.store(pattern).tolist() == [True]
        assert memory.recall(pattern * [[1, 1, 1], [1, 1, -1]]).tolist() == pattern.tolist()
        assert memory.recall(pattern > 0).dtype == bool


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: Hopfield(257, on="model"), "units"),
        (lambda: Hopfield(4, on="model").store([1, 0, 1, 0]), "give a list of them"),
        (lambda: Hopfield(4, on="model").store([[1, 0, 2, 0]]), "0 and 1, or -1 and 1"),
        (lambda: Hopfield(4, on="model").store([[1, 0, 1, 0]], "delta"), "'hebb' or 'rosenblatt'"),
        (lambda: Boltzmann(2, on="model").write_weights([[0, 1], [2, 0]]), "symmetric"),
        (lambda: Boltzmann(2, on="model").write_weights([[0, 1]]), r"shape \(2, 2\)"),
        (lambda: Boltzmann(2, on="model").sample(temperature=1e6), "temperature must be"),
        (lambda: Boltzmann(2, on="model").learn([[1, 0, 1]]), "from 0 to 1"),
    ],
)
def test_a_misuse_is_named(misuse, message):
    with pytest.raises(Mark1Error, match=message):
        misuse()


@pytest.mark.parametrize(
    ("design", "changes", "message"),
    [
        (TINY, {"feedback": "settle"}, 'feedback needs readout = "each"'),
        (TINY, {"readout": "each"}, "rules must be among rosenblatt, hebb"),
        (net(4), {"r_units": 3}, "for each an S-unit"),
        (back_coupled(1, 1), {"r_units": 3}, "a binary S-unit for each R-unit"),
        (back_coupled(1, 1), {"unlinked": ((0, 1, 0, 1),)}, "unlinked needs"),
    ],
)
def test_a_design_that_cannot_have_its_feedback_is_refused(design, changes, message):
    with pytest.raises(DesignError, match=message):
        replace(design, **changes)


def test_a_design_file_keeps_the_feedback_and_each_part_of_it_is_in_the_fingerprint(tmp_path):
    design = replace(net(5), unlinked=((0, 2, 3, 5),))
    (path := tmp_path / "net.toml").write_text(design_to_toml(design))
    assert read_design(path) == design
    others = net(5), replace(design, noisy=False), back_coupled(1, 1)
    others += (replace(others[-1], feedback=None),)
    assert len({each.fingerprint for each in (design, *others)}) == 5
    assert (
        Hopfield(on="model").design == Boltzmann(256, on="model").design == stock_design("net-256")
    )


def test_commands_for_classes_say_where_such_a_design_is_used(workplace):
    assert "use it from Python" in refusal("train stripes --design net-256 --on model")
    assert "embed mark1.gateware.Core" in refusal("export --design net-256 --out core")
