"""The store's registers, and whose turn it is to feed the core."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.packets import sample_bytes
from mark1.spec.registers import ADAPTER_BASE, address_bits
from mark1.spec.store import (
    BLOCK_BITS,
    FLASH_ADDRESS_BITS,
    PAGE_STEPS,
    Step,
    StoreRegister,
    index_bits,
    stride_bits,
)

from ..pipeline import register, registered
from ..ports import answer_layout, bus_signature
from .order import Order
from .spi import FLASH, FlashPort

_NUMBER_BITS = (StoreRegister.PAGE + len(PAGE_STEPS) - 1 - ADAPTER_BASE).bit_length()


def _page_words(step: Step) -> list[int]:
    return [StoreRegister.PAGE + at for at, own in enumerate(PAGE_STEPS) if own is step]


class SampleStore(wiring.Component):
    """Sits between the `host` and the `core`, and passes on all that is not for the store.

    It is `feeding` from a RUN until the core has answered the last stored sample, and keeps those
    answers from the host. A sample from the host pauses the run, and waits for that too. A RUN
    must not come while a sample of the host's is unanswered, which the session ensures.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        ports = wiring.Signature(
            {
                "samples": Out(stream.Signature(8)),
                "answers": In(stream.Signature(answer_layout(design))),
                "bus": Out(bus_signature(address_bits(design))),
            }
        )
        super().__init__(
            {
                "host": In(ports),
                "core": Out(ports),
                "core_busy": In(1),
                "flash": Out(FLASH),
                "feeding": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, host, core, feeding = self._design, self.host, self.core, self.feeding
        m.submodules.order = order = Order(index_bits(design))
        m.submodules.port = port = FlashPort(sample_bytes(design))
        wiring.connect(m, port.flash, wiring.flipped(self.flash))

        running = Signal()
        first_block = register(FLASH_ADDRESS_BITS - BLOCK_BITS, "first_block")
        offset = Cat(Const(0, stride_bits(design)), order.indices.payload)
        block = registered(m, (first_block + offset[BLOCK_BITS:])[: len(first_block)], "block")
        m.d.comb += [
            port.addresses.payload.eq(Cat(offset[:BLOCK_BITS], block)),
            port.addresses.valid.eq(order.indices.valid & running),
            order.indices.ready.eq(port.addresses.ready),
            core.samples.valid.eq(port.bytes.valid | host.samples.valid & ~feeding),
            core.samples.payload.eq(Mux(feeding, port.bytes.payload, host.samples.payload)),
            port.bytes.ready.eq(core.samples.ready),
            host.samples.ready.eq(core.samples.ready & ~feeding),
            host.answers.valid.eq(core.answers.valid & ~feeding),
            host.answers.payload.eq(core.answers.payload),
            core.answers.ready.eq(host.answers.ready),
        ]
        unanswered = port.reading | port.bytes.valid | self.core_busy | core.answers.valid
        m.d.sync += feeding.eq(running | feeding & unanswered)

        asked = self._divert_bus(m, port)
        with m.If(host.samples.valid | order.finished):
            m.d.sync += running.eq(0)
        self._serve(m, asked, order, port, running, first_block)
        return m

    def _divert_bus(self, m: Module, port: FlashPort) -> Signal:
        """Pass each access on a cycle late, unless it is to the store: give whether one waits."""
        host, core = self.host.bus, self.core.bus
        is_mine = host.address[_NUMBER_BITS:] == ADAPTER_BASE >> _NUMBER_BITS
        asked, was_mine = Signal(), register(1, "was_mine")
        pending = host.valid & ~host.ready
        m.d.sync += [asked.eq(pending & is_mine), core.valid.eq(pending & ~is_mine)]
        with m.If(asked | core.valid):
            m.d.sync += was_mine.eq(asked)
        low_byte = Mux(was_mine, port.bytes.payload, core.read_data[:8])
        m.d.comb += [
            core.address.eq(host.address),
            core.write.eq(host.write),
            core.write_data.eq(host.write_data),
            host.read_data.eq(Cat(low_byte, core.read_data[8:])),
        ]
        return asked

    def _serve(
        self,
        m: Module,
        asked: Signal,
        order: Order,
        port: FlashPort,
        running: Signal,
        first_block: Signal,
    ) -> None:
        bus = self.host.bus
        number = bus.address[:_NUMBER_BITS]

        def is_for(*words: int) -> Signal:
            """Whether the access that is `asked` is to one of these words."""
            found = number.matches(*(word - ADAPTER_BASE for word in words))
            return registered(m, found, f"is_for_{'_'.join(f'{word:x}' for word in words)}")

        quads = StoreRegister.QUAD, StoreRegister.SCAN, StoreRegister.CHECKSUM
        waits, wholes = [StoreRegister.WAIT, *_page_words(Step.WAIT)], _page_words(Step.BYTE)
        is_transfer = is_for(StoreRegister.SERIAL, *quads, *waits, *wholes)
        is_setting = is_for(StoreRegister.PLACE, StoreRegister.LAST, StoreRegister.KEY)
        served, done = Signal(), Signal()
        serve = asked & ~self.feeding & ~served
        again = is_for(*waits) & ~port.ends_in_zero
        m.d.sync += [
            served.eq(asked & ~self.feeding),
            port.start.eq(serve & is_transfer | port.done & again),
            port.deselect.eq(serve & ~is_transfer),
            done.eq(port.deselect | port.done & ~again),
            order.rewind.eq(port.deselect & bus.write & is_setting),
        ]
        m.d.comb += [
            bus.ready.eq(self.core.bus.ready | done),
            port.transfer.byte.eq(bus.write_data),
            port.transfer.quad.eq(is_for(*quads)),
            port.transfer.whole.eq(is_for(*wholes) & served),
            port.transfer.scan.eq(is_for(StoreRegister.SCAN)),
            port.transfer.checksum.eq(is_for(StoreRegister.CHECKSUM) & served),
            port.transfer.write.eq(bus.write),
        ]

        key, shuffle = register(len(order.key), "key"), register(1, "shuffle")
        # Stored inverted, because `Order` compares with the inverse, and that saves inverters.
        not_last = register(len(order.last), "not_last")
        m.d.comb += [order.key.eq(key), order.last.eq(~not_last), order.shuffle.eq(shuffle)]
        with m.If(asked & ~served):
            m.d.sync += running.eq(0)
        settings = {
            StoreRegister.RUN: running.eq(1),
            StoreRegister.PLACE: Cat(first_block, shuffle).eq(bus.write_data),
            StoreRegister.LAST: not_last.eq(~bus.write_data),
            StoreRegister.KEY: key.eq(bus.write_data),
        }
        for word, setting in settings.items():
            with m.If(is_for(word) & port.deselect & bus.write):
                m.d.sync += setting
