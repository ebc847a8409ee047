import csv
import hashlib
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from mark1.learn import load_model
from mark1.model import GoldenModel
from tests.designs import TINY
from tests.runs import TRAIN, comparable, mark1, refusal, result_of, stripes, write_idx

pytestmark = pytest.mark.usefixtures("workplace")


def test_the_rtl_is_the_default_and_agrees_with_the_model():
    rtl = result_of("train stripes --design tiny.toml --epochs 3")
    golden = result_of(f"{TRAIN} --epochs 3")
    same = ("weights_sha256", "test_accuracy", "samples", "updates", "history")
    assert comparable(rtl, same) == comparable(golden, same)
    assert rtl["cycles_per_sample"] > 10 and golden["cycles_per_sample"] is None
    assert (rtl["samples"], rtl["stopped"]) == (3 * 240, "epoch-limit") and rtl["seconds"] > 0
    weights = load_model(rtl["model"]).weights
    assert rtl["weights_sha256"] == hashlib.sha256(weights.astype("<i4").tobytes()).hexdigest()


def test_a_design_whose_counts_suit_other_signals_says_so():
    for seed in (0, 1):
        signals = np.random.default_rng(seed).normal(size=(20, 1, 8))
        np.savez(f"{seed}.npz", signals=signals, y=np.arange(20) % 2)
    assert mark1("train 0.npz --on model --epochs 1 --out m.mark1").status == 0
    same, other = (mark1(f"train {n}.npz --on model --epochs 1 --design m.mark1") for n in (0, 1))
    assert "were not fitted" not in same.err and "were not fitted" in other.err
    assert "counts, and wiring is learned for maxima" in " ".join(
        refusal("wire 0.npz --design m.mark1 --out w.toml").split()
    )


def test_predictions_on_the_test_data_give_the_reported_accuracy(workplace):
    pictures, labels = stripes(90, seed=1)
    write_idx(workplace / "unseen", pictures, labels)
    result = result_of(f"{TRAIN} --test unseen --pocket --out m.mark1")
    assert result["samples"] == 300 * result["epochs"]
    for on in ("model", "sim"):
        answers = np.array(mark1(f"predict m.mark1 unseen --on {on}").out.split(), int)
        assert np.mean(answers == labels) == result["test_accuracy"] > 0.5


def test_the_seed_changes_the_run_and_only_the_wiring_seed_the_design():
    for name, options in {"a": "", "b": "--seed 1", "c": "--wiring-seed 1"}.items():
        result_of(f"{TRAIN} --epochs 1 --out {name} {options}")
    a, b, c = map(load_model, "abc")
    assert a.design.fingerprint == b.design.fingerprint != c.design.fingerprint
    assert a.origin.data_sha256 == c.origin.data_sha256 != b.origin.data_sha256
    assert (b.recipe.seed, c.recipe.wiring_seed) == (1, 1)


def test_it_shows_each_epoch_and_says_why_it_stopped():
    _, out, err = mark1(f"{TRAIN} --epochs 99 --limit 200 --patience 2 --pocket")
    assert "180 training, 20 validation, 60 test" in err
    assert "epoch   3  training" in err
    assert "validation accuracy stopped improving" in out and "The pocket holds" in out


def test_sorted_labels_are_warned_of(workplace):
    write_idx(workplace / "sorted", stripes(60)[0], np.arange(60) // 20)
    line = "train sorted --design tiny.toml --on model --epochs 1"
    assert "warning: the samples are sorted by label" in mark1(f"{line} --no-shuffle").err
    assert "warning" not in mark1(line).err


def test_the_trace_can_be_replayed_by_hand():
    result = result_of(f"{TRAIN} --epochs 2 --trace t.csv")
    trace = np.genfromtxt("t.csv", int, delimiter=",", names=True)
    pictures, labels = (array[trace["sample"] - 1] for array in stripes(300))
    answers = GoldenModel(TINY).learn(pictures, labels)
    assert np.array_equal([trace["answer"], trace["lead"], trace["corrected"]], answers)
    assert np.array_equal(trace["label"], labels)
    assert trace["step"].sum() == 2 * result["updates"]
    assert trace["epoch"].tolist() == [1] * 240 + [2] * 240


def write_table(name, **columns):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])


