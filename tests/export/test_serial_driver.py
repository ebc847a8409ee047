"""The C driver's serial transport against the RTL: over `mark1 serve`, and over a faulty line."""

import random
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import serial

from mark1.gateware.export import AxiCore
from mark1.gateware.export.register_map import CONTROL
from mark1.model import GoldenModel
from mark1.sim import VirtualBoard
from mark1.spec import Register, design_to_toml
from tests.c_code import AVR, needs_avr
from tests.c_driver import (
    WIDE_REGRESSION,
    Driver,
    Status,
    learns_as_the_model,
    rows,
    write_driver,
)
from tests.cli.test_serve import MARK1
from tests.designs import TINY, random_samples
from tests.exports import succeed

LONG = replace(TINY, retina=(18, 16), s_bits=8, cells=(8, 7), weight_bits=8)
"""Its pictures are longer than a COBS run, and its rows of weights than a block of words."""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return write_driver(tmp_path_factory.mktemp("driver"), AxiCore(TINY))


class Line:
    """To a virtual board. It loses, changes or adds a byte with the chance `faults`."""

    def __init__(self, board, faults=0.0):
        self.board, self.faults, self.timeouts = board, faults, 0
        self._random, self._sent, self._came = random.Random(0), bytearray(), bytearray()

    def _spoilt(self, data):
        for byte in data:
            other, is_faulty = self._random.randrange(256), self._random.random() < self.faults
            yield from self._random.choice([[], [other], [byte, other]]) if is_faulty else [byte]

    def put(self, byte):
        self._sent.append(byte)

    def get(self):
        if not self._came:
            self.board.write(bytes(self._spoilt(self._sent)))
            self._sent.clear()
            self._came.extend(self._spoilt(self.board.read()))
        self.timeouts += not self._came
        return self._came.pop(0) if self._came else -1


@pytest.fixture
def line():
    line = Line(VirtualBoard(TINY))
    yield line
    line.board.close()


def opened(library, line):
    driver = Driver(library, TINY)
    assert driver.open_serial(line.put, line.get) is Status.OK
    return driver


@pytest.mark.parametrize(
    "design",
    [TINY, *(pytest.param(one, marks=pytest.mark.slow) for one in (LONG, WIDE_REGRESSION))],
    ids=["tiny", "long", "wide regression"],
)
def test_it_learns_over_mark1_serve(design, tmp_path):
    (tmp_path / "design.toml").write_text(design_to_toml(design))
    driver = Driver(write_driver(tmp_path, AxiCore(design)), design)
    command = [MARK1, "serve", "--design", tmp_path / "design.toml"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with serial.Serial(server.stdout.readline().strip(), timeout=5) as port:
                put, get = (lambda byte: port.write([byte])), (lambda: [*port.read(), -1][0])
                assert driver.open_serial(put, get) is Status.OK
                learns_as_the_model(driver, GoldenModel(design), 10)
        finally:
            server.kill()


def test_each_sample_is_learned_once_over_a_faulty_line(library, line):
    line.faults = 0.005
    learns_as_the_model(opened(library, line), GoldenModel(TINY), 300)
    assert line.timeouts > 50


def test_a_line_that_fell_silent_stays_closed_until_it_is_opened_again(library, line):
    driver, (pictures, _) = opened(library, line), random_samples(TINY, 1)
    [inputs], line.faults = driver.inputs(pictures), 1
    assert driver.answer("classify", inputs) is Status.SILENT
    line.faults = 0
    assert driver.answer("classify", inputs) is Status.SILENT
    expected = rows(GoldenModel(TINY).classify(pictures))
    assert [opened(library, line).answer("classify", inputs)] == expected


def test_endless_noise_is_no_reply(library):
    noise = random.Random(0)
    status = Driver(library, TINY).open_serial(lambda byte: None, lambda: noise.randrange(256))
    assert status is Status.SILENT


def test_a_board_that_was_reset_is_noticed(library, line):
    driver = opened(library, line)
    line.board.reset()
    assert driver.call("write", 4 * Register.STEP, 1) is Status.WAS_RESET


def test_another_design_is_refused(line, tmp_path):
    other = replace(TINY, weight_bits=5)
    driver = Driver(write_driver(tmp_path, AxiCore(other)), other)
    assert driver.open_serial(line.put, line.get) is Status.WRONG_DESIGN
    assert driver.call("write", 4 * Register.CLEAR, 0) is Status.WRONG_DESIGN
    assert driver.open(lambda offset: 0, lambda offset, word: None) is Status.WRONG_DESIGN


def test_what_is_out_of_range_is_refused_and_changes_nothing(library, line):
    driver, weights = opened(library, line), np.ones((TINY.a_units + 1, TINY.r_units), np.int8)
    for label in (-1, TINY.classes, 127, 128):
        assert driver.answer("learn", bytes(TINY.picture_bytes), label) is Status.OUT_OF_RANGE
    for first, count in ((1, weights.size), (weights.size + 1, 0), (-1, 2)):
        assert driver.call("load_weights", first, count, weights.ctypes) is Status.OUT_OF_RANGE
    for offset in (2, CONTROL.offset, 1 << 20):
        assert driver.call("write", offset, 1) is Status.OUT_OF_RANGE
    for register, most in (Register.STEP, TINY.max_step), (Register.MARGIN, TINY.max_margin):
        assert driver.call("write", 4 * register, most) is Status.OK
        assert driver.call("write", 4 * register, most + 1) is Status.OUT_OF_RANGE
    weights[-1, -1] = 8
    assert driver.load_weights(weights) is Status.OUT_OF_RANGE
    assert not driver.save_weights().any()


@pytest.mark.slow
@needs_avr
@pytest.mark.parametrize("design", [LONG, WIDE_REGRESSION], ids=["long", "wide regression"])
def test_it_compiles_as_arduino_would(design, tmp_path):
    write_driver(tmp_path, AxiCore(design))
    for compiler in ("avr-gcc -std=c99", "avr-g++ -std=c++11 -x c++"):
        succeed(f"{compiler} {AVR} -Wconversion -c top_driver.c top_serial.c", tmp_path)
