"""A standalone board from its pins: answers, buttons, LEDs and its log."""

import numpy as np
import pytest

from mark1.driver.lean_link import LeanLink
from mark1.driver.standalone_board import Events
from mark1.sim import VirtualFlash
from mark1.sim.virtual_flash import PARTS, FlashPart
from mark1.spec import NO_CLASS, Settings
from mark1.spec.standalone import NO_CLASS_PINS, Button, Event, Light
from tests.standalone.rig import Rig, golden, prepared_flash, samples, trained_start

NOTHING = samples([]), []


def test_it_powers_up_trained_and_shows_each_class_on_its_leds_and_pins():
    start = trained_start()
    board = Rig(prepared_flash(start))
    assert board.lights == 0 and board.flash_work == (0, 0)
    np.testing.assert_array_equal(board.weights()[:, :2], start.weights)
    for label, picture in zip([0, 1, 1, 0], samples([0, 1, 1, 0]), strict=True):
        assert board.ask(picture) == label
        assert board.lights == label | Light.ANSWER
        board.wait(0.05)


def test_a_small_lead_lights_every_class_led_and_no_answer():
    board = Rig(prepared_flash(trained_start(settings=Settings(reject=10_000))))
    assert board.ask(samples([1])[0]) == NO_CLASS
    assert board.lights == NO_CLASS_PINS


def test_a_spare_class_is_learned_beside_the_old_ones_and_outlasts_the_power():
    start, labels = trained_start(), [3, 3, 0]
    flash, pictures = prepared_flash(start), samples(labels)
    board = Rig(flash)
    assert board.ask(pictures[0]) != 3
    for count, label in enumerate(labels, 1):
        board.teach(pictures[count - 1], label)
        assert board.lights == label | Light.ANSWER
        expected = golden(start, pictures[:count], labels[:count]).read_weights()
        np.testing.assert_array_equal(board.weights(), expected)
    assert (expected[:, 2] == start.design.weight_range[0]).all(), "class 2 stays silent"
    again = Rig(flash)
    np.testing.assert_array_equal(again.weights(), expected)
    assert [again.ask(picture) for picture in samples([0, 1, 3], seed=5)] == [0, 1, 3]
    assert again.flash_work == (0, 0)


def test_a_blank_board_knows_nothing_until_it_is_taught_and_after_it_forgets():
    board = Rig(prepared_flash(trained_start(known=0)))
    assert board.ask(samples([1])[0]) == NO_CLASS
    for label in 1, 2:
        board.teach(samples([label])[0], label)
    assert [board.ask(picture) for picture in samples([2, 1], seed=5)] == [2, 1]
    board.press(Button.FORGET, 1.8)
    assert len(board.log()[1]) == 2, "FORGET must be held for two seconds"
    board.forget()
    assert board.ask(samples([1])[0]) == NO_CLASS
    board.teach(samples([3])[0], 3)
    assert board.log()[1].tolist() == [3]


def test_a_full_log_lights_its_led_refuses_more_and_loses_nothing():
    start, labels = trained_start(slots=2), [2, 0]
    flash = prepared_flash(start, log=(samples(labels)[:1], np.array(labels[:1])))
    board = Rig(flash)
    assert not board.full
    board.teach(samples(labels)[1], 0)
    assert board.full
    before, events = flash.array.copy(), Events(LeanLink(board))
    board.press(Button.TEACH)
    assert board.ask(samples([1])[0]) == 1, "the next picture is answered, not taught"
    assert events.poll() == ([(Event.REFUSED, 0), (Event.HEARD, 1)], False)
    assert np.array_equal(flash.array, before) and Rig(flash).full
    board.forget()
    assert not board.full
    np.testing.assert_array_equal(board.weights(), golden(start, *NOTHING).read_weights())


def test_a_bouncing_button_counts_once_and_a_glitch_not_at_all():
    board = Rig(prepared_flash(trained_start()))
    events, rng = Events(LeanLink(board)), np.random.default_rng(0)

    def bounce_to(level):
        for board.buttons in [Button.NEXT, Button(0)] * 8:
            board.wait(rng.uniform(0, 0.0006))
        board.buttons = level
        board.wait(0.05)

    for _ in range(5):
        bounce_to(Button.NEXT)
        bounce_to(Button(0))
    for _ in range(20):
        bounce_to(Button(0))
    assert events.poll()[0] == [(Event.CHOSEN, n) for n in (1, 2, 3, 0, 1)]


@pytest.mark.parametrize("part", ["W25Q128JV-IQ", "IS25LP032D"])
def test_it_finds_its_model_in_each_kind_of_flash(part):
    # A host has turned on an ISSI part's quad mode for good.
    flash = VirtualFlash(FlashPart(PARTS[part].jedec_id, quad_as_shipped=True))
    board = Rig(prepared_flash(trained_start(), flash))
    board.teach(samples([2])[0], 2)
    assert [board.ask(picture) for picture in samples([0, 1, 2], seed=5)] == [0, 1, 2]


def test_a_flash_without_its_seal_is_never_written():
    flash = prepared_flash(trained_start())
    flash.array[0x440000 + 15] ^= 1
    board = Rig(flash)
    board.press(Button.TEACH)
    assert board.ask(samples([1])[0]) == NO_CLASS
    board.forget()
    board.until(lambda: board.full)
    board.until(lambda: not board.full)
    assert board.flash_work == (0, 0)


def test_a_write_protected_flash_is_reported_and_the_model_still_answers():
    board = Rig(prepared_flash(trained_start(), VirtualFlash(protected=True)))
    events = Events(LeanLink(board))
    board.teach(samples([2])[0], 2)
    assert board.full and events.poll()[0][-1] == (Event.REFUSED, 2)
    assert board.ask(samples([1])[0]) == 1
