import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Perceptron

from mark1.boards import BOARDS, estimate, find_board
from mark1.data import DataError, Dataset, LevelEncoder, as_inputs, derive, limit, load, split
from mark1.data import encoder_from_table as from_table
from mark1.data import encoder_to_table as to_table
from mark1.data.derivation.signals import signal_design
from mark1.data.derivation.tables import table_design
from mark1.spec import Design, RandomWiring, Training, check_samples, stock_design
from mark1.spec.classic import single_layer
from tests.data.support import accuracy, dataset

RANDOM = np.random.default_rng(0)
LABELS = np.arange(30) % 3
TINTS = RANDOM.integers(60, size=(30, 12, 12, 3)) + 150 * np.eye(3)[LABELS, None, None]
KINDS = {
    "table": dataset(RANDOM.normal(size=(30, 4)), LABELS),
    "signal": dataset(RANDOM.normal(size=(30, 2, 50)), LABELS),
    "photo": dataset(TINTS, LABELS),
    "digits-3-classes": dataset(RANDOM.integers(17, size=(30, 8, 8)), LABELS),
}


def fits_on(name):
    return lambda design: estimate(design, find_board(name)).fits


def custom(retina, s_bits):
    wiring = RandomWiring(stencils=4, excitatory=1, inhibitory=1, threshold=1)
    return Design(retina=retina, s_bits=s_bits, window=(2, 2), wiring=wiring, r_units=3)


@pytest.mark.parametrize(
    ("kind", "named"), [*((kind, None) for kind in KINDS), ("table", "single-layer")]
)
def test_an_encoder_survives_json_and_serves_its_design_again(kind, named):
    data = KINDS[kind]
    design, encoder, _ = derive(data, named)
    assert design.name == (named or kind)
    pictures = encoder.encode(data.inputs)
    check_samples(design, pictures, data.labels)
    assert from_table(json.loads(json.dumps(to_table(encoder), allow_nan=False))) == encoder
    assert (encoder.encode(data.inputs[np.array([7])]) == pictures[7]).all()
    assert derive(data, design)[:2] == (design, encoder)


@pytest.mark.parametrize(
    ("kind", "damage"),
    [
        ("table", {"kind": "pickle"}),
        ("table", {"retina": [2, 2]}),
        ("table", {"schema": {"names": ["a"]}}),
        ("signal", {"exponents": []}),
        ("signal", {"steps": "many"}),
        ("digits-3-classes", {"planes": []}),
        ("digits-3-classes", {"white": 0}),
    ],
)
def test_a_damaged_encoder_is_refused(kind, damage):
    with pytest.raises(DataError, match="encoding is damaged"):
        from_table(to_table(derive(KINDS[kind])[1]) | damage)


def test_explicit_stencils_keep_the_margin_that_came_with_them():
    learned = replace(table_design(3), wiring=None, training=Training(margin=77))
    assert derive(KINDS["table"], learned)[2].margin == 77


def test_tables_with_as_many_classes_share_a_bitstream():
    other = dataset([["a", n] for n in range(9)], np.arange(9) % 3)
    first, second = (derive(data)[0] for data in (KINDS["table"], other))
    assert first.fingerprint == second.fingerprint
    assert derive(other, wiring_seed=1)[0].fingerprint != first.fingerprint


@pytest.mark.parametrize("classes", [2, 3, 10])
def test_the_default_design_for_tables_fits_the_icebreaker(classes):
    assert fits_on("icebreaker")(table_design(classes))


@pytest.mark.parametrize("board", BOARDS)
def test_designs_shrink_to_the_board(board):
    fits = fits_on(board)
    assert fits(table_design(26, fits))
    assert fits(signal_design(10, 500, fits))
    assert fits(derive(KINDS["digits-3-classes"], fits=fits)[0])


def test_mnist_takes_a_smaller_stock_design_on_a_smaller_board(shared_data):
    data = limit(load(shared_data / "mnist"), 100)
    assert derive(data, fits=fits_on("ice40-hx8k"))[0] == stock_design("mnist-tiny")


def test_a_board_too_small_for_any_design_is_named_as_the_cause():
    with pytest.raises(DataError, match="larger board"):
        derive(KINDS["table"], fits=lambda design: False)


