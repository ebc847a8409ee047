from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mark1.model import a_values
from mark1.model.curves import a_unit_value
from mark1.spec import Activation, Curve, Design, Stencil, Tap


@st.composite
def designs(draw, conjunctive):
    def pair(highs):
        return tuple(draw(st.integers(1, high)) for high in highs)

    window = pair((3, 3))
    retina = tuple(size + draw(st.integers(2, 9)) for size in window)
    stride = pair((3, 3))
    positions = (np.subtract(retina, window) // stride + 1).tolist()
    s_bits = 1 if conjunctive else draw(st.integers(1, 8))
    coefficients = st.sampled_from([-1, 1] if conjunctive else [-127, -2, -1, 1, 3, 127])
    tap = st.builds(Tap, *(st.integers(0, size - 1) for size in window), coefficients)
    stencils = []
    for taps in draw(st.lists(st.lists(tap, min_size=1, max_size=6), min_size=1, max_size=3)):
        most = sum(tap.coefficient > 0 for tap in taps)
        threshold = most if conjunctive else draw(st.integers(-(2**s_bits), 2**s_bits))
        stencils.append(Stencil(tuple(taps), threshold))
    curve = Curve.STEP if conjunctive else draw(st.sampled_from(Curve))
    return Design(
        retina=retina,
        s_bits=s_bits,
        window=window,
        stride=stride,
        cells=pair(positions),
        stencils=tuple(stencils),
        activation=Activation() if curve is Curve.STEP else Activation(curve, *pair((8, 9))),
        r_units=1,
    )


def a_values_one_at_a_time(design, picture, join=np.max):
    spans = map(np.array_split, map(np.arange, design.positions), design.cells)
    for stencil, cell in product(design.stencils, product(*spans)):
        drives = [
            sum(
                coefficient * picture[y * design.stride[0] + dy][x * design.stride[1] + dx]
                for dy, dx, coefficient in stencil.taps
            )
            for y, x in product(*cell)
        ]
        yield join(a_unit_value(design.activation, np.array(drives) - stencil.threshold))


@settings(max_examples=60)
@given(st.booleans().flatmap(designs))
def test_an_a_unit_is_the_maximum_of_its_stencil_over_its_cell(design):
    pictures = np.random.default_rng(0).integers(2**design.s_bits, size=(19, *design.retina))
    pictures[0] = 2**design.s_bits - 1
    expected = [list(a_values_one_at_a_time(design, picture)) for picture in pictures.tolist()]
    assert a_values(design, pictures.astype(np.uint8)).tolist() == expected


@settings(max_examples=40)
@given(st.booleans().flatmap(designs), st.sampled_from([1, 1, 30]))
def test_a_counting_a_unit_fires_if_its_stencil_held_often_enough(design, stretch):
    """Stretched, a cell has more rows than a word has bits."""
    retina = design.retina[0] * stretch, design.retina[1]
    design, rng = replace(design, retina=retina, activation=Activation()), np.random.default_rng(0)
    pictures = rng.integers(2**design.s_bits, size=(3, *design.retina), dtype=np.uint8)
    held = np.array([list(a_values_one_at_a_time(design, p, np.sum)) for p in pictures.tolist()])
    counts = (held[0] + rng.integers(2, size=design.a_units)).clip(1, design.cell_positions)
    design = replace(design, counts=tuple(map(int, counts)))
    assert np.array_equal(a_values(design, pictures), held >= counts)


def small_stencils(size):
    """Every stencil of so many taps, at each threshold from always firing to never firing."""
    for coefficients in product([-3, -2, -1, 1, 2, 3], repeat=size):
        taps = tuple(Tap(0, dx, coefficient) for dx, coefficient in enumerate(coefficients))
        low, high = (sum(bound(c, 0) for c in coefficients) for bound in (min, max))
        yield from (Stencil(taps, threshold) for threshold in range(low, high + 2))


def truth_table(stencil):
    """For each window of binary S-units, whether the drive reaches the threshold."""
    return {
        window: sum(tap.coefficient * window[tap.dx] for tap in stencil.taps) >= stencil.threshold
        for window in product((0, 1), repeat=len(stencil.taps))
    }


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_conjunction_is_a_stencil_that_fires_only_with_every_tap_satisfied(size):
    for stencil in small_stencils(size):
        firing = [window for window, fires in truth_table(stencil).items() if fires]
        satisfying = tuple(int(tap.coefficient > 0) for tap in stencil.taps)
        assert stencil.is_conjunction == (firing == [satisfying]), stencil


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_the_shortcut_for_conjunctions_gives_what_the_definition_gives(size):
    """The gateware takes the same shortcut, so comparing the two could not show it wrong."""
    stencils = [stencil for stencil in small_stencils(size) if stencil.is_conjunction][:8192]
    design = Design(retina=(1, size), window=(1, size), stencils=tuple(stencils), r_units=1)
    assert design.is_conjunctive
    pictures = np.array(list(product((0, 1), repeat=size)), np.uint8)[:, None]
    expected = [list(truth_table(stencil).values()) for stencil in stencils]
    assert a_values(design, pictures).T.tolist() == expected
