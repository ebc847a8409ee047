"""A device with the sample store, and the strict model of a flash, through the driver."""

from functools import cache

import numpy as np
from amaranth import Cat, Mux, Signal
from amaranth.lib import wiring

from mark1.driver import Board, Link, Store
from mark1.gateware import Device
from mark1.gateware.pipeline import ram
from mark1.model import GoldenModel, epoch_order
from mark1.sim import VirtualFlash
from mark1.sim.flash_model import FlashModel
from mark1.spec import Geometry
from mark1.spec.order import epoch_key
from tests.designs import TINY, random_samples

from .device import Line
from .rig import pins

_ARRAY_BITS, _STORE_START = 18, 0x440000
SAMPLES, OTHERS = random_samples(TINY, 300), random_samples(TINY, 20, seed=1)


def wire(m):
    m.submodules.dut = dut = Device(TINY, Geometry(), store=True)
    m.submodules.flash = flash = FlashModel()
    wiring.connect(m, dut.flash, flash.pins)
    # Only the blocks that the store should use exist.
    m.submodules.array = array = ram(8, 1 << _ARRAY_BITS)
    read_port, write_port = array.read_port(domain="comb"), array.write_port()
    exists = flash.array.address[_ARRAY_BITS:] == _STORE_START >> _ARRAY_BITS
    m.d.comb += [
        flash.part.eq(VirtualFlash().straps()),
        read_port.addr.eq(flash.array.address),
        flash.array.data.eq(Mux(exists, read_port.data, 0)),
        write_port.addr.eq(flash.array.address),
        write_port.data.eq(flash.array.new_data),
        write_port.en.eq(flash.array.write & exists),
    ]
    probe = pins(Signal(), payload=Cat())
    outputs = {
        "tx": dut.tx,
        "misuse": pins(flash.violation != 0, payload=flash.violation),
        "driving": pins(probe.valid, payload=dut.flash.enable),
    }
    return {"rx": dut.rx, "probe": probe}, outputs


class SlowLine(Line):
    """A round trip outlasts the flash's waking, as on a real line."""

    def read(self):
        data = super().read()
        self._rig.wait(600)
        return data


@cache
def _leads_after(count):
    model, order = GoldenModel(TINY), epoch_order(len(SAMPLES[1]), 7, 3)[:count]
    model.learn(SAMPLES[0][order], SAMPLES[1][order])
    return model.classify(OTHERS[0]).leads, model


def feeds_epochs_from_the_flash(rig):
    board, count = Board(Link(SlowLine(rig)), TINY), len(SAMPLES[1])
    store = Store(board, [OTHERS, SAMPLES])
    # Not `store.write()`, which would first read and back up all of the array's random bits.
    for address, data in {**store.image.blocks, store.image.start: store.image.seal}.items():
        store.flash.erase_block(address)
        store.flash.program({address: data})
        assert store.flash.read(address, len(data)) == data
        assert store.flash.first_difference({address: data}) is None
        assert store.flash.first_difference({address: data[:-1] + b"?"}) == address
        scans = store.flash._scan([(address, 256), (address + 0x8000, 256)])
        assert [scan.blank for scan in scans] == [False, True]
    others, samples = store.image.sets

    store.rewind(samples, epoch_key(7, 3))
    done = 0
    while done < count:
        done += store.run(count - done, learn=True, should_pause=lambda: True)[0]
        assert (board.classify(OTHERS[0]).leads == _leads_after(done)[0]).all()
    model = GoldenModel(TINY)
    model.write_weights(_leads_after(count)[1].read_weights())

    store.rewind(others)
    wrong = np.count_nonzero(model.classify(OTHERS[0]).classes != OTHERS[1])
    assert store.run(len(OTHERS[1]), learn=False) == (len(OTHERS[1]), wrong)
    store.rewind(samples)
    model.learn(*SAMPLES)
    assert store.run(count, learn=True)[0] == count
    assert (board.read_weights() == model.read_weights()).all()

    assert not len(rig.collect("misuse"))
    rig.send("probe", [0] * 50)
    assert not rig.receive("driving", 50).any(), "the flash's pins are not let go"


CHECKS = [feeds_epochs_from_the_flash]
