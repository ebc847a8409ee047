import numpy as np
import pandas as pd
import pytest

from mark1.data import DataError, Images, Signals, Table, as_inputs, derive, load, load_inputs
from tests.data.support import dataset

X = np.random.default_rng(0).random((6, 4))
Y = np.array([0, 1, 2, 0, 1, 2])


@pytest.mark.parametrize(
    ("shape", "kind", "stored"),
    [
        ((5, 28, 28), Images, (5, 28, 28)),
        ((5, 20, 30, 1), Images, (5, 20, 30)),
        ((5, 3, 20, 30), Images, (5, 20, 30, 3)),
        ((5, 3, 100), Signals, (5, 3, 100)),
        ((5, 100, 3), Signals, (5, 3, 100)),
    ],
)
def test_an_arrays_shape_tells_what_it_is(shape, kind, stored):
    inputs = as_inputs(np.zeros(shape))
    assert isinstance(inputs, kind)
    assert next(inputs.arrays()).shape == stored


@pytest.mark.parametrize(
    "arrays",
    [
        {"X": X, "y": Y},
        {"arr_0": X, "arr_1": Y.astype(float)},
        {"petals": X, "kind": Y.astype("S")},
        {"data": X, "target": np.eye(3)[Y]},
        {"x_train": X, "y_train": Y[:, None], "x_test": X[:2], "y_test": Y[:2]},
    ],
    ids=lambda arrays: ",".join(arrays),
)
def test_archives_are_read_under_the_usual_names(tmp_path, arrays):
    np.savez(tmp_path / "a.npz", **arrays)
    data = load(tmp_path / "a.npz")
    assert data.sha256() == dataset(X, Y).sha256()
    assert (data.test is not None) == ("x_test" in arrays)


def test_a_name_settles_what_the_shape_does_not(tmp_path):
    np.savez(tmp_path / "a.npz", signals=np.zeros((6, 30, 40)), labels=Y)
    assert isinstance(load(tmp_path / "a.npz").inputs, Signals)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": X, "y": Y.astype(object)}, "could run code"),
        ({"X": X}, "no labels"),
        ({"X": X, "y": Y[:5]}, "6 samples but 5 labels"),
        ({"X": X, "y": X}, r"labels have the shape \(6, 4\)"),
        ({"X": Y, "y": Y}, r"shape \(6,\)"),
        ({"X": np.zeros((6, 5, 5, 5)), "y": Y}, r"shape \(6, 5, 5, 5\)"),
        ({"X": np.full((6, 9, 9), np.nan), "y": Y}, "NaN"),
        ({"a": X, "b": X, "c": Y}, "name the samples X"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(DataError, match=message):
        load(tmp_path / "a.npz")


@pytest.mark.parametrize("kept", [0, 200])
def test_a_truncated_archive_is_refused(tmp_path, kept):
    path = tmp_path / "a.npz"
    np.savez(path, X=X, y=Y)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(DataError, match="empty, truncated"):
        load(path)


def test_predicting_an_array_of_the_wrong_shape_is_refused(tmp_path):
    encoder = derive(dataset(X, Y))[1]
    np.save(tmp_path / "a.npy", X[:, :3])
    with pytest.raises(DataError, match="takes 4 columns, and this data has 3"):
        encoder.encode(load_inputs(tmp_path / "a.npy", encoder))


def test_a_data_frame_is_read_as_its_file_is(tmp_path):
    frame = pd.DataFrame(
        {
            "size": pd.array([1, None, 3, 4, 5, 6], "Int64"),
            "colour": pd.Categorical(["red", "blue", None, "red", "7", "blue"]),
            "ripe": [True, False] * 3,
        }
    )
    frame.assign(y=Y).to_csv(tmp_path / "a.csv", index=False)
    data = dataset(frame, Y)
    assert isinstance(data.inputs, Table)
    assert data.sha256() == load(tmp_path / "a.csv").sha256()
    encoder = derive(data)[1]
    alone = as_inputs(frame.iloc[4:5, ::-1])
    assert (encoder.encode(alone) == encoder.encode(data.inputs)[4]).all()


def test_a_frames_cells_are_spelled_as_a_files_are():
    frame = pd.DataFrame({"price": ["$12.50", "$1,200.00", None], "mass": ["2 kg", "3 kg", "?"]})
    np.testing.assert_array_equal(as_inputs(frame).columns, [[12.5, 1200, np.nan], [2, 3, np.nan]])


def test_a_frames_types_are_honoured():
    zips = pd.Categorical([*map(str, range(90210, 90230)), "other"] * 2)
    table = as_inputs(pd.DataFrame({"zip": zips, "wait": pd.to_timedelta([1.5, -640] * 21, "s")}))
    assert (table.columns[0][0], table.columns[1][:2].tolist()) == ("90210", [1.5, -640])
