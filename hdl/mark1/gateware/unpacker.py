"""Stage 1: a sample's bytes become its header and the rows of its picture."""

from math import gcd
from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.layout import HEADER_DEPTH
from mark1.spec.packets import header_bytes

from .fifo import CommitFifo
from .pipeline import delayed, register, select
from .ports import header_layout


def row_layout(design: Design) -> data.StructLayout:
    return data.StructLayout(
        {"s_units": design.retina[1] * design.s_bits, "index": range(design.retina[0]), "last": 1}
    )


class Unpacker(wiring.Component):
    """Takes a byte or gives a row each cycle.

    A header comes out only once its picture is whole, so that the stages that wait for a header
    never wait for the sender. `busy` lasts from a sample's first byte until its header is taken.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        super().__init__(
            {
                "samples": In(stream.Signature(8)),
                "rows": Out(stream.Signature(row_layout(design))),
                "headers": Out(stream.Signature(header_layout(design))),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, samples, row = self._design, self.samples, self.rows.payload
        m.submodules.headers = headers = CommitFifo(header_layout(design), HEADER_DEPTH)
        wiring.connect(m, headers.o, wiring.flipped(self.headers))

        # Bytes shift in at the top of `bits`. A grain is the most bits that divide both a byte and
        # a row. `spare` is the number of grains held, minus those of one row. Once it is not
        # negative, a whole row lies `spare` grains below the top.
        row_bits = len(row.s_units)
        grain = gcd(row_bits, 8)
        row_grains, byte_grains = row_bits // grain, 8 // grain
        bits = register(row_bits + 8 - grain, "bits")
        spare = Signal(range(-row_grains, byte_grains), init=-row_grains)
        whole = ~spare[-1]
        alignments = [bits[8 - grain - grain * n :][:row_bits] for n in range(byte_grains)]
        index = Signal(range(design.retina[0]))
        m.d.comb += [
            row.index.eq(index),
            row.s_units.eq(select(spare[: (byte_grains - 1).bit_length()], alignments)),
            row.last.eq(index == design.retina[0] - 1),
            self.rows.valid.eq(whole),
        ]

        earlier_bytes = register(8 * (header_bytes(design) - 1), "earlier_bytes")
        header_count = Signal(range(header_bytes(design)))
        in_picture = Signal()
        receiving = in_picture | (header_count != 0) | (samples.valid & samples.ready)
        committing = delayed(m, headers.commit, 1, "committing", control=True)
        m.d.comb += [
            headers.i.payload.eq(Cat(earlier_bytes, samples.payload)),
            self.busy.eq(receiving | committing | self.headers.valid),
        ]
        with m.If(~in_picture):
            m.d.comb += samples.ready.eq(headers.i.ready)
            with m.If(samples.valid & headers.i.ready):
                m.d.sync += earlier_bytes.eq(headers.i.payload.as_value()[8:])
                with m.If(header_count == header_bytes(design) - 1):
                    m.d.comb += headers.i.valid.eq(1)
                    m.d.sync += [in_picture.eq(1), header_count.eq(0)]
                with m.Else():
                    m.d.sync += header_count.eq(header_count + 1)
        with m.Elif(~whole):
            m.d.comb += samples.ready.eq(1)
            with m.If(samples.valid):
                m.d.sync += [bits.eq(Cat(bits, samples.payload)[8:]), spare.eq(spare + byte_grains)]
        with m.Elif(self.rows.ready):
            m.d.sync += [spare.eq(spare - row_grains), index.eq(index + 1)]
            with m.If(row.last):
                m.d.comb += headers.commit.eq(1)
                m.d.sync += [in_picture.eq(0), spare.eq(spare.init), index.eq(0)]
        return m
