import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from mark1.data import DataError, SignalEncoder, Signals, derive, load, load_inputs, split
from mark1.data.encode.signal import Filter, SignalTest
from tests.data.support import accuracy, dataset


@pytest.fixture
def log(tmp_path):
    """Runs of 100 rows, of two classes in turn, with a clock and a gap."""
    lines = ["time,x,place,y,activity"]
    for row in range(600):
        x = "" if row == 3 else row % 7
        lines.append(f"{row % 100 / 50},{x},lab,{row % 11},{['walk', 'run'][row // 100 % 2]}")
    (tmp_path / "log.csv").write_text("\n".join(lines) + "\n")
    return tmp_path / "log.csv"


def test_a_log_is_cut_within_runs_of_one_label(log):
    data = load(log, window=40, hop=25)
    assert data.inputs.starts[:5].tolist() == [0, 25, 50, 100, 125]
    assert data.labels[:5].tolist() == [1, 1, 1, 0, 0]
    assert data.inputs.values[0, :, :6].tolist() == [[0, 1, 2, 2, 4, 5], [0, 1, 2, 3, 4, 5]]
    assert "'time': a clock" in data.notes[0] and "'place': words" in data.notes[1]


@pytest.mark.parametrize("seed", range(5))
def test_no_window_overlaps_another_part(log, seed):
    rest, test = split(load(log, window=20, hop=3), seed)
    parts = [*split(rest, seed), test]
    rows = [{start + step for start in part.inputs.starts for step in range(20)} for part in parts]
    assert sum(map(len, rows)) == len(set.union(*rows))
    assert all(set(part.labels) == {0, 1} for part in parts)


def test_predicting_remembers_the_window_and_needs_only_the_channels(log, tmp_path):
    data = load(log, window=40, hop=25)
    encoder = derive(data)[1]
    (tmp_path / "new.csv").write_text("y,x\n" + "".join(f"{r % 11},{r % 7}\n" for r in range(90)))
    pictures = encoder.encode(load_inputs(tmp_path / "new.csv", encoder))
    assert len(pictures) == 3
    assert (pictures[1:] == encoder.encode(data.inputs)[1:3]).all()


def test_a_window_longer_than_any_run_is_refused(log):
    with pytest.raises(DataError, match="at most 100 rows in a run"):
        load(log, window=101)


def test_a_window_that_leaves_one_class_is_named_as_the_cause(log):
    log.write_text(log.read_text() + "2,1,lab,1,run\n")
    with pytest.raises(DataError, match=r"(?s)only one class.*'walk': no run of theirs is 101"):
        load(log, window=101)


@pytest.mark.parametrize(
    ("width", "order", "span", "expected"),
    [
        (1, 0, 0, [1, 4, 2, 8]),
        (2, 0, 0, [5, 6, 10, 16]),
        (1, 1, 0, [3, -2, 6, 0]),
        (1, 2, 0, [3, -5, 8, -6]),
        (1, 1, 3, [8, 11, 8, 6]),
    ],
)
def test_filters_give_level_slope_bend_and_energy(width, order, span, expected):
    response = Filter(0, width, order, span).response(np.array([[[1, 4, 2, 8]]]))
    assert response.tolist() == [expected]


def test_a_row_is_lit_by_any_of_its_steps():
    level = Filter(0, 1, 0, 0)
    encoder = SignalEncoder(3, 6, (1,), (SignalTest(level, False, 4), SignalTest(level, True, 0)))
    picture = encoder.encode(Signals(np.array([[[0, 2.5, 2.4, 0, -0.1, 9]]])))
    assert picture.tolist() == [[[1, 0], [0, 0], [1, 1]]]
    with pytest.raises(
        DataError, match="by 6 steps, and this data holds signals of 1 channel by 5"
    ):
        encoder.encode(Signals(np.zeros((1, 1, 5))))


def test_events_that_shift_in_time_are_learned_better_than_by_a_forest():
    random = np.random.default_rng(0)
    shapes = random.normal(size=(3, 2, 16)).cumsum(2)
    labels = np.arange(240) % 3
    values = random.normal(size=(240, 4, 96))
    for signal, label, start in zip(values, labels, random.integers(80, size=240), strict=True):
        signal[:2, start : start + 16] += shapes[label]
    train, test = split(dataset(values * 1e-6 + 5, labels), share=0.4)
    flat = [values[part.numbers - 1].reshape(len(part), -1) for part in (train, test)]
    forest = RandomForestClassifier(random_state=0).fit(flat[0], train.labels)
    assert accuracy(train, test) >= max(0.95, forest.score(flat[1], test.labels))
