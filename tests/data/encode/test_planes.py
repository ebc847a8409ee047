"""Planes, and designs that describe them."""

from dataclasses import replace

import numpy as np
import pytest

from mark1.data import Images, derive, encoder_from_table, encoder_to_table
from mark1.data.encode.planes import lay_planes
from mark1.spec import DesignError, Plane, design_to_toml, read_design, stock_design
from tests.data.support import dataset

FRAME = np.array([[[0, 200], [90, 100]]], np.uint8)
PLANES = Plane((95,)), Plane((5,), offset=(0, -1)), Plane((5,), offset=(1, 0))


def test_a_places_planes_lie_side_by_side_or_in_rows_of_their_own():
    assert lay_planes(PLANES, FRAME).tolist() == [[[0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 0]]]
    stacked = [[[0, 1], [0, 1], [0, 1], [0, 1], [0, 1], [0, 0]]]
    assert lay_planes(PLANES, FRAME, side_by_side=False).tolist() == stacked


@pytest.mark.parametrize("name", ["fashion-large", "words"])
def test_a_design_file_keeps_its_planes(tmp_path, name):
    (path := tmp_path / "design.toml").write_text(design_to_toml(stock_design(name)))
    assert read_design(path) == stock_design(name)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("offset", "ofset", r"input.planes\[0\].ofset is not a field"),
        ("    8,\n", "    8,\n    9,\n", "s_bits must be 2 for a plane of 2 cuts"),
        ("    112,\n", "    110,\n", "retina must have a multiple of 4 columns"),
        ('"image"', '"table"', 'planes need the kind "image" or "sound"'),
    ],
)
def test_a_mistake_in_the_planes_is_named(tmp_path, old, new, message):
    design = stock_design("fashion-large")
    text = design_to_toml(replace(design, stencils=design.stencils[:1]))
    assert old in text
    (path := tmp_path / "design.toml").write_text(text.replace(old, new, 1))
    with pytest.raises(DesignError, match=message):
        read_design(path)


def test_a_designs_planes_are_the_encoders_whatever_the_images_size_and_polarity():
    images = np.zeros((20, 28, 28), np.uint8)
    images[:, 4:24, 4:24] = np.random.default_rng(0).integers(1, 256, (20, 20, 20))
    images[:, 9, 9] = 255
    design, encoder, _ = derive(dataset(images, np.arange(20) % 2), "fashion-large")
    expected = lay_planes(design.input.planes, images)
    assert np.array_equal(encoder.encode(Images(images)), expected)
    larger = 255 - images.repeat(2, 1).repeat(2, 2)
    assert np.array_equal(encoder.encode(Images(larger, np.arange(20))), expected)
    assert encoder_from_table(encoder_to_table(encoder)) == encoder
