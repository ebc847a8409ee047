from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from mark1.data import DataError, Framing, derive, load, load_inputs, split
from mark1.data.encode.framing import cropped, resample
from tests.data.support import accuracy, dataset, drawing, scattered


def save(image, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)
    return path


@pytest.fixture
def folder(tmp_path):
    for shape in ("ellipse", "rectangle"):
        for number in range(2):
            save(drawing(shape), tmp_path / "shapes" / shape / f"{number}.png")
    return tmp_path / "shapes"


def test_folders_are_classes_and_clutter_is_left_out(folder):
    for name in (".DS_Store", "ellipse/._0.png", "ellipse/Thumbs.db", "ellipse/photo.heic"):
        (folder / name).write_text("?")
    (folder / "ellipse/loop").symlink_to(folder)
    data = load(folder)
    assert (data.classes, data.labels.tolist()) == (("ellipse", "rectangle"), [0, 0, 1, 1])
    assert data.inputs.files[2] == "rectangle/0.png"
    assert "1 file(s)" in data.notes[0]
    assert "photo.heic" in data.notes[0]


def test_train_and_test_folders_are_the_two_parts(folder):
    folder.rename(folder.with_name("train"))
    save(drawing("rectangle"), folder.parent / "test/rectangle/0.JPG", format="JPEG")
    data = load(folder.parent)
    assert (len(data), data.test.labels.tolist()) == (4, [1])


@pytest.mark.parametrize("kept", [0, 100])
def test_a_damaged_image_is_named(folder, kept):
    file = folder / "ellipse/1.png"
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(DataError, match=r"1\.png is empty, truncated"):
        load(folder)


def test_images_outside_class_folders_are_refused(folder):
    with pytest.raises(DataError, match="a folder of its name"):
        load(folder / "ellipse")


def transparent(ink):
    image = Image.new("RGBA", (56, 56), ink)
    image.putalpha(drawing("ellipse").convert("L"))
    return image


SAME_FIGURE = {
    "inverted": lambda: drawing("ellipse", ink="black", ground="white"),
    "faint": lambda: drawing("ellipse", ink=(150,) * 3, ground=(201,) * 3),
    "colours of one brightness": lambda: drawing("ellipse", ink=(200, 0, 0), ground=(0, 102, 0)),
    "palette": lambda: drawing("ellipse").convert("P"),
    "one bit": lambda: drawing("ellipse").convert("1"),
    "sixteen bits": lambda: Image.fromarray(np.uint16(drawing("ellipse").convert("L")) * 200),
    "black on nothing": lambda: transparent("black"),
    "white on nothing": lambda: transparent("white"),
    "large": lambda: drawing("ellipse").resize((448, 448), Image.Resampling.NEAREST),
}


@pytest.mark.parametrize("form", SAME_FIGURE)
def test_size_colour_and_polarity_do_not_change_the_picture(folder, form):
    data = load(folder)
    encoder = replace(derive(data, "mnist")[1], framing=Framing.INK)
    file = save(SAME_FIGURE[form](), folder.parent / "new.png")
    picture, expected = encoder.encode(load_inputs(file, encoder)), encoder.encode(data.inputs)[0]
    assert expected.any()
    assert (picture == expected).all()


def test_a_photograph_is_turned_the_right_way_up(folder):
    upright = drawing("rectangle", (40, 60), (0, 0, 20, 20))
    exif = Image.Exif()
    exif[0x0112] = 6
    file = save(upright.rotate(90, expand=True), folder.parent / "turned.png", exif=exif)
    pixels = load_inputs(file, derive(load(folder), "mnist")[1]).pixels
    assert (pixels[0] == np.asarray(upright.convert("L"))).all()


def test_resampling_takes_rounded_means_of_boxes():
    image = np.array([[[0, 1, 10, 20, 31]]], np.uint8)
    assert resample(image, (2, 2)).tolist() == [[[1, 20], [1, 20]]]


def test_cropping_centres_the_figure_on_a_square():
    figure = np.zeros((9, 9), np.uint8)
    figure[0, 6:] = 255
    assert np.argwhere(cropped(figure)).tolist() == [[2, 1], [2, 2], [2, 3]]


def test_figures_anywhere_in_the_image_are_cropped_and_learned():
    random = np.random.default_rng(0)
    labels = ["ellipse", "rectangle"] * 20
    train, test = split(dataset([scattered(random, shape) for shape in labels], labels), share=0.5)
    assert derive(train)[1].framing is Framing.CROP
    assert accuracy(train, test) == 1


def test_classes_that_differ_only_in_colour_are_learned():
    random = np.random.default_rng(0)
    labels = ["red", "lime", "blue"] * 24
    images = [scattered(random, "ellipse", ink=ink) for ink in labels]
    train, test = split(dataset(images, labels))
    assert derive(train)[0].name == "photo"
    assert accuracy(train, test) >= 0.9
