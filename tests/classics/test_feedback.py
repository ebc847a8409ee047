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


def test_a_cue_of_only_ones_gets_the_two_values_that_were_stored():
    for other in (0, -1):
        with Hopfield(6, on="model") as memory:
            memory.store([[1] * 5 + [other]])
            assert memory.recall([[1] * 6]).tolist() == [[1] * 5 + [other]]


def test_error_correction_restores_more_patterns_than_hebbs_rule_holds():
    patterns = np.random.default_rng(0).integers(2, size=(40, 256))
    cues = patterns ^ (np.arange(256) % 10 == 0)
    with Hopfield(on="model") as memory, Hopfield(on="model") as copy:
        assert memory.store(patterns, "rosenblatt").all()
        copy.write_weights(*memory.read_weights())
        assert (copy.recall(cues) == patterns).all()


def test_error_correction_gives_up_its_margin_to_hold_every_pattern():
    patterns = np.random.default_rng(0).integers(2, size=(24, 24))
    with Hopfield(24, weight_bits=6, on="model") as memory:
        assert not memory.store(patterns, "rosenblatt", margin=24, epochs=100).all()
        assert memory.store(patterns, "rosenblatt", epochs=100).all()


def test_hebbs_rule_says_when_its_weights_are_full(recwarn):
    patterns = np.random.default_rng(0).integers(2, size=(5, 64)).repeat(150, 0)
    assert Hopfield(64, weight_bits=12, on="model").store(patterns).all() and not recwarn
    with pytest.warns(UserWarning, match="raise weight_bits"):
        assert not Hopfield(64, on="model").store(patterns).all()


@pytest.mark.parametrize(("units", "start"), [(256, None), (200, 0.01), (40, 0.01)])
def test_a_boltzmann_machine_of_any_size_learns_to_complete_patterns(units, start):
    random, half = np.random.default_rng(0), units // 2
    patterns = random.integers(2, size=(4, units))
    with Boltzmann(units, on="model") as machine:
        if start:
            small = np.triu(random.normal(0, start, (units, units)), 1)
            machine.write_weights(small + small.T)
        machine.learn(patterns, epochs=50)
        ends = np.array([machine.sample(3, given=own[:half], sweeps=10) for own in patterns])
    assert (ends == patterns[:, None])[..., half:].mean() > 0.9


def test_a_high_temperature_makes_room_for_itself_and_leaves_the_weights_as_fine_as_they_were():
    with Boltzmann(np.int64(2), on="model") as pair:
        pair.write_weights([[0, 1e-6], [1e-6, 0]])
        hot, cold = (pair.sample(np.int64(200), temperature=t) for t in (1, 1e-7))
    assert 0.4 < (hot[:, 0] == hot[:, 1]).mean() < 0.6 and (cold[:, 0] == cold[:, 1]).all()


def coupled_pair(weight, **options):
    pair = Boltzmann(2, on="model", **options)
    pair.write_weights([[0, weight], [weight, 0]])
    return pair


def test_a_temperature_that_is_rounded_is_named():
    with pytest.warns(UserWarning, match=r"is 0\.5, the nearest to 0\.7"):
        coupled_pair(20, weight_bits=8).sample(temperature=0.7)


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
        (lambda: Boltzmann(2, on="model").learn([[1, 0, 1]]), "3 values, and the net only 2"),
        (lambda: Boltzmann(2, on="model").learn([]), "give a list of them"),
        (lambda: Boltzmann(2, on="model").learn([[1], [1, 0]]), "rows of one length"),
        (lambda: Boltzmann(2, on="model").learn([[1]], visible=[True]), "each of visible"),
        (lambda: Boltzmann(2, on="model").learn([[1, 0]], visible=[0, 0]), "2 distinct units"),
        (lambda: Boltzmann(256, on="model").learn([[1]], step=4), "step must be .* 1 to 2"),
        (lambda: Boltzmann(2, on="model").sample(visible=[0]), "give both"),
        (lambda: Boltzmann(2, on="model").sample(temperature=np.nan), "finite"),
        (lambda: Boltzmann(4, unlinked=[([0], [1])], on="model"), "pairs of ranges"),
        (lambda: Boltzmann(2, weight_bits=0, on="model"), "weight_bits"),
        (lambda: coupled_pair(20, weight_bits=8).learn([[1]]), "write smaller ones"),
        (lambda: Hopfield(2, on="model").store([[1, 0]], "rosenblatt", epochs=-1), "epochs"),
        (lambda: Hopfield(2, on="model").write_weights([[0, 0.5], [1, 0]]), "whole numbers"),
        (lambda: Hopfield(2, on="model").write_weights([[0, 999], [1, 0]]), "127"),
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
