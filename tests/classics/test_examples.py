import numpy as np
import pytest

# What each script sets out to show, from its variables.
SHOWS = {
    "logic_gates": lambda v: v["fired"][:, -1].tolist() == [0, 1, 1, 0],
    "moving_line": lambda v: len(set(v["shown"])) == v["panels"].size,
    "polyhedra": lambda v: v["accuracies"]["No"] < 0.75 < 0.95 < v["accuracies"][24],
    "mark_i": lambda v: all(curve[0] < 0.95 < curve[-1] for curve in v["accuracies"].values()),
    "adaline": lambda v: v["errors"][-1] < 1.01 * v["least"] < v["errors"][0],
    "rules": lambda v: all(curve[-1] > max(0.7, curve[0]) for curve in v["accuracies"].values()),
    "activations": lambda v: len(v["errors"]) == 5 and max(v["errors"].values()) < 1,
}


@pytest.mark.parametrize("name", SHOWS)
def test_an_example_shows_what_it_says_and_draws_it(run, name):
    variables, picture = run(name, "model")
    assert SHOWS[name](variables)
    assert picture.std() > 0.05


@pytest.mark.slow
@pytest.mark.parametrize("name", SHOWS)
def test_an_example_draws_the_same_picture_from_the_rtl(run, name):
    np.testing.assert_array_equal(run(name)[1], run(name, "model")[1])
