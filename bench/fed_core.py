"""The core alone in Verilator, as a learner whose sample port never waits for a beat."""

import ctypes
import hashlib
from dataclasses import astuple
from pathlib import Path

import numpy as np

from mark1.driver.packing import pack_samples, unpack_answers
from mark1.gateware import Core, to_verilog
from mark1.gateware.registers import COUNTERS
from mark1.sim.verilated import LIBRARY, build_library
from mark1.spec import (
    Answers,
    Counters,
    Design,
    Geometry,
    Register,
    Settings,
    cached_folder,
    source_hash,
)
from mark1.spec.packets import answer_bytes
from mark1.spec.registers import weight_address

HARNESS = Path(__file__).with_suffix(".cpp")


def _compiled(design: Design, geometry: Geometry) -> ctypes.CDLL:
    def build(folder: Path) -> None:
        (folder / "core.v").write_text(to_verilog(Core(design, geometry), "core"))
        build_library(folder, ["core.v"], "core", HARNESS)

    identity = [design.fingerprint, astuple(geometry), source_hash(), HARNESS.read_bytes()]
    key = hashlib.sha256(repr(identity).encode()).hexdigest()[:24]
    library = ctypes.CDLL(str(cached_folder(f"bench/core-{key}", build) / LIBRARY))
    pointer, size = ctypes.c_void_p, ctypes.c_uint64
    library.core_open.restype = pointer
    library.core_close.argtypes = [pointer]
    library.core_access.argtypes = [pointer, ctypes.c_bool, size, pointer, pointer]
    library.core_feed.argtypes = [pointer, pointer, size, size, pointer, size, size]
    return library


class FedCore:
    """Has the methods of a learner that training from zero weights needs.

    A link brings a byte a cycle at most, so the virtual board cannot keep a wide core busy.
    """

    def __init__(self, design: Design, geometry: Geometry) -> None:
        self.design, self._beat_bytes = design, geometry.sample_bytes
        self._library = _compiled(design, geometry)
        self._core = self._library.core_open()
        self._counts = np.zeros(len(COUNTERS), np.int64)
        self.configure(design.training.settings())

    def configure(self, settings: Settings) -> None:
        self._access(
            [Register.RULE, Register.STEP, Register.MARGIN, Register.SHIFT],
            [settings.rule.code, settings.step, settings.margin, settings.shift],
        )

    def learn(self, pictures: np.ndarray, labels: np.ndarray) -> Answers:
        return self._feed(pack_samples(self.design, pictures, labels, learn=True))

    def classify(self, pictures: np.ndarray, labels: np.ndarray | None = None) -> Answers:
        return self._feed(pack_samples(self.design, pictures, labels, learn=False))

    def read_weights(self) -> np.ndarray:
        design = self.design
        places = np.ndindex(design.a_units + 1, design.r_units)
        words = self._access([weight_address(design, r_unit, a_unit) for a_unit, r_unit in places])
        return words.astype(np.int64).reshape(-1, design.r_units)

    def clear_weights(self) -> None:
        # The second write waits for the clearing, which would otherwise count as busy cycles.
        self._access([Register.CLEAR, Register.MODE], [1, 1])

    def counters(self) -> Counters:
        self._counts += (self._access(list(COUNTERS)) - self._counts) % 2**32
        return Counters(*self._counts.tolist())

    def close(self) -> None:
        self._library.core_close(self._core)

    def _access(self, addresses: list[int], values: list[int] | None = None) -> np.ndarray:
        places = np.array(addresses, np.uint32)
        words = np.array(values or [0] * len(places), np.int32)
        self._library.core_access(
            self._core, values is not None, len(places), places.ctypes.data, words.ctypes.data
        )
        return words

    def _feed(self, samples: np.ndarray) -> Answers:
        beats = np.pad(samples, [(0, 0), (0, -samples.shape[1] % self._beat_bytes)])
        answers = np.empty((len(samples), answer_bytes(self.design)), np.uint8)
        self._library.core_feed(
            self._core, beats.tobytes(), beats.size, self._beat_bytes,
            answers.ctypes.data, *answers.shape,
        )  # fmt: skip
        return unpack_answers(self.design, answers.tobytes())
