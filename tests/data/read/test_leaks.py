"""Row numbers and clocks, found by their values, in tables and in logs."""

import numpy as np
import pytest

from mark1.data import DataError, derive, load, load_inputs, split

ROWS = np.arange(120)
NOISE = np.random.default_rng(0).random(120).round(4)
SHUFFLED = np.random.default_rng(1).permutation(120)


@pytest.fixture
def by_class(write):
    """A table that is sorted by class, with the column `c` beside noise."""

    def by_class(cells, order=ROWS, **options):
        rows = [[cells[n], NOISE[n], "ab"[n // 60]] for n in order]
        return load(write([["c", "noise", "y"], *rows]), **options)

    return by_class


def inputs(data):
    schema = data.inputs.schema
    return [schema.names[at] for at in schema.inputs]


@pytest.mark.parametrize("cells", [ROWS, ROWS + 1, [n if n != 8 else "" for n in ROWS]])
def test_row_numbers_are_left_out_even_by_a_design_that_takes_every_number(by_class, cells):
    data = by_class(cells)
    assert inputs(data) == ["noise"]
    assert "'c': an identifier" in data.notes[0]
    assert derive(data, "single-layer")[0].retina == (1, 1)


@pytest.mark.parametrize(
    ("cells", "order"),
    [
        (1_700_000_000 + 60 * ROWS, ROWS),
        (1_700_000_000 + ROWS**2, SHUFFLED),
        (ROWS - 40, SHUFFLED),
        (-ROWS / 7, ROWS),
        (ROWS // 4, ROWS),
        (np.where(ROWS < 60, 9000 + 20 * ROWS, 20 * ROWS), ROWS),
        ([f"2024-01-01 {n // 60:02}:{n % 60:02}:00" for n in ROWS], SHUFFLED),
        ([f"09:{n * n // 240:02}:{n % 60:02}" for n in ROWS], SHUFFLED),
        (ROWS + ROWS // 40 * 60, SHUFFLED),
    ],
    ids=[
        "clock",
        "shuffled clock",
        "packed",
        "falling",
        "batches",
        "restarting",
        "times",
        "of day",
        "blocks",
    ],
)
def test_a_column_that_may_give_the_label_away_is_asked_about(by_class, cells, order):
    with pytest.raises(DataError, match=r"foretell the label.*--ignore c.*--use c"):
        by_class(cells, order)
    assert inputs(by_class(cells, order, ignore=["c"])) == ["noise"]
    assert inputs(by_class(cells, order, use=["c"])) == ["c", "noise"]


def test_an_ordinary_measurement_is_kept_however_well_it_foretells(by_class):
    assert inputs(by_class(ROWS // 60 * 10 + NOISE[::-1])) == ["c", "noise"]


@pytest.mark.parametrize(
    "clock",
    [
        np.where(ROWS < 60, 9000 + 20 * ROWS, 20 * ROWS - 1200),
        ROWS // 4,
        [f"12:{n // 60:02}:{n % 60:02}.5" for n in ROWS],
        [f"03/05/2024 1:{n // 60:02}:{n % 60:02} PM" for n in ROWS],
        9000 - 20 * ROWS,
        [f"2024-01-01 00:00:{0.2 * n + 0.3 * (n % 3 == 0):06.3f}" for n in ROWS],
    ],
    ids=["restarting", "coarse", "time of day", "unclear day", "newest first", "jittery"],
)
def test_a_logs_clock_is_no_channel_whatever_its_name(by_class, clock):
    data = by_class(clock, window=20)
    assert data.inputs.values[:, 0].ravel().tolist() == NOISE.tolist()


@pytest.mark.parametrize(
    "cells",
    [7 - ROWS // 60, 20 * ROWS + 30 * (ROWS % 3 == 0), 990 + ROWS // 8 / 10],
    ids=["person", "jittery clock", "slow sensor"],
)
def test_a_log_asks_about_a_column_that_follows_its_rows(by_class, cells):
    with pytest.raises(DataError, match=r"--ignore c.*--use c.*--group c"):
        by_class(cells, window=20)


def test_a_table_that_is_sorted_by_a_coarse_measurement_is_not_asked_about(by_class):
    assert inputs(by_class(ROWS // 4 / 10)) == ["c", "noise"]


def test_groups_that_take_turns_in_a_log_get_windows_of_their_own(by_class):
    data = by_class(ROWS % 2, group="c", window=30)
    assert data.inputs.values[0, 0].tolist() == NOISE[:60:2].tolist()


def test_a_row_without_its_group_is_refused(by_class):
    with pytest.raises(DataError, match="line 3 has no 'c', which --group needs"):
        by_class(["" if n % 10 else n for n in ROWS], group="c")


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (ROWS % 30 / 50, {}),
        (ROWS + ROWS // 30 * 1000, {}),
        ([f"take {'wxyz'[n // 30]}" for n in ROWS], {}),
        (ROWS // 30 % 2, {"group": "c"}),
    ],
    ids=["clock starts again", "clock leaps", "name", "group"],
)
def test_no_window_spans_two_recordings(by_class, tmp_path, cells, options):
    data = by_class(cells, window=20, **options)
    assert data.inputs.starts.tolist() == [0, 30, 60, 90]
    assert "40 row(s) that remain" in " ".join(data.notes)
    unlabelled = load_inputs(tmp_path / "data.csv", derive(data)[1])
    assert unlabelled.starts.tolist() == [0, 30, 60, 90]


def test_rows_and_readings_that_a_log_loses_or_lacks_are_counted(write):
    labels = ["a"] * 40 + ["b"] * 40 + ["a", "b"] * 20
    data = load(write([["x", "z", "y"], *zip(NOISE, [""] * 120, labels, strict=True)]), window=20)
    assert "Left out 40 of 120 rows" in data.notes[0]
    assert "Empty channels are read as 0: 'z'" in data.notes[1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("options", [{}, {"window": 2}])
@pytest.mark.parametrize("people", [ROWS // 12, ROWS // 6 % 10], ids=["one class", "both classes"])
def test_a_group_stays_on_one_side(by_class, people, options, seed):
    train, test = split(by_class(people, group="c", **options), seed)
    assert len(set(test.groups)) == 2 and not set(test.groups) & set(train.groups)
    assert set(train.labels) == set(test.labels) == {0, 1}


def test_groups_that_are_the_classes_cannot_be_split(by_class):
    with pytest.raises(DataError, match="no group can be held out"):
        split(by_class(ROWS // 60, group="c"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ignore": ["d"]}, "no column 'd': give --ignore one of"),
        ({"ignore": ["c"], "use": ["1"]}, "'c' is given to two"),
        ({"ignore": ["c", "noise"]}, "no column left"),
    ],
)
def test_options_that_cannot_be_met_are_refused(by_class, options, cause):
    with pytest.raises(DataError, match=cause):
        by_class(ROWS, **options)
