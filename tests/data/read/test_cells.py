"""The model owns how its cells are read."""

import json

import numpy as np
import pandas as pd
import pytest

from mark1.data import DataError, derive, encoder_from_table, encoder_to_table, load, load_inputs
from mark1.data.read.loading import inputs_like

MARCH_2 = 1_709_337_600


@pytest.fixture
def predicting(write):
    """Train on one column's cells, and give what the saved encoder then makes of others."""

    def predicting(trained, *new):
        rows = ([cell, "k", "ab"[n % 2]] for n, cell in enumerate(trained))
        encoder = derive(load(write([["x", "k", "y"], *rows], "train.tsv", "\t")))[1]
        encoder = encoder_from_table(json.loads(json.dumps(encoder_to_table(encoder))))
        notes = []
        file = write([["x", "k"], *([cell, "k"] for cell in new)], "new.tsv", "\t")
        values = load_inputs(file, encoder, announce=notes.append).columns[0]
        in_a_frame = inputs_like(pd.DataFrame({"x": new, "k": "k"}), encoder)
        np.testing.assert_array_equal(in_a_frame.inputs.columns[0], values)
        return values.tolist(), " ".join(notes)

    return predicting


@pytest.mark.parametrize(
    ("trained", "cell", "other", "value"),
    [
        (["3.077", "2,5"], "2.500", "1,5", 2500),
        (["3.077", "2.5"], "2.500", "1.5", 2.5),
        (["1,200.5", "7"], "2,500", "1.5", 2500),
        (["1.5", "7"], "2,5", "1,25", 2.5),
        (["2 kg", "3 kg"], "4", "5 kg", 4),
        (["20%", "30%"], "40%", "5%", 0.4),
        (["13/02/2024", "01/02/2024"], "02/03/2024", "25/03/2024", MARCH_2),
        (["02/13/2024", "01/02/2024"], "03/02/2024", "03/25/2024", MARCH_2),
    ],
)
def test_a_cell_is_read_as_in_training_whatever_is_beside_it(
    predicting, trained, cell, other, value
):
    assert predicting(trained, cell)[0] == [value]
    assert predicting(trained, cell, other)[0][0] == value


@pytest.mark.parametrize(
    ("trained", "new", "cause"),
    [
        (["2 kg", "3 kg"], ["1500 g"], "with 'g', where the column takes 'kg'"),
        (["$2", "$3"], ["€4"], "with '€', where the column takes '\\$'"),
        (["2", "3"], ["4 g"], "takes no unit"),
        (["20%", "30%"], ["40"], "with no unit, where the column takes '%'"),
        (["1.5", "7"], ["2.500", "1,5"], "'2.500', which reads differently"),
        (["1", "7"], ["2,500"], "may mark decimals or thousands"),
        (["2024-01-01", "2024-01-02"], ["02/03/2024"], "day may come first or second"),
        (["2024-01-01", "2024-01-02"], ["45182"], "in a column of dates"),
    ],
)
def test_a_cell_that_may_mean_something_else_is_refused(predicting, trained, new, cause):
    with pytest.raises(DataError, match=cause):
        predicting(trained, *new)


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-02", "2024/3/2", "2024-03-02T01:00:00+01:00", "02.03.2024", "2.3.2024",
        "2 March 2024", "Mar 2, 2024", "02-Mar-24", "Sat, 02 Mar 2024 00:00:00 GMT",
    ],
)  # fmt: skip
def test_a_date_is_a_quantity_however_it_is_spelled(predicting, cell):
    assert predicting([cell, "2024-01-01"], cell)[0] == [MARCH_2]


@pytest.mark.parametrize(
    "cells",
    [
        ["1.2.10", "1.3.0"],
        ["May", "June"],
        ["1st", "2nd"],
        ["3-5", "6-9"],
        ["007", "07", "7", "w"],
        [f"{n}{'BC'[n % 2]}" for n in range(10, 21)],
        [f"20{n:02}-{n + 1:02}" for n in range(8, 19)],
        [*map(str, range(500, 507)), "C507", "C508", "C509", "C510"],
    ],
)
def test_words_that_are_somewhat_like_dates_or_numbers_stay_categories(predicting, cells):
    assert predicting(cells * 2, *cells) == (cells, "")


def test_letter_case_is_matched_and_what_is_new_is_counted(predicting):
    values, notes = predicting(["yes", "no"], "Yes", "NO", "maybe", "maybe", "")
    assert values == ["yes", "no", "maybe", "maybe", ""]
    assert "does not know in 2 of 5 row(s): 'maybe'" in notes
    assert "'x' is empty in 1 of 5 row(s), and never was in training" in notes


def test_categories_that_differed_in_case_in_training_stay_apart(predicting):
    assert predicting(["Aa", "AA", "aa", "Aa"], "aa", "AA")[0] == ["aa", "AA"]


def test_a_point_in_a_file_of_commas_is_not_taken_for_thousands(write):
    encoder = derive(load(write("w;z;y\n1,25;3;a\n2,5;4;b\n")))[1]
    with pytest.raises(DataError, match=r"'1\.250', which reads differently"):
        load_inputs(write("w,z\n1.250,3\n"), encoder)
