"""The host's side of a standalone board: its link, and writing its flash."""

import random
from dataclasses import replace

import numpy as np
import pytest

from mark1.driver import LinkError, StoreError
from mark1.driver.lean_link import LeanLink, reading, setting
from mark1.driver.standalone_board import Events, StandaloneCore
from mark1.driver.standalone_flash import StandaloneFlash
from mark1.driver.standalone_image import image_of
from mark1.sim import VirtualFlash
from mark1.sim.virtual_flash import PARTS
from mark1.spec.standalone import EVENTS_KEPT, HOLD_SECONDS, START, Access, Event, Port
from tests.standalone.rig import DESIGN, Rig, golden, prepared_flash, samples, trained_start


class FaultyLine:
    """Drops or damages a byte in some of what passes, in both directions."""

    def __init__(self, board):
        self._board, self._rng, self.faults = board, random.Random(0), 0

    def _spoil(self, data):
        if not data or self._rng.random() < 0.85:
            return data
        self.faults += 1
        at, wrong = self._rng.randrange(len(data)), self._rng.randbytes(self._rng.randrange(3))
        return data[:at] + wrong + data[at + 1 :]

    def write(self, data):
        self._board.write(self._spoil(data))

    def read(self):
        return self._spoil(self._board.read())


def install(board, start, line=None):
    link, said = LeanLink(line or board), []
    backup = StandaloneFlash(link).install(start, said.append)
    link.release()
    board.until(lambda: board.ready)
    return backup, " ".join(said)


def test_a_model_arrives_whole_over_a_faulty_line_and_nothing_else_is_touched(backups):
    flash, start = VirtualFlash(PARTS["IS25LP032D"]), trained_start()
    board = Rig(flash)
    assert install(board, start, line := FaultyLine(board))[0] is None
    expected = prepared_flash(start, VirtualFlash(flash.part))
    assert line.faults > 3 and np.array_equal(flash.array, expected.array)
    assert board.ask(samples([1])[0]) == 1


def test_the_same_model_keeps_its_log():
    start = trained_start()
    board = Rig(prepared_flash(start, log=(samples([2]), np.array([2]))))
    assert "keeps what it was taught" in install(board, start)[1]
    assert board.flash_work == (0, 0) and board.log()[1].tolist() == [2]


@pytest.mark.slow
def test_another_model_first_saves_the_old_log(backups):
    flash = prepared_flash(trained_start(), log=(samples([2]), np.array([2])))
    board, before = Rig(flash), flash.array[0x440000:0x460000].tobytes()
    backup, said = install(board, start := trained_start(known=3))
    assert backup.read_bytes() == before and "--offset 0x440000" in said
    assert np.array_equal(flash.array, prepared_flash(start).array)


def test_a_flash_that_cannot_take_the_model_is_refused_unharmed():
    crowded = VirtualFlash(PARTS["IS25LP032D"])
    crowded.array[0x200020:0x200024] = list(bytes.fromhex("ffffbdb3"))
    with pytest.raises(StoreError, match="second bitstream"):
        install(board := Rig(crowded), trained_start())
    assert board.flash_work == (0, 0)
    large = replace(trained_start(), model=bytes(2 << 20))
    assert len(image_of(large)) > 2 << 20
    with pytest.raises(StoreError, match="smaller design"):
        install(Rig(VirtualFlash(PARTS["IS25LP032D"])), large)
    with pytest.raises(StoreError, match="unprotect"):
        install(Rig(VirtualFlash(protected=True)), trained_start())


def test_a_board_whose_host_vanishes_in_mid_sample_goes_on_with_its_own_weights():
    board = Rig(prepared_flash(start := trained_start()))
    core = StandaloneCore(link := LeanLink(board), DESIGN)
    core.write_weights(-core.read_weights() // 2)
    link.run(setting(Port.SAMPLES, 0) * 7)
    board.show(samples([1])[0])
    board.wait(HOLD_SECONDS - 1)
    assert not board.ready and not board.answers
    board.wait(2)
    assert board.answers == [1]
    with pytest.raises(LinkError, match="started again"):
        core.read_weights()
    np.testing.assert_array_equal(board.weights(), golden(start, samples([]), []).read_weights())


def test_noise_on_the_line_changes_nothing():
    board, rng = Rig(prepared_flash(trained_start())), random.Random(0)
    for length in 0, 5, 767, 768, 769, 1024, 0xFFFF:
        board.write(bytes([START, 1, 1]) + length.to_bytes(2, "little") + rng.randbytes(900))
        assert board.read() == b""
    assert board.ready and board.ask(samples([1])[0]) == 1 and board.flash_work == (0, 0)
    assert LeanLink(board).fetch(reading(1, 4, Access.WIDE | Access.STEP)) == (
        DESIGN.fingerprint.to_bytes(8, "little")
    )


def test_a_slow_watcher_gets_the_latest_events_and_is_told_of_the_rest():
    board = Rig(prepared_flash(trained_start()))
    events, labels = Events(LeanLink(board)), [0, 1, 1] * 6
    for picture in samples(labels):
        board.ask(picture)
    assert events.poll() == ([(Event.HEARD, n) for n in labels[-EVENTS_KEPT:]], True)
    assert events.poll() == ([], False)
