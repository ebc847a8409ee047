"""Exported encoders on a simulated ATmega328P, which has 2 KB of RAM and a double of 32 bits."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from mark1 import data
from mark1.driver.packing import pack_samples
from mark1.export import RawFormat
from mark1.export.c_memory import CALL_BYTES
from mark1.gateware.export import Number
from mark1.learn import load_model
from tests.c_code import AVR, NARROW_FORMS, needs_avr, run_on_avr, write_encoder
from tests.exports import ENCODERS, design_for, succeed
from tests.gateware.rigs.encoders import hard_rows
from tests.runs import mark1

pytestmark = [pytest.mark.slow, needs_avr]
BYTE_FORMS = [(kind, Number.UINT8) for kind in ("levels-as-given", "crop", "ink-edges", "colour")]


def check_on_avr(folder, design, raw, rows):
    """The pictures are Python's, and the sheet's last function takes the memory that it says."""
    sheet = (folder / "x_encoder.md").read_text()
    function, tables, stack = re.findall(r"\| `(x_encode\w*)` \|.*\| (\d+) \| (\d+) \|", sheet)[-1]
    sizes = "".join(f"{n}, " for n in raw.shape) * isinstance(raw.encoder, data.ImageEncoder)
    samples = ",\n".join(f"{{{', '.join(map(str, row.tobytes()))}}}" for row in rows)
    (folder / "samples.h").write_text(
        '#include "x_encoder.h"\n#define PICTURE_BYTES X_PICTURE_BYTES\n'
        f"#define ENCODE(inputs, picture) {function}(inputs, {sizes}picture)\n"
        f"static const uint8_t samples[][{rows[0].nbytes}] PROGMEM = {{{samples}}};\n"
    )
    shutil.copy(Path(__file__).with_name("encode_on_avr.c"), folder)
    *found, stack_used = run_on_avr(folder, "encode_on_avr.c x_encoder.c")
    expected = pack_samples(design, raw.encode(rows), None, learn=False)[:, 1:]
    assert found == expected.ravel().tolist()
    assert int(stack) - CALL_BYTES < stack_used <= int(stack)
    in_flash = re.findall(r"(\w+) t \w+_table", succeed("avr-nm -S avr.elf", folder))
    assert sum(int(size, 16) for size in in_flash) == int(tables)
    succeed(f"avr-g++ -std=c++11 {AVR} -fsyntax-only -x c++ x_encoder.c", folder)


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize(("kind", "number"), NARROW_FORMS + BYTE_FORMS)
def test_each_kind_of_encoder_matches_python(kind, number, tmp_path):
    encoder, s_bits = ENCODERS[kind]
    design, raw = design_for(encoder, s_bits), RawFormat(encoder, number)
    beside = [] if number is Number.UINT8 else [Number.FLOAT64]
    write_encoder(tmp_path, design, encoder, [*beside, number])
    check_on_avr(tmp_path, design, raw, hard_rows(raw, 40))


def test_the_mnist_encoder_fits_beside_its_image(shared_data, tmp_path):
    train = data.limit(data.load(str(shared_data / "mnist")), 300)
    design, encoder, _ = data.derive(train)
    write_encoder(tmp_path, design, encoder, [Number.UINT8])
    rows = train.inputs.pixels[:3].reshape(3, -1)
    check_on_avr(tmp_path, design, RawFormat(encoder, Number.UINT8), rows)


@pytest.mark.parametrize(("scale", "number"), [(1, Number.INT16), (0.01, Number.FLOAT32)])
def test_a_tables_export_works_as_it_comes(scale, number, workplace):
    cells = np.random.default_rng(0).integers(200, size=(120, 4))
    lines = [f"{','.join(f'{c * scale:g}' for c in row)},{row[0] > row[1]}" for row in cells]
    Path("rows.csv").write_text("\n".join(["a,b,c,d,label", *lines]))
    assert mark1("train rows.csv --on model --epochs 1 --out rows.model").status == 0
    assert mark1("export --design rows.model --name x --out .").status == 0
    model = load_model("rows.model")
    raw = RawFormat(model.encoder, number)
    rows = np.c_[cells * scale, np.zeros(120)][:10, : raw.count].astype(raw.dtype)
    check_on_avr(workplace, model.design, raw, rows)
