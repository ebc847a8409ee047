"""The C that the manual shows, against a real export."""

import ctypes
import re
from pathlib import Path

import pytest

from mark1.learn import load_model
from tests.c_code import STRICT
from tests.exports import succeed
from tests.runs import mark1

pytestmark = pytest.mark.slow


def test_the_manuals_first_program_builds_and_the_weights_fill_a_c_array(workplace):
    manual = (Path(__file__).parents[2] / "docs/embedding.md").read_text("utf-8")
    Path("first.c").write_text(re.search(r"(?s)```c\n(.*?)```", manual)[1])
    assert mark1("train digits --on model --epochs 1 --out digits.mark1").status == 0
    assert mark1("export --design digits.mark1 --out core").status == 0
    for compiler in ("cc -std=c99", "c++ -std=c++11 -x c++"):
        sources = "first.c core/mark1_core_driver.c core/mark1_core_encoder.c"
        succeed(f"{compiler} {STRICT} -Icore -shared -fPIC -Wl,-z,defs {sources}", workplace)
    Path("weights.c").write_text(
        '#include "mark1_core_driver.h"\nconst mark1_core_weight weights[] = {\n'
        '#include "mark1_core_weights.inc"\n};\n'
    )
    succeed(f"cc -std=c99 {STRICT} -Icore -shared weights.c -o weights.so", workplace)
    expected = load_model("digits.mark1").weights.T.ravel().tolist()
    library = ctypes.CDLL(str(workplace / "weights.so"))
    assert list((ctypes.c_int8 * len(expected)).in_dll(library, "weights")) == expected
