"""An export under the real FuseSoC, and the example SoC under the real LiteX."""

import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.c_code import needs
from tests.exports import shell, succeed
from tests.runs import TRAIN, mark1

EXAMPLE = Path(__file__).parents[2] / "examples/litex_soc/run.py"
FUSESOC = f"{sys.executable} -m fusesoc.main --cores-root core run"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (find_spec("fusesoc") and find_spec("litex")), reason="install the extra `frameworks`"
    ),
]


@pytest.mark.parametrize("options", ["--design tiny.toml", "--design tiny.model --bus wishbone"])
def test_the_sim_and_lint_targets_pass_under_fusesoc(options, workplace):
    assert mark1(f"{TRAIN} --epochs 1 --out tiny.model").status == 0
    assert mark1(f"export {options} --name no --out core").status == 0
    assert "PASS" in succeed(f"{FUSESOC} --target sim no", workplace)
    assert "%Warning" not in succeed(f"{FUSESOC} --target lint no", workplace, "verilator")

    # Both can fail.
    answers, verilog = Path("core/no_tb_answers.hex"), Path("core/no.v")
    answers.write_text(answers.read_text().replace("\n", "\n0000007e\n", 1))
    done = shell(f"{FUSESOC} --clean --target sim no", workplace)
    assert done.returncode and "FAIL: answer 0" in done.stdout
    verilog.write_text(verilog.read_text().replace(");", ");\n  wire stray;", 1))
    done = shell(f"{FUSESOC} --clean --target lint no", workplace, "verilator")
    assert done.returncode and "stray" in done.stdout + done.stderr


@needs("riscv64-unknown-elf-gcc", packages="gcc-riscv64-unknown-elf, libevent-dev, libjson-c-dev")
def test_a_litex_soc_learns_digits_in_a_hundredth_of_plain_cs_cycles(tmp_path):
    done = subprocess.run([sys.executable, EXAMPLE], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Both ended with the golden model's weights" in done.stdout
    assert int(re.search(r"(\d+) times fewer", done.stdout)[1]) >= 100
