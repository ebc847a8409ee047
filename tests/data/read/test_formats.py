"""Folders and the less common formats."""

import numpy as np
import pytest
from PIL import Image

from mark1.data import DataError, derive, load, load_inputs, split
from tests.data.support import dataset, drawing, idx_bytes, idx_set


@pytest.fixture
def images(tmp_path):
    def images(*folders):
        for folder in folders:
            (tmp_path / folder).mkdir(parents=True)
            drawing("ellipse").save(tmp_path / folder / "0.png")
        return load(tmp_path)

    return images


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("training_set", "test_set"),
        ("all/seg_train", "all/Validation"),
        ("TrainImages", "TestImages"),
        ("a_train/a_train", "a_test/a_test"),
    ],
)
def test_parts_are_found_under_their_usual_names(images, train, test):
    data = images(f"{train}/cat", f"{train}/dog", f"{test}/dog")
    assert (data.classes, data.test.labels.tolist()) == (("cat", "dog"), [1])


def test_a_class_may_be_called_train(images):
    data = images("bus", "test", "train/steam", "train/diesel")
    assert (data.classes, len(data), data.test) == (("bus", "test", "train"), 4, None)


def test_a_third_part_and_an_empty_class_are_told(images, tmp_path):
    (tmp_path / "train/owl").mkdir(parents=True)
    notes = " ".join(images("train/cat", "train/dog", "test/cat", "val/cat").notes)
    assert "Left out 'val'" in notes and "Left out 'owl'" in notes


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_a_narrow_range_of_deep_pixels_is_learned_from_the_training_set(tmp_path, dtype):
    greys = np.random.default_rng(0).integers(86, size=(6, 28, 28))
    for folder, pixels in (
        ("deep", (780 + greys).astype(dtype)),
        ("bytes", (3 * greys).astype("u1")),
    ):
        for number, image in enumerate(pixels):
            (tmp_path / folder / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).save(tmp_path / folder / "ab"[number % 2] / f"{number}.tif")
    deep, plain = load(tmp_path / "deep"), load(tmp_path / "bytes")
    (_, encoder, _), (_, control, _) = derive(deep, "mnist"), derive(plain, "mnist")
    assert (encoder.black, encoder.white) == (780, 865)
    alone = encoder.encode(load_inputs(tmp_path / "deep/a/0.tif", encoder))
    assert alone.any() and (alone == control.encode(plain.inputs)[0]).all()


@pytest.mark.parametrize(
    ("size", "box"),
    [((900, 600), (20, 30, 103, 113)), ((28, 28), (0, 0, 11, 11)), ((42, 42), (0, 0, 41, 41))],
    ids=["small in a large image", "in the corner", "cropped tight"],
)
def test_a_figure_is_cropped_and_centred_as_the_training_images_were(tmp_path, size, box):
    usual = [
        np.asarray(drawing(s, (28, 28), (4, 4, 23, 23)).convert("L"))
        for s in ("ellipse", "rectangle")
    ]
    encoder, notes = derive(dataset(usual, [0, 1]), "mnist")[1], []
    drawing("rectangle", size, box, ink="black", ground="white").save(tmp_path / "new.png")
    lit = np.argwhere(
        encoder.encode(load_inputs(tmp_path / "new.png", encoder, announce=notes.append))[0]
    )
    assert np.abs(lit.min(0) - 4).max() <= 1 and np.abs(lit.max(0) - 23).max() <= 1
    assert notes == ["Cropped and centred 1 image(s) as the training images were."]


def test_figures_that_lay_anywhere_in_training_are_left_where_they_are():
    corners = [
        np.asarray(drawing("ellipse", (28, 28), (n, n, n + 9, n + 9)).convert("L")) for n in (1, 17)
    ]
    assert derive(dataset(corners, [0, 1]), "mnist")[1].placement is None


@pytest.mark.parametrize("place", ["{0}/{0}", "MNIST/raw/{0}"])
def test_idx_files_are_found_in_the_folders_that_tools_unpack_them_to(write, tmp_path, place):
    for name, packed in idx_set().items():
        write(packed, "data/" + place.format(name))
    data = load(tmp_path / "data")
    assert (len(data), len(data.test)) == (12, 6)


