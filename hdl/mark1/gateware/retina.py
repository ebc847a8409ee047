"""Stage 2: hold pictures, and read one out strip by strip while the next arrives."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from mark1.spec import Layout

from .fifo import unread
from .pipeline import interleaved, ram, register, select
from .unpacker import row_layout


def place_layout(layout: Layout) -> data.StructLayout:
    """The cell that a position is in, and whether it is the cell's, or the picture's, last."""
    return data.StructLayout({"cell": range(layout.design.cell_count), "closes": 1, "last": 1})


def strip_row_layout(layout: Layout) -> data.StructLayout:
    """One row of a strip. `sweep` says that it completes a row of window positions, and `narrow`
    that this cell has one position fewer across than the widest."""
    return data.StructLayout(
        {
            "s_units": layout.band_width * layout.design.s_bits,
            "sweep": 1,
            "narrow": 1,
            "place": place_layout(layout),
        }
    )


class Retina(wiring.Component):
    """A strip is the part of the retina under one column of cells. One row of it a cycle.

    Of the strips that are scanned side by side, this retina reads out those from the `first`.
    """

    def __init__(self, layout: Layout, first: int = 0) -> None:
        self._layout = layout
        self._columns = range(first, layout.design.cells[1], layout.strips)
        super().__init__(
            {
                "rows": In(stream.Signature(row_layout(layout.design))),
                "strips": Out(stream.Signature(strip_row_layout(layout))),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        layout, design = self._layout, self._layout.design
        incoming, strip = self.rows.payload, self.strips.payload
        held = layout.retina_pictures
        m.submodules.pictures = pictures = ram(len(incoming.s_units), held << len(incoming.index))
        write_port = pictures.write_port()
        read_port = pictures.read_port()

        # These count pictures. A count's low bits select the part of the memory that is in use.
        written = Signal(exact_log2(held) + 1)
        read = Signal(exact_log2(held) + 1)
        m.d.comb += [
            self.rows.ready.eq(written != read ^ held),
            write_port.addr.eq(Cat(incoming.index, written[:-1])),
            write_port.data.eq(incoming.s_units),
            write_port.en.eq(self.rows.valid & self.rows.ready),
        ]
        with m.If(write_port.en & incoming.last):
            m.d.sync += written.eq(written + 1)

        cell_rows, cell_columns = design.cells
        heights = [len(span) for span in design.cell_spans(0)]
        widths = [len(span) for span in design.cell_spans(1)]
        tall_cells, wide_cells = heights.count(heights[0]), widths.count(widths[0])
        row = Signal(len(incoming.index))
        cell_row = Signal(range(cell_rows))
        columns = self._columns
        nth = Signal(range(len(columns)))
        cell_column = nth
        if layout.strips > 1:
            cell_column = select(nth, [Const(column, range(cell_columns)) for column in columns])
        until_sweep = Signal(
            range(max(design.window[0], design.stride[0])), init=design.window[0] - 1
        )
        sweeps_left = Signal(range(heights[0]), init=heights[0] - 1)
        sweep = until_sweep == 0
        closes = sweep & (sweeps_left == 0)
        ends_strip = Signal(init=layout.scanned_rows == 1)
        last = ends_strip & (nth == len(columns) - 1)

        fetched = register(data.StructLayout({**strip.shape().members, "s_units": 0}), "fetched")
        fetched_nth = register(len(nth), "fetched_nth")
        advance = ~self.strips.valid | self.strips.ready
        reading = Signal()
        stocked = unread(m, read, reading & last, written)
        m.d.comb += reading.eq(advance & stocked)
        m.d.comb += [read_port.addr.eq(Cat(row, read[:-1])), read_port.en.eq(advance)]
        with m.If(advance):
            m.d.sync += [
                self.strips.valid.eq(stocked),
                fetched_nth.eq(nth),
                fetched.sweep.eq(sweep),
                fetched.narrow.eq(cell_column >= wide_cells),
                fetched.place.cell.eq(interleaved(cell_row, cell_columns, cell_column)),
                fetched.place.closes.eq(closes),
                fetched.place.last.eq(last & (cell_columns - 1 in columns)),
            ]
        with m.If(reading):
            m.d.sync += [row.eq(row + 1), ends_strip.eq(row == layout.scanned_rows - 2)]
            m.d.sync += until_sweep.eq(Mux(sweep, design.stride[0] - 1, until_sweep - 1))
            with m.If(closes):
                next_is_tall = cell_row < tall_cells - 1
                m.d.sync += cell_row.eq(cell_row + 1)
                m.d.sync += sweeps_left.eq(Mux(next_is_tall, heights[0] - 1, heights[-1] - 1))
            with m.Elif(sweep):
                m.d.sync += sweeps_left.eq(sweeps_left - 1)
            with m.If(ends_strip):
                counters = row, ends_strip, cell_row, until_sweep, sweeps_left
                m.d.sync += [counter.eq(counter.init) for counter in counters]
                m.d.sync += nth.eq(nth + 1)
            with m.If(last):
                m.d.sync += [nth.eq(0), read.eq(read + 1)]

        # A strip may reach past the retina's edge. Only masked positions see that padding.
        padded = Cat(read_port.data, Const(0, len(strip.s_units)))
        starts = [design.cell_spans(1)[n].start * design.stride[1] * design.s_bits for n in columns]
        s_units = select(fetched_nth, [padded[at:][: len(strip.s_units)] for at in starts])
        m.d.comb += strip.eq(Cat(s_units, fetched))
        return m
