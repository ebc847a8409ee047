import pytest

from mark1.boards.bridges import FT231X, FT2232H
from mark1.spec import Mark1Error


@pytest.mark.parametrize(
    ("clock_hz", "baud"), [(48e6, 3_000_000), (24e6, 3_000_000), (23e6, 1_000_000)]
)
def test_the_default_rate_leaves_eight_cycles_a_bit(clock_hz, baud):
    assert FT2232H.baud_at(clock_hz) == baud


@pytest.mark.parametrize("baud", [9600, 115_200, 921_600, 4_000_000, 6_000_000])
def test_a_rate_that_the_bridge_can_make_is_taken(baud):
    assert FT2232H.baud_at(48e6, baud) == baud


@pytest.mark.parametrize(
    ("bridge", "baud", "message"),
    [
        (FT231X, 2_500_000, "nearest rate is --baud 3000000"),
        (FT231X, 6_000_000, "nearest rate is --baud 3000000"),
        (FT2232H, 12_000_000, "lower --baud to 6000000"),
        (FT2232H, 0, "at least 9600"),
    ],
)
def test_an_impossible_rate_is_refused_with_one_that_works(bridge, baud, message):
    with pytest.raises(Mark1Error, match=message):
        bridge.baud_at(48e6, baud)


@pytest.mark.parametrize("bridge", [FT231X, FT2232H])
@pytest.mark.parametrize("clock_hz", [17e6, 39e6, 85e6])
@pytest.mark.parametrize("baud", [2_600_000, 4_875_000, 7_000_000, 20_000_000])
def test_a_suggested_rate_suits_both_the_bridge_and_the_clock(bridge, clock_hz, baud):
    try:
        rate = bridge.baud_at(clock_hz, baud)
    except Mark1Error as error:
        rate = int(str(error).split()[-1])
    assert bridge.baud_at(clock_hz, rate) == rate


def test_an_ftdi_bridge_divides_by_one_and_a_half():
    assert FT231X.baud_at(85e6, 2_000_000) == 2_000_000
