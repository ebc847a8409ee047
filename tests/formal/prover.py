"""Properties beside a component, and SymbiYosys to prove them."""

import os
import re
import subprocess
import sys
from pathlib import Path

from amaranth import Assert, Fragment, Module, Mux, ResetSignal, Signal, Value
from amaranth.back import rtlil
from amaranth.hdl import Assume, Cover

from mark1.boards.toolchain import warm_tools
from mark1.gateware.pipeline import delayed
from tests.hierarchy import Hierarchy

_SCRIPT = """\
[tasks]
proof
cover

[options]
proof: mode {mode}
proof: depth {depth}
cover: mode cover
cover: depth {cover_depth}
vcd off

[engines]
# Told that there are only bit vectors, z3 picks a solver that is many times faster.
smtbmc --nomem --unroll z3 -- --logic QF_BV

[script]
read_rtlil top.il
delete t:$meminit_v2
prep -flatten -top top
delete -port top/covering
proof: connect -nounset -set covering 1'0
cover: connect -nounset -set covering 1'1
cover: chformal -assert -remove
opt -fast -keepdc

[files]
top.il
"""


class Part:
    """A component under proof. `part["a_b"]` is signal b of its submodule a."""

    def __init__(self, component):
        self.ports, self.hierarchy = component, Hierarchy(component)

    def __getitem__(self, name):
        return self.hierarchy.signal(name)

    def is_in(self, machine, *states):
        state = self[f"{machine}fsm_state"]
        codes = {}
        for code in range(1 << len(state)):
            try:
                codes[state.decoder(code).rpartition("/")[0]] = code
            except KeyError:
                break
        return state.matches(*(codes[name] for name in states or codes))

    def peek(self, memory, address):
        """What a memory holds now."""
        [found] = (p.fragment for p in self.hierarchy.parts if "_".join(p.path) == memory)
        word = Signal(len(found._read_ports[0]._data))
        found.read_port(domain="comb", addr=address, data=word, en=1, transparent_for=())
        return word


class Proof:
    """Inputs that `m` does not drive are free in every cycle, and memories start with anything."""

    def __init__(self):
        self.m, self._free, self._covers = Module(), [], 0
        self._covering = Signal(name="covering")
        self._free.append(self._covering)
        self.hint(~ResetSignal())

    def add(self, component, without=()):
        """The submodules that it is `without` give way to outputs that are free."""
        part = Part(component)
        fragment, drivers = part.hierarchy.top.fragment, part.hierarchy.drivers
        fragment.subfragments = [sub for sub in fragment.subfragments if sub[1] not in without]
        self._free += [s for s, by in drivers.items() if by.path and by.path[0] in without]
        self.m.submodules += fragment
        self._free += part.hierarchy.inputs
        return part

    def free(self, shape=1):
        self._free.append(Signal(shape))
        return self._free[-1]

    def constant(self, shape):
        """Any value, but always the same."""
        value, chosen = Signal(shape), Signal(reset_less=True)
        held = Signal(len(Value.cast(value)), reset_less=True)
        self.m.d.comb += value.eq(Mux(chosen, held, self.free(len(held))))
        self.m.d.sync += [held.eq(value), chosen.eq(1)]
        return value

    def past(self, value, cycles=1):
        """Zero if there has been a reset since."""
        return delayed(self.m, Value.cast(value), cycles, "past", control=True)

    def count(self, event, bits):
        count = Signal(bits)
        self.m.d.sync += count.eq(count + event)
        return count

    def assume(self, claim, when=1):
        with self.m.If(when):
            self.m.d.comb += Assume(claim)

    def show(self, claim, when=1):
        with self.m.If(when):
            self.m.d.comb += Assert(claim, src_loc_at=1)

    def holds_its_item(self, valid, ready, payload):
        """The rule of every stream, as (claim, when)."""
        return valid & (Value.cast(payload) == self.past(payload)), self.past(valid & ~ready)

    def cover(self, event):
        """Something that must be able to happen, lest the assumptions rule out all of interest."""
        self.m.d.comb += Cover(event, src_loc_at=1)
        self._covers += 1

    def hint(self, claim):
        """Narrows the search for the covers. The proof ignores it."""
        self.assume(claim, when=self._covering)

    def by_induction(self, folder, *, depth, cover_depth):
        """For all time, and through any resets."""
        self._run(folder, mode="prove", depth=depth, cover_depth=cover_depth)

    def for_cycles(self, folder, depth):
        """For every run of that length from power-up."""
        self.assume(~ResetSignal())
        self._run(folder, mode="bmc", depth=depth, cover_depth=depth)

    def _run(self, folder, **options):
        assert self._covers
        fragment = Fragment.get(self.m, None)
        driven = {id(s) for st in fragment.statements["comb"] for s in st._lhs_signals()}
        ports = [signal for signal in self._free if len(signal) and id(signal) not in driven]
        (folder / "top.il").write_text(rtlil.convert(fragment, ports=ports))
        (folder / "top.sby").write_text(_SCRIPT.format(**options))

        warm_tools(print, ["yosys"])
        tools = ["--yosys", "yowasp-yosys", "--smtbmc", "yowasp-yosys-smtbmc"]
        tools += ["--witness", "yowasp-yosys-witness"]
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["yowasp-sby", *tools, "--sequential", "-j", "2", "top.sby"],
            cwd=folder,
            env={**os.environ, "PATH": path},
            capture_output=True,
            text=True,
        )
        report = "\n".join(re.findall(r".*(?:summary|ERROR|DONE|failed).*", done.stdout))
        assert done.returncode == 0, report + done.stderr
        assert done.stdout.count("DONE (PASS") == 2, report
        assert len(re.findall(r"Reached cover statement", done.stdout)) == self._covers, report
