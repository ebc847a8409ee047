"""The core behind its protocol: on byte streams, and on UART pins."""

from typing import Any

from amaranth import Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design, Geometry

from .core import Core
from .link.frames import FrameReceiver, FrameSender
from .link.session import Session
from .link.uart import UartReceiver, UartTransmitter
from .ports import STATUS
from .store import FLASH, SampleStore
from .widener import Widener


def _shared_ports(store: bool) -> dict[str, Any]:
    return {"status": Out(STATUS), **({"flash": Out(FLASH)} if store else {})}


def _join(m: Module, host: Any, core: Any, widener: Widener | None = None) -> None:
    samples = host.samples
    if widener is not None:
        wiring.connect(m, samples, widener.i)
        samples = widener.o
    wiring.connect(m, samples, core.samples)
    wiring.connect(m, host.answers, core.answers)
    wiring.connect(m, host.bus, core.bus)


class Device(wiring.Component):
    """What a board runs behind its UART, and what the virtual board runs.

    `idle` is low while a request waits or runs. It may be high while a frame is encoded or decoded.
    With a `store`, there are `flash` pins too, and `feeding` is high while it feeds the core.
    """

    def __init__(self, design: Design, geometry: Geometry, *, store: bool = False) -> None:
        self._design, self._geometry, self._store = design, geometry, store
        ports = {"rx": In(stream.Signature(8)), "tx": Out(stream.Signature(8)), "idle": Out(1)}
        super().__init__(ports | _shared_ports(store) | ({"feeding": Out(1)} if store else {}))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.receiver = receiver = FrameReceiver(self._design)
        m.submodules.session = session = Session(self._design)
        m.submodules.sender = sender = FrameSender()
        m.submodules.core = core = Core(self._design, self._geometry)
        m.submodules.widener = widener = Widener(self._design, self._geometry.sample_bytes)
        wiring.connect(m, wiring.flipped(self.rx), receiver.rx)
        wiring.connect(m, receiver.requests, session.requests)
        if self._store:
            m.submodules.store = store = SampleStore(self._design)
            _join(m, session, store.host)
            _join(m, store.core, core, widener)
            wiring.connect(m, store.flash, wiring.flipped(self.flash))
            m.d.comb += [store.core_busy.eq(core.status.busy), self.feeding.eq(store.feeding)]
        else:
            _join(m, session, core, widener)
        wiring.connect(m, session.replies, sender.replies)
        wiring.connect(m, sender.tx, wiring.flipped(self.tx))
        wiring.connect(m, core.status, wiring.flipped(self.status))
        m.d.comb += self.idle.eq(session.idle & ~self.tx.valid)
        return m


class SerialDevice(wiring.Component):
    """The device on a UART. Bytes that arrive while its buffer is full are lost, and the frame
    that they were part of with them."""

    def __init__(
        self, design: Design, geometry: Geometry, *, clock_hz: float, baud: int, store: bool = False
    ) -> None:
        self._receiver = UartReceiver(clock_hz=clock_hz, baud=baud)
        self._transmitter = UartTransmitter(clock_hz=clock_hz, baud=baud)
        self._device = Device(design, geometry, store=store)
        super().__init__({"rx": In(1, init=1), "tx": Out(1, init=1), **_shared_ports(store)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.uart_receiver = receiver = self._receiver
        m.submodules.uart_transmitter = transmitter = self._transmitter
        m.submodules.device = device = self._device
        wiring.connect(m, receiver.bytes, device.rx)
        wiring.connect(m, device.tx, transmitter.bytes)
        wiring.connect(m, device.status, wiring.flipped(self.status))
        if "flash" in self.signature.members:
            wiring.connect(m, device.flash, wiring.flipped(self.flash))
        m.d.comb += [receiver.rx.eq(self.rx), self.tx.eq(transmitter.tx)]
        return m
