import numpy as np
import pytest

from examples.light_strip import GESTURES, LightStrip
from mark1.boards import BOARDS, estimate
from mark1.boards.builds import make_flow
from mark1.learn.standalone import start_from
from mark1.sim import VirtualStandalone
from mark1.spec import Mark1Error
from mark1.spec.standalone import Button
from tests.standalone.rig import CLOCK_HZ, DESIGN, Wires, prepared_flash

RIGHTWARDS = np.array([1, 3, 2, 6, 4, 12, 8])


@pytest.mark.slow
def test_the_light_strip_learns_the_way_that_a_hand_moves():
    flash = prepared_flash(start_from(GESTURES))
    board = VirtualStandalone(GESTURES, flash, LightStrip, clock_hz=CLOCK_HZ)

    def wave(levels, seconds):
        board.play([*levels, 0], round(CLOCK_HZ * seconds / len(levels)))
        board.wait(1.3)
        board.until(lambda: board.ready)

    for levels in RIGHTWARDS, RIGHTWARDS[::-1]:
        board.press(Button.TEACH)
        wave(levels, 0.6)
        board.press(Button.NEXT)
    wave(RIGHTWARDS[::-1], 0.5)
    wave(RIGHTWARDS, 0.7)
    assert board.answers == [1, 0]


def test_a_sensor_takes_the_first_pins_of_its_header(tmp_path):
    board = BOARDS["icebreaker"].with_sensor(LightStrip)
    make_flow(estimate(GESTURES, board), 48).write_sources(tmp_path)
    lines = (line.split() for line in (tmp_path / "top.pcf").read_text().splitlines())
    pins = {words[1]: words[2] for words in lines if words[:1] == ["set_io"]}
    found = [pins.get(f"sensor_{number}__io") for number in range(5)]
    assert found == ["4", "2", "47", "45", None]
    assert [pins[f"button_{number}__io"] for number in (1, 2, 3)] == ["20", "19", "18"]


@pytest.mark.parametrize(("sensor", "cause"), [(Wires, "has 9 pins"), (lambda *_: 0, "pictures")])
def test_a_sensor_that_will_not_do_is_refused(sensor, cause):
    with pytest.raises(Mark1Error, match=cause):
        make_flow(estimate(DESIGN, BOARDS["icebreaker"].with_sensor(sensor)), 48)
