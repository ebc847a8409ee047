import json
import pickle
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris, load_wine, make_circles
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Perceptron
from sklearn.model_selection import train_test_split

from mark1.cli.main import main
from mark1.learn import PerceptronClassifier, SortedLabelsWarning, Stop, weights_sha256
from mark1.spec import Mark1Error, Readout, design_to_toml
from mark1.spec.classic import single_layer

BACK_ENDS = ["model", "sim"]
CLASSIC = {"design": "single-layer", "rule": "rosenblatt", "step": 1, "margin": 0, "shuffle": False}


def noisy_bytes(classes, rows=150):
    """Two features, and labels that no lines separate."""
    random = np.random.default_rng(0)
    X = random.integers(256, size=(rows, 2))
    angle = np.arctan2(X[:, 0], X[:, 1] + 1) / (np.pi / 2) + random.normal(0, 0.1, rows)
    names = np.array(["pear", "apple", "fig"][:classes])
    return X, names[(angle * classes).astype(int).clip(0, classes - 1)]


def assert_same_machine(ours, theirs, X):
    np.testing.assert_array_equal(ours.classes_, theirs.classes_)
    np.testing.assert_array_equal(ours.coef_, theirs.coef_, strict=True)
    np.testing.assert_array_equal(ours.intercept_, theirs.intercept_, strict=True)
    np.testing.assert_array_equal(ours.decision_function(X), theirs.decision_function(X))
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("on", BACK_ENDS)
@pytest.mark.parametrize("classes", [2, 3])
def test_single_layer_equals_scikit_learns_perceptron_exactly(on, classes):
    X, y = noisy_bytes(classes)
    for epochs in (1, 7):
        ours = PerceptronClassifier(on=on, epochs=epochs, **CLASSIC).fit(X, y)
        assert_same_machine(ours, Perceptron(shuffle=False, tol=None, max_iter=epochs).fit(X, y), X)


@pytest.mark.parametrize("on", ["model", pytest.param("sim", marks=pytest.mark.slow)])
def test_single_layer_equals_scikit_learns_perceptron_on_the_digits(on):
    X, y = load_digits(return_X_y=True)
    ours = PerceptronClassifier(on=on, epochs=3, **CLASSIC).fit(X, y)
    assert_same_machine(ours, Perceptron(shuffle=False, tol=None, max_iter=3).fit(X, y), X)


@pytest.mark.parametrize("on", BACK_ENDS)
def test_live_learning_answers_each_sample_before_it_learns_it_as_scikit_learn_would(on):
    X, y = noisy_bytes(3, rows=40)
    ours, theirs = PerceptronClassifier(on=on, **CLASSIC), Perceptron(shuffle=False)
    for each in (ours, theirs):
        each.partial_fit(X[:1], y[:1], classes=np.unique(y))
    for sample, label in zip(X[1:, None], y[1:, None], strict=True):
        expected, before = theirs.predict(sample), theirs.intercept_.copy()
        for each in (ours, theirs):
            each.partial_fit(sample, label)
        assert ours.answers_.tolist() == expected.tolist()
        assert ours.corrected_.tolist() == [(theirs.intercept_ != before).any()]
    assert_same_machine(ours, theirs, X)


@pytest.mark.parametrize("design", [None, "single-layer"])
def test_a_stream_that_starts_from_one_sample_still_gets_a_good_encoding(design):
    X, X_test, y, y_test = train_test_split(*load_wine(return_X_y=True), random_state=0)
    live, row = PerceptronClassifier(design, on="model"), np.empty((1, X.shape[1]))
    for row[0], label in zip(X, y, strict=True):
        live.partial_fit(row, [label], classes=[0, 1, 2])
        assert live.answers_.shape == (1,)
    assert live.score(X_test, y_test) > 0.85


def test_a_streams_encoding_settles_and_its_first_rows_are_then_dropped():
    X, y = make_circles(3000, noise=0.1, random_state=0)
    live = PerceptronClassifier("single-layer", on="model")
    sizes = []
    for start in range(0, len(X), 200):
        live.partial_fit(X[start : start + 200], y[start : start + 200], classes=[0, 1])
        sizes.append(len(pickle.dumps(live)))
    assert max(sizes[3:]) < sizes[2] - X[:500].nbytes


def test_partial_fit_goes_on_from_fit_and_takes_new_settings():
    X, y = noisy_bytes(3)
    ours = PerceptronClassifier(on="model", epochs=2, **CLASSIC).fit(X, y)
    theirs = Perceptron(shuffle=False, tol=None, max_iter=2).fit(X, y)
    ours.set_params(step=3).partial_fit(X, y)
    assert_same_machine(ours, theirs.set_params(eta0=3).partial_fit(X, y), X)


