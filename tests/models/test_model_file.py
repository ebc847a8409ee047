import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

from mark1.learn import load_model
from mark1.models.archive import FORMAT, ModelFileError
from mark1.models.design_lookup import load_design
from mark1.models.model_file import save_model
from tests.runs import refusal

OLDEST = Path(__file__).with_name("format-1") / "fruit.mark1"


def test_saving_what_was_loaded_loses_nothing(tmp_path):
    save_model(load_model(OLDEST), tmp_path / "copy")
    with zipfile.ZipFile(OLDEST) as old, zipfile.ZipFile(tmp_path / "copy") as new:
        assert set(old.namelist()) - set(new.namelist()) == {"mistake_pictures.npy"}
    model, copy = load_model(OLDEST), load_model(tmp_path / "copy")
    assert np.array_equal(copy.samples.mistake_pictures, model.samples.mistake_pictures)
    for field in ("design", "labels", "recipe", "origin"):
        assert getattr(copy, field) == getattr(model, field)
    assert copy.progress.epochs == model.progress.epochs
    assert np.array_equal(copy.weights, model.weights)
    assert load_design(OLDEST) == model.design


def edited(folder, header=None, **members):
    with zipfile.ZipFile(OLDEST) as old, zipfile.ZipFile(path := folder / "edited", "w") as new:
        new.writestr("mark1.json", json.dumps(json.loads(old.read("mark1.json")) | (header or {})))
        for name in old.namelist()[1:]:
            new.writestr(name, members.get(name.removesuffix(".npy")) or old.read(name))
    return path


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    path = edited(tmp_path, {"format": FORMAT + 1, "design": "unheard of"})
    assert "upgrade mark1" in refusal(f"report {path}")


def test_a_file_cut_anywhere_is_refused(tmp_path):
    whole = OLDEST.read_bytes()
    for size in range(0, len(whole), len(whole) // 40):
        (tmp_path / "cut").write_bytes(whole[:size])
        with pytest.raises(ModelFileError, match=r"cut short|not a mark1 model"):
            load_model(tmp_path / "cut")


def test_a_flipped_bit_is_refused_or_harmless(tmp_path):
    whole, model, refused = OLDEST.read_bytes(), load_model(OLDEST), 0
    places = range(0, len(whole), len(whole) // 300)
    for place in places:
        damaged = bytearray(whole)
        damaged[place] ^= 1 << place % 8
        (tmp_path / "flipped").write_bytes(damaged)
        try:
            loaded = load_model(tmp_path / "flipped")
        except ModelFileError:
            refused += 1
        else:
            assert loaded.design == model.design and loaded.findings is not None
            assert np.array_equal(loaded.weights, model.weights)
    assert refused > len(places) / 2


@pytest.mark.parametrize(
    "key",
    [
        "format",
        "origin",
        "recipe",
        "labels",
        "weights_sha256",
        "stop",
        "epochs",
        "encoder",
        "design",
    ],
)
@pytest.mark.parametrize("value", [0, "text", [1], {"seed": "x"}], ids=repr)
def test_a_field_of_the_wrong_kind_is_damage(tmp_path, key, value):
    with pytest.raises(ModelFileError, match="damaged"):
        load_model(edited(tmp_path, {key: value}))


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_loading_never_unpickles(tmp_path):
    payload = Payload(tmp_path / "ran")
    np.save(array := io.BytesIO(), np.array([payload]), allow_pickle=True)
    (tmp_path / "pickled").write_bytes(pickle.dumps(payload))
    for path in (edited(tmp_path, weights=array.getvalue()), tmp_path / "pickled"):
        with pytest.raises(ModelFileError):
            load_model(path)
    assert not payload.path.exists()
