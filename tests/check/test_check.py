import re
from dataclasses import replace

import numpy as np
import pytest
from amaranth import Mux

from mark1.check.comparison import first_difference
from mark1.check.trials import make_trials
from mark1.gateware import bank
from mark1.model import GoldenModel, a_values
from mark1.sim import virtual_board
from mark1.spec import Rule, Training
from tests.designs import COUNTING, TINY, random_design
from tests.runs import mark1, refusal, result_of

TRIALS = make_trials(TINY, 128, seed=0)


class WrongBound(GoldenModel):
    """Lets one kind of weight stop one short of one bound, under one rule."""

    def __init__(self, design, rule, bound, rows):
        super().__init__(design)
        self.fault = rule, design.weight_range[bound], rows
        self._correct_rightly, self._r_units.correct = self._r_units.correct, self._correct

    def _correct(self, r_unit, *how):
        rule, bound, rows = self.fault
        before = self.read_weights()[rows, r_unit]
        self._correct_rightly(r_unit, *how)
        if self._settings.rule is rule:
            column = (weights := self.read_weights())[rows, r_unit]
            column[(column == bound) & (before != bound)] -= np.sign(bound)
            self.write_weights(weights)


@pytest.mark.parametrize("seed", range(12))
def test_a_wrong_bound_is_caught_either_way_under_every_rule(seed):
    design, _ = random_design(seed)
    trials = make_trials(design, 1, seed)
    assert first_difference(GoldenModel(design), trials) is None
    any_active = any(a_values(design, trial.pictures).any() for trial in trials)
    for rule in design.rules:
        for bound in [1] if rule is Rule.HEBB and design.r_units > 1 else [0, 1]:
            for rows in [slice(-1, None), slice(-1)][: 1 + any_active]:
                difference = first_difference(WrongBound(design, rule, bound, rows), trials)
                assert difference and f"rule {rule}" in difference.purpose, (rule, bound, rows)


def test_it_names_the_first_sample_and_the_weight():
    faulty = WrongBound(TINY, Rule.WINNER, 1, slice(-1))
    difference = first_difference(faulty, TRIALS)
    golden, number = GoldenModel(TINY), 0
    for trial in TRIALS:
        trial.set_up(golden), trial.set_up(faulty)
        for sample in range(len(trial)):
            trial.feed(golden, slice(sample, sample + 1))
            trial.feed(faulty, slice(sample, sample + 1))
            number += 1
            for a_unit, r_unit in np.argwhere(golden.read_weights() != faulty.read_weights()):
                assert difference.sample == number
                assert f"from A-unit {a_unit} to R-unit {r_unit} is 6 in the gat" in difference.what
                return
    pytest.fail("the fault never showed")


def test_it_names_an_a_unit_that_never_fires():
    class DeadUnit(GoldenModel):
        def _a_value_blocks(self, pictures):
            for block in super()._a_value_blocks(pictures):
                block[:, 13] = 0
                yield block

    difference = first_difference(DeadUnit(TINY), TRIALS)
    assert a_values(TINY, TRIALS[0].pictures)[difference.sample - 1, 13]
    assert "A-unit 13 (stencil 6, cell 1) counts as 0 in the gateware and 1" in difference.what


@pytest.mark.parametrize("rule", [Rule.WINNER, Rule.ROSENBLATT])
@pytest.mark.parametrize("slip", [-1, 1])
def test_a_margin_that_is_off_by_one_is_caught_however_wide_the_weights(rule, slip):
    class OffByOne(GoldenModel):
        def configure(self, settings):
            self._settings = replace(
                settings, margin=settings.margin + slip * (settings.rule is rule)
            )

    design = replace(TINY, weight_bits=20, training=Training(margin=9999))
    difference = first_difference(OffByOne(design), make_trials(design, 64, 0))
    assert difference.purpose == f"rule {rule} at the margin"


@pytest.mark.parametrize("slip", [-1, 1])
def test_any_count_that_is_off_by_one_is_caught(slip):
    counts = tuple(range(20, 42))
    wiring = replace(TINY.wiring, inhibitory=1)
    design = replace(
        COUNTING, retina=(130, 3), window=(1, 3), wiring=wiring, stencils=(), counts=counts
    )
    pictures = np.concatenate([trial.pictures for trial in make_trials(design, 64, 0)])
    wrong = replace(design, counts=tuple(count + slip for count in counts))
    assert (a_values(design, pictures) != a_values(wrong, pictures)).any(0).all()


def test_a_wrong_counter_is_caught():
    class Miscounting(GoldenModel):
        def counters(self):
            return replace(super().counters(), corrections=0)

    assert "counter of corrections" in first_difference(Miscounting(TINY), TRIALS).what


def test_a_learner_gets_its_weights_back():
    model = GoldenModel(TINY)
    model.write_weights(weights := TRIALS[0].weights // 2)
    first_difference(model, TRIALS)
    assert np.array_equal(model.read_weights(), weights)


def test_the_rtl_passes_with_every_unit_and_both_bounds_at_work(workplace):
    result = result_of("check --design tiny.toml")
    assert result["passed"] and result["active_a_units"] == TINY.a_units
    assert min(result["corrections"], result["saturated_low"], result["saturated_high"]) > 0


def test_gateware_with_a_wrong_saturation_bound_fails(workplace, monkeypatch):
    right, version = bank.saturated, virtual_board.source_hash()
    monkeypatch.setattr(
        bank, "saturated", lambda total, bits: Mux(total > 7, 6, right(total, bits))
    )
    monkeypatch.setattr(virtual_board, "source_hash", lambda: f"{version} with a wrong bound")
    status, out, _ = mark1("check --design tiny.toml")
    assert status == 1
    assert re.search(r"FAIL.* sample \d+ .*R-unit \d is 6 in the gateware and 7 in the golden", out)


def test_waves_hold_just_the_chosen_samples(workplace):
    def times(chosen):
        status, _, err = mark1(f"check --design tiny.toml --waves w.vcd --wave-samples {chosen}")
        assert status == 0, err
        text = (workplace / "w.vcd").read_text()
        assert "$enddefinitions" in text
        return len(re.findall(r"^#\d+$", text, re.MULTILINE))

    assert 20 < times("300") < times("300-329") / 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--on model", "equals itself"),
        ("--wave-samples 3", "give --waves"),
        ("--waves nowhere/w.vcd", "cannot write"),
        ("--waves w.vcd --wave-samples 99999", "has samples 1 to"),
    ],
)
def test_a_check_that_makes_no_sense_is_refused(workplace, options, cause):
    assert cause in refusal(f"check --design tiny.toml {options}")
