"""An export's C driver, compiled and called from Python."""

import ctypes
from ctypes import CFUNCTYPE, byref, c_int, c_int32, c_int64, c_uint, c_uint8, c_uint32, c_void_p
from dataclasses import replace
from enum import IntEnum

import numpy as np

from mark1.driver.packing import pack_samples
from mark1.export.driver_files import driver_files
from mark1.gateware.export.files import Vectors, core_files
from mark1.gateware.export.weight_streams import beat_bits
from mark1.spec import NO_CLASS, Register, Rule, Training
from mark1.spec.packets import NO_CLASS_CODE, header_bytes
from tests.c_code import STRICT
from tests.designs import TINY, random_samples
from tests.exports import succeed

WIDE_REGRESSION = replace(
    TINY,
    r_units=1,
    weight_bits=24,
    regression=True,
    rules=(Rule.DELTA,),
    training=Training(rule=Rule.DELTA, shift=5),
)
"""A header of five bytes, weights of a word, and an answer of two words."""

Status = IntEnum(
    "Status",
    "OK NO_ROOM NOT_YET UNANSWERED OUT_OF_RANGE FROZEN WRONG_DESIGN WAS_RESET SILENT",
    start=0,
)


class Answer(ctypes.Structure):
    _fields_ = (("class_number", c_uint), ("corrected", c_int), ("lead", c_int64))


def compile_driver(folder):
    """The export is named top. Undefined behaviour stops the program."""
    sources, checks = "top_driver.c top_serial.c", "-fsanitize=undefined -fno-sanitize-recover"
    succeed(f"c++ -std=c++11 {STRICT} -fsyntax-only -x c++ {sources}", folder)
    succeed(f"cc -std=c99 {STRICT} -Wconversion {checks} -shared -fPIC {sources} -o top.so", folder)
    return folder.absolute() / "top.so"


def write_driver(folder, core):
    files = core_files(core, "top", Vectors(), preset=False) | driver_files(core, "top")
    for name, text in files.items():
        (folder / name).write_text(text)
    return compile_driver(folder)


class Driver:
    def __init__(self, library, design):
        self._library, self.design = ctypes.CDLL(str(library)), design
        self._device = (c_int64 * 32)(*[-1] * 32)
        self._dtype = np.dtype(f"int{beat_bits(design.weight_bits)}")

    def call(self, function, *arguments):
        return Status(self._library[f"top_{function}"](self._device, *arguments))

    def do(self, function, *arguments):
        assert self.call(function, *arguments) is Status.OK

    def open(self, read, write):
        self._functions = (
            CFUNCTYPE(c_uint32, c_void_p, c_uint32)(lambda _, offset: read(offset)),
            CFUNCTYPE(None, c_void_p, c_uint32, c_uint32)(lambda _, *both: write(*both)),
        )
        return self.call("open", *self._functions, None)

    def open_serial(self, put, get):
        self._functions = (
            CFUNCTYPE(None, c_void_p, c_uint8)(lambda _, byte: put(byte)),
            CFUNCTYPE(c_int, c_void_p)(lambda _: get()),
        )
        return self.call("open_serial", *self._functions, None)

    def inputs(self, pictures):
        packets = pack_samples(self.design, pictures, None, learn=False)
        return [packet[header_bytes(self.design) :].tobytes() for packet in packets]

    def answer(self, function, *arguments):
        """(class, lead, corrected), or the status if there is none."""
        if status := self.call(function, *arguments, byref(answer := Answer())):
            return status
        number = NO_CLASS if answer.class_number == NO_CLASS_CODE else answer.class_number
        return number, answer.lead, bool(answer.corrected)

    def read(self, word_address):
        self.do("read", 4 * word_address, byref(word := c_uint32()))
        return word.value

    def save_weights(self, cut=5):
        """In two pieces, as a small processor would."""
        weights = np.zeros((self.design.a_units + 1) * self.design.r_units, self._dtype)
        self.do("save_weights", 0, cut, weights.ctypes)
        self.do("save_weights", cut, len(weights) - cut, weights[cut:].ctypes)
        return weights.reshape(self.design.r_units, -1).T

    def load_weights(self, weights):
        flat = weights.T.astype(self._dtype).ravel()
        return self.call("load_weights", 0, len(flat), flat.ctypes)


def rows(answers):
    return list(zip(*(field.tolist() for field in answers), strict=True))


def learns_as_the_model(driver, model, count):
    """Every function of the driver, whatever the transport."""
    design = driver.design
    most = 1 << design.weight_bits - 1
    weights = np.random.default_rng(0).integers(-most, most, model.read_weights().shape)
    assert driver.load_weights(weights) is Status.OK
    model.write_weights(weights)
    pictures, labels = random_samples(design, count)
    samples = list(zip(driver.inputs(pictures), map(c_int32, labels.tolist()), strict=True))
    assert [driver.answer("learn", *s) for s in samples] == rows(model.learn(pictures, labels))
    assert [driver.answer("classify", s[0]) for s in samples] == rows(model.classify(pictures))

    # Send for as long as there is room, and only then take an answer.
    found, waiting = [], samples[:]
    while len(found) < count:
        while waiting and (status := driver.call("send", *waiting[0], 1)) is Status.OK:
            waiting.pop(0)
        assert status in (Status.OK, Status.NO_ROOM)
        assert driver.answer("classify", samples[0][0]) is Status.UNANSWERED
        if (answer := driver.answer("receive")) is not Status.NOT_YET:
            found.append(answer)
    assert found == rows(model.learn(pictures, labels))
    assert driver.answer("receive") is Status.NOT_YET
    assert (model.read_weights() != weights).any()
    assert (driver.save_weights() == model.read_weights()).all()
    assert driver.read(Register.SAMPLES) == 3 * count
    assert driver.read(Register.CORRECTIONS) == model.counters().corrections
    driver.do("write", 4 * Register.CLEAR, 0)
    assert not driver.save_weights().any()
