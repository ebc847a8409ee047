"""The core on AXI4-Stream, with its registers on AXI4-Lite or Wishbone."""

from enum import StrEnum
from typing import Any

from amaranth import Cat, Module, Mux, ResetInserter, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design, Geometry
from mark1.spec.packets import answer_bytes, sample_bytes
from mark1.spec.registers import address_bits

from ..bank import Weights
from ..core import Core
from ..ports import WORD_BITS
from ..widener import Widener
from .adapter_registers import AdapterRegisters
from .axi_lite import AxiLite
from .encoder_stage import EncoderStage
from .mailbox import Mailbox
from .packet_filter import PacketFilter
from .weight_streams import WeightStreams, beat_bits
from .wishbone import Wishbone


class Bus(StrEnum):
    """What the registers are on."""

    AXI = "axi"
    WISHBONE = "wishbone"


_HANDSHAKES: dict[Bus, tuple[str, Any]] = {
    Bus.AXI: ("s_axi", AxiLite),
    Bus.WISHBONE: ("wb", Wishbone),
}


def axi_stream_signature(bits: int) -> wiring.Signature:
    return wiring.Signature(
        {"tdata": Out(bits), "tlast": Out(1), "tvalid": Out(1), "tready": In(1)}
    )


def _receive(m: Module, axis: Any, items: Any) -> None:
    m.d.comb += [
        items.payload.eq(Cat(axis.tdata, axis.tlast)),
        items.valid.eq(axis.tvalid),
        axis.tready.eq(items.ready),
    ]


def _transmit(m: Module, items: Any, axis: Any, data: Any, last: Any) -> None:
    m.d.comb += [
        axis.tdata.eq(data),
        axis.tlast.eq(last),
        axis.tvalid.eq(items.valid),
        items.ready.eq(axis.tready),
    ]


