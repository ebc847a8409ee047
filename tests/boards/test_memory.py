import json
import random

import pytest
from amaranth import Cat, Module, Signal
from amaranth.back import rtlil

from mark1.boards import toolchain
from mark1.boards.chips import BLOCK_RAMS, SPRAMS, Family
from mark1.boards.flow import AFTER_READ
from mark1.boards.memory import map_memory
from mark1.boards.vendor import VENDORS
from mark1.gateware.pipeline import ram

BLOCKS = {"SB_SPRAM256KA": SPRAMS} | dict.fromkeys(
    ["SB_RAM40_4K", "DP16KD", "SP", "SPX9", "SDPB", "SDPX9B", "DPB", "DPX9B"], BLOCK_RAMS
)


def memory_module(name, width, depth, style):
    """The weights, which have a style, have one port. Other memories have two."""
    m = Module()
    m.submodules.memory = memory = ram(width, depth, style=style)
    write, read = memory.write_port(), memory.read_port()
    inputs = [write.addr, write.data, write.en]
    if style:
        m.d.comb += [read.addr.eq(write.addr), read.en.eq(~write.en)]
    else:
        inputs += [read.addr, read.en]
    pins = Signal(len(Cat(inputs)))
    m.d.comb += Cat(inputs).eq(pins)
    return rtlil.convert(m, name=name, ports=[pins, read.data], emit_src=False)


@pytest.mark.parametrize(
    "family",
    [Family.ICE40, *(pytest.param(f, marks=pytest.mark.slow) for f in (Family.ECP5, Family.GOWIN))],
)
def test_blocks_are_counted_exactly_as_yosys_maps_them(family, yosys, tmp_path):
    rng = random.Random(family)
    shapes = [(rng.randint(1, 80), 1 << rng.randint(1, 10), None) for _ in range(25)]
    shapes += [(rng.randint(1, 40), rng.randint(2, 64), None) for _ in range(15)]
    shapes += [(rng.randint(4, 90), rng.randint(2, 5000), "block") for _ in range(15)]
    if family is Family.ICE40:
        shapes += [(rng.randint(4, 40), rng.randint(2, 40000), "huge") for _ in range(4)]
    modules = [memory_module(f"m{n}", *shape) for n, shape in enumerate(shapes)]
    cells = [f"  attribute \\keep 1\n  cell \\m{n} \\c{n}\n  end\n" for n in range(len(shapes))]
    (tmp_path / "top.il").write_text("".join([*modules, "module \\top\n", *cells, "end\n"]))
    script = ["read_rtlil top.il", *AFTER_READ, *VENDORS[family].after_read]
    script += [f"synth_{family} -noflatten -top top -run :map_ffram"]
    script += ["blackbox =A:whitebox", "write_json top.json"]
    (tmp_path / "top.ys").write_text("\n".join(script))
    toolchain.run(["yosys", "top.ys"], tmp_path / "yosys.log")

    mapped = json.loads((tmp_path / "top.json").read_text())["modules"]
    for n, shape in enumerate(shapes):
        types = [cell["type"] for cell in mapped[f"m{n}"]["cells"].values()]
        ours = map_memory(family, *shape)
        expected = [ours.resource] * ours.blocks if ours.resource in BLOCKS.values() else []
        assert [BLOCKS[kind] for kind in types if kind in BLOCKS] == expected, shape
