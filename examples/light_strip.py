"""A sensor of your own: four light barriers in a row, which learn the gestures of a hand.

    python light_strip.py
    mark1 flash --board icebreaker --design gestures.toml --sensor light_strip:LightStrip

The first line writes the design. The board starts blank, and is taught by its buttons.
"""

from pathlib import Path

from amaranth import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.fifo import SyncFIFOBuffered
from amaranth.lib.wiring import In, Out

from mark1.spec import Design, RandomWiring, Training, design_to_toml

GESTURES = Design(
    name="gestures",
    retina=(32, 8),
    window=(8, 8),
    cells=(2, 1),
    wiring=RandomWiring(stencils=96, excitatory=2, inhibitory=1, threshold=2),
    r_units=4,
    training=Training(margin=100),
)
"""A row is a moment, and a byte: a bit for each barrier, and then one for each that is clear."""
ROWS_A_SECOND = 32


class LightStrip(wiring.Component):
    """Records for a second from when any barrier is broken, and then offers that picture."""

    broken: In(4)
    pictures: Out(stream.Signature(8))

    def __init__(self, design, clock_hz):
        self._rows, self._row_cycles = design.retina[0], round(clock_hz / ROWS_A_SECOND)
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        m.submodules += FFSynchronizer(self.broken, broken := Signal(4))
        m.submodules.rows = rows = SyncFIFOBuffered(width=8, depth=self._rows)
        wait = Signal(range(self._row_cycles))
        m.d.comb += [rows.w_data.eq(broken | ~broken << 4), self.pictures.payload.eq(rows.r_data)]
        with m.FSM():
            with m.State("Watch"), m.If(broken.any()):
                m.next = "Record"
            with m.State("Record"):
                m.d.sync += wait.eq(wait - 1)
                with m.If(rows.level == self._rows):
                    m.next = "Offer"
                with m.Elif(wait == 0):
                    m.d.sync += wait.eq(self._row_cycles - 1)
                    m.d.comb += rows.w_en.eq(1)
            with m.State("Offer"):
                m.d.comb += [self.pictures.valid.eq(rows.r_rdy), rows.r_en.eq(self.pictures.ready)]
                with m.If((rows.level == 0) & (broken == 0)):
                    m.d.sync += wait.eq(0)
                    m.next = "Watch"
        return m


if __name__ == "__main__":
    Path("gestures.toml").write_text(design_to_toml(GESTURES), encoding="utf-8")
