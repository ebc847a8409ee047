import pytest

from mark1.spec import STOCK_NAMES, DesignError, Geometry, Layout, stock_design
from mark1.spec.stock import LEARNED

# A flashed board is recognised by its fingerprint, so a stock design must not change by accident.
FINGERPRINTS = {
    "digits": 0x1CC576458D2FD0E9,
    "mnist-tiny": 0x3CED90F27B100670,
    "mnist-small": 0xBE17B27C55FA88B0,
    "mnist": 0x0B5D72CEF5479C7F,
    "mnist-large": 0x4D1191646DD316F7,
    "fashion": 0xE198298C781622E4,
    "mnist-learned-tiny": 0x48A4B8BE2E4B456B,
    "mnist-learned": 0x06ED394702BF1BA9,
    "mnist-learned-large": 0x128BCF6BC51063A6,
}


@pytest.mark.parametrize("name", FINGERPRINTS)
def test_stock_designs_keep_their_fingerprints(name):
    assert stock_design(name).fingerprint == FINGERPRINTS[name]


def test_every_stock_design_goes_by_its_own_name():
    assert tuple(stock_design(name).name for name in STOCK_NAMES) == STOCK_NAMES


def test_an_unknown_name_lists_the_stock_designs():
    with pytest.raises(DesignError, match=r"'mnst' is not a stock design: choose .*mnist"):
        stock_design("mnst")


@pytest.mark.parametrize(
    ("name", "positions", "cycles"),
    [("mnist", 1, 354), ("fashion", 1, 500), ("mnist-large", 3, 135)],
)
def test_the_fast_designs_are_conjunctive_and_quick_to_scan(name, positions, cycles):
    design = stock_design(name)
    assert design.is_conjunctive
    assert Layout(design, Geometry(positions=positions)).scan_cycles == cycles


@pytest.mark.parametrize("name", LEARNED)
def test_learned_designs_spell_out_their_stencils_for_the_mnist_retina(name):
    design = stock_design(name)
    assert (design.wiring, design.retina, design.r_units) == (None, (28, 28), 10)
    assert design.is_conjunctive
