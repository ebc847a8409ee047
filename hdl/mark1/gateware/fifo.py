"""A FIFO whose writer can take back what it has not yet committed."""

from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from .pipeline import ram


class CommitFifo(wiring.Component):
    """Items reach `o` only after `commit`; `discard` drops those written since the last one.

    Neither may coincide with a write. One item a cycle; `depth` is a power of two.
    """

    def __init__(self, shape: Any, depth: int) -> None:
        self._shape, self._depth = shape, depth
        super().__init__(
            {
                "i": In(stream.Signature(shape)),
                "commit": In(1),
                "discard": In(1),
                "o": Out(stream.Signature(shape)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.items = items = ram(self._shape, self._depth)
        write_port = items.write_port()
        read_port = items.read_port()
        bits = exact_log2(self._depth)
        written = Signal(bits)
        committed = Signal(bits)
        read = Signal(bits)

        # `ready` is a register, so it falls while there is still room for one more write.
        used = (written - read)[:bits]
        m.d.sync += self.i.ready.eq(~used[2:].all())
        m.d.comb += [
            write_port.addr.eq(written),
            write_port.data.eq(self.i.payload),
            write_port.en.eq(self.i.valid & self.i.ready),
        ]
        with m.If(self.discard):
            m.d.sync += written.eq(committed)
        with m.Elif(write_port.en):
            m.d.sync += written.eq(written + 1)
        with m.If(self.commit):
            m.d.sync += committed.eq(written)

        read_out(m, read_port, read, read != committed, self.o)
        return m


def unread(m: Module, pointer: Signal, reading: Value, limit: Value) -> Signal:
    """Whether `pointer` is short of where `limit` was a cycle ago. `reading` moves it on by one.

    Both of its next values are compared a cycle early, which takes the comparison off slow paths.
    """
    short = Signal(name="unread")
    m.d.sync += short.eq(Mux(reading, (pointer + 1)[: len(pointer)] != limit, pointer != limit))
    return short


def read_out(m: Module, port: Any, pointer: Signal, available: Value, items: Any) -> None:
    """Stream a memory's items from `pointer` on, while `available`, straight from `port`."""
    free = ~items.valid | items.ready
    m.d.comb += [port.addr.eq(pointer), port.en.eq(free), items.payload.eq(port.data)]
    with m.If(free):
        m.d.sync += items.valid.eq(available)
        with m.If(available):
            m.d.sync += pointer.eq(pointer + 1)
