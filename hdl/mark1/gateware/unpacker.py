"""Stage 1: a sample's bytes become its header and the rows of its picture."""

from math import gcd
from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design, Layout
from mark1.spec.layout import HEADER_DEPTH
from mark1.spec.packets import header_bytes

from .fifo import CommitFifo
from .pipeline import delayed, register, select
from .ports import header_layout
from .skid import Skid


def row_layout(design: Design) -> data.StructLayout:
    return data.StructLayout(
        {"s_units": design.retina[1] * design.s_bits, "index": range(design.retina[0]), "last": 1}
    )


class Unpacker(wiring.Component):
    """Takes a beat or gives a row each cycle. If a beat is more than a byte, it can do both.

    A header comes out only once its picture is whole, so that the stages that wait for a header
    never wait for the sender. `busy` lasts from a sample's first beat until its header is taken.
    """

    def __init__(self, layout: Layout) -> None:
        self._design, self._beat_bytes = layout.design, layout.geometry.sample_bytes
        super().__init__(
            {
                "samples": In(stream.Signature(8 * self._beat_bytes)),
                "rows": Out(stream.Signature(row_layout(layout.design))),
                "headers": Out(stream.Signature(header_layout(layout.design))),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, row = self._design, self.rows.payload
        m.submodules.headers = headers = CommitFifo(header_layout(design), HEADER_DEPTH)
        wiring.connect(m, headers.o, wiring.flipped(self.headers))
        # The port's `ready` is a register, because whatever feeds the core may lie far from it.
        m.submodules.skid = skid = Skid(len(self.samples.payload))
        wiring.connect(m, wiring.flipped(self.samples), skid.i)
        samples = skid.o

        # Beats shift in at the top of `bits`. The header's last beat brings the picture's first
        # `early_bits`. A grain is the most bits that divide those, a beat and a row. `spare` is the
        # number of grains held, minus those of one row. Once it is not negative, a whole row lies
        # `spare` grains below the top.
        row_bits, beat_bits = len(row.s_units), len(samples.payload)
        header_beats = -(-header_bytes(design) // self._beat_bytes)
        early_bits = header_beats * beat_bits - 8 * header_bytes(design)
        grain = gcd(row_bits, beat_bits, early_bits)
        row_grains, beat_grains = row_bits // grain, beat_bits // grain
        bits = register(row_bits + beat_bits - grain, "bits")
        spare = Signal(range(-row_grains, beat_grains), init=early_bits // grain - row_grains)
        in_picture = Signal()
        whole = ~spare[-1] & (in_picture | (spare.init < 0))
        alignments = [bits[beat_bits - grain * (n + 1) :][:row_bits] for n in range(beat_grains)]
        index = Signal(range(design.retina[0]))
        m.d.comb += [
            row.index.eq(index),
            row.s_units.eq(select(spare[: (beat_grains - 1).bit_length()], alignments)),
            row.last.eq(index == design.retina[0] - 1),
            self.rows.valid.eq(whole),
        ]
        with m.If(samples.valid & samples.ready):
            m.d.sync += bits.eq(Cat(bits, samples.payload)[beat_bits:])

        earlier_beats = register(beat_bits * (header_beats - 1), "earlier_beats")
        header_count = Signal(range(header_beats))
        header = Cat(earlier_beats, samples.payload)
        receiving = in_picture | (header_count != 0) | samples.valid
        committing = delayed(m, headers.commit, 1, "committing", control=True)
        m.d.comb += [
            headers.i.payload.eq(header),
            self.busy.eq(receiving | committing | self.headers.valid),
        ]
        with m.If(~in_picture):
            m.d.comb += samples.ready.eq(headers.i.ready)
            with m.If(samples.valid & headers.i.ready):
                m.d.sync += earlier_beats.eq(header[beat_bits:])
                with m.If(header_count == header_beats - 1):
                    m.d.comb += headers.i.valid.eq(1)
                    m.d.sync += [in_picture.eq(1), header_count.eq(0)]
                with m.Else():
                    m.d.sync += header_count.eq(header_count + 1)
        with m.Elif(~whole):
            m.d.comb += samples.ready.eq(1)
            with m.If(samples.valid):
                m.d.sync += spare.eq(spare + beat_grains)
        with m.Elif(self.rows.ready):
            m.d.sync += [spare.eq(spare - row_grains), index.eq(index + 1)]
            with m.If(row.last):
                m.d.comb += headers.commit.eq(1)
                m.d.sync += [in_picture.eq(0), spare.eq(spare.init), index.eq(0)]
            if self._beat_bytes > 1:
                with m.Elif((row_grains >= beat_grains) | (spare < row_grains)):
                    m.d.comb += samples.ready.eq(1)
                    with m.If(samples.valid):
                        m.d.sync += spare.eq(spare + (beat_grains - row_grains))
        return m