@pytest.mark.parametrize("on", BACK_ENDS)
def test_what_is_learned_live_survives_pickling_closing_and_a_move(on):
    X, y = noisy_bytes(3)
    theirs = Perceptron(shuffle=False).partial_fit(X, y, classes=np.unique(y))

    def live():
        return PerceptronClassifier(on=on, **CLASSIC).partial_fit(X, y, classes=np.unique(y))

    with live() as closed:
        pass
    moved = live().set_params(on="model" if on == "sim" else "sim")
    for ours in (pickle.loads(pickle.dumps(live())), closed, moved):
        np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
        assert_same_machine(ours, theirs, X)


def test_a_scaled_single_layers_coefficients_are_in_the_users_units():
    X, y = load_iris(return_X_y=True)
    ours = PerceptronClassifier("single-layer", on="model", pocket=True).fit(X - 100, y)
    rounding = np.abs(ours.coef_) @ np.ptp(X, axis=0) / 255 / 2
    linear = (X - 100) @ ours.coef_.T + ours.intercept_
    assert (np.abs(linear - ours.decision_function(X - 100)) <= rounding).all()
    assert ours.score(X - 100, y) > 0.9


def test_a_design_with_a_hidden_layer_has_weights_but_no_coefficients():
    X, y = make_circles(200, noise=0.05, factor=0.5, random_state=0)
    ours = PerceptronClassifier(on="model").fit(X[:150], y[:150])
    assert ours.score(X[150:], y[150:]) > 0.9
    assert ours.weights_.shape == (ours.design_.a_units + 1, ours.design_.r_units)
    assert not hasattr(ours, "coef_")


def test_a_data_frame_may_hold_categories_missing_cells_and_an_identifier():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": np.arange(300),
            "colour": pd.Categorical(random.choice(["red", "green", "blue"], 300)),
            "size": random.normal(size=300),
            "count": pd.array(random.choice([1, 2, None], 300), "Int64"),
        }
    )
    y = ((frame["colour"] == "red") ^ (frame["size"] > 0)).map({True: "keep", False: "drop"})
    with pytest.warns(UserWarning, match="id"):
        ours = PerceptronClassifier(on="model", validation=0.1).fit(frame[:240], y[:240])
    assert list(ours.feature_names_in_) == list(frame)
    assert ours.score(frame[240:], y[240:]) > 0.9

    live = PerceptronClassifier(on="model")
    for start in range(0, 240, 30):
        live.partial_fit(frame[start : start + 30], y[start : start + 30], classes=["keep", "drop"])
    assert live.score(frame[240:], y[240:]) > 0.8


def test_images_come_as_an_array_of_three_axes():
    digits = load_digits()
    ours = PerceptronClassifier(on="model", epochs=2).fit(digits.images[:600], digits.target[:600])
    assert ours.design_.cell_count > 1
    assert ours.score(digits.images[600:900], digits.target[600:900]) > 0.85


def test_where_the_readout_gives_no_answer_predict_takes_the_highest_score():
    X, y = noisy_bytes(3)
    design = replace(single_layer(2, 5), readout=Readout.THRESHOLD)
    ours = PerceptronClassifier(design, on="model", epochs=1).fit(X, y)
    scores = ours.decision_function(X)
    silent = (scores > 0).sum(1) != 1
    assert scores.shape == (len(X), 3)
    assert silent.any()
    np.testing.assert_array_equal(ours.answer(X).mask, silent)
    np.testing.assert_array_equal(ours.predict(X), ours.classes_[scores.argmax(1)])


def test_two_classes_on_several_r_units_have_one_decision_and_one_row_of_coefficients():
    X, y = noisy_bytes(2)
    ours = PerceptronClassifier(single_layer(2, 5), on="model").fit(X, y)
    np.testing.assert_array_equal(ours.decision_function(X), X @ ours.coef_[0] + ours.intercept_)
    np.testing.assert_array_equal(ours.decision_function(X) > 0, ours.predict(X) == "pear")


def test_a_design_may_be_a_file(tmp_path):
    (path := tmp_path / "mine.toml").write_text(design_to_toml(single_layer(2, 5)))
    assert PerceptronClassifier(path, on="model").fit(*noisy_bytes(3)).design_.r_units == 5


def test_it_says_why_it_stopped_and_holds_rows_out_only_when_asked():
    X, y = noisy_bytes(3)

    def fit(**options):
        return PerceptronClassifier("single-layer", on="model", epochs=50, **options).fit(X, y)

    plain, patient, pocket = fit(), fit(validation=0.2, patience=2), fit(pocket=True)
    assert (plain.stop_reason_, plain.n_iter_) == (Stop.EPOCH_LIMIT, 50)
    assert (plain.history_[0].samples, patient.history_[0].samples) == (150, 120)
    assert patient.stop_reason_ is Stop.NO_IMPROVEMENT
    best = 1 - min(epoch.selection_error for epoch in pocket.history_)
    assert pocket.score(X, y) == pytest.approx(best)
    assert best > plain.score(X, y)


