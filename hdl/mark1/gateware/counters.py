"""Stage 5 of a design that counts: how often each stencil held in a cell, and if that is enough."""

from collections.abc import Sequence
from operator import add

from amaranth import Cat, Module, Mux, Value
from amaranth.lib.memory import Memory

from mark1.spec import Layout

from .pipeline import interleaved, less, register, registered, tree

VERDICT_DELAY = 1
"""Cycles from a chunk's tallies to its A-values."""


def tallies(m: Module, layout: Layout, restart: Value, lanes: Sequence[Value]) -> Value:
    """For each stencil, the positions at which it held since `restart`, in any of the lanes."""
    counters = []
    for stencil in range(len(layout.design.stencils)):
        counter = register(layout.pool_bits, f"tally_{stencil}")
        held = tree(add, [lane[stencil] for lane in lanes])
        # Choosing after the sum, not before it, keeps a bit within one logic cell.
        m.d.sync += counter.eq(Mux(restart, held, counter + held))
        counters.append(counter)
    return Cat(counters)


def verdicts(m: Module, layout: Layout, bank: int, cell: Value, index: Value, held: Value) -> Value:
    """The A-values of a cell's `index`-th chunk, whose tallies are `held` in the next cycle.

    One row of comparators serves every cell, and a ROM gives it each A-unit's count.
    """
    bits, rows = layout.count_bits, layout.count_rows(bank)
    words = [sum(count - 1 << bits * at for at, count in enumerate(row)) for row in rows]
    rom = Memory(shape=bits * len(rows[0]), depth=max(2, len(words)), init=words)
    m.submodules[f"counts_{bank}"] = rom
    port = rom.read_port()
    shared = len(rows) == layout.cell_chunks
    m.d.comb += port.addr.eq(index if shared else interleaved(cell, layout.cell_chunks, index))
    fire = Cat(
        less(port.data.word_select(at, bits), held.word_select(at, layout.pool_bits))
        for at in range(len(rows[0]))
    )
    return registered(m, fire, f"verdicts_{bank}")
