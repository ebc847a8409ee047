"""Drive the SPI flash: read whole records for the core, and make short transfers for the host."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec.store import FLASH_ADDRESS_BITS, SCAN_BYTES

from ..pipeline import register, select
from .checksum import Checksum

FLASH = wiring.Signature(
    {
        "cs": Out(1),
        "clk": Out(1),
        "enable": Out(1),
        "dq_o": Out(4),
        "dq_oe": Out(4),
        "dq_i": In(4),
    }
)
"""SPI mode 0 at half the clock. `cs` is high to select; drive it and `clk` only while `enable`."""

TRANSFER = data.StructLayout(
    {"byte": 8, "quad": 1, "write": 1, "whole": 1, "scan": 1, "checksum": 1}
)
"""Two clocks, but for a `whole` byte on line 0, and a `scan` of SCAN_BYTES into the checksum.
`checksum` takes the checksum's next byte in place of the flash's."""

QUAD_IO_READ = 0xEB
_NO_CONTINUOUS_READ = 0xF
"""Mode bits that leave the flash expecting a command, as a programmer needs it to."""
_HEADER_CLOCKS = 20
"""8 for the command, 6 for the address, 2 for the mode bits, and 4 dummies."""


class FlashPort(wiring.Component):
    """Reads a record from each of `addresses`, or carries out a `transfer`; never ask for both.

    A byte takes four cycles, and the flash's clock stops while `bytes` is stalled. The lines are
    sampled a whole period after the edge that launches them, so the round trip may take two cycles.

    `start` begins a transfer, which must stay steady until after `done`. What came in is then in
    `bytes.payload`, and the flash stays selected until `deselect`. `ends_in_zero` says that the
    transfer ended a serial byte, whose last bit from the flash was 0. While records are read,
    `transfer.whole` and `transfer.checksum` must be low.
    """

    def __init__(self, record_bytes: int) -> None:
        self._clocks = _HEADER_CLOCKS + 2 * record_bytes
        super().__init__(
            {
                "flash": Out(FLASH),
                "addresses": In(stream.Signature(FLASH_ADDRESS_BITS)),
                "bytes": Out(stream.Signature(8)),
                "reading": Out(1),
                "transfer": In(TRANSFER),
                "start": In(1),
                "done": Out(1),
                "ends_in_zero": Out(1),
                "deselect": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        flash, transfer, reading = self.flash, self.transfer, self.reading
        selected, starting, shifting = Signal(), Signal(), Signal()
        serial, driving, in_data = register(1, "serial"), Signal(), register(1, "in_data")
        clocks = register(range(max(self._clocks, 2 * SCAN_BYTES)), "clocks")
        final = register(1, "final")
        received = register(8, "received")
        m.submodules.checksum = checksum = Checksum()

        # What the lines carry follows `clocks` a cycle later, and so changes as the clock falls.
        header = [self.addresses.payload.word_select(n, 4) for n in reversed(range(6))]
        header += [Const(_NO_CONTINUOUS_READ, 4)] * 2
        command = select(clocks[:3], list(Const(QUAD_IO_READ, 8))[::-1])
        nibble = Mux(reading, select(clocks[:3], header), transfer.byte.word_select(~clocks[0], 4))
        whole_byte = select(clocks[:3], list(transfer.byte)[::-1])
        line_0 = Mux(reading & serial, command, Mux(transfer.whole, whole_byte, nibble[0]))
        m.d.comb += [
            checksum.nibble.eq(received[:4]),
            checksum.scanning.eq(transfer.scan),
            checksum.restart.eq(~selected),
            self.bytes.payload.eq(received),
            self.ends_in_zero.eq((clocks[1:3] == 0) & ~received[1]),
        ]
        m.d.sync += [
            flash.cs.eq(selected),
            flash.enable.eq(self.start | self.addresses.valid | selected | flash.cs),
            flash.dq_o.eq(Cat(line_0, nibble[1], nibble[2] | serial, nibble[3] | serial)),
            flash.dq_oe.eq(Cat(driving, driving & ~serial, driving, driving)),
            starting.eq(0),
            checksum.step.eq(flash.clk),
            self.done.eq(0),
            self.addresses.ready.eq(0),
        ]
        with m.If(self.bytes.ready):
            m.d.sync += self.bytes.valid.eq(0)

        with m.If(starting):
            m.d.sync += shifting.eq(1)
        with m.If(shifting & ~flash.clk):
            last_clock = self._clocks - 1
            ends_record = (clocks & last_clock) == last_clock
            # A scan follows a read's header or another scan, so it ends where the header did.
            ends_scan = clocks % (2 * SCAN_BYTES) == _HEADER_CLOCKS - 1
            ends_transfer = Mux(transfer.whole, clocks[:3].all(), clocks[0])
            m.d.sync += [
                flash.clk.eq(1),
                clocks.eq(clocks + 1),
                final.eq(Mux(reading, ends_record, Mux(transfer.scan, ends_scan, ends_transfer))),
            ]
            with m.If(reading & clocks[:3].all()):
                m.d.sync += [
                    serial.eq(0),
                    driving.eq(serial),
                    self.addresses.ready.eq(driving & ~serial),
                ]
            with m.If(reading & ~driving & clocks[2]):
                m.d.sync += in_data.eq(1)
        with m.If(flash.clk & ~self.bytes.valid):
            arriving = Mux(transfer.checksum, checksum.low, flash.dq_i)
            m.d.sync += [flash.clk.eq(0), received.eq(Cat(arriving, received[:4]))]
            with m.If(~clocks[0]):
                m.d.sync += self.bytes.valid.eq(in_data)
            with m.If(final):
                m.d.sync += [shifting.eq(0), self.done.eq(~reading), reading.eq(0)]
                with m.If(reading):
                    m.d.sync += selected.eq(0)

        with m.If(~selected):
            m.d.sync += [clocks.eq(0), in_data.eq(0)]
        with m.If(self.addresses.valid & ~selected & ~flash.cs):
            m.d.sync += [flag.eq(1) for flag in (selected, starting, reading, serial, driving)]
        with m.If(self.start):
            m.d.sync += [
                selected.eq(1),
                starting.eq(1),
                serial.eq(~transfer.quad),
                driving.eq(~transfer.quad | transfer.write),
            ]
        with m.If(self.deselect):
            m.d.sync += [selected.eq(0), driving.eq(0)]
        return m
