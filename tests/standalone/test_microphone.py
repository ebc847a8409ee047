"""The I2S receiver against the INMP441's data sheet, and the whole device from its microphone."""

from itertools import pairwise

import numpy as np
import pytest
from amaranth.sim import Simulator

from mark1.boards import BOARDS, build, estimate
from mark1.boards.builds import make_flow
from mark1.data.encode.sound import SoundEncoder
from mark1.driver.lean_link import LeanLink
from mark1.driver.standalone_flash import StandaloneFlash
from mark1.gateware.standalone import microphone
from mark1.learn.standalone import checked_replay, start_from
from mark1.models.kept_samples import Kept
from mark1.sim import VirtualStandalone
from mark1.spec import DesignError, stock_design
from mark1.spec.standalone import Button
from tests.sounds import stream
from tests.standalone.rig import prepared_flash


def simulate(receiver, bench):
    simulator = Simulator(receiver)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


@pytest.mark.parametrize("mhz", [13.3, 42.75, 48, 75, 85])
def test_its_clock_is_steady_and_within_the_data_sheet(mhz):
    receiver, edges = microphone.I2sReceiver(mhz * 1e6), []

    async def bench(ctx):
        for cycle in range(round(8 * mhz)):
            await ctx.tick()
            if ctx.get(receiver.sck) != len(edges) % 2:
                edges.append(cycle / mhz)

    simulate(receiver, bench)
    [period] = {round(later - earlier, 6) for earlier, later in pairwise(edges[::2])}
    assert 0.5 <= 1 / period <= 3.2 and abs(1e6 / period / 64 / 8000 - 1) < 0.01
    assert np.diff(edges).min() >= 0.05


def test_a_clock_that_cannot_give_that_rate_is_refused():
    with pytest.raises(DesignError, match="13 MHz"):
        microphone.I2sReceiver(5.4e6)


def test_readings_are_sixteen_times_louder_and_clip_without_wrapping(monkeypatch):
    monkeypatch.setattr(microphone, "STARTUP_FRAMES", 2)
    receiver, found = microphone.I2sReceiver(4_096_000), []
    words = [
        0,
        16,
        -1,
        420_426,
        -420_426,
        2**19 - 1,
        2**19,
        -(2**19),
        -(2**19) - 1,
        2**23 - 1,
        -(2**23),
    ]

    async def bench(ctx):
        for word in [12345, 12345, *words]:
            for clock in range(64):
                assert ctx.get(receiver.ws) == (clock >= 32)
                ctx.set(receiver.sd, word >> 24 - clock & 1 if 1 <= clock <= 24 else clock & 1)
                await ctx.negedge(receiver.sck)
            if ctx.get(receiver.readings.valid):
                found.append(ctx.get(receiver.readings.payload))

    simulate(receiver, bench)
    assert found == np.clip(np.array(words) >> 4, -(2**15), 2**15 - 1).tolist()


@pytest.mark.slow
def test_a_blank_board_is_taught_words_through_its_microphone_and_then_tells_them_apart():
    design = stock_design("words-small")
    start, geometry = start_from(design), BOARDS["icebreaker"].with_sensor().geometry(design)
    board = VirtualStandalone(design, prepared_flash(start), geometry=geometry)
    board.say(first := stream(["rise"]))
    for lesson in None, stream(["fall"], seed=1):
        board.press(Button.TEACH)
        board.say([] if lesson is None else lesson)
        board.until(lambda: not board.ready)
        board.press(Button.NEXT)
    board.say(stream(["fall", "rise"], seed=2))
    board.until(lambda: board.played)
    assert board.answers == [1, 0]
    link = LeanLink(board)
    log = Kept(*StandaloneFlash(link).log(design))
    np.testing.assert_array_equal(log.pictures[:1], SoundEncoder.of(design).words_in(first)[0])
    checked_replay(link, start, log)


@pytest.mark.slow
def test_the_largest_ulx3s_elaborates_with_its_microphone():
    board = BOARDS["ulx3s-85f"].with_sensor()
    assert make_flow(estimate(board.default_design(), board), board.clock_mhz).digest()


@pytest.mark.slow
def test_the_icebreaker_closes_timing_with_its_microphone_and_is_estimated_well():
    board = BOARDS["icebreaker"].with_sensor()
    built = build(design := board.default_design(), board)
    assert built.fmax_mhz >= built.clock_mhz >= 40
    for need in estimate(design, board).needs:
        assert 0.9 * need.used <= built.utilization[need.resource]["used"] <= 1.05 * need.used
