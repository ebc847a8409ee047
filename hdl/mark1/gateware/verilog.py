"""Components as Verilog text, from Amaranth's back end.

This is the only module that uses Amaranth's private names.
"""

import re
from typing import Any

from amaranth import Value
from amaranth.back import rtlil, verilog
from amaranth.hdl._ir import PortDirection
from amaranth.lib.wiring import In, Out

from .pipeline import BLANK

_DIRECTIONS = {In: PortDirection.Input, Out: PortDirection.Output}


def to_verilog(component: Any, name: str) -> str:
    """Verilog-2005 for a component, with a module for it and for each of its parts.

    Parameters
    ----------
    component : wiring.Component
        Its port `rx.valid` becomes `rx_valid`, and its `sync` domain `clk` and `rst`.
    name : str
        The top module's name. A part's module is called `name.part`.
    """
    ports = {
        "_".join(map(str, path)): (Value.cast(value), _DIRECTIONS[member.flow])
        for path, member, value in component.signature.flatten(component)
    }
    netlist = rtlil.convert(component, name=name, ports=ports, emit_src=False)
    netlist = "".join(map(_without_blank_contents, re.split(r"(?m)^(?=module )", netlist)))
    text = verilog._convert_rtlil_text(netlist, strip_internal_attrs=True)
    return _with_initial_statements(text)


def _without_blank_contents(module: str) -> str:
    """Amaranth fills every memory with zeros, which SPRAM cannot hold at power-up, and which would
    hide a missing clear from the simulations."""
    for memory in re.findall(rf"attribute \\{BLANK} .*\n(?: *attribute .*\n)*.* \\(\S+)\n", module):
        identity = re.escape(rf'parameter \MEMID "\\{memory}"')
        module = re.sub(rf"cell \$meminit_v2 .*\n *{identity}\n(?:.*\n)*? *end\n", "", module)
    return module


def _with_initial_statements(text: str) -> str:
    """Give each power-up value an `initial` statement of its own, which every tool takes well."""
    # Yosys starts a module's `always @*` blocks with the declared value of a register that they all
    # read. In SystemVerilog that is no event, so they would stay at X. A non-blocking assignment is
    # an event in both languages, and comes after the blocks have begun to wait.
    text = re.sub(r"\\\$auto\$verilog_backend\S+ ", "power_up", text)
    text = text.replace("reg power_up = 0;", "reg power_up;\n  initial power_up <= 0;")
    # Verilator warns of a value in a declaration, and its older versions refuse the waiver.
    text = re.sub(r"(?m)^(  reg .*?(\S+ ?)) = (\S+;)$", r"\1;\n  initial \2 = \3", text)
    # Yosys reads a memory's contents far more slowly from one long block.
    block = r"  initial begin\n((?:    .*\] = .*\n)+)  end\n"
    return re.sub(block, lambda words: words[1].replace("    ", "  initial "), text)