def test_labels_stay_text_and_columns_are_matched_by_name():
    x, y = np.random.default_rng(0).integers(100, size=(2, 80))
    x += 100 * (x > 50)
    kinds = np.where(x > 100, "=1+1", "Größe <b>")
    write_table("t.csv", x=x, kind=kinds, y=y)
    write_table("new.csv", y=y, extra=y, x=x)
    result_of("train t.csv --label kind --on model --trace trace.csv")
    assert mark1("predict t.mark1 new.csv --on model").out.splitlines() == kinds.tolist()
    assert result_of("predict t.mark1 t.csv --on model")["labels"] == kinds.tolist()
    with Path("trace.csv").open(encoding="utf-8") as file:
        assert {row["label"] for row in csv.DictReader(file)} == {"'=1+1", "Größe <b>"}
    write_table("lacking.csv", y=y, z=x)
    assert "'x'" in refusal("predict t.mark1 lacking.csv --on model")


def test_delta_needs_no_other_option():
    assert result_of("train digits --on model --rule delta --epochs 1")["test_accuracy"] > 0.93


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--epochs 0", "epochs must be"),
        ("--step 99", "step must be"),
        ("--margin -1", "margin must be"),
        ("--seed -1", "seed must be"),
        ("--validation 10", "between 0 and 1"),
        ("--patience 0", "patience must be"),
        ("--design mnits", "neither a file nor a stock design"),
        ("--baud 9600", "--baud"),
        ("--resume none.mark1", "cannot read none.mark1"),
    ],
)
def test_a_bad_option_is_named_and_leaves_no_file(options, cause):
    assert cause in refusal(f"{TRAIN} {options}")
    assert sorted(os.listdir()) == ["stripes", "tiny.toml"]  # noqa: PTH208


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    line = [sys.executable, "-m", "mark1.cli", *TRAIN.split(), "--epochs", "2", "--json"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
        assert process.stdout.read().startswith(b'{"test_accuracy"')
    os.close(ours)
    assert b"/240" in shown and b"corrections" in shown


def test_it_says_what_it_understood_and_what_the_score_hides():
    x = np.random.default_rng(0).random(200).round(4)
    write_table("t.csv", n=range(200), x=x, kind=["rare"] * 10 + ["usual"] * 190)
    _, out, err = mark1("train t.csv --on model")
    introduction = err[: err.index("epoch   1")]
    for told in ("Label: the column 'kind'", "'rare' (10), 'usual' (190)", "Left out 'n'"):
        assert told in introduction
    assert "worst class     0.00% (0 of 2) for 'rare'" in out
    assert "always guessing 95.00% with 'usual'" in out
    result = result_of("train t.csv --on model")
    assert result["classes"] == ["rare", "usual"]
    assert result["balanced_accuracy"] == pytest.approx(result["test_accuracy"] * 40 / 38 / 2)


def test_a_test_part_that_overlaps_the_training_part_gets_a_note(workplace):
    pictures, labels = (
        np.concatenate([old[:7], new])
        for old, new in zip(stripes(300), stripes(20, seed=1), strict=True)
    )
    write_idx(workplace / "partly", pictures, labels)
    assert "7 of the 27 test samples are also" in mark1(f"{TRAIN} --epochs 1 --test partly").err
    assert "are also" not in mark1(f"{TRAIN} --epochs 1").err


@pytest.mark.parametrize(
    "line",
    [
        f"{TRAIN} --epochs 1 --trace {{}}",
        "report m.mark1 --out {}",
        "check --design tiny.toml --samples 64 --waves {}",
        "wire stripes --design tiny.toml --stencils 2 --batches 1 --out {}",
    ],
    ids=lambda line: line.split()[0],
)
def test_an_output_replaces_an_earlier_one_and_no_other_file(line):
    result_of(f"{TRAIN} --epochs 1 --out m.mark1")
    Path("notes.toml").write_text("mine = true")
    assert "left alone" in refusal(line.format("notes.toml"))
    assert Path("notes.toml").read_text() == "mine = true"
    for _ in range(2):
        result_of(line.format("new.toml"))


def test_groups_that_are_in_both_files_get_a_note():
    for name, people in ("a.csv", ["ann", "bo"]), ("b.csv", ["bo", "cy"]):
        write_table(name, who=people * 2, x=[1, 2, 3, 4], y=list("ppqq"))
    assert "training has too: 'bo'." in mark1("train a.csv --group who --test b.csv --on model").err
