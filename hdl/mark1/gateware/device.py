"""The core behind its protocol: on byte streams, and on UART pins."""

from collections.abc import Iterable
from typing import Any

from amaranth import Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design, DesignError, Geometry
from mark1.spec.preset import Preset, weights_tag
from mark1.spec.protocol import Feature

from .core import Core
from .link.expander import Expander
from .link.features import Features
from .link.frames import FrameReceiver, FrameSender
from .link.player import Player
from .link.preset_tag import PresetTag
from .link.session import Session
from .link.uart import UartReceiver, UartTransmitter
from .ports import STATUS
from .store import FLASH, SDRAM, SampleStore
from .widener import Widener


def _shared_ports(flash: bool, sdram: bool) -> dict[str, Any]:
    memories = {"flash": (FLASH, flash), "sdram": (SDRAM, sdram)}
    return {"status": Out(STATUS)} | {n: Out(pins) for n, (pins, has) in memories.items() if has}


def _share_ports(m: Module, inner: Any, outer: Any, names: Iterable[str]) -> None:
    for name in names:
        if name in outer.signature.members:
            wiring.connect(m, getattr(inner, name), wiring.flipped(getattr(outer, name)))


class Device(wiring.Component):
    """What a board runs behind its UART, and what the virtual board runs.

    `idle` is low while a request waits or runs. It may be high while a frame is encoded or decoded.

    Parameters
    ----------
    design, geometry
        As for `Core`.
    store : bool, default=False
        Add the sample store, with `flash` pins. `feeding` is high while it feeds the core.
    sdram_hz : float, optional
        The clock. With it, the store has `sdram` pins too.
    packed : bool, default=False
        Take PACKED requests.
    preset : Preset, optional
        Weights to power up with. If they are in SPRAM, the device has `flash` pins, and plays
        their recording from there before it hears a host.
    """

    def __init__(
        self,
        design: Design,
        geometry: Geometry,
        *,
        store: bool = False,
        sdram_hz: float | None = None,
        packed: bool = False,
        preset: Preset | None = None,
    ) -> None:
        if sdram_hz and not store:
            raise DesignError("the SDRAM is a part of the sample store: turn store on too")
        self._design, self._geometry = design, geometry
        self._store, self._sdram_hz, self._packed = store, sdram_hz, packed
        ports = {"rx": In(stream.Signature(8)), "tx": Out(stream.Signature(8)), "idle": Out(1)}
        self._preset, self._plays = preset, bool(preset and preset.is_played(geometry))
        ports |= _shared_ports(store or self._plays, bool(sdram_hz))
        super().__init__(ports | ({"feeding": Out(1)} if store else {}))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, beat_bytes = self._design, self._geometry.sample_bytes
        m.submodules.receiver = receiver = FrameReceiver(design, packed=self._packed)
        m.submodules.session = session = Session(design, packed=self._packed)
        m.submodules.sender = sender = FrameSender()
        preset = self._preset
        weights = preset.weights.tolist() if preset and not self._plays else None
        m.submodules.core = core = Core(design, self._geometry, weights=weights)
        wiring.connect(m, wiring.flipped(self.rx), receiver.rx)
        requests, idle = receiver.requests, session.idle
        if self._packed:
            m.submodules.expander = expander = Expander(design)
            wiring.connect(m, requests, expander.i)
            requests, idle = expander.o, idle & expander.idle
        wiring.connect(m, requests, session.requests)

        samples, answers, bus = session.samples, session.answers, session.bus
        if preset:
            tag = PresetTag(design, weights_tag(preset.weights), built_in=not self._plays)
            m.submodules.preset_tag = tag
            m.d.comb += tag.learned.eq(core.status.learning)
            wiring.connect(m, bus, tag.i)
            bus = tag.o
        has = Feature.PACKED * self._packed | Feature.SDRAM * bool(self._sdram_hz)
        if has := has | Feature.PRESET * bool(preset):
            m.submodules.features = features = Features(design, Feature(has))
            wiring.connect(m, bus, features.i)
            bus = features.o
        if self._store:
            m.submodules.store = store = SampleStore(design, beat_bytes, self._sdram_hz)
            _join(m, store.host, samples, answers, bus)
            samples, answers, bus = store.core.samples, store.core.answers, store.core.bus
            _share_ports(m, store, self, ["flash", "sdram"])
            m.d.comb += [store.core_busy.eq(core.status.busy), self.feeding.eq(store.feeding)]
        else:
            m.submodules.widener = widener = Widener(design, beat_bytes)
            wiring.connect(m, samples, widener.i)
            samples = widener.o
        _join(m, core, samples, answers, bus)
        wiring.connect(m, session.replies, sender.replies)
        wiring.connect(m, sender.tx, wiring.flipped(self.tx))
        _share_ports(m, core, self, ["status"])
        m.d.comb += self.idle.eq(idle & ~self.tx.valid)
        if preset and self._plays:
            self._play(m, len(preset.recording), receiver.rx, sender.tx)
        return m

    def _play(self, m: Module, length: int, rx: Any, tx: Any) -> None:
        """Put the recording in the host's place, and drop the replies to it."""
        m.submodules.player = player = Player(length)
        m.d.comb += [player.flash.dq_i.eq(self.flash.dq_i), player.bytes.ready.eq(rx.ready)]
        with m.If(player.playing):
            m.d.comb += [rx.valid.eq(player.bytes.valid), rx.payload.eq(player.bytes.payload)]
            m.d.comb += [self.rx.ready.eq(0), self.tx.valid.eq(0), self.idle.eq(0), tx.ready.eq(1)]
        with m.If(player.flash.enable):
            for name, member in FLASH.members.items():
                if member.flow is Out:
                    m.d.comb += getattr(self.flash, name).eq(getattr(player.flash, name))


def _join(m: Module, learner: Any, samples: Any, answers: Any, bus: Any) -> None:
    wiring.connect(m, samples, learner.samples)
    wiring.connect(m, answers, learner.answers)
    wiring.connect(m, bus, learner.bus)


class SerialDevice(wiring.Component):
    """The device on a UART. Bytes that arrive while its buffer is full are lost, and the frame
    that they were part of with them.

    Parameters
    ----------
    design, geometry, store, packed, preset
        As for `Device`.
    clock_hz : float
        The clock.
    baud : int
        The line's rate.
    sdram : bool, default=False
        Give the store `sdram` pins.
    """

    def __init__(
        self,
        design: Design,
        geometry: Geometry,
        *,
        clock_hz: float,
        baud: int,
        store: bool = False,
        sdram: bool = False,
        packed: bool = False,
        preset: Preset | None = None,
    ) -> None:
        self._receiver = UartReceiver(clock_hz=clock_hz, baud=baud)
        self._transmitter = UartTransmitter(clock_hz=clock_hz, baud=baud)
        sdram_hz = clock_hz if sdram else None
        self._device = Device(
            design, geometry, store=store, sdram_hz=sdram_hz, packed=packed, preset=preset
        )
        shared = _shared_ports("flash" in self._device.signature.members, sdram)
        super().__init__({"rx": In(1, init=1), "tx": Out(1, init=1), **shared})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.uart_receiver = receiver = self._receiver
        m.submodules.uart_transmitter = transmitter = self._transmitter
        m.submodules.device = device = self._device
        wiring.connect(m, receiver.bytes, device.rx)
        wiring.connect(m, device.tx, transmitter.bytes)
        _share_ports(m, device, self, ["status", "flash", "sdram"])
        m.d.comb += [receiver.rx.eq(self.rx), self.tx.eq(transmitter.tx)]
        return m
