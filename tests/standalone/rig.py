"""A small standalone board whose pictures come straight from its sensor's pins."""

from dataclasses import replace

import numpy as np
from amaranth import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.fifo import SyncFIFOBuffered
from amaranth.lib.wiring import In, Out

from mark1.driver.lean_link import LeanLink
from mark1.driver.packing import pack_samples
from mark1.driver.standalone_board import StandaloneCore
from mark1.driver.standalone_flash import StandaloneFlash
from mark1.driver.standalone_image import Start, image_of
from mark1.learn.standalone import replay
from mark1.model import GoldenModel
from mark1.models.kept_samples import Kept
from mark1.sim import VirtualFlash, VirtualStandalone
from mark1.spec import Design, RandomWiring, Settings, Training
from mark1.spec.flash import data_start
from mark1.spec.standalone import Button

DESIGN = Design(
    name="wired",
    retina=(33, 16),
    s_bits=4,
    window=(11, 4),
    stride=(11, 4),
    cells=(3, 1),
    wiring=RandomWiring(stencils=15, excitatory=2, inhibitory=2, threshold=12),
    r_units=4,
    weight_bits=9,
    rejects=True,
    rules=("winner",),
    training=Training(margin=6),
)
"""Its records span two pages of the flash, and its weights two bytes."""
CLOCK_HZ = 100_000


class Wires(wiring.Component):
    """Takes a byte at each change of `toggle`."""

    byte: In(8)
    toggle: In(1)
    pictures: Out(stream.Signature(8))

    def __init__(self, design, clock_hz):
        self._bytes = design.picture_bytes
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        m.submodules.fifo = fifo = SyncFIFOBuffered(width=8, depth=4 * self._bytes)
        before = Signal()
        m.d.sync += before.eq(self.toggle)
        m.d.comb += [fifo.w_data.eq(self.byte), fifo.w_en.eq(before != self.toggle)]
        wiring.connect(m, fifo.r_stream, wiring.flipped(self.pictures))
        return m


def samples(labels, seed=0, design=DESIGN):
    """Each class is a picture of its own, with a tenth of its S-units drawn afresh."""
    top, rng = 1 << design.s_bits, np.random.default_rng(seed)
    kinds = np.random.default_rng(99).integers(top, size=(design.classes, *design.retina))
    noise = rng.integers(top, size=(len(labels), *design.retina))
    return np.where(rng.random(noise.shape) < 0.1, noise, kinds[labels]).astype(np.uint8)


def trained_start(design=DESIGN, known=2, **changes):
    """A model of the first classes, with the other R-units spare."""
    labels = np.arange(40) % max(1, known)
    pictures, model = samples(labels, 1, design), GoldenModel(design)
    model.learn(pictures, labels)
    kept = 5 if known else 0
    start = Start(
        design=design,
        weights=model.read_weights()[:, :known],
        pictures=pictures[:kept],
        labels=labels[:kept],
        settings=Settings(step=2, margin=9, reject=1),
        passes=3,
        slots=4,
    )
    return replace(start, **changes)


def prepared_flash(start, flash=None, log=None):
    flash = flash or VirtualFlash()
    image = np.frombuffer(image_of(start, log), np.uint8)
    flash.array[data_start(flash.part.size) :][: len(image)] = image
    return flash


class Rig(VirtualStandalone):
    """Switched on, and ready."""

    def __init__(self, flash, design=DESIGN, wait=True):
        super().__init__(design, flash, Wires, clock_hz=CLOCK_HZ)
        self.design, self._chosen = design, 0
        self.until(lambda: self.ready or not wait)

    def show(self, picture):
        data = pack_samples(self.design, picture[None], None, learn=False)[0, 1:].astype(int)
        self.play(data | 256 * (~np.arange(len(data)) & 1))  # An even length ends with toggle low.

    def ask(self, picture):
        count = len(self.answers)
        self.show(picture)
        self.until(lambda: len(self.answers) > count)
        return self.answers[-1]

    def choose(self, label):
        while self._chosen != label:
            self.press(Button.NEXT)
            self._chosen = (self._chosen + 1) % self.design.classes

    def teach(self, picture, label):
        self.choose(label)
        self.press(Button.TEACH)
        self.show(picture)
        self.until(lambda: not self.ready)
        self.until(lambda: self.ready)

    def forget(self):
        self.press(Button.FORGET, 2.1)
        self.until(lambda: self.ready)

    def weights(self):
        link = LeanLink(self)
        weights = StandaloneCore(link, self.design).read_weights()
        link.release()
        return weights

    def log(self):
        link = LeanLink(self)
        log = StandaloneFlash(link).log(self.design)
        link.release()
        return log


def golden(start, pictures, labels):
    """The golden model after `start` and that log."""
    return replay(start, Kept(pictures, np.array(labels, np.int64)))[0]
