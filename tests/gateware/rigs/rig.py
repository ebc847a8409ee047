"""Gateware under Verilator, with all its pins as streams, for checks that take milliseconds.

Each module beside this one has `wire(m)`, which gives its (inputs, outputs) by name, and `CHECKS`.
The same checks are ordinary tests, judge the mutants and are measured for coverage.
"""

import ctypes
import hashlib
import inspect
import os
import re
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from amaranth import Cat, Fragment, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mark1.gateware import to_verilog
from mark1.sim import verilated
from mark1.sim.verilated import LIBRARY, build_library
from mark1.spec import cached_folder

HARNESS = Path(__file__).with_name("harness.cpp")
_STREAMS, _PAYLOAD_BITS = 16, 64
_MOST_CYCLES = 3_000_000
"""No check takes as long, so this ends one whose gateware never stops talking."""


def pins(valid=1, ready=None, payload=0):
    """Any pins as a stream. An input without `ready` takes an item every cycle."""
    return SimpleNamespace(valid=valid, ready=ready, payload=payload)


class Top(wiring.Component):
    mutant: In(16)
    in_valid: In(_STREAMS)
    in_ready: Out(_STREAMS)
    in_payload: In(_STREAMS * _PAYLOAD_BITS)
    out_valid: Out(_STREAMS)
    out_ready: In(_STREAMS)
    out_payload: Out(_STREAMS * _PAYLOAD_BITS)

    def __init__(self, wire):
        super().__init__()
        m = Module()
        inputs, outputs = wire(m)
        self.inputs, self.outputs = list(inputs), list(outputs)
        for n, items in enumerate(inputs.values()):
            m.d.comb += [
                items.valid.eq(self.in_valid[n]),
                Cat(items.payload).eq(self.in_payload.word_select(n, _PAYLOAD_BITS)),
                self.in_ready[n].eq(1 if items.ready is None else items.ready),
            ]
        for n, items in enumerate(outputs.values()):
            payload = Value.cast(items.payload).as_unsigned()
            m.d.comb += self.out_valid[n].eq(items.valid)
            m.d.comb += self.out_payload.word_select(n, _PAYLOAD_BITS).eq(payload)
            if isinstance(items.ready, Signal):
                m.d.comb += items.ready.eq(self.out_ready[n])
        self.fragment = Fragment.get(m, None)

    def elaborate(self, platform):
        return self.fragment


class Build:
    """A rig's library. `top` may have been mutated."""

    def __init__(self, top, *, coverage=False):
        self.top, self.verilog = top, to_verilog(top, "rig")
        options = ["--coverage-line", "--coverage-toggle"] * coverage
        if coverage:
            # Verilator counts no toggles of a name that starts with an underscore. That leaves the
            # source's own signals, without Amaranth's unnamed nets and its aliases of fields.
            self.verilog = re.sub(r"\\(?!rig\.)(?=\$|port\$|\S*[.[])", r"\\_", self.verilog)

        def build(folder):
            (folder / "rig.v").write_text(self.verilog)
            harness = folder / "harness.cpp"
            harness.write_text(f"#undef VM_COVERAGE\n#define VM_COVERAGE {coverage:d}\n{source}")
            build_library(folder, ["rig.v"], "rig", harness, options=options, optimisation="-O1")

        source = HARNESS.read_text()
        recipe = [self.verilog, source, options, inspect.getsource(verilated)]
        key = hashlib.sha256(repr(recipe).encode()).hexdigest()[:24]
        self.library = ctypes.CDLL(str(cached_folder(f"simulations/rig-{key}", build) / LIBRARY))

    def call(self, name, *arguments):
        function = getattr(self.library, f"rig_{name}")
        function.restype = ctypes.c_uint64
        return function(*(a if isinstance(a, bytes) else ctypes.c_uint64(a) for a in arguments))

    def check(self, check, mutant=0, coverage_file=""):
        rig = Rig(self, mutant)
        try:
            check(rig)
            assert not rig.call("withdrawn"), "an output stream withdrew or changed an item"
        finally:
            rig.call("close", os.fsencode(coverage_file))


@cache
def plain_build(module):
    return Build(Top(module.wire))


class Rig:
    def __init__(self, build, mutant):
        self._build, self._inputs, self._outputs = build, build.top.inputs, build.top.outputs
        self._pointer = build.call("open", len(self._inputs), len(self._outputs), mutant)

    def call(self, name, *arguments):
        return self._build.call(name, self._pointer, *arguments)

    @property
    def cycles(self):
        return self.call("cycles")

    def reset(self):
        """For one cycle. It empties the queues too."""
        self.call("reset")

    def stall(self, percent, *streams):
        for stream in streams:
            is_output = stream in self._outputs
            index = (self._outputs if is_output else self._inputs).index(stream)
            self.call("stall", is_output, index, percent)

    def send(self, stream, items):
        items = np.array(items, np.uint64).ravel()
        self.call("send", self._inputs.index(stream), items.ctypes.data, len(items))

    def send_packets(self, stream, packets, bits=8):
        """Each item with `last` in the bit above it."""
        for packet in packets:
            items = np.array(list(packet), np.int64) % (1 << bits)
            items[-1] |= 1 << bits
            self.send(stream, items)

    def wait(self, cycles):
        self.call("run", cycles, cycles, 0, 1 << 62)

    def collect(self, stream, most=1 << 62, quiet=0):
        """What a stream has given once it has `most` items, or all has been `quiet` so long."""
        index = self._outputs.index(stream)
        held = self.call("run", max(0, _MOST_CYCLES - self.cycles), quiet, index, most)
        assert self.cycles < _MOST_CYCLES, "the gateware never comes to rest"
        items = np.empty(min(held, most), np.uint64)
        self.call("take", index, items.ctypes.data, len(items))
        return items

    def receive(self, stream, count):
        items = self.collect(stream, count, quiet=20_000)
        assert len(items) == count, f"{stream} stopped after {len(items)} of {count} items"
        return items
