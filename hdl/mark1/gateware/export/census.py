"""How much of each kind of logic a component describes, read from its netlist without synthesis."""

import re
from collections import Counter
from typing import Any, NamedTuple

from amaranth.back import rtlil

_ADDERS = ("add", "sub", "neg", "lt", "le", "gt", "ge")
_SHIFTERS = ("shl", "shr", "sshr", "shift")
_CONSTANT = re.compile(r"\d+'([01]+)")


class Storage(NamedTuple):
    width: int
    depth: int
    read_only: bool


class Census(NamedTuple):
    sizes: Counter[str]
    """Bits of each kind of logic."""
    memories: list[Storage]


def take_census(component: Any) -> Census:
    census = Census(Counter(), [])
    for module in re.split(r"(?m)^module ", rtlil.convert(component, emit_src=False)):
        written = re.findall(r"cell \$memwr_v2 .*\n *parameter \\MEMID (.*)", module)
        for kind, body in re.findall(r"(?ms)^  cell \$(\w+) (.*?)^  end$", module):
            cell = dict(re.findall(r"(?m)^ +(?:parameter|connect) \\(\w+) (.*)$", body))
            if kind != "meminit_v2":
                census.sizes.update(_logic(kind, cell))
            else:
                census.memories.append(_storage(cell, read_only=cell["MEMID"] not in written))
        # A case that gives a constant is an entry of a table, and any other is a multiplexer's.
        for top, low, source in re.findall(r"(?m)^ {6,}assign \S+ \[(\d+):?(\d*)\] (.*)$", module):
            kind = "lookup bits" if _CONSTANT.fullmatch(source) else "choice bits"
            census.sizes[kind] += int(top) - int(low or top) + 1
    return census


def _logic(kind: str, cell: dict[str, str]) -> dict[str, int]:
    a, b = (int(cell.get(f"{port}_WIDTH", 0)) for port in "AB")
    if kind == "dff":
        return {"register bits": int(cell["WIDTH"])}
    if kind == "mux":
        return {"choice bits": int(cell["WIDTH"])}
    if kind in _ADDERS:
        return {"sum bits": max(a, b)}
    if kind in _SHIFTERS:
        return {"choice bits": int(cell["Y_WIDTH"]) * b}
    if kind == "mul" and not _CONSTANT.fullmatch(cell["A"]):
        # A product with a constant takes an adder between each two of its runs of ones.
        constant = _CONSTANT.fullmatch(cell["B"])
        adders = len(re.findall("1+", constant[1])) - 1 if constant else b
        return {"multiplier bits": a * max(0, adders)}
    return {}


def _storage(contents: dict[str, str], *, read_only: bool) -> Storage:
    width, depth = int(contents["WIDTH"]), int(contents["WORDS"])
    if read_only:
        # Synthesis drops the bits that are the same in every word.
        bits = contents["DATA"].partition("'")[2]
        width = sum(len(set(bits[at::width])) > 1 for at in range(width))
    return Storage(width, depth, read_only)
