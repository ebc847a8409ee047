"""A model of words, exported, against the Python encoder."""

import ctypes
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from mark1.data import SoundEncoder
from mark1.export import RawFormat, encoder_stage
from mark1.gateware.export import Number
from mark1.spec import stock_design
from tests.c_code import STRICT, needs_avr, run_on_avr, write_encoder
from tests.exports import design_for, lint, run_testbench, succeed
from tests.gateware.rigs.rig import Build, Top
from tests.gateware.rigs.sound import ENCODER
from tests.runs import mark1, refusal
from tests.sounds import GLIDES, stream, write_words

WORDS = SoundEncoder.of(stock_design("words"))


def packed(pictures):
    return np.packbits(pictures.reshape(len(pictures), -1), 1, "little")


def heard_in_c(encoder, readings, folder):
    """The pictures, and the row that ended each."""
    design = design_for(encoder)
    write_encoder(folder, design, encoder, [Number.INT16])
    succeed(f"cc -std=c99 {STRICT} -O1 -shared -fPIC x_encoder.c -o x.so", folder)
    succeed(f"c++ -std=c++11 {STRICT} -fsyntax-only -x c++ x_encoder.c", folder)
    listen, listener = ctypes.CDLL(str(folder / "x.so")).x_listen, ctypes.create_string_buffer(4096)
    picture = ctypes.create_string_buffer(design.picture_bytes)
    found = [
        (list(picture.raw), at // 128)
        for at, reading in enumerate(readings.tolist())
        if listen(listener, reading, picture)
    ]
    return [list(column) for column in zip(*found, strict=True)]


@pytest.mark.parametrize("encoder", [ENCODER, WORDS], ids=["small", "words"])
def test_the_c_finds_pythons_words(encoder, tmp_path):
    clipped = (stream([*GLIDES], seed=5).astype(int) * 300).clip(-32768, 32767).astype(np.int16)
    readings = np.concatenate([stream([*GLIDES] * 3), clipped, stream([*GLIDES], noise=0) >> 9])
    pictures, ends = encoder.words_in(readings)
    assert len(ends) >= 6
    assert heard_in_c(encoder, readings, tmp_path) == [packed(pictures).tolist(), ends.tolist()]


@pytest.mark.slow
@needs_avr
def test_so_does_a_microcontroller(tmp_path):
    design, raw = design_for(ENCODER), RawFormat(ENCODER, Number.INT16)
    pictures, [end] = raw.stream(rows := raw.examples(1))
    write_encoder(tmp_path, design, ENCODER, [Number.INT16])
    samples = ",\n".join(f"{{{', '.join(map(str, row.tobytes()))}}}" for row in rows)
    (tmp_path / "samples.h").write_text(
        '#include "x_encoder.h"\n#define PICTURE_BYTES X_PICTURE_BYTES\n'
        "static struct x_listener listener;\n#define ENCODE(row, picture) for (int n = 0; n < 128; "
        "n++) x_listen(&listener, ((const int16_t *)row)[n], picture)\n"
        f"static const uint8_t samples[][256] PROGMEM = {{{samples}}};\n"
    )
    shutil.copy(Path(__file__).with_name("encode_on_avr.c"), tmp_path)
    *found, _ = run_on_avr(tmp_path, "encode_on_avr.c x_encoder.c")
    after_each_row = np.reshape(found, (len(rows), -1))
    assert not after_each_row[:end].any()
    assert after_each_row[end].tolist() == packed(pictures)[0].tolist()


def heard_in_rtl(encoder, readings):
    """The pictures, and the first byte of the packet that ended each."""
    design, rows = design_for(encoder), readings[: len(readings) // 128 * 128].reshape(-1, 128)
    samples = []

    def wire(m):
        m.submodules.stage = stage = encoder_stage(design, RawFormat(encoder, Number.INT16))
        return {"raw": stage.i}, {"samples": stage.o}

    def check(rig):
        rig.stall(50, "raw", "samples")
        rig.send_packets("raw", [bytes([n % 256]) + row.tobytes() for n, row in enumerate(rows)])
        samples.extend(rig.collect("samples", quiet=60_000).astype(np.uint8))

    Build(Top(wire)).check(check)
    samples = np.reshape(samples, (-1, 1 + design.picture_bytes))
    return [samples[:, 1:].tolist(), samples[:, 0].tolist()]


def test_only_the_packet_that_ends_a_word_gives_a_sample():
    pictures, ends = ENCODER.words_in(readings := stream(["high"] * 3, pause=2000))
    assert len(ends) > 1
    assert heard_in_rtl(ENCODER, readings) == [packed(pictures).tolist(), ends.tolist()]


@pytest.mark.slow
def test_a_spoken_word_has_one_picture_in_python_c_and_gateware(shared_data, tmp_path):
    spoken, _ = soundfile.read(shared_data / "spoken-digits/train/7/lucas_5.wav", dtype="int16")
    pictures, ends = WORDS.words_in(readings := np.pad(spoken, (500, 4000)))
    assert len(ends) == 1
    expected = [packed(pictures).tolist(), ends.tolist()]
    assert heard_in_c(WORDS, readings, tmp_path) == heard_in_rtl(WORDS, readings) == expected


@pytest.mark.slow
def test_an_exported_core_that_listens_passes_its_testbench(workplace):
    write_words(workplace / "words", 4)
    assert mark1("train words --design words-small --on model --out words.mark1").status == 0
    assert "--encoder int16" in refusal("export --design words.mark1 --encoder float32 --out core")
    assert mark1("export --design words.mark1 --encoder --out core").status == 0
    assert "_listen" in (workplace / "core/mark1_core_encoder.md").read_text()
    assert run_testbench(workplace / "core") == "PASS"
    lint(workplace / "core")
