from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression

from mark1.learn import PerceptronRegressor
from mark1.spec import Activation, Curve, Mark1Error, Rule, Training
from mark1.spec.classic import adaline


def plane(rows=200, noise=1.0):
    """Two features in units that are nothing like bytes, and a large intercept."""
    random = np.random.default_rng(0)
    X = random.normal([1000, -0.02], [50, 0.001], (rows, 2))
    return X, X @ [0.1, -3000] + 7e4 + random.normal(0, noise, rows)


def test_adaline_in_the_rtl_equals_the_golden_model_and_nears_least_squares():
    X, y = plane()
    rtl, model = (PerceptronRegressor(on=on).fit(X, y) for on in ("sim", "model"))
    np.testing.assert_array_equal(rtl.weights_, model.weights_)
    np.testing.assert_array_equal(rtl.predict(X), model.predict(X))
    best = LinearRegression().fit(X, y)
    np.testing.assert_allclose(rtl.coef_, best.coef_, rtol=0.01)
    assert np.std(rtl.predict(X) - best.predict(X)) < 0.1
    np.testing.assert_allclose(X @ rtl.coef_ + rtl.intercept_, rtl.predict(X), rtol=0, atol=0.15)


def test_correlated_features_come_close_to_least_squares_with_the_defaults():
    X, y = load_diabetes(return_X_y=True)
    ours, best = PerceptronRegressor(on="model").fit(X, y), LinearRegression().fit(X, y)
    assert ours.score(X, y) > best.score(X, y) - 0.005


def test_features_of_0_and_1_are_learned_as_well_as_any():
    X = np.random.default_rng(0).integers(2, size=(100, 3))
    ours = PerceptronRegressor(on="model", epochs=12).fit(X, X @ [2, -1, 0.5] + 3)
    np.testing.assert_allclose([*ours.coef_, ours.intercept_], [2, -1, 0.5, 3], atol=0.001)


@pytest.mark.parametrize("on", ["model", "sim"])
def test_rows_beyond_the_training_range_are_extrapolated_and_not_clipped(on):
    X, y = plane(noise=0)
    ours, best = PerceptronRegressor(on=on).fit(X, y), LinearRegression().fit(X, y)
    far = X.mean(0) + (X - X.mean(0)) * 10
    assert ours.score(far, best.predict(far)) > 0.999
    assert ours.predict(far[:1]) == ours.predict(far)[0]
    ours.set_params(step=64).partial_fit(far, best.predict(far))
    assert np.std(ours.answers_ - best.predict(far)) < 0.05 * np.std(best.predict(far))
    assert ours.score(X, y) > 0.999


def test_a_feature_that_was_constant_in_training_moves_no_prediction():
    X, y = plane()
    ours = PerceptronRegressor(on="model").fit(np.c_[X, np.full(len(X), 7)], y)
    usual, other = (ours.predict(np.c_[X, np.full(len(X), value)]) for value in (7, 5000))
    np.testing.assert_array_equal(other, usual)
    assert ours.coef_[-1] == 0


def test_a_constant_target_is_predicted_exactly():
    X, _ = plane()
    assert (PerceptronRegressor(on="model").fit(X, np.full(len(X), 2.5)).predict(X) == 2.5).all()


@pytest.mark.parametrize("on", ["model", "sim"])
def test_live_learning_from_one_sample_on_answers_before_each_correction(on):
    X, y = plane(300, noise=0.1)
    live = PerceptronRegressor(on=on)
    for row in range(len(X) - 1):
        live.partial_fit(X[row : row + 1], y[row : row + 1])
    before = live.predict(X[-1:])
    assert live.partial_fit(X[-1:], y[-1:]).answers_ == before != live.predict(X[-1:])
    assert live.score(X, y) > 0.99


def test_a_graded_output_spans_the_range_of_the_targets():
    X = np.linspace(-6, 6, 200)[:, None]
    y = 40 + 10 / (1 + np.exp(-X[:, 0]))
    design = replace(
        adaline(1),
        output=Activation(Curve.SIGMOID, bits=8, shift=24),
        training=Training(rule=Rule.DELTA, epochs=40),
    )
    ours = PerceptronRegressor(design, on="model").fit(X, y)
    assert ours.score(X, y) > 0.99 > LinearRegression().fit(X, y).score(X, y)
    assert not hasattr(ours, "coef_")


def test_validation_rows_stop_the_run():
    ours = PerceptronRegressor(on="model", epochs=200, validation=0.25, patience=3).fit(*plane())
    assert ours.history_[0].samples == 150
    assert ours.n_iter_ < 200


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"design": "mark-i"}, "learns classes"),
        ({"step": 3}, "power of two"),
        ({"rule": "hebb"}, "delta"),
    ],
)
def test_what_cannot_regress_is_refused(options, cause):
    with pytest.raises(Mark1Error, match=cause):
        PerceptronRegressor(on="model", **options).fit(*plane())
