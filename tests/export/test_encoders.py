"""Exported encoders against the Python encoder. tests/gateware/rigs has more on the gateware."""

import ctypes
from dataclasses import replace

import numpy as np
import pytest

from mark1 import data
from mark1.data.encode.table import ColumnTest
from mark1.data.read.cells import TEXT, Cells
from mark1.data.schema import Column, Holds
from mark1.driver.packing import pack_samples
from mark1.export import RawFormat, encoder_stage
from mark1.gateware.export import AxiCore, Number
from mark1.gateware.export.files import Vectors, core_files
from tests.c_code import NARROW_FORMS, STRICT, write_encoder
from tests.exports import AWKWARD_TEXT, ENCODERS, design_for, lint, succeed
from tests.gateware.rigs.encoders import hard_rows
from tests.gateware.rigs.rig import Build, Top


def number_for(encoder):
    """Bytes where they make sense, so that both forms of the C are tried."""
    if isinstance(encoder, data.ImageEncoder):
        return Number.UINT8 if encoder.black >= 0 and encoder.white > 1 else Number.FLOAT64
    unscaled = isinstance(encoder, data.LevelEncoder) and encoder.is_unscaled
    return Number.UINT8 if unscaled else Number.FLOAT64


class CEncoder:
    """The function for `number`, which has the natural type's beside it."""

    def __init__(self, design, encoder, folder, number=None):
        numbers = [*dict.fromkeys([number_for(encoder), number or number_for(encoder)])]
        self.design, self.raw = design, RawFormat(encoder, numbers[-1])
        write_encoder(folder, design, encoder, numbers)
        succeed(f"cc -std=c99 {STRICT} -O1 -shared -fPIC x_encoder.c -o x.so -lm", folder)
        self.library = ctypes.CDLL(str(folder / "x.so"))
        self.encode = self.library[f"x_encode_{number}" if numbers[1:] else "x_encode"]

    def pictures(self, samples):
        samples = np.ascontiguousarray(samples, self.raw.dtype)
        sizes = samples.shape[1:] if isinstance(self.raw.encoder, data.ImageEncoder) else ()
        found = np.full((len(samples), self.design.picture_bytes), 0x55, np.uint8)
        for sample, picture in zip(samples, found, strict=True):
            self.encode(sample.ctypes, *sizes, picture.ctypes)
        return found


def packed(design, pictures):
    return pack_samples(design, pictures, None, learn=False)[:, 1:]


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize(("kind", "number"), [(kind, None) for kind in ENCODERS] + NARROW_FORMS)
def test_the_c_encoder_matches_python(kind, number, tmp_path):
    encoder, s_bits = ENCODERS[kind]
    c = CEncoder(design_for(encoder, s_bits), encoder, tmp_path, number)
    succeed(f"c++ -std=c++11 {STRICT} -fsyntax-only -x c++ x_encoder.c", tmp_path)
    rows = hard_rows(c.raw, 400)
    assert (
        c.pictures(rows.reshape(-1, *c.raw.shape)) == packed(c.design, c.raw.encode(rows))
    ).all()

    if isinstance(encoder, data.ImageEncoder):
        for shape in ((1, 1), (2, 13), (31, 17)):
            greys = RawFormat(replace(encoder, shape=shape), c.raw.number).examples(90)
            colours = greys.ravel()[: 90 * shape[0] * shape[1]].reshape(30, 3, *shape)
            for images in (colours.transpose(0, 2, 3, 1), colours[:, 0]):
                expected = replace(encoder, shape=None).encode(data.Images(images))
                found = c.pictures(images.reshape(30, *shape, -1))
                assert (found == packed(c.design, expected)).all(), images.shape


def test_labels_and_categories_stay_text_in_c(tmp_path):
    encoder, _ = ENCODERS["table"]
    c = CEncoder(design_for(encoder), encoder, tmp_path)
    c.library.x_label.restype = ctypes.c_char_p
    assert [c.library.x_label(n).decode() for n in range(4)] == AWKWARD_TEXT
    assert c.library.x_label(4) is c.library.x_label(127) is None
    for column, known in c.raw.categories.items():
        cells = [*known, "never seen"]
        assert [c.library.x_category(column, s.encode()) for s in cells] == [*range(len(cells))]
    assert "<b>" not in (tmp_path / "x_encoder.md").read_text().replace("\\<", "")


def test_the_c_reads_a_category_as_python_does_whatever_its_letter_case(tmp_path):
    column = Column("a", Holds.CATEGORIES, categories=("yes", "No", "no", "NO", "1", "Na", "maybe"))
    tests = tuple(ColumnTest(0, text) for text in ("", "1", "Na", "no", "yes"))
    encoder = data.TableEncoder((5, 1), data.Schema((column,)), tests)
    c = CEncoder(design_for(encoder), encoder, tmp_path)
    expected = {"yes": 4, "Yes": 4, "YES": 4, "no": 3, "No": 5, "nO": 5, "True": 1, "false": 5}
    expected |= {"Na": 2, "na": 2, "NA": 0, "Null": 0, "": 0, "Maybe": 5, "ye": 5, "yess": 5}
    assert {cell: c.library.x_category(0, cell.encode()) for cell in expected} == expected
    read = Cells("a", np.array([*expected], TEXT), str).read(column, set())
    in_python = encoder.encode(data.Table(encoder.schema, (read,)))
    assert (c.raw.encode(np.array([*expected.values()])) == in_python).all()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ENCODERS)
def test_every_encoder_stage_passes_lint(kind, tmp_path):
    encoder, s_bits = ENCODERS[kind]
    design = design_for(encoder, s_bits)
    core = AxiCore(design, encoder=encoder_stage(design, RawFormat(encoder, number_for(encoder))))
    (tmp_path / "x.v").write_text(core_files(core, "x", Vectors(), preset=False)["x.v"])
    lint(tmp_path, "x")


def _gestures():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=150)
    waves = np.sin(np.arange(48) * (labels[:, None, None] + 1) / 4 + rng.random((150, 2, 1)) * 6)
    return data.labels.labelled(data.Signals(waves + rng.normal(size=waves.shape) / 3), labels)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["digits", "mnist", "tables/segment.csv", "gestures"])
def test_fitted_encoders_match_on_their_own_data(source, request, tmp_path):
    if source == "gestures":
        train = _gestures()
    else:
        path = source if source == "digits" else request.getfixturevalue("shared_data") / source
        train = data.limit(data.load(str(path)), 300)
    design, encoder, _ = data.derive(train)
    count = 6 if source == "gestures" else 40
    c, inputs = CEncoder(design, encoder, tmp_path), train.inputs[np.arange(count)]
    if isinstance(inputs, data.Table):
        samples = np.stack(inputs.select(encoder.schema), axis=1)
    else:
        samples = inputs.values.transpose(0, 2, 1) if source == "gestures" else inputs.pixels
    samples = np.ascontiguousarray(samples, c.raw.dtype).reshape(count, *c.raw.shape)
    expected = packed(design, encoder.encode(inputs))
    assert (c.pictures(samples) == expected).all()

    def wire(m):
        m.submodules.stage = stage = encoder_stage(design, c.raw)
        return {"raw": stage.i}, {"samples": stage.o}

    def check(rig):
        rig.send_packets("raw", [b"\0" + sample.tobytes() for sample in samples])
        found = rig.collect("samples", expected.size + count, quiet=200_000).astype(np.uint8)
        assert (found.reshape(count, -1)[:, 1:] == expected).all()

    Build(Top(wire)).check(check)