@pytest.mark.parametrize("rule", ["winner", "rosenblatt", "hebb", "delta"])
def test_every_rule_learns_with_its_default_settings(rule):
    X, y = load_wine(return_X_y=True)
    assert PerceptronClassifier(on="model", rule=rule, epochs=3).fit(X, y).score(X, y) > 0.85


def test_the_seed_sets_the_order():
    def weights(seed):
        ours = PerceptronClassifier("single-layer", on="model", epochs=1, random_state=seed)
        return ours.fit(*noisy_bytes(3)).weights_.tobytes()

    assert weights(1) == weights(np.int64(1)) != weights(2)
    assert weights(np.random.RandomState(5)) == weights(np.random.RandomState(5))


def test_unshuffled_rows_that_are_sorted_by_label_are_warned_of():
    with pytest.warns(SortedLabelsWarning):
        PerceptronClassifier(on="model", **CLASSIC).fit(*load_iris(return_X_y=True))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"design": "mark-ii"}, "neither a file nor a stock design"),
        ({"rule": "oja"}, "rule must be one of"),
        ({"step": 0.5}, "step must be a whole number"),
        ({"validation": 2}, "validation must be a share"),
        ({"on": None}, "on must be"),
        ({"board": "zx81"}, "zx81"),
    ],
)
def test_a_bad_parameter_is_named_and_leaves_no_stale_fit(options, cause):
    X, y = noisy_bytes(2)
    ours = PerceptronClassifier("single-layer", on="model").fit(X, y)
    with pytest.raises(Mark1Error, match=cause):
        ours.set_params(**options).fit(X, y)
    with pytest.raises(NotFittedError):
        ours.predict(X)


def test_partial_fit_refuses_missing_classes_and_odd_labels_and_learns_nothing_from_them():
    X, y = np.array([[1, 9], [8, 2], [2, 7]]), ["pear", "apple", "pear"]
    ours = PerceptronClassifier("single-layer", on="model")
    with pytest.raises(Mark1Error, match="classes must be passed"):
        ours.partial_fit(X, y)
    weights = ours.partial_fit(X, y, classes=["pear", "apple"]).weights_
    with pytest.raises(Mark1Error, match="the label 3, and the classes are such as 'apple'"):
        ours.partial_fit(X[:2], [3, 4])
    assert np.array_equal(ours.weights_, weights)
    assert ours.classes_.tolist() == ["apple", "pear"]


def test_it_ends_with_the_weights_of_the_command_line(tmp_path, capsys):
    X, y = load_iris(return_X_y=True)
    frame = pd.DataFrame(X, columns=list("abcd"))
    frame.assign(label=y).to_csv(data := tmp_path / "iris.csv", index=False)
    options = shlex.split("--on model --seed 7 --epochs 3 --validation 0.2 --pocket --json")
    main(["train", str(data), "--test", str(data), "--out", str(tmp_path / "model"), *options])
    ours = PerceptronClassifier(on="model", random_state=7, epochs=3, validation=0.2, pocket=True)
    reported = json.loads(capsys.readouterr().out)
    assert weights_sha256(ours.fit(frame, y).weights_) == reported["weights_sha256"]


def test_a_stream_of_frames_keeps_its_columns_and_never_learns_from_the_id():
    random = np.random.default_rng(0)
    y = np.repeat([0, 1], 40)
    frame = pd.DataFrame({"id": np.arange(80), "x": random.random(80), "kind": ["a", "b"] * 40})
    live = PerceptronClassifier(on="model")
    for start in range(0, 80, 20):
        live.partial_fit(frame[start : start + 20], y[start : start + 20], classes=[0, 1])
    renumbered = frame.assign(id=frame["id"].to_numpy()[::-1])
    assert np.ptp(live.decision_function(frame)) > 0
    assert (live.decision_function(renumbered) == live.decision_function(frame)).all()


def test_a_frames_clock_is_asked_about_and_settled_by_a_parameter():
    y = np.repeat([0, 1], 30)
    frame = pd.DataFrame({"t": 5000 + 20 * np.arange(60), "x": np.random.default_rng(0).random(60)})
    with pytest.raises(ValueError, match="--ignore t"):
        PerceptronClassifier(on="model").fit(frame, y)
    assert PerceptronClassifier(on="model", use=["t"]).fit(frame, y).score(frame, y) == 1
    with pytest.warns(UserWarning, match="Left out 't'"):
        linear = PerceptronClassifier("single-layer", on="model", ignore=["t"]).fit(frame, y)
    assert linear.coef_[0, 0] == 0 != linear.coef_[0, 1]
