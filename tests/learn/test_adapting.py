"""`train --from`, kept samples, spare classes and "no answer"."""

import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits

from mark1.backends import Samples
from mark1.learn import load_model
from mark1.learn.rehearsal import set_aside
from mark1.model import GoldenModel
from mark1.models.kept_samples import Kept
from mark1.spec import NO_CLASS, Rule, Settings, Training, design_to_toml, stock_design
from tests.designs import TINY
from tests.exports import run_testbench
from tests.runs import TRAIN, mark1, refusal, result_of, stripes, write_idx

pytestmark = pytest.mark.usefixtures("workplace")
FORMAT_1 = Path(__file__).parents[1] / "models/format-1"
DIGITS = load_digits()
X, Y = DIGITS.images.astype(np.uint8), DIGITS.target


@pytest.fixture
def nine():
    """A model of all digits but 3, some threes to learn, and other threes."""
    threes = np.flatnonzero(Y == 3)
    for name, rows in ("old", Y != 3), ("new", threes[:120:4]), ("unseen", threes[1::4]):
        np.savez(name, X=X[rows], y=Y[rows])
    result_of("train old.npz --on model --out nine.mark1")


@pytest.fixture
def two():
    """A model of two of the three textures, with a spare R-unit, and the third."""
    pictures, labels = stripes(300)
    write_idx(Path("two"), pictures[labels < 2], labels[labels < 2])
    write_idx(Path("third"), pictures[labels == 2][:12], labels[labels == 2][:12])
    result_of("train two --design tiny.toml --spare-classes 1 --on model --out two.mark1")


def test_a_new_class_is_learned_from_a_handful_and_the_old_ones_stay(nine):
    before = {path: path.read_bytes() for path in Path().glob("nine.*")}
    _, out, err = mark1("train new.npz --from nine.mark1 --on model --out ten.mark1")
    assert "Data: 30 training samples" in err and "New classes: '3'." in err
    assert "mark1 flash --board BOARD --design digits" in err
    assert "0.00% before, 100.00% after, on 30 learned samples" in out
    result = result_of("train new.npz --from nine.mark1 --on model --test unseen.npz")
    new, old = result["adapted"]["new"], result["adapted"]["old"]
    assert new["before"] == 0 and new["after"] == result["test_accuracy"] > 0.85
    assert old["held_out"] and old["before"] == load_model("nine.mark1").findings.accuracy
    assert old["after"] > old["before"] - 0.01
    ten = load_model("ten.mark1")
    assert ten.labels == tuple("0124567893")
    assert ten.design.fingerprint == stock_design("digits").fingerprint
    assert np.bincount(ten.samples.rehearsal.labels).tolist() == [50] * 9 + [30]
    assert {path: path.read_bytes() for path in before} == before


def test_every_back_end_adapts_to_the_same_weights_in_the_same_gateware(two):
    model, sim = (result_of(f"train third --from two.mark1 --on {on}") for on in ("model", "sim"))
    assert model["updates"] > 0 and model["adapted"]["new"]["after"] > 0.5
    assert (sim["weights_sha256"], sim["adapted"]) == (model["weights_sha256"], model["adapted"])
    assert load_model(sim["model"]).design.fingerprint == TINY.fingerprint


@pytest.mark.parametrize("rule", ["winner", "rosenblatt", "hebb"])
def test_a_spare_r_unit_never_answers(two, rule):
    result_of(f"train two --design tiny.toml --spare-classes 3 --rule {rule} --on model --out m")
    model = load_model("m")
    golden = GoldenModel(model.design)
    golden.write_weights(model.weights)
    noise = (
        np.random.default_rng(0).random((500, *TINY.retina)) < np.linspace(0, 1, 500)[:, None, None]
    )
    assert model.design.r_units == 5 and set(golden.classify(noise).classes) <= {0, 1}


def test_one_r_unit_for_two_classes_grows_into_three_and_answers_as_before(two):
    Path("one.toml").write_text(design_to_toml(replace(TINY, r_units=1)))
    first = result_of("train two --design one.toml --on model --out one.mark1")
    result = result_of("train third --from one.mark1 --on model")
    assert result["adapted"]["old"]["before"] == first["test_accuracy"] > 0.6
    assert result["classes"] == ["0", "1", "2"]


def test_only_the_samples_file_holds_samples_and_it_is_found_by_its_hash(two):
    with zipfile.ZipFile("two.mark1") as archive:
        assert not [name for name in archive.namelist() if "picture" in name]
    Path("two.mark1").rename("moved.mark1")
    assert len(load_model("moved.mark1").samples.mistake_pictures) > 0
    result_of(f"{TRAIN} --epochs 1 --out two.mark1")
    assert load_model("moved.mark1").samples is None
    assert "not beside it" in Path(result_of("report moved.mark1")["report"]).read_text()
    _, out, err = mark1("train third --from moved.mark1 --on model")
    assert "cannot rehearse. It may still forget" in err and "old data" not in out
    _, out, err = mark1("train third --from third.mark1 --on model")
    assert "cannot rehearse" in err and "margin 4," in err and "old data" not in out


def test_a_renamed_models_samples_are_not_replaced(two):
    Path("two.mark1").rename("moved.mark1")
    assert "already in use" in refusal("train third --from moved.mark1 --on model --out two.mark1")


def test_held_out_samples_that_come_to_be_learned_no_longer_score_the_old_data(two):
    _, out, err = mark1("train two --from two.mark1 --on model --epochs 1 --out again")
    assert "held-out old samples are in the new data" in err and "held-out samples" not in out
    assert not len(load_model("again").samples.held_out.labels)


