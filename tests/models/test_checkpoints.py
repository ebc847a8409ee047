import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from mark1.backends import learner
from mark1.driver import LinkError
from mark1.learn import load_model
from mark1.model import GoldenModel
from mark1.models import checkpoints
from tests.runs import TRAIN, comparable, mark1, refusal, result_of, stripes, write_idx

RUN = f"{TRAIN} --epochs 4 --seed 3 --pocket"
OUTCOME = ("weights_sha256", "samples", "updates", "test_accuracy", "history")


@pytest.fixture(autouse=True)
def eager_checkpoints(workplace, monkeypatch):
    monkeypatch.setattr(learner, "_CALL_SAMPLES", 100)
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "_TRAINING_PER_CHECKPOINT", 0)


@pytest.fixture
def cut_off(monkeypatch):
    """Run a command, with a mishap just after its fifth stretch has reached the weights."""

    def unplug():
        raise LinkError("the board was unplugged")

    def run(line, mishap=unplug):
        calls, learn = iter(range(1, 999)), GoldenModel.learn

        def unlucky(self, *samples):
            answers = learn(self, *samples)
            if next(calls) == 5:
                mishap()
            return answers

        with monkeypatch.context() as patch:
            patch.setattr(GoldenModel, "learn", unlucky)
            return mark1(line)

    return run


def outcome(line):
    return comparable(result_of(line), OUTCOME)


def test_an_unplugged_run_resumes_to_the_same_model_and_trace(cut_off):
    status, _, err = cut_off(f"{RUN} --out cut.mark1 --trace cut.csv")
    assert status == 1 and "unplugged" in err and "--resume cut.mark1" in err
    assert load_model("cut.mark1").progress.samples == 240 + 100
    with Path("cut.csv").open("a") as trace:
        trace.write("341,2,7,0,0,5,0,0\r\n34")
    resumed = outcome("train stripes --on model --resume cut.mark1 --trace cut.csv")
    assert resumed == outcome(f"{RUN} --out whole.mark1 --trace whole.csv")
    assert Path("cut.csv").read_bytes() == Path("whole.csv").read_bytes()
    assert load_model("cut.mark1").design == load_model("whole.mark1").design


def test_ctrl_c_loses_nothing_even_between_checkpoints(cut_off, monkeypatch):
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", 999)
    status, _, err = cut_off(RUN, lambda: signal.raise_signal(signal.SIGINT))
    assert status == 130 and "--resume stripes.mark1" in err
    assert load_model("stripes.mark1").progress.samples == 240 + 200
    assert outcome(f"{RUN} --resume stripes.mark1") == outcome(RUN)


def test_a_killed_run_on_the_rtl_resumes_to_the_same_weights():
    eager = (
        "import mark1.models.checkpoints as c; c.CHECKPOINT_SECONDS = 0; import mark1.cli.__main__"
    )
    line = "train stripes --design tiny.toml --epochs 99999 --out m.mark1"
    with subprocess.Popen(
        [sys.executable, "-c", eager, *line.split()], stderr=subprocess.DEVNULL
    ) as process:
        try:
            while not (Path("m.mark1").exists() and load_model("m.mark1").progress.samples):
                assert process.poll() is None
                time.sleep(0.05)
        finally:
            process.kill()
    epochs = len(load_model("m.mark1").progress.epochs) + 2
    resumed = outcome(f"train stripes --resume m.mark1 --epochs {epochs}")
    assert resumed == outcome(f"{TRAIN} --epochs {epochs}")


def test_a_finished_run_can_be_given_more_epochs():
    result_of(f"{TRAIN} --epochs 2 --pocket --out m.mark1")
    longer = outcome("train stripes --on model --resume m.mark1 --epochs 5")
    assert longer == outcome(f"{TRAIN} --epochs 5 --pocket")
    assert len(load_model("m.mark1").progress.epochs) == 5


def test_a_model_stays_until_the_run_that_replaces_it_has_finished(cut_off):
    result_of(f"{TRAIN} --epochs 1 --out m.mark1")
    old = Path("m.mark1").read_bytes()
    cut_off(f"{RUN} --out m.mark1")
    assert Path("m.mark1").read_bytes() == old
    assert outcome(f"{RUN} --resume m.mark1") == outcome(RUN)
    assert load_model("m.mark1").recipe.seed == 3
    assert not Path("m.mark1.partial").exists()


def test_without_out_each_run_gets_a_new_file():
    Path("stripes.mark1").write_text("someone's notes")
    names = [result_of(f"{TRAIN} --epochs 1")["model"] for _ in range(2)]
    assert names == ["stripes-2.mark1", "stripes-3.mark1"]
    assert Path("stripes.mark1").read_text() == "someone's notes"


def test_a_full_disk_damages_nothing(workplace, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    result_of(f"{TRAIN} --epochs 1 --out m.mark1")
    before = {path: path.read_bytes() for path in workplace.iterdir() if path.is_file()}
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in refusal(f"{RUN} --out m.mark1")
    assert {path: path.read_bytes() for path in workplace.iterdir() if path.is_file()} == before


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--out nowhere/m.mark1", "cannot write nowhere/m.mark1"),
        ("--out stripes", "not a plain file"),
        ("--out tiny.toml", "is not a mark1 model"),
        ("--trace tiny.toml", "already in use"),
        ("--trace nowhere/t.csv", "cannot write"),
    ],
)
def test_a_bad_path_is_reported_before_training(option, cause):
    status, _, err = mark1(f"{RUN} {option}")
    assert status == 1 and cause in err and "epoch" not in err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("other", "not the data that the run started with"),
        ("stripes --test other", "had no --test"),
        ("stripes --seed 4", "with seed 3, not 4"),
        ("stripes --margin 1", "with margin 30, not 1"),
        ("stripes --design digits", "another design"),
    ],
)
def test_resuming_something_else_is_refused(workplace, cut_off, change, cause):
    write_idx(workplace / "other", *stripes(300, seed=1))
    cut_off(RUN)
    assert cause in refusal(f"train {change} --on model --resume stripes.mark1")
