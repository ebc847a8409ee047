"""`--encoder TYPE` takes only a type that can carry the training data."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mark1.data import Schema, TableEncoder
from mark1.data.encode.table import ColumnTest
from mark1.data.schema import Column, Holds
from mark1.export.number_choice import check_number, natural_number
from mark1.gateware.export import Number
from mark1.learn import load_model
from mark1.spec import Mark1Error
from tests.runs import mark1, refusal

FORMAT_1 = Path(__file__).parents[1] / "models" / "format-1"
FLOATS = "float32 float64"
_RANDOM = np.random.default_rng(0)
_LABELS = np.arange(90) % 2
_LEVELS = _RANDOM.integers(50, size=90) + 50 * _LABELS


def trained(source, options=""):
    status, _, err = mark1(f"train {source} --on model --epochs 1 --out m.model {options}")
    assert status == 0, err
    return load_model("m.model")


def trained_on_column(cells):
    rows = zip(cells, _RANDOM.integers(9, size=90), _LABELS, strict=True)
    Path("t.csv").write_text("x,y,label\n" + "".join(f"{x},{y},{n}\n" for x, y, n in rows))
    return trained("t.csv", "--use x")


def carriers(model):
    def carries(number):
        try:
            check_number(model, number)
        except Mark1Error:
            return False
        return True

    return " ".join(filter(carries, Number))


def as_format_1(model):
    return replace(model, origin=replace(model.origin, span=(0, 0)))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (_LEVELS, " ".join(Number)),
        (_LEVELS * 2, f"uint8 uint16 int16 int32 {FLOATS}"),
        (_LEVELS - 50, f"int8 int16 int32 {FLOATS}"),
        (_LEVELS * 600, f"uint16 int32 {FLOATS}"),
        (_LEVELS + 10**9, "int32 float64"),
        (_LEVELS / 100, FLOATS),
        (_LEVELS / 1e6 + 51, "float64"),
        ([level if level % 5 else "" for level in _LEVELS], FLOATS),
        (np.datetime64("2024-01-01T00:00:00") + _LEVELS * 1000, "int32 float64"),
    ],
)
def test_a_table_takes_the_types_that_hold_its_cells(workplace, cells, expected):
    model = trained_on_column(cells)
    assert carriers(model) == carriers(as_format_1(model)) == expected
    assert natural_number(model) is Number.FLOAT64


def test_the_refusal_names_the_cause_and_a_type_that_works(workplace):
    trained_on_column(_LEVELS / 100)
    said = " ".join(refusal("export --design m.model --encoder int16 --out core").split())
    assert "has fractions: give --encoder float32" in said
    assert not Path("core").exists()
    assert mark1("export --design m.model --encoder float32 --out core").status == 0


@pytest.mark.parametrize(
    ("scale", "options", "natural", "expected"),
    [
        (2, "", "uint8", f"uint8 uint16 int16 int32 {FLOATS}"),
        (2, "--design adaline", "uint8", f"uint8 uint16 int16 int32 {FLOATS}"),
        (2.55, "", "float64", FLOATS),
        (0.01, "", "float64", FLOATS),
        (600, "", "float64", f"uint16 int32 {FLOATS}"),
    ],
)
def test_pixels_are_bytes_only_if_they_were_bytes(workplace, scale, options, natural, expected):
    np.savez("i.npz", x=_RANDOM.integers(101, size=(90, 8, 8)) * scale, y=_LABELS)
    model = trained("i.npz", options)
    assert (natural_number(model), carriers(model)) == (natural, expected)


def test_a_type_too_narrow_for_the_categories_is_refused(workplace):
    tests = tuple(ColumnTest(0, str(n)) for n in range(128))
    encoder = TableEncoder((128, 1), Schema((Column("a", Holds.CATEGORIES),)), tests)
    with pytest.raises(Mark1Error, match="more categories than int8 holds: give --encoder uint8"):
        check_number(replace(trained_on_column(_LEVELS), encoder=encoder), Number.INT8)


def test_a_model_of_format_1_is_judged_by_its_encoder():
    assert natural_number(load_model(FORMAT_1 / "digits.mark1")) is Number.UINT8
    assert carriers(load_model(FORMAT_1 / "signal.mark1")) == FLOATS
    assert carriers(load_model(FORMAT_1 / "table.mark1")) == FLOATS
