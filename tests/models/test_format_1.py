"""Files that the release of format 1 wrote, one for each way to encode, and its results."""

import json
import shutil
from pathlib import Path

import pytest

from mark1.learn import load_model
from mark1.models.model_file import save_model
from mark1.spec import design_to_toml, read_design
from tests.runs import mark1, result_of

FIXTURES = Path(__file__).with_name("format-1")
RESULTS = json.loads((FIXTURES / "results.json").read_text())


@pytest.fixture(autouse=True)
def copies(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES, tmp_path / "copies"))


def test_the_first_model_still_predicts_what_it_did():
    rows = Path("fruit.csv").read_text().splitlines()[1:]
    out = mark1("predict fruit.mark1 fruit.csv --on model").out
    assert out.splitlines() == [row.rpartition(",")[2] for row in rows]


@pytest.mark.parametrize("kind", RESULTS)
def test_a_model_answers_as_it_did_before_and_after_it_is_saved_anew(kind):
    old = load_model(f"{kind}.mark1")
    save_model(old, Path("new.mark1"))
    assert load_model("new.mark1").design == old.design
    for model in (f"{kind}.mark1", "new.mark1"):
        line = f"predict {model} {RESULTS[kind]['data'].split()[0]} --on model"
        assert result_of(line)["labels"] == RESULTS[kind]["labels"].split()


@pytest.mark.parametrize("kind", RESULTS)
def test_a_run_resumes_to_the_weights_that_it_would_have_had(kind):
    line = f"train {RESULTS[kind]['data']} --on model --resume {kind}.mark1 --epochs 3"
    assert result_of(line)["weights_sha256"] == RESULTS[kind]["after_3_epochs"]


@pytest.mark.parametrize("kind", RESULTS)
def test_a_design_learns_as_it_did_under_any_name(kind):
    design = read_design(Path(f"{kind}.toml"))
    nameless = design_to_toml(design).replace(f'name = "{design.name}"\n', "")
    others = ["mine.toml", "digits4.toml", "shaded-learned.toml", "fashion.toml"]
    for name in others:
        Path(name).write_text(nameless)
    assert read_design(Path("digits4.toml")).name == "digits4"
    for name in (f"{kind}.toml", *others):
        line = f"train {RESULTS[kind]['data']} --design {name} --on model --epochs 2"
        assert result_of(line)["weights_sha256"] == RESULTS[kind]["weights_sha256"]


@pytest.mark.parametrize("name", ["digits4", "photo", "table", "signal", "adaline", "x-learned"])
def test_the_name_of_a_file_written_by_hand_is_only_a_name(name):
    fields = (
        "retina = [8, 8]\nwindow = [3, 3]\nr_units = 2\n[training]\npixel_threshold = 9\n"
        "[wiring]\nstencils = 4\nexcitatory = 2\ninhibitory = 1\nthreshold = 2\n"
    )
    Path("mine.toml").write_text(fields)
    Path(f"{name}.toml").write_text(f"format = 1\n{fields}")
    Path("named.toml").write_text(f'name = "{name}"\n{fields}')
    mine, *others = (read_design(Path(f"{stem}.toml")).input for stem in ("mine", name, "named"))
    assert mine.pixel_threshold == 9
    assert others == [mine, mine]
