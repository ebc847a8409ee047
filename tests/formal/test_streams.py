"""No stream loses, repeats or changes an item under stalls."""

from dataclasses import replace

import pytest
from amaranth import Array, Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mark1.gateware.export.axi_lite import OKAY, AxiLite
from mark1.gateware.export.packet_filter import PacketFilter
from mark1.gateware.export.wishbone import Wishbone
from mark1.gateware.fifo import CommitFifo
from mark1.gateware.link.cobs import CobsDecoder, CobsEncoder
from mark1.gateware.lister import UnitLister
from mark1.gateware.skid import Skid
from mark1.gateware.unpacker import Unpacker
from mark1.gateware.viewer import Viewer
from mark1.gateware.widener import Widener
from mark1.spec import Design, Geometry, Layout, Stencil, Tap
from tests.formal.prover import Proof

pytestmark = pytest.mark.slow

SMALL = Design(retina=(2, 3), window=(1, 2), stencils=(Stencil((Tap(0, 0, 1),), 1),) * 8, r_units=2)
LAYOUT = Layout(SMALL, Geometry())
WIDE = Layout(replace(SMALL, cells=(1, 2)), Geometry(strips=2, sample_bytes=2))
THREE_STAGES = Layout(replace(SMALL, stencils=SMALL.stencils * 4), Geometry())


def test_the_fifo_gives_each_committed_item_once_in_order(tmp_path):
    p, depth = Proof(), 8
    fifo = p.add(CommitFifo(2, depth))
    m, i, o = p.m, fifo.ports.i, fifo.ports.o
    commit, discard, writing = fifo.ports.commit, fifo.ports.discard, i.valid & i.ready
    p.assume(commit + discard + writing <= 1)

    # Items are numbered modulo twice the depth. Follow any one of them.
    written, committed, taken = Signal(4), Signal(4), p.count(o.valid & o.ready, 4)
    number, item = p.constant(4), Signal(2)
    m.d.sync += written.eq(Mux(discard, committed, written + writing))
    with m.If(commit):
        m.d.sync += committed.eq(written)
    with m.If(writing & (written == number)):
        m.d.sync += item.eq(i.payload)

    p.show(taken != committed, when=o.valid)
    p.show(o.payload == item, when=o.valid & (taken == number))
    p.show(o.valid, when=p.past((committed - taken)[:4] > (o.valid & o.ready)))
    p.show(*p.holds_its_item(o.valid, o.ready, o.payload))

    # What induction needs to know of the inside.
    fetched = (taken + o.valid)[:4]
    stored = (written - fetched)[:4]
    p.show(
        Cat(fifo["written"], fifo["committed"], fifo["read"])
        == Cat(written[:3], committed[:3], fetched[:3])
    )
    p.show(((committed - fetched)[:4] <= stored) & (stored + i.ready <= depth - 3))
    p.show(fifo.peek("items", number[:3]) == item, when=(number - fetched)[:4] < stored)

    p.cover(
        o.valid & o.ready & p.past(~i.ready & ~o.ready & o.valid) & (item == 3) & (taken == number)
    )
    p.cover(discard & (written != committed) & o.valid)
    p.by_induction(tmp_path, depth=3, cover_depth=12)


def test_axi_lite_answers_each_request_once_with_what_the_bus_gave(tmp_path):
    p = Proof()
    lite = p.add(AxiLite(6))
    m, axi, bus = p.m, lite.ports.port, lite.ports.bus
    p.assume(*p.holds_its_item(axi.awvalid, axi.awready, axi.awaddr))
    p.assume(*p.holds_its_item(axi.wvalid, axi.wready, Cat(axi.wdata, axi.wstrb)))
    p.assume(*p.holds_its_item(axi.arvalid, axi.arready, axi.araddr))

    owed, accessed, writing, whole = Signal(), Signal(), Signal(), Signal()
    address, word, refused = Signal(6), Signal(32), Signal()
    with m.If(axi.awready):
        m.d.sync += Cat(owed, accessed, writing, whole).eq(Cat(1, 0, 1, axi.wstrb.all()))
        m.d.sync += [address.eq(axi.awaddr[2:]), word.eq(axi.wdata)]
    with m.If(axi.arready):
        m.d.sync += [Cat(owed, accessed, writing, whole).eq(0b1001), address.eq(axi.araddr[2:])]
    with m.If(bus.valid & bus.ready):
        m.d.sync += [accessed.eq(1), word.eq(Mux(writing, word, bus.read_data))]
        m.d.sync += refused.eq(bus.refused)
    with m.If(axi.bvalid & axi.bready | axi.rvalid & axi.rready):
        m.d.sync += owed.eq(0)

    p.show(axi.awvalid & axi.wvalid & axi.wready & ~owed, when=axi.awready)
    p.show(axi.arvalid & ~owed, when=axi.arready)
    p.show(owed == (bus.valid | axi.bvalid | axi.rvalid))
    p.show(~accessed & whole & (bus.address == address) & (bus.write == writing), when=bus.valid)
    p.show((bus.write_data == word) & (axi.bresp == OKAY), when=bus.valid & writing)
    p.show(writing & (accessed == whole), when=axi.bvalid)
    p.show((axi.bresp == OKAY) == (whole & ~refused), when=axi.bvalid)
    p.show(~writing & accessed & (axi.rdata == word), when=axi.rvalid)
    p.show(*p.holds_its_item(axi.bvalid, axi.bready, axi.bresp))
    p.show(*p.holds_its_item(axi.rvalid, axi.rready, axi.rdata))
    p.show(lite.is_in(""))

    p.cover(axi.rvalid & p.past(axi.rvalid & ~axi.rready) & (axi.rdata == 5))
    p.cover(axi.bvalid & accessed & axi.arvalid)
    p.by_induction(tmp_path, depth=3, cover_depth=7)


