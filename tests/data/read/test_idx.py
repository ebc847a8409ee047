import gzip
import struct
import subprocess
import sys

import numpy as np
import pytest

from mark1.data import DataError, derive, limit, load, load_inputs
from mark1.data.read.idx import read_idx
from mark1.spec import stock_design
from tests.data.support import idx_bytes, idx_set


@pytest.fixture
def folder(tmp_path):
    for name, packed in idx_set().items():
        (tmp_path / name).write_bytes(packed)
    return tmp_path


def test_a_folder_has_its_own_test_part(folder):
    data = load(folder)
    assert (len(data), len(data.test), data.classes) == (12, 6, ("0", "1", "2"))
    assert len(load_inputs(folder, derive(data, "mnist")[1])) == 6


@pytest.mark.parametrize("rename", ["-idx3-ubyte", ".idx3-ubyte", "-idx3-ubyte.gz"])
def test_unpacked_files_give_the_same_data_under_any_name(folder, rename):
    expected = load(folder).sha256()
    packed = folder / "train-images-idx3-ubyte.gz"
    unpacked = gzip.decompress(packed.read_bytes())
    packed.unlink()
    (folder / f"train-images{rename}").write_bytes(unpacked)
    assert load(folder).sha256() == expected


def test_one_file_finds_its_labels(folder):
    assert load(folder / "t10k-images-idx3-ubyte.gz").sha256() == load(folder).test.sha256()


@pytest.mark.parametrize("dtype", [np.int32, np.float32])
def test_wider_numbers_are_big_endian(tmp_path, dtype):
    array = np.array([[1, -2, 70000]], dtype)
    (tmp_path / "a.idx").write_bytes(idx_bytes(array))
    assert read_idx(tmp_path / "a.idx").tolist() == array.tolist()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda packed: b"", "empty"),
        (lambda packed: packed[:500], "truncated"),
        (lambda packed: gzip.decompress(packed)[:500], "truncated"),
        (lambda packed: gzip.decompress(packed) + b"x", "too long"),
        (lambda packed: b"<html>Not found</html>", "does not start as an IDX"),
        (lambda packed: struct.pack(">4I", 0x803, 2**30, 28, 28), "the limit is"),
        (lambda packed: idx_bytes(np.zeros((5, 28, 28), np.uint8)), "5 samples but 12 labels"),
    ],
)
def test_a_damaged_file_is_refused(folder, damage, message):
    file = folder / "train-images-idx3-ubyte.gz"
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(DataError, match=message):
        load(folder)


def test_images_without_labels_are_refused(folder):
    (folder / "train-labels-idx1-ubyte.gz").unlink()
    with pytest.raises(DataError, match="no labels"):
        load(folder)


@pytest.mark.parametrize(("name", "count"), [("mnist", None), ("mnist", 50), ("fashion", 50)])
def test_the_ink_chooses_the_stock_design(request, name, count):
    folder = request.getfixturevalue("shared_data" if name == "mnist" else "fashion_data")
    data = load(folder / "mnist" if name == "mnist" else folder)
    design, encoder, _ = derive(limit(data, count))
    assert design == stock_design(name)
    lit = data.test.inputs.pixels > design.input.pixel_threshold
    assert (encoder.encode(data.test.inputs) == lit).all()


def test_mnist_needs_no_heavy_library(shared_data):
    script = (
        "import sys; from mark1 import data; data.derive(data.load(sys.argv[1]));"
        "print({'pandas', 'sklearn', 'scipy', 'PIL', 'pooch'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, shared_data / "mnist"]
    assert subprocess.check_output(command, text=True).strip() == "set()"
