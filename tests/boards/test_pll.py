import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mark1.boards import toolchain
from mark1.boards.chips import Family
from mark1.boards.pll import fastest_pll
from mark1.spec import Mark1Error

# Each family's oscillator on our boards, then its data sheet's phase detector and VCO ranges.
DATA_SHEETS = {
    Family.ICE40: (12, (10, 133), (533, 1066)),
    Family.ECP5: (25, (10, 400), (400, 800)),
    Family.GOWIN: (27, (3, 400), (500, 1000)),
}


@pytest.mark.parametrize("family", Family)
@given(most=st.floats(20, 120))
def test_settings_stay_in_the_data_sheet_and_just_under_the_limit(family, most):
    oscillator, detector, vco = DATA_SHEETS[family]
    pll = fastest_pll(family, oscillator, most)
    assert detector[0] <= oscillator / pll.divide <= detector[1]
    assert vco[0] <= pll.mhz * pll.vco_divide <= vco[1]
    loop = oscillator * pll.multiply / pll.divide
    if pll.loop_divide:
        loop *= pll.loop_divide / pll.vco_divide
    assert pll.mhz == pytest.approx(loop / pll.vco_divide if family is Family.ICE40 else loop)
    assert most - 3.2 < pll.mhz <= most


@pytest.mark.parametrize("mhz", [24, 45, 48, 72])
def test_ice40_dividers_are_the_ones_that_icepll_chooses(mhz, tmp_path):
    toolchain.run(["icepll", "-i", "12", "-o", str(mhz)], tmp_path / "log")
    theirs = dict(re.findall(r"^(DIV.): +(\d+)", (tmp_path / "log").read_text(), re.M))
    pll = fastest_pll(Family.ICE40, 12, mhz)
    ours = {
        "DIVR": pll.divide - 1,
        "DIVF": pll.multiply - 1,
        "DIVQ": pll.vco_divide.bit_length() - 1,
    }
    assert {name: int(value) for name, value in theirs.items()} == ours


@pytest.mark.parametrize("mhz", [75, 87.5, 100])
def test_ecp5_dividers_are_the_ones_that_ecppll_chooses(mhz, tmp_path):
    toolchain.run(["ecppll", "-i", "25", "-o", str(mhz)], tmp_path / "log")
    theirs = re.findall(r"divisor: (\d+)", (tmp_path / "log").read_text())
    pll = fastest_pll(Family.ECP5, 25, mhz)
    assert [*map(int, theirs)] == [pll.divide, pll.multiply, pll.vco_divide]


@pytest.mark.parametrize("mhz", [85, 90])
def test_an_ecp5_reaches_a_clock_between_the_detectors_multiples_by_its_second_output(mhz):
    pll = fastest_pll(Family.ECP5, 25, mhz)
    assert (pll.mhz, pll.loop_divide is None) == (mhz, False)
    assert pll.detector_mhz >= 10


def test_a_clock_below_the_plls_range_is_refused():
    with pytest.raises(Mark1Error, match="cannot make 5 MHz"):
        fastest_pll(Family.ICE40, 12, 5)
