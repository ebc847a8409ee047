import warnings
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from mark1.backends import learner
from mark1.learn import Recipe, Samples, SortedLabelsWarning, Stop, open_learner, train
from mark1.learn.feed import HostFeed
from mark1.learn.loop import Learned, Run
from mark1.learn.scanned_feed import ScannedFeed
from mark1.model import GoldenModel, epoch_order
from mark1.spec import Mark1Error, Training
from mark1.spec.classic import adaline
from tests.designs import COUNTING, TINY, random_samples
from tests.runs import stripes

NOISY, HELD_OUT = Samples(*stripes(200)), Samples(*stripes(100, seed=1))


def plan(epochs, **choices):
    return replace(TINY.training, epochs=epochs), Recipe(**choices)


def error(weights, samples):
    model = GoldenModel(TINY)
    model.write_weights(weights)
    return np.mean(model.classify(samples.pictures).classes != samples.labels)


def test_each_epoch_has_its_own_order_and_step(monkeypatch):
    monkeypatch.setattr(learner, "_CALL_SAMPLES", 37)
    training = Training(steps=(3, 1), margin=9, epochs=3)
    by_hand = GoldenModel(TINY)
    for epoch in range(3):
        order = epoch_order(len(NOISY), 5, epoch)
        by_hand.configure(training.settings(epoch))
        by_hand.learn(NOISY.pictures[order], NOISY.labels[order])
    progress = train(GoldenModel(TINY), NOISY, training, Recipe(seed=5))
    assert np.array_equal(progress.weights, by_hand.read_weights())
    assert (progress.samples, progress.stop) == (600, Stop.EPOCH_LIMIT)
    assert progress.corrections == by_hand.counters().corrections
    assert sum(epoch.loss for epoch in progress.epochs) == by_hand.counters().mistakes


def test_scanning_each_picture_once_changes_no_result(monkeypatch):
    monkeypatch.setattr(learner, "_CALL_SAMPLES", 37)
    parts = [Samples(*random_samples(COUNTING, 90, seed)) for seed in (0, 1)]
    results = []
    for feed in (HostFeed, ScannedFeed):
        model = GoldenModel(COUNTING)
        progress = Run(model, *plan(3), *(feed(model, part) for part in parts)).finish()
        results.append((progress.weights.tolist(), progress.epochs))
    assert results[0] == results[1] and progress.corrections


def test_a_run_starts_from_zero_whatever_the_learner_held():
    used = GoldenModel(TINY)
    first = train(used, NOISY, *plan(1))
    assert np.array_equal(train(used, NOISY, *plan(1)).weights, first.weights)


def test_it_stops_when_an_epoch_makes_no_correction():
    clean = Samples(NOISY.pictures[:6], NOISY.labels[:6])
    progress = train(GoldenModel(TINY), clean, Training(epochs=99))
    assert progress.stop is Stop.CONVERGED
    assert [epoch.corrections == 0 for epoch in progress.epochs][-2:] == [False, True]


def test_it_stops_when_validation_stops_improving_and_pockets_the_best():
    model = GoldenModel(TINY)
    progress = train(model, NOISY, *plan(99, patience=3, pocket=True), validation=HELD_OUT)
    errors = [epoch.selection_error for epoch in progress.epochs]
    assert progress.stop is Stop.NO_IMPROVEMENT
    assert progress.kept_epoch == np.argmin(errors) == len(errors) - 4
    assert error(progress.weights, HELD_OUT) == min(errors)
    assert not np.array_equal(progress.weights, progress.last_weights)
    assert np.array_equal(model.read_weights(), progress.weights)


def test_the_pocket_goes_by_training_data_and_never_by_the_test_part():
    model = GoldenModel(TINY)
    run = Run(model, *plan(12, pocket=True), HostFeed(model, NOISY), test=HostFeed(model, HELD_OUT))
    progress = run.finish()
    ends = [train(GoldenModel(TINY), NOISY, *plan(epochs)).weights for epochs in range(1, 13)]
    assert np.array_equal(progress.weights, min(ends, key=lambda end: error(end, NOISY)))
    assert np.array_equal(run.test_answers.classes, model.classify(HELD_OUT.pictures).classes)


def test_every_snapshot_resumes_to_the_same_end(monkeypatch):
    monkeypatch.setattr(learner, "_CALL_SAMPLES", 90)

    def new_run(start=None):
        model = GoldenModel(TINY)
        feeds = HostFeed(model, NOISY), HostFeed(model, HELD_OUT)
        return Run(model, *plan(9, patience=2, pocket=True), *feeds, start=start)

    run = new_run()
    snapshots = [run.snapshot() for event in run.events() if isinstance(event, Learned)]
    whole = run.finish()
    assert len(snapshots) == 3 * len(whole.epochs)
    for snapshot in snapshots:
        resumed = new_run(snapshot).finish()
        assert np.array_equal(resumed.weights, whole.weights)
        assert (resumed.epochs, resumed.stop) == (whole.epochs, whole.stop)


def test_only_unshuffled_sorted_labels_are_warned_of():
    order = np.argsort(NOISY.labels)
    by_label = Samples(NOISY.pictures[order], NOISY.labels[order])
    with pytest.warns(SortedLabelsWarning):
        train(GoldenModel(TINY), by_label, *plan(1, shuffle=False))
    with warnings.catch_warnings(action="error"):
        train(GoldenModel(TINY), by_label, *plan(1))
        train(GoldenModel(TINY), NOISY, *plan(1, shuffle=False))


def test_patience_needs_a_validation_part():
    with pytest.raises(Mark1Error, match="validation part"):
        train(GoldenModel(TINY), NOISY, *plan(1, patience=1))


def test_a_regression_is_judged_by_its_squared_error():
    design = adaline(2)
    pictures = np.random.default_rng(0).integers(256, size=(100, 2, 1), dtype=np.uint8)
    samples = Samples(pictures, pictures[..., 0] @ np.array([90_000, -40_000]))
    model = GoldenModel(design)
    progress = train(model, samples, design.training, validation=samples)
    squared = np.mean((model.outputs(pictures)[:, 0] - samples.labels) ** 2)
    assert progress.epochs[-1].selection_error == pytest.approx(squared)
    assert progress.epochs[-1].training_error < progress.epochs[0].training_error / 100


def test_the_rtl_ends_with_the_same_weights_and_counts_only_training_cycles():
    with closing(open_learner("sim", TINY)) as board:
        plain = train(board, NOISY, *plan(2))
        scored = train(board, NOISY, *plan(2), validation=HELD_OUT)
    golden = train(GoldenModel(TINY), NOISY, *plan(2))
    assert np.array_equal(plain.weights, golden.weights)
    assert plain.corrections == golden.corrections
    assert golden.cycles_per_sample is None
    assert scored.cycles_per_sample == pytest.approx(plain.cycles_per_sample, rel=0.02)
    assert plain.cycles_per_sample > 10
