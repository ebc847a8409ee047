import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from mark1.data import DataError, SignalEncoder, Signals, derive, load, load_inputs, split
from mark1.data.encode.filters import Filter, responses
from mark1.data.encode.kinds import encoder_from_table, encoder_to_table
from mark1.data.encode.signal import SignalTest
from mark1.model import a_values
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
    readings = np.array([[[1], [4], [2], [8]]])
    [(_, response)] = responses(readings, [Filter.of_order(0, width, order, span)])
    assert response.ravel().tolist() == expected


def slow_response(series, one):
    def stage(values, taps, spacing, width):
        lead = ((len(taps) - 1) * spacing + width - 1) // 2
        places = [(tap, k * spacing + j - lead) for k, tap in enumerate(taps) for j in range(width)]
        return [
            sum(tap * values[min(max(t + at, 0), len(values) - 1)] for tap, at in places)
            for t in range(len(values))
        ]

    response = stage(series, one.taps, one.spacing, one.width)
    return stage(list(map(abs, response)), (1,), 1, one.span) if one.span else response


@pytest.mark.parametrize("largest", [100, 2**24, 2**31 - 1])
def test_filters_that_share_their_sums_are_exact_for_any_readings(largest):
    random = np.random.default_rng(largest)
    readings = random.integers(-largest, largest, (2, 13, 1), np.int32, endpoint=True)
    filters = [
        Filter(channel, width, tuple(random.choice([-2, -1, 1, 2], taps).tolist()), spacing, span)
        for channel, width, taps, spacing, span in random.integers(
            [0, 1, 1, 1, 0], [2, 8, 10, 14, 14], (80, 5)
        ).tolist()
    ]
    found = {one: response.ravel().tolist() for one, response in responses(readings, filters)}
    assert found == {f: slow_response(readings[f.channel, :, 0].tolist(), f) for f in filters}


def test_a_row_is_lit_by_any_of_its_steps():
    level = Filter.of_order(0, 1, 0, 0)
    encoder = SignalEncoder(3, 6, (1,), (SignalTest(level, False, 4), SignalTest(level, True, 0)))
    picture = encoder.encode(Signals(np.array([[[0, 2.5, 2.4, 0, -0.1, 9]]])))
    assert picture.tolist() == [[[1, 0], [0, 0], [1, 1]]]
    with pytest.raises(
        DataError, match="by 6 steps, and this data holds signals of 1 channel by 5"
    ):
        encoder.encode(Signals(np.zeros((1, 1, 5))))


def test_bands_lie_one_below_another_and_readings_are_clipped_to_their_bits():
    tests = tuple(SignalTest(Filter.of_order(0, 1, 0, 0), False, cut) for cut in (0, 2, 6, 7))
    encoder = SignalEncoder(2, 2, (0,), tests, bands=2, bits=4)
    picture = encoder.encode(Signals(np.array([[[1, 99]]])))
    assert picture.tolist() == [[[1, 0], [1, 1], [0, 0], [1, 0]]]


@pytest.mark.parametrize(
    "damaged", [[0, 1, 3, 0], [0, 1, [3], 1, 0], [0, 1, [1] * 10, 1, 0], [0, 1, [1], 99, 0], [1]]
)
def test_a_damaged_filter_is_refused(damaged):
    encoder = SignalEncoder(2, 2, (0,), (SignalTest(Filter.of_order(0, 1, 0, 0), False, 0),))
    with pytest.raises(DataError, match="damaged"):
        encoder_from_table(encoder_to_table(encoder) | {"tests": [[damaged, False, 0]]})


def bursts(count, steps=200, seed=0):
    """The classes differ only in how many bursts there are, which a maximum cannot see."""
    random, labels = np.random.default_rng(seed), np.arange(count) % 2
    values = random.normal(0, 0.1, (count, 1, steps))
    for signal, label in zip(values, labels, strict=True):
        for half in (0, steps // 2):
            starts = half + 5 * random.permutation(steps // 10)[: 6 + 3 * label]
            signal[0, starts] += 1
    return dataset(values, labels, Signals)


def test_how_often_something_happens_is_learned_from_a_few_samples():
    assert accuracy(bursts(20), bursts(60, seed=1)) >= 0.97


def test_the_counts_lie_where_the_training_samples_differ():
    train = bursts(40)
    design, encoder, _ = derive(train)
    values = a_values(design, encoder.encode(train.inputs))
    assert np.mean(values.min(0) < values.max(0)) > 0.6
    assert derive(train, design)[:2] == (design, encoder)


@pytest.mark.parametrize("shape", [(6, 1, 1), (6, 1, 3), (6, 40, 5), (4, 1, 3000)])
@pytest.mark.parametrize("scale", [0, 1e-300, 1e30])
def test_signals_of_any_shape_and_size_get_a_design(shape, scale):
    values = np.random.default_rng(0).normal(size=shape) * scale
    train = dataset(values, np.arange(len(values)) % 2, Signals)
    design, encoder, _ = derive(train)
    assert encoder.encode(train.inputs).shape == (len(values), *design.retina)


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
