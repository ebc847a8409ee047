import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mark1 import boards, data
from mark1.spec import read_design, stock_design
from tests.data.support import scattered
from tests.designs import TINY
from tests.runs import furnish, mark1, result_of, write_idx

STRIPES = "stripes --design tiny.toml --stencils 12 --taps 5 --batches 60"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    furnish(tmp_path, count=500)
    Path("xor.csv").write_text("a,b,y\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n")


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 8))]
)
def test_two_hidden_units_learn_xor(seed):
    result = result_of(f"wire xor.csv --test xor.csv --stencils 2 --seed {seed} --out xor.toml")
    assert result["test_accuracy"] == 1
    assert read_design(Path("xor.toml")).a_units == 2


def test_the_accuracy_is_what_train_gives_with_the_file():
    wired = result_of(f"wire {STRIPES} --seed 2 --out wired.toml")
    trained = result_of("train stripes --design wired.toml --seed 2 --on model")
    assert wired["test_accuracy"] == trained["test_accuracy"] > 0.6
    design = read_design(Path("wired.toml"))
    assert (design.window, design.cells, design.weight_bits) == (TINY.window, TINY.cells, 4)
    assert (len(design.stencils), design.wiring) == (12, None)


@pytest.mark.slow
def test_learned_wiring_runs_in_the_rtl_bit_for_bit():
    result_of(f"wire {STRIPES} --out wired.toml")
    model, sim = (
        result_of(f"train stripes --design wired.toml --on {on}") for on in ("model", "sim")
    )
    assert sim["updates"] > 0
    assert sim["weights_sha256"] == model["weights_sha256"]


@pytest.mark.slow
def test_the_smallest_stock_wiring_is_exact_in_the_rtl():
    status, out, _ = mark1("check --design mnist-learned-tiny --board ice40-hx8k")
    assert (status, out[:4]) == (0, "PASS")
    assert "1,024 of 1,024 A-units active" in out
    assert re.search(r" [1-9][\d,]* corrections.* [1-9][\d,]* weights saturated upwards", out)


def write_table(rows, cell):
    Path("table.csv").write_text("x,faint,kind,y\n" + "".join(map(cell, rows)))


def test_a_faint_column_counts_as_much_as_a_strong_one():
    rows = np.random.default_rng(0).integers((60, 2, 60), size=(300, 3))
    write_table(rows, lambda r: f"{r[0]},{r[1]},{r[2]},{int(r[0] > 30) ^ r[1]}\n")
    result = result_of("wire table.csv --stencils 32 --batches 300 --out wired.toml")
    assert result["test_accuracy"] > 0.9


def test_a_table_with_words_and_gaps_is_wired_on_tests_of_its_columns():
    rows = np.random.default_rng(0).integers((60, 2, 3), size=(300, 3))
    words, gaps = ("red", "green", "blue"), ("", "1.5")
    write_table(
        rows, lambda r: f"{r[0]},{gaps[r[1]]},{words[r[2]]},{int(r[0] > 30) ^ int(r[2] == 1)}\n"
    )
    result = result_of("wire table.csv --stencils 32 --batches 100 --out wired.toml")
    assert result["test_accuracy"] > 0.9


@pytest.fixture
def strokes():
    pictures = np.zeros((40, 28, 28))
    pictures[::2, 6:22, 13:15] = pictures[1::2, 13:15, 6:22] = 255
    write_idx(Path("strokes"), pictures, np.arange(40) % 10)


@pytest.fixture
def garments():
    pictures = np.zeros((40, 28, 28))
    pictures[:, 3:25, 5:23] = np.random.default_rng(0).integers(30, 256, (40, 22, 18))
    write_idx(Path("garments"), pictures, np.arange(40) % 10)


@pytest.mark.parametrize(
    ("line", "s_bits", "learning"),
    [
        ("strokes", 1, "conjunctions of at most 16 taps from 32 samples, distorted at random\n"),
        (
            "strokes --no-conjunctions --distortion 0",
            1,
            "sums of at most 12 taps from 32 samples\n",
        ),
        ("garments", 3, "sums of at most 12 taps from 32 samples\n"),
        ("garments --conjunctions", 1, "conjunctions of at most 16 taps from 32 samples\n"),
        ("garments --board icebreaker", 1, "conjunctions of at most 16 taps from 32 samples\n"),
    ],
)
def test_the_images_decide_the_kind_of_wiring(line, s_bits, learning, strokes, garments):
    status, _, err = mark1(f"wire {line} --batches 2 --out wired.toml")
    assert status == 0
    assert learning in err
    design = read_design(Path("wired.toml"))
    assert (design.s_bits, design.is_conjunctive) == (s_bits, "conjunctions of" in learning)


@pytest.mark.parametrize("kind", ["--conjunctions", "--no-conjunctions"])
def test_scattered_figures_are_wired_and_trained_with_the_same_cropping(kind):
    random = np.random.default_rng(0)
    labels = np.arange(80) % 2
    pictures = [scattered(random, ("ellipse", "rectangle")[label])[..., 0] for label in labels]
    write_idx(Path("loose"), np.array(pictures), labels)
    result = result_of(f"wire loose {kind} --stencils 32 --batches 50 --out wired.toml")
    assert result["test_accuracy"] == 1
    encoder = data.derive(data.load("loose"), read_design(Path("wired.toml")))[1]
    assert encoder.framing is data.Framing.CROP


def test_shaded_silhouettes_look_the_same_on_any_paper(garments):
    result_of("wire garments --stencils 4 --batches 2 --out wired.toml")
    train = data.load("garments")
    encoder = data.derive(train, read_design(Path("wired.toml")))[1]
    on_black = encoder.encode(train.inputs)
    on_white = encoder.encode(replace(train.inputs, pixels=255 - train.inputs.pixels))
    assert len(np.unique(on_black)) == 8
    assert np.array_equal(on_black, on_white)


def test_a_board_sizes_the_design(strokes):
    result_of("wire strokes --board ice40-hx8k --batches 2 --out wired.toml")
    design = read_design(Path("wired.toml"))
    assert boards.estimate(design, boards.find_board("ice40-hx8k")).fits
    assert design.a_units >= stock_design("mnist-tiny").a_units


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("strokes --stencils 2000 --board ice40-hx8k --out w.toml", "does not fit ice40-hx8k"),
        ("digits --conjunctions --out w.toml", "conjunctions need 1-bit S-units"),
        ("xor.csv --stencils 0 --out w.toml", "stencils must be a whole number from 1"),
        ("xor.csv --price nan --out w.toml", "price must be from 0 to 1"),
        ("strokes --distortion 9 --out w.toml", "distortion must be from 0 to 3"),
        ("xor.csv --test xor.csv --distortion 1 --out w.toml", "leave --distortion out"),
        ("xor.csv --test absent.csv --out w.toml", "absent.csv"),
        ("xor.csv --out w.txt", "end its name in .toml"),
        ("xor.csv --out absent/w.toml", "cannot write absent/w.toml"),
        ("stripes --design tiny.toml --out tiny.toml", "already in use"),
    ],
)
def test_a_bad_request_is_refused_before_any_learning(line, message, strokes):
    status, out, err = mark1(f"wire {line}")
    assert (status, out) == (1, "")
    assert message in err
    assert "Learning" not in err
    assert not list(Path().glob("w.*"))