def test_the_class_is_the_first_of_several_columns_of_labels(write, tmp_path):
    write(idx_bytes(np.zeros((3, 28, 28), np.uint8)), "q-train-images-idx3-ubyte")
    write(
        idx_bytes(np.array([[7, 1, 90], [2, 0, 91], [7, 1, 92]], np.int32)),
        "q-train-labels-idx2-int",
    )
    data = load(tmp_path)
    assert [data.classes[label] for label in data.labels] == ["7", "2", "7"]


def test_each_table_in_a_folder_is_a_class(write, tmp_path):
    write("r,g\n1,2\n3,4\n", "fruit/lime.csv")
    write("G,r\n6,5\n", "fruit/plum.csv")
    data = load(tmp_path / "fruit")
    assert (data.classes, data.labels.tolist()) == (("lime", "plum"), [0, 0, 1])
    assert np.array(data.inputs.columns).tolist() == [[1, 3, 5], [2, 4, 6]]


def test_each_log_in_a_class_folder_is_a_recording(write, tmp_path):
    for name in ("walk/1.csv", "walk/2.csv", "run/1.csv"):
        write("x\n3\n1\n2\n", f"logs/{name}")
    data = load(tmp_path / "logs", window=2)
    assert (data.inputs.starts.tolist(), data.labels.tolist()) == ([0, 3, 6], [0, 1, 1])


@pytest.mark.parametrize(
    ("names", "cause"),
    [(("one", "two"), "'y', may be the label"), (("train", "test"), "to --test")],
)
def test_tables_in_a_folder_that_may_not_be_classes_are_asked_about(write, tmp_path, names, cause):
    for name in names:
        write("x,y\n" + "1,0\n2,1\n" * 3, f"parts/{name}.csv")
    with pytest.raises(DataError, match=cause):
        load(tmp_path / "parts")
    assert load(tmp_path / "parts", label="y").classes == ("0", "1")


def test_libsvm_files_keep_their_columns_and_labels(write):
    data = load(write("-1 1:0.5 3:2\n+1 2:7 # a remark\n", "train.txt"))
    assert data.classes == ("-1", "+1")
    assert np.array(data.inputs.columns).T.tolist() == [[0.5, 0, 2], [0, 7, 0]]
    notes = []
    new = load_inputs(write("0 2:1 9:1\n", "new.txt"), derive(data)[1], announce=notes.append)
    assert np.array(new.columns).T.tolist() == [[0, 1, 0]]
    assert "Left out 1 value" in notes[0]


def test_a_ts_file_holds_signals(write):
    head = "# made up\n@problemName x\n@classLabel true up down\n@data\n"
    data = load(write(head + "1,?,3:4,5,6:up\n3,2,1:6,5,4:down\n", "x.ts"))
    assert data.inputs.values.tolist() == [[[1, 1, 3], [4, 5, 6]], [[3, 2, 1], [6, 5, 4]]]
    assert data.labels.tolist() == [1, 0]
    with pytest.raises(DataError, match="line 6 differs from the first signal in its length"):
        load(write(head + "1,2,3:up\n3,2:down\n", "x.ts"))


def test_rows_that_are_curves_can_be_read_as_signals_and_the_user_is_told_how(tmp_path):
    random = np.random.default_rng(0)
    curves = np.sin(np.arange(40) / 5 + 6 * random.random((20, 1)))
    np.savez(path := tmp_path / "curves.npz", X=curves, y=np.arange(20) % 2)
    assert "--series" in load(path).notes[0]
    data = load(path, series=True)
    assert (data.inputs.values[:, 0] == curves).all()
    assert (load_inputs(path, derive(data)[1]).values == data.inputs.values).all()
    np.savez(path, X=random.random((20, 40)), y=np.arange(20) % 2)
    assert load(path).notes == ()


def test_a_classs_files_are_split_whole(write, tmp_path):
    for number in range(10):
        write([["x"], *([number + n / 10] for n in range(5))], f"all/{number % 2}/{number}.csv")
    train, test = (part.inputs.columns[0] // 1 for part in split(load(tmp_path / "all")))
    assert len(test) == 10 and not set(train) & set(test)
