import re
import tomllib
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mark1.spec import (
    Activation,
    DesignError,
    Geometry,
    Training,
    design_from_table,
    design_to_table,
    design_to_toml,
    read_design,
)
from tests.designs import TINY, random_design

SHORT = """\
retina = [6, 5]
window = [3, 3]
r_units = 3

[wiring]
stencils = 4
excitatory = 2
inhibitory = 1
threshold = 2
"""


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_any_design_survives_toml(seed):
    design, _ = random_design(seed)
    assert design_from_table(tomllib.loads(design_to_toml(design))) == design


def test_a_name_stays_text_in_toml():
    design = replace(TINY, name='"] \\ r_units = 9 # é')
    assert design_from_table(tomllib.loads(design_to_toml(design))) == design


def test_saved_taps_win_over_their_recipe():
    table = design_to_table(TINY)
    table["wiring"]["seed"] = 5
    assert design_from_table(table).stencils == TINY.stencils != TINY.rewired(5).stencils


def test_the_fingerprint_is_of_what_is_computed_and_never_changes():
    assert TINY.fingerprint == 0xC919FD4A069BC1FB
    assert replace(TINY, name="x", wiring=None, training=Training()).fingerprint == TINY.fingerprint
    changes = [{"weight_bits": 5}, {"cells": (1, 1)}, {"r_threshold": 1}, {"readout": "threshold"}]
    others = [TINY.rewired(1), *(replace(TINY, **change) for change in changes)]
    assert len({design.fingerprint for design in [TINY, *others]}) == 6


def test_counts_are_for_all_units_or_each_stencil_or_each_unit():
    def counting(counts):
        return design_from_table(design_to_table(TINY) | {"counts": counts})

    assert counting([1] * 22) == TINY and "counts" not in design_to_toml(TINY)
    assert counting(2).fingerprint == counting([2] * 22).fingerprint != TINY.fingerprint
    assert counting([3] + [2] * 10).unit_counts == (3, 3) + (2,) * 20
    with pytest.raises(DesignError, match="counts need A-units of 1 bit"):
        replace(counting(2), activation=Activation("identity", bits=3))


@pytest.mark.parametrize(
    ("field", "value", "named"),
    [
        ("s_bits", 9, "s_bits"),
        ("s_bits", True, "s_bits"),
        ("retina", [0, 5], "retina rows"),
        ("retina", 28, "retina"),
        ("retina", [5000, 5000], "retina"),
        ("window", [3, 6], "window columns"),
        ("window", [2, 2], "stencils["),
        ("stride", [1, 0], "stride columns"),
        ("cells", [5, 1], "cells rows"),
        ("counts", [2, 2], "counts must list one number, or one for each of the 11 stencils"),
        ("counts", [2] * 10 + [7], "counts[10]"),
        ("counts", 0, "counts[0]"),
        ("r_units", 65, "r_units"),
        ("weight_bits", 3, "weight_bits"),
        ("weight_bits", 6.0, "weight_bits"),
        ("readout", "smallest", "readout"),
        ("rules", ["hebb"], "rule winner is not built"),
        ("rules", "winner", "rules"),
        ("regression", True, "regression"),
        ("stencils", 12, "stencils"),
        ("stencils", [{"taps": [[0, 0]], "threshold": 1}], "stencils[0].taps"),
        ("stencils", [{"taps": [[0, 0, 0]], "threshold": 1}], "stencils[0].taps"),
        ("stencils", [{"taps": [[0, 0, 1]]}], "stencils[0].threshold"),
        ("activation", {"curve": "relu"}, "activation.curve"),
        ("activation", "sigmoid", "activation"),
        ("training", {"steps": [8]}, "step"),
        ("training", {"margin": -1}, "training.margin"),
        ("weightbits", 6, "weightbits is not a field"),
        ("format", 3, "format"),
        ("input", {"kind": "smell"}, "input.kind"),
        ("input", {"bands": 2}, "input.bands need the kind"),
        ("input", {"kind": "signal", "bands": 4}, "retina must have a multiple of 4 rows"),
        ("input", {"pixel_threshold": 255}, "input.pixel_threshold"),
        ("training", {"pixel_threshold": 9}, "training.pixel_threshold is not a field"),
        ("wiring", {"stencils": 1, "exitatory": 1}, "wiring.exitatory is not a field"),
    ],
)
def test_a_bad_field_is_named(field, value, named):
    with pytest.raises(DesignError, match=f"^{re.escape(named)}"):
        design_from_table(tomllib.loads(design_to_toml(TINY)) | {field: value})


def test_a_bad_geometry_is_named():
    with pytest.raises(DesignError, match=r"^banks"):
        Geometry(banks=0)


def test_a_file_from_notepad_reads_as_a_clean_one(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(SHORT)
    clean = read_design(path)
    path.write_bytes(SHORT.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_design(path) == clean
    assert (clean.name, len(clean.stencils)) == ("mine", 4)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read"),
        (b"", "retina is missing"),
        (SHORT.encode("utf-16"), "save it as UTF-8"),
        (SHORT[:12].encode(), "not valid TOML"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    path = tmp_path / "mine.toml"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(DesignError, match=cause) as error:
        read_design(path)
    assert "mine.toml" in str(error.value)