@pytest.mark.parametrize(
    "rows",
    [[[0.0]], [[5.0, np.nan]], [[1.0], [1.0]], [[np.inf], [-np.inf], [1e308], [-1e308]], [["a"]]],
)
def test_any_first_batch_can_be_encoded(rows):
    labels = np.arange(len(rows)) % 2
    design, encoder, _ = derive(Dataset(as_inputs(rows), labels, ("a", "b", "c")))
    check_samples(design, encoder.encode(as_inputs(rows)), labels)
    json.dumps(to_table(encoder), allow_nan=False)


def test_digits_pass_unchanged_as_images_or_as_rows():
    digits = load("digits")
    pixels = digits.inputs.pixels
    design, encoder, _ = derive(digits)
    assert design == stock_design("digits")
    assert (encoder.encode(digits.inputs) == pixels).all()
    rows = dataset(pixels.reshape(-1, 64), digits.labels)
    assert (derive(rows, "digits")[1].encode(rows.inputs) == pixels).all()


@pytest.mark.parametrize("s_bits", range(1, 9))
def test_arrays_of_s_values_pass_unchanged(s_bits):
    pixels = RANDOM.integers(1 << s_bits, size=(30, 9, 10))
    data = dataset(pixels, LABELS)
    assert (derive(data, custom((9, 10), s_bits))[1].encode(data.inputs) == pixels).all()


def test_signals_lie_with_time_down_a_named_retina():
    data = KINDS["signal"]
    pictures = derive(data, custom((50, 2), 8))[1].encode(data.inputs)
    for channel in range(2):
        readings = data.inputs.values[:, channel]
        expected = np.rint(255 * (readings - readings.min()) / np.ptp(readings))
        assert (pictures[..., channel] == expected).all()


def test_single_layer_passes_bytes_and_scales_anything_else():
    rows = np.array([[0.0, 255, 7], [1, 3, 7], [2, 129, 7]])
    for given, expected in ((rows, rows), (rows - 1, [[0, 255, 0], [128, 0, 0], [255, 128, 0]])):
        data = dataset(given, [0, 1, 0])
        design, encoder, _ = derive(data, "single-layer")
        assert design == single_layer(3, 2, centred=given is not rows)
        assert (encoder.encode(data.inputs)[..., 0] == expected).all()
    assert LevelEncoder.fit(as_inputs(rows), (3, 1), 8, scale=True).lows == (0, 3, 7)


@pytest.mark.parametrize(
    ("data", "design", "message"),
    [
        (KINDS["table"], "mnist", "retina is 28 x 28, and the data holds rows of 4 columns"),
        (KINDS["signal"], "mnist", "holds signals of 2 channels"),
        (KINDS["digits-3-classes"], "mnist", "holds images of 8 x 8"),
        (dataset(np.eye(11), range(11)), "digits", "tells 10 classes apart, and the data has 11"),
        (dataset([["a"], ["b"]], [0, 1]), "single-layer", "has words"),
        (dataset([[np.nan], [1]], [0, 1]), "single-layer", "has missing"),
    ],
)
def test_data_that_does_not_suit_a_named_design_is_refused(data, design, message):
    with pytest.raises(DataError, match=message):
        derive(data, design)


def test_a_table_among_irrelevant_columns_is_learned_as_well_as_by_a_forest():
    random = np.random.default_rng(1)
    rows = random.normal(size=(900, 23))
    labels = (np.hypot(rows[:, 0], rows[:, 1]) > 1.1) + 2 * (rows[:, 2] > 0.3)
    rows[:, 2] = np.exp(9 * rows[:, 2])
    train, test = split(dataset(rows, labels), share=0.4)
    forest, linear = (
        rival.fit(rows[train.numbers - 1], train.labels).score(rows[test.numbers - 1], test.labels)
        for rival in (RandomForestClassifier(random_state=0), Perceptron())
    )
    assert accuracy(train, test) > max(forest - 0.02, linear + 0.2)


def test_categories_and_gaps_carry_information():
    kinds = np.array([["a", 1.0], ["b", 1.0], ["a", None], ["b", None]], object)
    data = dataset(np.tile(kinds, (10, 1)), np.tile([0, 1, 1, 0], 10))
    assert accuracy(*split(data)) == 1


@pytest.mark.slow
def test_fashion_mnist_given_as_a_path_scores_87_percent(fashion_data):
    assert accuracy(*split(load(fashion_data))) >= 0.87
