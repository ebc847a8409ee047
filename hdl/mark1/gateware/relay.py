"""Between stages 3 and 5: let several scanners take turns at the A-unit array."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Layout

from .pipeline import register, select
from .scanner import view_layout


class Relay(wiring.Component):
    """Passes on a strip's views from each scanner in turn, with no cycle between strips.

    A scanner needs a window's height of rows before its first view. It loads them while it waits
    for its turn, so the stencils are kept busy without being built once for each strip.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        views = stream.Signature(view_layout(layout))
        super().__init__({"scanners": In(views).array(layout.strips), "views": Out(views)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        cell_rows = self._layout.design.cells[0]
        turn = Signal(range(len(self.scanners)))
        cell_row = Signal(range(cell_rows))
        shape = self.views.payload.shape()
        offered = shape(select(turn, [scanner.payload.as_value() for scanner in self.scanners]))
        valid = select(turn, [scanner.valid for scanner in self.scanners])

        view = register(shape, "view")
        free = ~self.views.valid | self.views.ready
        m.d.comb += [
            self.views.payload.eq(view),
            Cat(scanner.ready for scanner in self.scanners).eq(free << turn),
        ]
        with m.If(free):
            m.d.sync += [self.views.valid.eq(valid), view.eq(offered)]
        with m.If(free & valid & offered.place.closes):
            m.d.sync += cell_row.eq(cell_row + 1)
            with m.If(cell_row == cell_rows - 1):
                wraps = offered.place.last | (turn == len(self.scanners) - 1)
                m.d.sync += [cell_row.eq(0), turn.eq(Mux(wraps, 0, turn + 1))]
        return m
