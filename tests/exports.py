"""Tools for exported files, and small fitted encoders of every kind."""

import random
import subprocess

from mark1.data import Framing, ImageEncoder, LevelEncoder, Schema, SignalEncoder, TableEncoder
from mark1.data.encode.filters import Filter
from mark1.data.encode.signal import SignalTest
from mark1.data.encode.table import ColumnTest
from mark1.data.schema import Column, Holds, Role
from mark1.sim.toolchain import tool_environment
from mark1.spec import Design, Plane, Stencil, Tap

AWKWARD_TEXT = ['say "hi"', "back\\", "*/ ??/ é\n|<b>", "%s"]


def shell(line, folder, tool="iverilog"):
    return subprocess.run(
        line, shell=True, cwd=folder, env=tool_environment(tool), capture_output=True, text=True
    )


def succeed(line, folder, tool="iverilog"):
    done = shell(line, folder, tool)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def run_testbench(folder):
    """What the testbench prints, when it is run as its users are told to."""
    done = shell("iverilog *.v && vvp a.out", folder)
    return (done.stdout + done.stderr).strip()


def lint(folder, name="mark1_core"):
    done = shell(f"verilator --lint-only -Wall --quiet {name}.v", folder, "verilator")
    assert (done.returncode, done.stderr) == (0, "")


def design_for(encoder, s_bits=1):
    return Design(
        retina=encoder.retina,
        s_bits=s_bits,
        window=(1, 1),
        stencils=(Stencil((Tap(0, 0, 1),), 1),),
        r_units=4,
    )


def _table():
    rng = random.Random(1)
    numbers = [-1e300, -129.0, -2.5, -0.0, 5e-324, 0.1, 3.0, 255.0, 1e39, None]
    tests = [
        ColumnTest(rng.choice([0, 2]), value, rng.random() < 0.5, rng.random() < 0.5)
        for value in numbers * 2
    ]
    tests += [ColumnTest(1, text, inverted=rng.random() < 0.5) for text in ["", *AWKWARD_TEXT]]
    tests += [ColumnTest(4, "b"), ColumnTest(4, "a", if_missing=True)]
    rng.shuffle(tests)
    kind, ab = (Column(name, Holds.CATEGORIES) for name in ("kind", "ab"))
    schema = Schema((Column("x"), kind, Column("y */"), Column("id", role=Role.UNUSED), ab))
    return TableEncoder((9, 3), schema, tuple(tests))


def _signal(rows, steps, **more):
    orders = [(0, 1, 0, 0), (1, 3, 1, 0), (2, 2, 2, 3), (1, 4, 0, 1), (0, steps, 2, steps)]
    nine = (-1, 2, -1, -1, -1, 2, 2, -1, -1)
    dilated = [Filter(2, 1, nine, 1, 0), Filter(0, 2, nine[::-1], 3, 0), Filter(1, 1, nine, 2, 4)]
    filters = [*(Filter.of_order(*f) for f in orders), *dilated]
    cuts = [(False, 20), (True, -9), (False, 150), (True, 40), (False, 700)]
    cuts += [(False, 3), (True, -30), (True, 300)]
    tests = [SignalTest(f, *cut) for f, cut in zip(filters, cuts, strict=True)]
    return SignalEncoder(rows, steps, (3, -2, 0), tuple(tests), **more)


_ONE_CUT = (Plane((70,)),)
_EDGES = (Plane((3,), offset=(0, 1)), Plane((-4,), offset=(-2, -1)), Plane((120,)))
_HUES = (Plane((-9, 0, 30), (4, -2, -2)), Plane((-20, 5), (-2, -2, 4), (1, 0)))

ENCODERS = {
    "table": (_table(), 1),
    "levels": (LevelEncoder((1, 3), 3, (-1.5, 0.1, -1.5), (0.3, 20.0, 0.3)), 3),
    "levels-as-given": (LevelEncoder((2, 2), 5, (0.0,) * 4, (1.0,) * 4), 5),
    "signal": (_signal(rows=4, steps=11, bands=2, bits=9), 1),
    "signal-stretched": (_signal(rows=7, steps=5), 1),
    "ink": (ImageEncoder((5, 6), Framing.INK, (Plane(tuple(range(0, 255))),)), 8),
    "polarity": (ImageEncoder((4, 4), Framing.POLARITY, (Plane((7, 99, 200)),), white=16.0), 3),
    "crop": (ImageEncoder((5, 4), Framing.CROP, _ONE_CUT, shape=(7, 9)), 1),
    "shrunk": (ImageEncoder((3, 5), Framing.PLAIN, _EDGES, -1.0, 1.0, shape=(7, 4)), 1),
    "ink-edges": (ImageEncoder((4, 3), Framing.INK, _EDGES, shape=(5, 5)), 1),
    "colour": (ImageEncoder((3, 2), Framing.PLAIN, _HUES, shape=(4, 5)), 2),
    "side-by-side": (ImageEncoder((4, 3), Framing.INK, _EDGES, side_by_side=True), 1),
}
"""Each with the bits of its S-values."""
