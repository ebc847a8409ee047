import runpy
from contextlib import ExitStack, closing
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

from mark1.learn import open_learner
from mark1.model import GoldenModel

EXAMPLES = Path(__file__).parents[2] / "examples"


class Twin:
    """The simulated RTL as a learner, whose every result must equal the golden model's."""

    def __init__(self, rtl):
        self.design, self._rtl, self._model = rtl.design, rtl, GoldenModel(rtl.design)

    def counters(self):
        return self._rtl.counters()

    def __getattr__(self, method):
        def on_both(*args):
            result = getattr(self._rtl, method)(*args)
            np.testing.assert_equal(result, getattr(self._model, method)(*args))
            return result

        return on_both


@pytest.fixture
def rtl():
    """Opens a design in the simulated RTL, held to the golden model."""
    with ExitStack() as stack:
        yield lambda design: Twin(stack.enter_context(closing(open_learner("sim", design))))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs an example in an empty folder, and gives its variables and its picture."""
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")

    def run(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *arguments])
        variables = runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        plt.close("all")
        return variables, plt.imread(f"{name}.png")

    return run
