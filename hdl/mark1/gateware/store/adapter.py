"""The store's registers, and whose turn it is to feed the core."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design
from mark1.spec.packets import sample_bytes
from mark1.spec.registers import ADAPTER_BASE, address_bits
from mark1.spec.store import (
    BLOCK_BITS,
    FLASH_ADDRESS_BITS,
    IN_SDRAM,
    PAGE_STEPS,
    SDRAM_ADDRESS_BITS,
    SDRAM_WORD_BYTES,
    SHUFFLE,
    UPPER_HALF,
    Step,
    StoreRegister,
    index_bits,
    stride_bits,
)

from ..pipeline import register, registered
from ..ports import answer_layout, bus_signature
from ..widener import Widener
from .narrower import Narrower
from .order import Order
from .sdram import SDRAM
from .sdram_records import SdramRecords
from .spi import FLASH, FlashPort

_NUMBER_BITS = (StoreRegister.PAGE + len(PAGE_STEPS) - 1 - ADAPTER_BASE).bit_length()


def _page_words(step: Step) -> list[int]:
    return [StoreRegister.PAGE + at for at, own in enumerate(PAGE_STEPS) if own is step]


class SampleStore(wiring.Component):
    """Sits between the `host` and the `core`, and passes on all that is not for the store.

    It is `feeding` from a RUN until the core has answered the last stored sample, and keeps those
    answers from the host. A sample from the host pauses the run, and waits for that too. A RUN
    must not come while a sample of the host's is unanswered, which the session ensures.

    Parameters
    ----------
    design : Design
        What the core computes.
    beat_bytes : int, default=1
        Bytes in a beat of the core's samples.
    sdram_hz : float, optional
        The clock. With it, the store has `sdram` pins beside its `flash` pins.
    """

    def __init__(self, design: Design, beat_bytes: int = 1, sdram_hz: float | None = None) -> None:
        self._design, self._beat_bytes, self._sdram_hz = design, beat_bytes, sdram_hz

        def ports(sample_bits: int) -> wiring.Signature:
            return wiring.Signature(
                {
                    "samples": Out(stream.Signature(sample_bits)),
                    "answers": In(stream.Signature(answer_layout(design))),
                    "bus": Out(bus_signature(address_bits(design))),
                }
            )

        super().__init__(
            {
                "host": In(ports(8)),
                "core": Out(ports(8 * beat_bytes)),
                "core_busy": In(1),
                "flash": Out(FLASH),
                "feeding": Out(1),
                **({"sdram": Out(SDRAM)} if sdram_hz else {}),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = self._m = Module()
        design, host, core, feeding = self._design, self.host, self.core, self.feeding
        memory_bits = SDRAM_ADDRESS_BITS if self._sdram_hz else FLASH_ADDRESS_BITS
        m.submodules.order = order = self._order = Order(index_bits(design, memory_bits))
        m.submodules.port = port = self._port = FlashPort(sample_bytes(design))
        m.submodules.widener = widener = self._widener = Widener(design, self._beat_bytes)
        wiring.connect(m, port.flash, wiring.flipped(self.flash))
        wiring.connect(m, widener.o, wiring.flipped(core.samples))

        running = self._running = Signal()
        self._first_block = register(memory_bits - BLOCK_BITS, "first_block")
        offset = Cat(Const(0, stride_bits(design)), order.indices.payload)
        block = (self._first_block + offset[BLOCK_BITS:])[: len(self._first_block)]
        address = Cat(offset[:BLOCK_BITS], registered(m, block, "block"))
        m.d.comb += [
            port.addresses.payload.eq(address),
            port.addresses.valid.eq(order.indices.valid & running),
            order.indices.ready.eq(port.addresses.ready),
            widener.i.valid.eq(port.bytes.valid | host.samples.valid & ~feeding),
            widener.i.payload.eq(Mux(feeding, port.bytes.payload, host.samples.payload)),
            port.bytes.ready.eq(widener.i.ready),
            host.samples.ready.eq(widener.i.ready & ~feeding),
            host.answers.valid.eq(core.answers.valid & ~feeding),
            host.answers.payload.eq(core.answers.payload),
            core.answers.ready.eq(host.answers.ready),
        ]
        unanswered = port.reading | port.bytes.valid | self.core_busy | core.answers.valid

        self._asked = self._divert_bus()
        with m.If(host.samples.valid | order.finished):
            m.d.sync += running.eq(0)
        self._done = self._serve()
        if self._sdram_hz:
            unanswered |= self._add_sdram(self._sdram_hz, address)
        m.d.sync += feeding.eq(running | feeding & unanswered)
        return m

    def _divert_bus(self) -> Signal:
        """Pass each access on a cycle late, unless it is to the store: give whether one waits."""
        m, host, core = self._m, self.host.bus, self.core.bus
        is_mine = host.address[_NUMBER_BITS:] == ADAPTER_BASE >> _NUMBER_BITS
        asked, was_mine = Signal(), register(1, "was_mine")
        pending = host.valid & ~host.ready
        m.d.sync += [asked.eq(pending & is_mine), core.valid.eq(pending & ~is_mine)]
        with m.If(asked | core.valid):
            m.d.sync += was_mine.eq(asked)
        low_byte = Mux(was_mine, self._port.bytes.payload, core.read_data[:8])
        m.d.comb += [
            core.address.eq(host.address),
            core.write.eq(host.write),
            core.write_data.eq(host.write_data),
            host.read_data.eq(Cat(low_byte, core.read_data[8:])),
        ]
        return asked

    def _is_for(self, *words: int) -> Signal:
        """Whether the access that is asked for is to one of these words."""
        found = self.host.bus.address[:_NUMBER_BITS].matches(*(w - ADAPTER_BASE for w in words))
        return registered(self._m, found, f"is_for_{words[0]:x}")

    def _is_set(self, word: int) -> Value:
        """High for one cycle of a write to `word`, once the run has paused."""
        return self._is_for(word) & self._port.deselect & self.host.bus.write

    def _serve(self) -> Signal:
        """Carry out each access to the store. Give the pulse that ends one."""
        m, bus, asked, order, port = self._m, self.host.bus, self._asked, self._order, self._port
        is_for = self._is_for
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
            port.transfer.write.eq(bus.write),
            port.transfer.whole.eq(is_for(*wholes) & served),
            port.transfer.scan.eq(is_for(StoreRegister.SCAN)),
            port.transfer.checksum.eq(is_for(StoreRegister.CHECKSUM) & served),
        ]

        key, shuffle = register(len(order.key), "key"), register(1, "shuffle")
        # Stored inverted, because `Order` compares with the inverse, and that saves inverters.
        not_last = register(len(order.last), "not_last")
        m.d.comb += [order.key.eq(key), order.last.eq(~not_last), order.shuffle.eq(shuffle)]
        with m.If(asked & ~served):
            m.d.sync += self._running.eq(0)
        with m.If(self._is_set(StoreRegister.RUN)):
            m.d.sync += self._running.eq(1)
        with m.If(self._is_set(StoreRegister.PLACE)):
            place = bus.write_data
            block = Cat(place[: FLASH_ADDRESS_BITS - BLOCK_BITS], (place & UPPER_HALF).any())
            m.d.sync += [self._first_block.eq(block), shuffle.eq((place & SHUFFLE).any())]
        with m.If(self._is_set(StoreRegister.LAST)):
            m.d.sync += not_last.eq(~bus.write_data)
        with m.If(self._is_set(StoreRegister.KEY)):
            m.d.sync += key.eq(bus.write_data)
        return done

    def _add_sdram(self, clock_hz: float, address: Value) -> Value:
        """Let the SDRAM stand in for the flash. Give whether a record is on its way from there."""
        m, samples, bus, indices = self._m, self.host.samples, self.host.bus, self._order.indices
        m.submodules.records = records = SdramRecords(self._design, clock_hz)
        wiring.connect(m, records.sdram, wiring.flipped(self.sdram))
        in_sdram, keeping = Signal(), Signal()
        with m.If(self._is_set(StoreRegister.PLACE)):
            m.d.sync += in_sdram.eq((bus.write_data & IN_SDRAM).any())
        with m.If(self._port.deselect | self._port.start | self._order.finished):
            m.d.sync += keeping.eq(0)
        with m.If(self._is_set(StoreRegister.KEEP)):
            m.d.sync += keeping.eq(in_sdram)

        # A sample that is to be kept waits for its place, and then goes to both in step.
        wanted = in_sdram & self._running | keeping & registered(m, samples.valid, "offered")
        is_open = Mux(records.taking, records.bytes.ready, ~keeping) & ~self.feeding
        wanted &= ~registered(m, records.taking, "was_taking")
        m.d.comb += [
            records.addresses.payload.eq(address),
            records.addresses.valid.eq(indices.valid & wanted),
            records.keep.eq(keeping),
            records.bytes.payload.eq(samples.payload),
            records.bytes.valid.eq(samples.valid & self._widener.i.ready & records.taking),
            records.rewind.eq(self._order.rewind),
            self._widener.i.valid.eq(self._port.bytes.valid | samples.valid & is_open),
            samples.ready.eq(self._widener.i.ready & is_open),
        ]
        with m.If(in_sdram):
            m.d.comb += [
                self._port.addresses.valid.eq(0),
                indices.ready.eq(records.addresses.ready & wanted),
            ]
        self._feed_words(records.words)

        testing, was_test, was_sum = Signal(), Signal(), Signal()
        m.d.comb += [records.seed.eq(bus.write_data), records.test.eq(testing & self._done)]
        with m.If(self._is_set(StoreRegister.TEST)):
            m.d.sync += testing.eq(1)
        with m.If(testing):
            m.d.comb += bus.ready.eq(records.tested)
        with m.If(records.tested):
            m.d.sync += testing.eq(0)
        is_test, is_sum = self._is_for(StoreRegister.TEST), self._is_for(StoreRegister.SUM)
        with m.If(self._asked | self.core.bus.valid):
            m.d.sync += [was_test.eq(self._asked & is_test), was_sum.eq(self._asked & is_sum)]
        with m.If(was_test | was_sum):
            m.d.comb += bus.read_data.eq(Mux(was_sum, records.total, records.passed))
        return records.busy

    def _feed_words(self, words: Any) -> None:
        """Give the core the SDRAM's words: whole if they make up its beats, or else as bytes."""
        m = self._m
        if self._beat_bytes % SDRAM_WORD_BYTES:
            m.submodules.narrower = stage = Narrower(self._design)
            sink = self._widener.i
        else:
            stage = Widener(self._design, self._beat_bytes, SDRAM_WORD_BYTES)
            m.submodules.word_widener, sink = stage, self.core.samples
        wiring.connect(m, words, stage.i)
        m.d.comb += stage.o.ready.eq(sink.ready)
        with m.If(stage.o.valid):
            m.d.comb += [sink.valid.eq(1), sink.payload.eq(stage.o.payload)]
