"""The estimators on a serial port, behind which the simulated RTL runs."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

from mark1.driver import LinkError
from mark1.learn import PerceptronClassifier, open_learner
from mark1.spec import Mark1Error, design_to_toml
from mark1.spec.classic import single_layer

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")

DESIGN = single_layer(2, 3)
X = np.random.default_rng(0).integers(256, size=(60, 2))
Y = X.sum(1) // 171


@pytest.fixture
def server(tmp_path):
    (path := tmp_path / "design.toml").write_text(design_to_toml(DESIGN))
    command = [sys.executable, "-m", "mark1.cli", "serve", "--design", str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def port(server):
    return server.stdout.readline().strip()


def perceptron(on):
    return PerceptronClassifier(DESIGN, on=on, epochs=2)


def test_live_learning_keeps_one_connection_until_it_is_closed(port, monkeypatch):
    live, model = perceptron(port).fit(X, Y), perceptron("model").fit(X, Y)
    with monkeypatch.context() as patch, live:
        patch.setattr("mark1.backends.choice.connect", lambda *_: pytest.fail("it connected again"))
        for sample, label in zip(X[:, None], Y[:, None], strict=True):
            answers = [each.partial_fit(sample, label).answers_ for each in (live, model)]
            assert answers[0] == answers[1]
    np.testing.assert_array_equal(live.weights_, model.weights_)
    open_learner(port, DESIGN).close()


def test_estimators_take_turns_on_one_board_and_none_loses_what_it_learned(port):
    def interleave(on):
        first, second = perceptron(on), perceptron(on)
        for rows in np.split(np.arange(len(X)), 3):
            first.partial_fit(X[rows], Y[rows], classes=[0, 1, 2])
            second.partial_fit(X[rows], 2 - Y[rows], classes=[0, 1, 2])
        scores = cross_val_score(perceptron(on), X, Y, cv=2, error_score="raise")
        with first, second:
            return scores, first.decision_function(X), second.decision_function(X)

    np.testing.assert_equal(interleave(port), interleave("model"))


def test_a_board_with_another_design_is_refused_with_the_command_that_loads_it(port):
    with pytest.raises(Mark1Error, match="mark1 flash"):
        PerceptronClassifier(single_layer(2, 4), on=port).fit(X, Y)


def test_an_unplugged_board_raises_and_leaves_the_weights_that_were_last_fetched(server, port):
    live = perceptron(port).fit(X, Y)
    live.partial_fit(X, Y)
    fetched = live.weights_
    live.partial_fit(X, Y)
    server.kill()
    server.wait()
    with pytest.raises(LinkError) as raised:
        live.predict(X)
    assert "--resume" not in str(raised.value)
    np.testing.assert_array_equal(live.weights_, fetched)
