"""The real driver and the RTL, over lines that go wrong."""

from unittest.mock import Mock

import numpy as np
import pytest

from mark1.driver import Board, DesignMismatch, Link, LinkError
from mark1.driver.frames import frame
from mark1.model import GoldenModel
from mark1.sim import VirtualBoard
from mark1.spec.protocol import Kind
from tests.designs import TINY, random_samples
from tests.lines import FAULTS, Damage, Line, random_damage, short_run


@pytest.fixture(params=["plain", "packed"])
def device(request):
    return VirtualBoard(TINY, packed=request.param == "packed")


@pytest.mark.parametrize("direction", ["out", "back"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_any_byte_changes_nothing(device, fault, direction):
    expected = short_run(GoldenModel(TINY))
    clean = Line(device)
    board = Board(Link(clean), TINY)
    assert short_run(board) == expected
    assert board.link.errors == 0

    noticed = 0
    positions = range(len(getattr(clean, direction).seen))
    for position in positions:
        damage = Damage({position: fault}.get)
        board = Board(Link(Line(device, **{direction: damage})), TINY)
        assert short_run(board) == expected, f"byte {position}"
        assert damage.faults == 1
        noticed += board.link.errors > 0
    # A run that is repeated holds a sound copy of whatever it spoils.
    assert noticed > len(positions) / 2 or fault == "repeat run"


def test_a_soak_with_one_damaged_byte_in_2000_ends_with_the_clean_weights(device):
    line = Line(device, random_damage(2000, seed=1), random_damage(2000, seed=2))
    board, model = Board(Link(line), TINY), GoldenModel(TINY)
    pictures, labels = random_samples(TINY, 20_000)
    for found, expected in zip(
        board.learn(pictures, labels), model.learn(pictures, labels), strict=True
    ):
        np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(board.read_weights(), model.read_weights())
    found, expected = board.counters(), model.counters()
    assert (found.samples, found.mistakes) == (20_000, expected.mistakes)
    assert found.corrections == expected.corrections > 10_000
    assert min(line.out.faults, line.back.faults, found.link_errors) > 100


def test_a_dreadful_line_is_slow_but_right(device):
    line = Line(device, random_damage(150, seed=3), random_damage(150, seed=4))
    assert short_run(Board(Link(line), TINY), 300) == short_run(GoldenModel(TINY), 300)


def test_sequence_numbers_wrap(device):
    board, model = Board(Link(device), TINY), GoldenModel(TINY)
    pictures, labels = random_samples(TINY, 66_000)
    assert (board.learn(pictures, labels).leads == model.learn(pictures, labels).leads).all()
    assert board.counters().link_errors == 0


def test_a_buffer_that_overruns_slows_the_host_down(device):
    line = Line(device, out=lambda data: data[:200])
    board = Board(Link(line), TINY)
    assert short_run(board, 2000) == short_run(GoldenModel(TINY), 2000)
    assert 0 < board.counters().link_errors < 400


@pytest.mark.parametrize(
    "leftovers",
    [b"AT\r\nAT+GCAP\r\n", b"\0" * 40, b"\xff" * 700, frame(bytes([Kind.SAMPLE]) + b"\1" * 7)[:5]],
    ids=["modem probes", "a break", "noise", "half a frame"],
)
def test_opening_works_after(device, leftovers):
    device.write(leftovers)
    assert short_run(Board(Link(device), TINY)) == short_run(GoldenModel(TINY))


class Killed(BaseException):
    pass


def die_after(size):
    def fault_at(position):
        if position > size:
            raise Killed

    return Damage(fault_at)


def test_opening_works_with_a_killed_hosts_requests_and_replies_still_on_the_line(device):
    line = Line(device)
    board = Board(Link(line), TINY)
    line.read = Mock(side_effect=Killed)
    with pytest.raises(Killed):
        board.learn(*random_samples(TINY, 100))
    assert short_run(Board(Link(device), TINY)) == short_run(GoldenModel(TINY))


def test_the_whole_line_played_again_is_not_learned_again(device):
    line = Line(device)
    board, model = Board(Link(line), TINY), GoldenModel(TINY)
    for learner in (board, model):
        learner.learn(*random_samples(TINY, 20))
    device.write(bytes(line.out.seen))
    np.testing.assert_array_equal(board.read_weights(), model.read_weights())
    assert board.counters().samples == 20


def test_an_interrupted_link_is_never_used_again(device):
    line = Line(device)
    board = Board(Link(line), TINY)
    line.back = die_after(50)
    with pytest.raises(Killed):
        board.learn(*random_samples(TINY, 100))
    line.back = Damage()
    with pytest.raises(LinkError, match="cut off"):
        board.learn(*random_samples(TINY, 100))


def test_a_reset_is_noticed_and_nothing_is_learned_after_it(device):
    board = Board(Link(device), TINY)
    board.learn(*random_samples(TINY, 5))
    device.reset()
    with pytest.raises(LinkError, match="reset or reflashed"):
        board.learn(*random_samples(TINY, 5))
    assert not Board(Link(device), TINY).read_weights().any()


def test_a_lost_device_does_not_offer_a_checkpoint_that_only_train_has(device):
    board = Board(Link(device), TINY)
    device.reset()
    with pytest.raises(LinkError, match="check its power") as raised:
        board.read_weights()
    assert "--resume" not in str(raised.value)


def test_a_second_connection_ends_the_first(device):
    first = Board(Link(device), TINY)
    Link(device)
    with pytest.raises(LinkError, match="another host"):
        first.learn(*random_samples(TINY, 5))


def test_another_design_is_refused(device):
    with pytest.raises(DesignMismatch, match="mark1 flash"):
        Board(Link(device), TINY.rewired(1))