class AxiCore(wiring.Component):
    """Samples come as packets of bytes on s_axis, and each gets one beat of answer on m_axis.
    s_axi reaches the registers and weights. The weights also travel as one packet, on
    m_axis_weights after a pulse of send_weights, and on s_axis_weights. A processor may instead
    pass samples and answers through registers, and `irq` can tell it that an answer waits.

    Parameters
    ----------
    design, geometry, weights, frozen
        As for `mark1.gateware.Core`. A frozen core has no s_axis_weights.
    encoder : EncoderStage, optional
        Makes pictures in the core, so that a packet holds raw inputs in place of a picture.
    bus : Bus, default Bus.AXI
        With Bus.WISHBONE, the port `wb` takes the place of s_axi.
    """

    def __init__(
        self,
        design: Design,
        geometry: Geometry = Geometry(),  # noqa: B008 (it is frozen)
        *,
        weights: Weights | None = None,
        frozen: bool = False,
        encoder: EncoderStage | None = None,
        bus: Bus = Bus.AXI,
    ) -> None:
        self.design, self.frozen, self.encoder, self.bus = design, frozen, encoder, Bus(bus)
        self._port_name, handshake = _HANDSHAKES[self.bus]
        self._handshake = handshake(address_bits(design))
        self.packet_bytes = encoder.packet_bytes if encoder else sample_bytes(design)
        self._core = Core(design, geometry, weights=weights, frozen=frozen)
        self._widener = Widener(design, geometry.sample_bytes)
        weight_stream = axi_stream_signature(beat_bits(design.weight_bits))
        answer_bits = max(WORD_BITS, beat_bits(8 * answer_bytes(design)))
        super().__init__(
            {
                "s_axis": In(axi_stream_signature(8)),
                "m_axis": Out(axi_stream_signature(answer_bits)),
                self._port_name: self._handshake.signature.members["port"],
                **({} if frozen else {"s_axis_weights": In(weight_stream)}),
                "m_axis_weights": Out(weight_stream),
                "send_weights": In(1),
                **{f"status_{name}": Out(1) for name in ("busy", "learning", "mistake", "dropped")},
                "irq": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        m.submodules.filter = packets = PacketFilter(
            self.packet_bytes,
            None if design.regression else design.classes,
            streams=self.encoder is not None and self.encoder.streams,
        )
        samples = packets.o
        if self.encoder is not None:
            m.submodules.encoder = self.encoder
            wiring.connect(m, packets.o, self.encoder.i)
            samples = self.encoder.o
        m.submodules.core = core = self._core
        m.submodules.widener = widener = self._widener
        wiring.connect(m, widener.o, core.samples)
        m.submodules.handshake = handshake = self._handshake
        m.submodules.registers = registers = AdapterRegisters(design, frozen=self.frozen)
        mailbox = Mailbox(design, self.packet_bytes, packets.capacity)
        m.submodules.mailbox = ResetInserter(~registers.uses_mailbox)(mailbox)
        m.submodules.weights = weights = WeightStreams(design)

        # Weights move only between samples, so no answer comes from half of a packet of them.
        in_sample = Signal()
        holding = Signal()
        may_pass = in_sample | ~holding & ~mailbox.full
        m.d.sync += holding.eq(weights.busy)
        with m.If(samples.valid & samples.ready):
            m.d.sync += in_sample.eq(~samples.payload.last)
        m.d.comb += [
            widener.i.payload.eq(samples.payload.data),
            widener.i.valid.eq(samples.valid & may_pass),
            samples.ready.eq(widener.i.ready & may_pass),
            weights.may_start.eq(~in_sample & holding & ~core.status.busy),
        ]

        answer = core.answers.payload.as_value().as_signed()
        _receive(m, self.s_axis, packets.i)
        _transmit(m, core.answers, self.m_axis, answer, 1)
        with m.If(registers.uses_mailbox):
            m.d.comb += [
                Cat(self.s_axis.tready, self.m_axis.tvalid).eq(0),
                packets.i.payload.eq(mailbox.bytes.payload),
                packets.i.valid.eq(mailbox.bytes.valid),
                core.answers.ready.eq(mailbox.answers.ready),
            ]
        m.d.comb += [
            mailbox.bytes.ready.eq(packets.i.ready),
            mailbox.answers.valid.eq(core.answers.valid),
            mailbox.answers.payload.eq(answer),
            mailbox.passed.eq(packets.o.valid & packets.o.ready & packets.o.payload.last),
            mailbox.dropped.eq(packets.dropped),
            mailbox.admitted.eq(samples.valid & samples.ready & samples.payload.last),
        ]

        _transmit(m, weights.o, self.m_axis_weights, weights.o.payload.data, weights.o.payload.last)
        if not self.frozen:
            _receive(m, self.s_axis_weights, weights.i)
        wiring.connect(m, wiring.flipped(getattr(self, self._port_name)), handshake.port)
        wiring.connect(m, handshake.bus, registers.bus)
        wiring.connect(m, registers.mailbox, mailbox.port)
        self._share_bus(m, core.bus, registers.core, weights.bus)
        m.d.comb += [
            weights.send.eq(self.send_weights | registers.send_weights),
            registers.dropped.eq(packets.dropped),
            registers.misfit.eq(weights.misfit),
            self.irq.eq(registers.irq),
            self.status_busy.eq(core.status.busy),
            self.status_learning.eq(core.status.learning),
            self.status_mistake.eq(core.status.mistake),
            self.status_dropped.eq(packets.dropped),
        ]
        return m

    @staticmethod
    def _share_bus(m: Module, bus: Any, first: Any, second: Any) -> None:
        """Two initiators take turns, an access at a time."""
        second_has_bus = Signal()
        with m.If((bus.ready | ~bus.valid) & Mux(second_has_bus, first.valid, second.valid)):
            m.d.sync += second_has_bus.eq(~second_has_bus)
        for name in ("valid", "write", "address", "write_data"):
            chosen = Mux(second_has_bus, getattr(second, name), getattr(first, name))
            m.d.comb += getattr(bus, name).eq(chosen)
        m.d.comb += [
            first.ready.eq(bus.ready & ~second_has_bus),
            second.ready.eq(bus.ready & second_has_bus),
            first.read_data.eq(bus.read_data),
            second.read_data.eq(bus.read_data),
        ]
