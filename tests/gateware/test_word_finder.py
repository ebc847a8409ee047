import numpy as np
import pytest

from mark1.data import SoundEncoder
from mark1.gateware.sound import WordFinder
from mark1.spec import stock_design
from mark1.spec.hearing import RATE, ROW_READINGS
from tests.gateware.rigs.rig import Build, Top, pins
from tests.sounds import stream

SLOWEST_CLOCK_HZ = 4_000_000


@pytest.mark.slow
def test_the_slowest_documented_clock_keeps_up_with_the_microphone():
    encoder = SoundEncoder.of(stock_design("words"))
    readings = stream(["high"], pause=4000)[3900:9600]
    expected, _ = encoder.words_in(readings)
    assert len(expected) == 1

    def wire(m):
        m.submodules.finder = finder = WordFinder(encoder)
        m.d.comb += finder.o.ready.eq(1)
        late = pins(valid=finder.i.valid & ~finder.i.ready)
        return {"readings": finder.i}, {"pictures": pins(finder.o.valid), "late": late}

    def check(rig):
        rig.wait(2 * ROW_READINGS)
        for reading in readings.view(np.uint16):
            rig.send("readings", [reading])
            rig.wait(SLOWEST_CLOCK_HZ // RATE)
        assert len(rig.collect("pictures")) == expected.size // 8
        assert not len(rig.collect("late"))

    Build(Top(wire)).check(check)
