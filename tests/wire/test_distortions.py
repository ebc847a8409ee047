import numpy as np

from mark1.wire.distortions import Distortions


def squares(rows, columns):
    pictures = np.zeros((400, rows, columns), np.uint8)
    pictures[:, rows // 2 - 3 : rows // 2 + 3, columns // 2 - 3 : columns // 2 + 3] = 5
    return pictures


def distorted(pictures, strength):
    return Distortions(pictures.shape[1:], strength, np.random.default_rng(0))(pictures)


def test_no_strength_moves_nothing():
    pictures = np.random.default_rng(1).integers(8, size=(9, 11, 6), dtype=np.uint8)
    assert np.array_equal(distorted(pictures, 0), pictures)


def test_a_figure_keeps_its_levels_and_about_its_size():
    moved = distorted(squares(28, 28), 1)
    assert set(np.unique(moved)) == {0, 5}
    assert 33 < np.count_nonzero(moved) / len(moved) < 40


def test_a_figure_moves_by_a_share_of_each_side():
    ink = distorted(squares(28, 56), 1) > 0
    centres = [(ink * axis).sum((1, 2)) / ink.sum((1, 2)) for axis in np.indices((28, 56))]
    assert np.allclose(np.mean(centres, 1), (13.5, 27.5), atol=0.3)
    assert np.allclose(np.std(centres, 1), (1, 2), rtol=0.2)
