"""Samples with any number of labels, as scikit-learn takes them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import load_digits

from mark1.learn import PerceptronClassifier
from mark1.spec import Mark1Error

X = np.random.default_rng(0).random((500, 4))
Y = np.c_[X[:, 0] > 0.5, X[:, 1] + X[:, 2] > 1, abs(X[:, 3] - 0.5) < 0.2]


@pytest.fixture(scope="module")
def fitted():
    return PerceptronClassifier(on="model").fit(X[:400], Y[:400])


def test_each_label_gets_its_own_answer_and_score(fitted):
    found = fitted.predict(X[400:])
    assert found.dtype == bool and (found == Y[400:]).mean(0).min() > 0.9
    assert np.array_equal(fitted.decision_function(X[400:]) > 0, found)
    assert fitted.classes_.tolist() == [0, 1, 2]
    assert fitted.history_[-1].training_error < fitted.history_[0].training_error <= 1
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).predict(X[400:]), found)


def test_sparse_labels_are_the_same(fitted):
    other = PerceptronClassifier(on="model").fit(X[:400], csr_array(Y[:400]))
    assert np.array_equal(other.weights_, fitted.weights_)


def test_images_take_more_labels_than_there_can_be_classes():
    images = load_digits().images.astype(np.uint8)
    parts = images.reshape(-1, 64)
    labels = np.c_[parts > 4, parts > 10]
    model = PerceptronClassifier(on="model", epochs=2).fit(images[:600], labels[:600])
    assert (model.predict(images[600:900]) == labels[600:900]).mean() > 0.88


def test_it_goes_on_learning_and_says_what_it_cannot_do(tmp_path):
    model = PerceptronClassifier(on="model", epochs=1).fit(X[:30], Y[:30])
    before = model.score(X[400:], Y[400:])
    assert model.partial_fit(X[30:400], Y[30:400]).score(X[400:], Y[400:]) > before
    with pytest.raises(Mark1Error, match="pickle this estimator"):
        model.save(tmp_path / "labels.mark1")
    with pytest.raises(Mark1Error, match="reject is for samples with one class"):
        PerceptronClassifier(on="model", reject=0.1).fit(X, Y)


@pytest.mark.parametrize("types", ["Int64", "boolean", {"a": bool, "b": int}])
def test_a_frame_of_labels_gives_plain_answers_whatever_its_types(types, fitted):
    frame = pd.DataFrame(Y[:400], columns=list("abc")).astype(types)
    model = PerceptronClassifier(on="model").fit(X[:400], frame)
    assert model.score(X[:400], Y[:400]) == fitted.score(X[:400], Y[:400])
    with pytest.raises(Mark1Error, match="in the same order"):
        model.partial_fit(X[:400], frame[list("cba")])


def test_going_on_takes_the_parameters_of_now():
    model = PerceptronClassifier(on="model", epochs=1, step=1).fit(X[:30], Y[:30])
    weights, corrections = model.weights_.copy(), model.n_corrections_
    model.set_params(step=7).partial_fit(X[30:31], ~Y[30:31])
    assert abs(model.weights_ - weights).max() == 7 and model.n_corrections_ == corrections + 1


@pytest.mark.parametrize(
    ("y", "rule", "message"),
    [
        (Y, "winner", "'rosenblatt' or 'hebb'"),
        (np.where(Y, "yes", "no"), None, "only 0 and 1"),
        (np.where(Y, np.nan, 1), None, "only 0 and 1"),
    ],
)
def test_what_labels_cannot_be_is_named(y, rule, message):
    with pytest.raises(Mark1Error, match=message):
        PerceptronClassifier(on="model", rule=rule).fit(X, y)


@pytest.mark.slow
def test_the_rtl_learns_the_same_weights():
    found = [PerceptronClassifier(on=on, epochs=2).fit(X[:200], Y[:200]) for on in ("sim", "model")]
    assert np.array_equal(*(model.weights_ for model in found))
    assert np.array_equal(*(model.decision_function(X[200:220]) for model in found))
