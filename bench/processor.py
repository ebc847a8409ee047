"""A soft CPU that learns with the core, and without it: the LiteX example's own counts."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .common import table

EXAMPLE = Path(__file__).parents[1] / "examples/litex_soc/run.py"
COMPILER = "riscv64-unknown-elf-gcc"
_COUNTS = re.compile(
    r"first (\d+) samples:\s+in plain C +(\S+)\s+with the core +(\S+), which is (\d+) times fewer"
    r"\s+The core learned all (\S+) samples once, at (\S+) cycles"
)


def measure() -> str:
    if not shutil.which(COMPILER):
        return f"## Beside a CPU\n\nNot measured: it needs `{COMPILER}`."
    with TemporaryDirectory() as folder:
        printed = subprocess.check_output([sys.executable, EXAMPLE], cwd=folder, text=True)
    [(raced, plain, core, ratio, samples, epoch)] = _COUNTS.findall(printed)
    gcc = subprocess.check_output([COMPILER, "-dumpversion"], text=True).partition(".")[0]
    rows = [
        ["In plain C", f"The first {raced}", plain],
        ["With the core, through the C driver", "The same", f"{core}, or {ratio} times fewer"],
        ["With the core", f"All {samples}, once", epoch],
    ]
    return f"""\
## Beside a CPU

`python examples/litex_soc/run.py` simulates a [LiteX SoC](processor.md#litex) whose VexRiscv learns
`digits`, with the core in the ULX3S-85F's geometry. Its timer counts the cycles of the one clock.
No bitstream of that SoC has been built.

{table(["Learning", "Samples", "Cycles a sample"], rows)}

Both start from encoded pictures, and end with the golden model's weights. The C is compiled by
GCC {gcc} with `-O2`; its windows are unrolled, it visits only active A-units, and its S-values come
unpacked.
"""
