"""The estimators' model files, new classes, rehearsal and weights."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.datasets import load_diabetes, load_digits

from mark1.learn import PerceptronClassifier, PerceptronRegressor, load_model, weights_sha256
from mark1.spec import Mark1Error
from tests.designs import TINY
from tests.runs import TRAIN, mark1, refusal, result_of, stripes

pytestmark = pytest.mark.usefixtures("workplace")
DIGITS = load_digits()
X, Y = DIGITS.images, DIGITS.target


def test_a_model_from_the_command_line_loads_and_is_saved_as_it_was():
    result = result_of(f"{TRAIN} --out m.mark1")
    loaded = PerceptronClassifier.load("m.mark1", on="model")
    assert loaded.predict(stripes(300)[0]).tolist() == [
        *map(int, mark1("predict m.mark1 stripes --on model").out.split())
    ]
    loaded.save("copy.mark1")
    assert weights_sha256(load_model("copy.mark1").weights) == result["weights_sha256"]
    assert load_model("copy.mark1").findings.accuracy == result["test_accuracy"]


@pytest.mark.parametrize("labels", [["b", "a"], ["1", "2"], [7, -3], [2.0, 5.0], [True, False]])
@pytest.mark.parametrize("live", [False, True])
def test_an_estimators_model_serves_every_command_and_keeps_its_labels(labels, live):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(60), "kind": random.choice(["p", "q"], 60)})
    y = np.array(labels)[(frame["x"] > 0.5).astype(int)]
    ours = PerceptronClassifier(on="model")
    (ours.partial_fit(frame, y, classes=labels) if live else ours.fit(frame, y)).save("m.mark1")
    expected = ours.predict(frame)
    again = PerceptronClassifier.load("m.mark1", on="model").predict(frame[["kind", "x"]])
    assert again.tolist() == expected.tolist() and again.dtype.kind == expected.dtype.kind
    frame.assign(y=y).to_csv("t.csv", index=False)
    printed = result_of("predict m.mark1 t.csv --on model")["labels"]
    assert printed == [str(label).removesuffix(".0") for label in expected.tolist()]
    assert result_of("train t.csv --from m.mark1 --on model")["classes"] == list(
        load_model("m.mark1").labels
    )
    assert mark1("report m.mark1").status == 0


def test_a_regressor_is_saved_and_loaded():
    rows, targets = load_diabetes(return_X_y=True)
    rows[:, 0] = 1
    ours = PerceptronRegressor(on="model", epochs=3).fit(rows, targets)
    ours.partial_fit(rows[:9], targets[:9]).save("r.mark1")
    loaded = PerceptronRegressor.load("r.mark1", on="model")
    assert np.array_equal(loaded.predict(2 * rows), ours.predict(2 * rows))
    assert "PerceptronRegressor.load" in refusal("predict r.mark1 stripes --on model")
    with pytest.raises(Mark1Error, match="another kind of model"):
        PerceptronClassifier.load("r.mark1")
    with pytest.raises(Mark1Error, match="not a mark1 model"):
        ours.save("tiny.toml")


def test_one_class_is_taught_without_forgetting_the_others():
    train, test = np.arange(len(Y)) % 2 == 0, np.arange(len(Y)) % 2 == 1
    old, new = train & (Y != 3), np.flatnonzero(train & (Y == 3))[:40]
    losses = {}
    for rehearse in (True, False):
        ours = PerceptronClassifier(on="model", rehearse=rehearse).fit(X[old], Y[old])
        before = ours.score(X[test & (Y != 3)], Y[test & (Y != 3)])
        ours.partial_fit(X[new], Y[new])
        losses[rehearse] = before - ours.score(X[test & (Y != 3)], Y[test & (Y != 3)])
        assert ours.classes_.tolist() == list(range(10))
        assert ours.score(X[test & (Y == 3)], Y[test & (Y == 3)]) > 0.85
        assert np.array_equal(ours.decision_function(X[:99]).argmax(1), ours.predict(X[:99]))
    assert losses[True] < 0.01 < losses[False]


def test_a_class_is_added_alike_in_the_rtl_and_a_spare_r_unit_spares_the_rebuild():
    pictures, labels = stripes(120)
    old = labels != 0
    ends = []
    for on in ("model", "sim"):
        with PerceptronClassifier(TINY, on=on, spare_classes=1, epochs=2) as ours:
            ours.fit(pictures[old], labels[old]).partial_fit(pictures[~old], labels[~old])
            assert ours.design_.fingerprint == TINY.fingerprint
            assert set(ours.predict(pictures)) == {0, 1, 2}
            ends.append(ours.weights_)
    assert np.array_equal(*ends)


def test_a_whole_weight_is_that_many_copies_and_fractions_add_up():
    rows, y = np.random.default_rng(0).integers(256, size=(40, 3)), np.arange(40) % 2
    weights = np.arange(40) % 3

    def classic():
        return PerceptronClassifier("single-layer", on="model", shuffle=False, epochs=2)

    copies = rows.repeat(weights, 0), y.repeat(weights)
    assert np.array_equal(classic().fit(rows, y, weights).weights_, classic().fit(*copies).weights_)
    live = classic().partial_fit(rows, y, [0, 1], weights)
    assert np.array_equal(live.weights_, classic().partial_fit(*copies, [0, 1]).weights_)
    assert len(live.answers_) == 40 and not live.corrected_[::3].any()
    halves = classic().partial_fit(rows, y, [0, 1], np.full(40, 0.5))
    assert np.array_equal(
        halves.weights_, classic().partial_fit(rows[::2], y[::2], [0, 1]).weights_
    )


def test_a_class_weight_makes_a_rare_class_count():
    random = np.random.default_rng(0)
    y = (np.arange(4000) % 20 == 0).astype(int)
    rows = random.normal(size=(4000, 1)) + 1.5 * y[:, None]
    plain, balanced = (
        PerceptronClassifier(on="model", epochs=3, class_weight=weight)
        .fit(rows[:2000], y[:2000])
        .predict(rows[2000:])[y[2000:] == 1]
        .mean()
        for weight in (None, "balanced")
    )
    assert balanced > plain + 0.25


def test_sparse_rows_are_the_same_rows():
    rows = DIGITS.data[:100]
    sparse, dense = (
        PerceptronClassifier("single-layer", on="model").fit(given, Y[:100])
        for given in (csr_matrix(rows), rows)
    )
    assert np.array_equal(sparse.weights_, dense.weights_)
    assert np.array_equal(sparse.predict(csr_matrix(rows)), dense.predict(rows))


def test_an_answer_is_withheld_from_noise_but_a_prediction_is_not():
    ours = PerceptronClassifier(on="model", reject=0.1).fit(X[:1200], Y[:1200])
    noise = np.random.default_rng(0).integers(17, size=(200, 8, 8))
    assert ours.answer(noise).mask.mean() > 0.9 > 0.3 > ours.answer(X[1200:]).mask.mean()
    assert set(ours.predict(noise)) <= set(range(10))


def test_the_baud_rate_reaches_the_back_end():
    with pytest.raises(Mark1Error, match="--baud"):
        PerceptronClassifier(on="model", baud=9600).fit(X[:20], Y[:20])


def test_a_stream_rehearses_once_it_is_given_a_new_class():
    ours = PerceptronClassifier(on="model").partial_fit(X[Y < 8], Y[Y < 8], classes=range(8))
    with pytest.raises(Mark1Error, match="negative"):
        ours.partial_fit(X[:1], [77], sample_weight=[-1])
    assert ours.partial_fit(X[Y == 8], Y[Y == 8]).classes_.tolist() == list(range(9))
    assert ours.score(X[Y < 8], Y[Y < 8]) > 0.95


def test_a_model_without_its_samples_warns_each_time_that_it_may_forget(workplace):
    result_of(f"{TRAIN} --epochs 1 --out m.mark1")
    (workplace / "m.mark1.samples").unlink()
    ours = PerceptronClassifier.load("m.mark1", on="model")
    for _ in range(2):
        with pytest.warns(UserWarning, match="may still forget"):
            ours.partial_fit(*stripes(9))