def test_wishbone_ends_each_access_once_with_what_the_bus_gave(tmp_path):
    """The master may do anything, such as abandon an access and begin another."""
    p = Proof()
    slave = p.add(Wishbone(6))
    m, port, bus = p.m, slave.ports.port, slave.ports.bus
    asking, ending = port.cyc_i & port.stb_i, port.ack_o | port.err_o
    request, whole = Cat(port.adr_i, port.we_i, port.dat_i), port.sel_i.all() | ~port.we_i

    taken, word = Signal(len(request)), Signal(32)
    owed, was_whole, finished, accepted, kept_up = (Signal() for _ in range(5))
    m.d.sync += kept_up.eq(kept_up & asking)
    with m.If(~owed & asking):
        m.d.sync += [taken.eq(request), was_whole.eq(whole), finished.eq(~whole)]
        m.d.sync += [owed.eq(1), kept_up.eq(1), accepted.eq(0)]
    with m.If(bus.valid & bus.ready):
        m.d.sync += [finished.eq(1), accepted.eq(~bus.refused), word.eq(bus.read_data)]
    with m.If(owed & finished):
        m.d.sync += owed.eq(0)

    p.show(bus.valid == (owed & ~finished))
    p.show(was_whole & (Cat(bus.address, bus.write, bus.write_data) == taken), when=bus.valid)
    p.show(ending == (owed & finished & kept_up & asking))
    p.show((port.ack_o == accepted) & (port.err_o != accepted), when=ending)
    p.show(port.dat_o == word, when=port.ack_o)
    p.show(slave.is_in("") & (slave.is_in("", "Idle") == ~owed) & (slave["awaited"] == kept_up))

    p.cover(port.ack_o & (port.dat_o == 5))
    p.cover(owed & finished & asking & ~ending)
    p.by_induction(tmp_path, depth=3, cover_depth=6)


class Front(wiring.Component):
    """From a sample's bytes to the views of its picture."""

    def __init__(self, layout):
        self._parts = Unpacker(layout), Viewer(layout)
        samples, views = self._parts[0].samples, self._parts[1].views
        super().__init__({"i": In(samples.signature.flip()), "o": Out(views.signature)})

    def elaborate(self, platform):
        m = Module()
        unpacker, viewer = self._parts
        m.submodules += self._parts
        wiring.connect(m, wiring.flipped(self.i), unpacker.samples)
        wiring.connect(m, unpacker.rows, viewer.rows)
        wiring.connect(m, viewer.views, wiring.flipped(self.o))
        m.d.comb += unpacker.headers.ready.eq(1)
        return m


def _any(item):
    return 1


def _active_or_last(chunk):
    return chunk.values.any() | chunk.last


STAGES = {
    # What makes it, its two streams, which inputs it is promised, and the cycles to prove.
    "unpacker, retina and scanner": (lambda: Front(LAYOUT), "i", "o", _any, 16),
    "a wide port and two strips": (lambda: Front(WIDE), "i", "o", _any, 12),
    "widener": (lambda: Widener(replace(SMALL, retina=(4, 3)), 2), "i", "o", _any, 12),
    "skid register": (lambda: Skid(2), "i", "o", _any, 12),
    "long lister": (lambda: UnitLister(THREE_STAGES, 0), "chunks", "units", _active_or_last, 9),
    "lister": (lambda: UnitLister(LAYOUT, 0), "chunks", "units", _active_or_last, 10),
    "COBS decoder": (CobsDecoder, "i", "o", _any, 9),
    "COBS encoder": (CobsEncoder, "i", "o", _any, 9),
    "packet filter": (lambda: PacketFilter(2, 2), "i", "o", _any, 12),
}


@pytest.mark.parametrize("stage", STAGES)
def test_stalls_change_nothing_that_a_stage_gives(stage, tmp_path):
    """Two copies get the same items. One never stalls, and the other stalls at will."""
    make, input_name, output_name, promised, cycles = STAGES[stage]
    p, (swift, stalled) = Proof(), (make(), make())
    m = p.m
    items = [p.constant(getattr(swift, input_name).payload.shape()) for _ in range(cycles // 2)]
    for item in items:
        p.assume(promised(item))
    number, outputs = p.constant(4), []
    for copy in (swift, stalled):
        p.add(copy)
        i, o = getattr(copy, input_name), getattr(copy, output_name)
        sent = p.count(i.valid & i.ready, 4)
        with m.If(i.valid):
            p.assume(Value.cast(i.payload) == Array(map(Value.cast, items))[sent])
            p.assume(sent < len(items))
        if copy is swift:
            m.d.comb += [i.valid.eq(sent < len(items)), o.ready.eq(1)]
        else:
            p.assume(i.valid, when=p.past(i.valid & ~i.ready))
        outputs.append((o, p.count(o.valid & o.ready, 4)))

    (first, given), (o, taken) = outputs
    kept, is_now = Signal(len(Value.cast(o.payload))), first.valid & (given == number)
    with m.If(is_now):
        m.d.sync += kept.eq(first.payload)
    p.show(taken < given + first.valid, when=o.valid)
    p.show(
        Value.cast(o.payload) == Mux(is_now, first.payload, kept), when=o.valid & (taken == number)
    )
    p.show(*p.holds_its_item(o.valid, o.ready, o.payload))
    p.cover(o.valid & (taken == number) & (taken > 0) & p.past(o.valid & ~o.ready))
    p.for_cycles(tmp_path, cycles)
