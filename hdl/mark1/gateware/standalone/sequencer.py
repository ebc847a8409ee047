"""An accumulator machine of eight instructions, with its program and its data in one memory.

As state machines, the jobs of `program.py` and a link would not fit an iCE40UP5K beside a core.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec.standalone import MEMORY_WORDS, WORD_BITS

from ..pipeline import ram, register, registered

ADDRESS_BITS = MEMORY_WORDS.bit_length()
"""Addresses with the top bit set are not in the memory."""


class Op(IntEnum):
    LOAD = 0
    ADD = 1
    AND = 2
    XOR = 3
    STORE = 4
    CALL = 5
    """Stores the return address at its address, and goes on from the word after."""
    JUMP = 6
    JUMP_IF_ZERO = 7


INSTRUCTION = data.StructLayout({"address": ADDRESS_BITS, "indirect": 1, "op": 3})

OUTSIDE = wiring.Signature(
    {
        "valid": Out(1),
        "write": Out(1),
        "address": Out(ADDRESS_BITS),
        "accumulator": Out(WORD_BITS),
        "ready": In(1),
        "read_data": In(WORD_BITS),
    }
)
"""An access outside the memory, which lasts until `ready`. The rest is steady from a cycle before
`valid`."""


class Sequencer(wiring.Component):
    """Runs `words` from address 0. An instruction takes 3 or 4 cycles, and 2 more if indirect."""

    outside: Out(OUTSIDE)

    def __init__(self, words: Sequence[int]) -> None:
        self._words = words
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.memory = memory = ram(WORD_BITS, MEMORY_WORDS, init=self._words)
        read_port, write_port, outside = memory.read_port(), memory.write_port(), self.outside
        counter = Signal(range(MEMORY_WORDS))
        instruction = register(INSTRUCTION, "instruction")
        op, address = instruction.op, instruction.address
        accumulator, operand = register(WORD_BITS, "accumulator"), register(WORD_BITS, "operand")
        is_zero = registered(m, accumulator == 0, "is_zero")
        computing, storing, fetching = Signal(), Signal(), Signal()
        m.d.sync += [computing.eq(0), storing.eq(0)]
        m.d.sync += operand.eq(Mux(outside.valid, outside.read_data, read_port.data))
        m.d.comb += [
            read_port.addr.eq(Mux(fetching, counter, address)),
            write_port.addr.eq(address),
            write_port.data.eq(Mux(op[0], counter, accumulator)),
            write_port.en.eq(storing),
            outside.address.eq(address),
            outside.write.eq(op[2]),
            outside.accumulator.eq(accumulator),
        ]
        with m.If(computing):
            logic = Mux(op[1], Mux(op[0], accumulator ^ operand, accumulator & operand), operand)
            m.d.sync += accumulator.eq(Mux(op[:2] == Op.ADD, accumulator + operand, logic))

        with m.FSM():
            with m.State("Fetch"):
                m.d.comb += fetching.eq(1)
                m.d.sync += counter.eq(counter + 1)
                m.next = "Decode"
            with m.State("Decode"):
                m.d.sync += instruction.eq(read_port.data)
                m.next = "Act"
            with m.State("Act"):
                m.next = "Fetch"
                with m.If(instruction.indirect):
                    m.next = "Follow"
                with m.Elif(address[-1]):
                    m.d.sync += outside.valid.eq(1)
                    m.next = "Wait"
                with m.Elif(~op[2]):
                    m.next = "Take"
                with m.Elif(~op[1]):
                    m.d.sync += storing.eq(1)
                    with m.If(op == Op.CALL):
                        m.next = "Enter"
                with m.Elif((op == Op.JUMP) | is_zero):
                    m.d.sync += counter.eq(address)
            with m.State("Follow"):
                m.d.sync += [address.eq(read_port.data), instruction.indirect.eq(0)]
                m.next = "Act"
            with m.State("Take"):
                m.d.sync += computing.eq(1)
                m.next = "Fetch"
            with m.State("Wait"), m.If(outside.ready):
                m.d.sync += [outside.valid.eq(0), computing.eq(~outside.write)]
                m.next = "Fetch"
            with m.State("Enter"):
                m.d.sync += counter.eq(address)
                m.next = "Pass the return address"
            with m.State("Pass the return address"):
                m.d.sync += counter.eq(counter + 1)
                m.next = "Fetch"
        return m
