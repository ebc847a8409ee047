import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from sklearn.datasets import load_wine, make_moons
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from mark1.learn import PerceptronClassifier, PerceptronRegressor
from mark1.spec.classic import single_layer


def by_order(_):
    """These shuffle the weighted rows, so scikit-learn's own Perceptron fails them too."""
    checks = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    return dict.fromkeys(checks, "a perceptron's weights depend on the order of its samples")


@estimator_checks.parametrize_with_checks(
    [
        PerceptronClassifier(on="model", epochs=2),
        PerceptronClassifier("single-layer", on="model"),
        PerceptronRegressor(on="model", epochs=12),
    ],
    expected_failed_checks=by_order,
)
def test_estimator_checks_pass_on_the_golden_model(estimator, check):
    check(estimator)


@pytest.mark.slow
@estimator_checks.parametrize_with_checks([PerceptronClassifier()], expected_failed_checks=by_order)
def test_estimator_checks_pass_on_the_rtl_with_every_default(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [PerceptronClassifier, PerceptronRegressor])
def test_a_data_frames_columns_must_be_those_of_the_fit(estimator):
    check = estimator_checks.check_dataframe_column_names_consistency
    check(estimator.__name__, estimator(on="model", epochs=1))


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_fit_idempotent,
        estimator_checks.check_estimators_fit_returns_self,
        estimator_checks.check_estimators_overwrite_params,
        estimator_checks.check_classifier_data_not_an_array,
    ],
)
def test_estimator_checks_of_two_features_pass_on_the_rtl(check):
    check("PerceptronClassifier", PerceptronClassifier(single_layer(2, 3), epochs=2))


def search_in_a_pipeline(on, jobs=None):
    pipeline = make_pipeline(StandardScaler(), PCA(2), PerceptronClassifier(on=on, epochs=3))
    grid = {
        "perceptronclassifier__design": [single_layer(2, 3)],
        "perceptronclassifier__rule": ["hebb", "winner"],
        "perceptronclassifier__step": np.array([1, 4]),
    }
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=jobs, error_score="raise")
    return search.fit(*load_wine(return_X_y=True))


def scores(search):
    return search.cv_results_["mean_test_score"].tolist()


def test_a_grid_search_over_a_pipeline_finds_the_same_on_the_rtl_as_on_the_model():
    rtl, model = search_in_a_pipeline("sim"), search_in_a_pipeline("model")
    assert scores(rtl) == scores(model)
    assert rtl.best_params_["perceptronclassifier__rule"] == "winner"
    np.testing.assert_array_equal(
        rtl.best_estimator_[-1].weights_, model.best_estimator_[-1].weights_
    )


@pytest.mark.parametrize("processes", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_grid_search_runs_the_rtl_on_a_dask_cluster(processes):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config(backend="dask"):
        with distributed.get_task_stream(client) as tasks:
            search = search_in_a_pipeline("sim", jobs=-1)
    assert tasks.data
    assert scores(search) == scores(search_in_a_pipeline("model"))


def test_threads_take_turns_on_one_estimators_simulator():
    X, y = make_moons(200, random_state=0)
    fitted = PerceptronClassifier(single_layer(2, 3), epochs=1).fit(X, y)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(fitted.decision_function, np.split(X, 20)))
    np.testing.assert_array_equal(np.concatenate(parts), fitted.decision_function(X))


def test_scikit_learn_is_imported_only_when_an_estimator_is():
    code = "import sys, mark1.learn; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
