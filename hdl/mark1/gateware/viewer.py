"""Stages 2 and 3, joined: from the rows of a picture to the views of its windows."""

from typing import Any

from amaranth import Cat, Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Layout

from .relay import Relay
from .retina import Retina
from .scanner import Scanner, view_layout
from .unpacker import row_layout


class Viewer(wiring.Component):
    """A retina and a scanner for each of the strips that are scanned side by side."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        super().__init__(
            {
                "rows": In(stream.Signature(row_layout(layout.design))),
                "views": Out(stream.Signature(view_layout(layout))),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        layout, retinas, scanners = self._layout, [], []
        for first in range(layout.strips):
            m.submodules[f"retina_{first}"] = retina = Retina(layout, first)
            m.submodules[f"scanner_{first}"] = scanner = Scanner(layout)
            wiring.connect(m, retina.strips, scanner.strips)
            retinas.append(retina)
            scanners.append(scanner)

        # Every retina takes a row in the same cycle.
        m.d.comb += self.rows.ready.eq(Cat(retina.rows.ready for retina in retinas).all())
        for retina in retinas:
            m.d.comb += [
                retina.rows.payload.eq(self.rows.payload),
                retina.rows.valid.eq(self.rows.valid & self.rows.ready),
            ]

        views = scanners[0].views
        if layout.strips > 1:
            m.submodules.relay = relay = Relay(layout)
            for scanner, port in zip(scanners, relay.scanners, strict=True):
                wiring.connect(m, scanner.views, port)
            views = relay.views
        wiring.connect(m, views, wiring.flipped(self.views))
        return m