def test_classes_that_were_taught_earlier_are_scored_too(two):
    first = result_of("train third --from two.mark1 --on model --out three")["adapted"]["new"]
    taught = result_of("train third --from three --on model")["adapted"]["taught"]
    assert (taught["before"], taught["samples"]) == (first["after"], 12)


def test_a_model_of_format_1_adapts():
    line = f"train {FORMAT_1 / 'mixed.csv'} --from {FORMAT_1 / 'table.mark1'} --on model"
    change = result_of(line)["adapted"]["new"]
    assert change["after"] > change["before"] > 0.6


def test_adapting_again_does_not_widen_the_margin_again(two):
    result_of("train third --from two.mark1 --on model --out a")
    result_of("train third --from a --on model --out b")
    assert load_model("a").design.training.margin == load_model("b").design.training.margin == 45


def test_an_adaptation_is_resumed(two):
    line = "train third --from two.mark1 --on model"
    result_of(f"{line} --epochs 1 --out m")
    resumed = result_of(f"{line} --resume m --epochs 3")
    assert resumed["weights_sha256"] == result_of(f"{line} --epochs 3")["weights_sha256"]


def test_plenty_of_new_data_gets_a_test_part(two):
    write_idx(Path("plenty"), *stripes(900, seed=2))
    new = result_of("train plenty --from two.mark1 --on model --epochs 1")["adapted"]["new"]
    assert (new["samples"], new["held_out"]) == (180, True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train third --from two.mark1 --out two.mark1", "already in use"),
        ("train third --from two.mark1 --design tiny.toml", "leave out --design"),
        ("train third --from two.mark1 --window 4", "leave out --window"),
        ("train two --design tiny.toml --out notes", "notes.samples exists"),
        ("train two --design tiny.toml --reject 5", "between 0 and 1"),
        ("train two --spare-classes 63", "the limit is 64"),
        ("train two --design tiny.toml --spare-classes 1 --rule delta", "would come to answer"),
    ],
)
def test_what_cannot_be_done_is_refused(two, line, cause):
    Path("notes.samples").write_text("mine")
    assert cause in refusal(f"{line} --on model")


def test_a_models_design_alone_is_said_to_start_afresh(two):
    assert "give it to --from" in mark1("train two --design two.mark1 --on model --epochs 1").err


def test_new_samples_take_half_of_a_class_and_never_its_first_quarter():
    def numbered(first, count):
        pictures = np.zeros((count, *TINY.retina), np.uint8)
        pictures[:, 0, 0] = first
        return Samples(pictures, np.zeros(count, np.int64))

    kept = set_aside(TINY, Kept.none(TINY), numbered(0, 99), 40, seed=0)
    for lesson in range(1, 9):
        kept = set_aside(TINY, kept, numbered(lesson, 99), 40, seed=lesson)
    counts = np.bincount(kept.pictures[:, 0, 0])
    assert (counts.sum(), counts[0], counts[-1]) == (40, 10, 20)


def test_balance_draws_a_rare_class_as_often_as_a_common_one():
    pictures, _ = stripes(100)
    write_idx(Path("skewed"), pictures, np.arange(100) < 10)
    result_of("train skewed --design tiny.toml --on model --epochs 1 --balance --trace t.csv")
    labels = np.genfromtxt("t.csv", int, delimiter=",", names=True)["label"]
    assert np.bincount(labels).tolist() == [72, 72]


def test_reject_is_set_on_held_out_samples_and_applied_by_the_rtl_and_an_export():
    write_idx(Path("many"), *stripes(1500))
    line = "train many --design tiny.toml --epochs 2 --reject 0.3"
    model, sim = (result_of(f"{line} --on {on} --out {on}") for on in ("model", "sim"))
    assert model["samples"] == 2 * 1080 and 0.15 < model["unanswered"] < 0.4
    for key in ("reject", "unanswered", "test_accuracy"):
        assert sim[key] == model[key] > 0
    labels = result_of("predict sim stripes")["labels"]
    assert None in labels and labels == result_of("predict sim stripes --on model")["labels"]
    assert mark1("export --design sim --frozen --out core").status == 0
    assert f"REJECT = {sim['reject']}:" in Path("core/mark1_core.md").read_text()
    assert run_testbench(Path("core")) == "PASS"
    adapted = result_of("train stripes --from sim --on model")
    assert (
        adapted["reject"]
        == result_of("train stripes --from sim --on model --test many")["reject"]
        > 0
    )
    assert result_of("train stripes --design sim --on model --epochs 1")["reject"] == 0


@pytest.mark.parametrize("r_units", [1, 3])
def test_the_core_refuses_exactly_the_leads_below_the_setting(r_units):
    design = replace(TINY, r_units=r_units, rejects=True, training=Training(reject=3))
    assert design.fingerprint != replace(design, rejects=False, training=Training()).fingerprint
    Path("r.toml").write_text(design_to_toml(design))
    assert mark1("check --design r.toml").out.startswith("PASS")
    golden, answers = GoldenModel(design), []
    golden.configure(Settings(rule=Rule.WINNER, reject=3))
    for bias in (3, 2, -2, -3):
        weights = np.zeros((design.a_units + 1, r_units), np.int64)
        weights[-1, -1] = bias
        golden.write_weights(weights)
        answers += golden.classify(stripes(1)[0]).classes.tolist()
    assert answers == ([1, NO_CLASS, NO_CLASS, 0] if r_units == 1 else [2, *[NO_CLASS] * 3])
