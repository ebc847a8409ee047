"""The whole standalone device, on its pins."""

import math
from collections.abc import Callable
from typing import Any

from amaranth import Cat, Module, ResetInserter, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design, DesignError, Geometry
from mark1.spec.standalone import CLOCKS_A_BIT, Button, check_standalone

from ..core import Core
from ..link.uart import UartReceiver, UartTransmitter
from ..store import FLASH, SampleStore
from .ports import Ports
from .program import Program
from .sequencer import Sequencer

Sensor = Callable[[Design, float], Any]
"""Given the design and the clock in hertz, it makes a component with a stream `pictures` of bytes.
Its other ports are pins."""

_TICK_SECONDS = 0.01
"""At the least. Buttons bounce for less than this."""


def sensor_pins(sensor: Any) -> list[tuple[str, Value, bool]]:
    """Each pin's name and bit, and whether the sensor drives it, in the order of its ports."""
    members = dict(getattr(getattr(sensor, "signature", None), "members", {}))
    if members.pop("pictures", None) != Out(stream.Signature(8)) or not all(
        member.is_port and not member.dimensions for member in members.values()
    ):
        raise DesignError(
            f"the sensor {type(sensor).__name__} must be an Amaranth component with the port "
            "pictures: Out(stream.Signature(8)), and plain In and Out ports for its pins"
        )
    return [
        (name, bit, member.flow is Out)
        for name, member in members.items()
        for bit in Value.cast(getattr(sensor, name))
    ]


class Standalone(wiring.Component):
    """A core that takes its pictures from a sensor, and its lessons from buttons.

    `lights` and `outputs` hold a class, with `Light`s and `Output`s above it. `sensor_i` and
    `sensor_o` have a bit for each of the sensor's pins, and `driven` says which are outputs.

    Parameters
    ----------
    design, geometry
        As for `Core`.
    sensor : callable
        `Microphone`, or your own `Sensor`.
    clock_hz : float
        The clock.
    baud : int
        The lean link's rate.
    pins : int, default=32
        The most that the sensor may have.
    """

    def __init__(
        self,
        design: Design,
        geometry: Geometry,
        sensor: Sensor,
        *,
        clock_hz: float,
        baud: int,
        pins: int = 32,
    ) -> None:
        check_standalone(design)
        if baud * CLOCKS_A_BIT > clock_hz:
            raise DesignError(
                f"baud can be at most {int(clock_hz // CLOCKS_A_BIT)} for a standalone board at "
                f"{clock_hz / 1e6:g} MHz, not {baud}"
            )
        self._design, self._geometry, self._clock_hz, self._baud = design, geometry, clock_hz, baud
        self._sensor = sensor(design, clock_hz)
        self._pins = sensor_pins(self._sensor)
        if len(self._pins) > pins:
            raise DesignError(
                f"the sensor has {len(self._pins)} pins, and the board has {pins} for it: use "
                "fewer, or give a board of your own more sensor_pins"
            )
        self.driven = [is_output for _, _, is_output in self._pins]
        super().__init__(
            {
                "rx": In(1, init=1),
                "tx": Out(1, init=1),
                "flash": Out(FLASH),
                "buttons": In(len(Button)),
                "lights": Out(8),
                "outputs": Out(8),
                "sensor_i": In(max(1, len(self._pins))),
                "sensor_o": Out(max(1, len(self._pins))),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, clock_hz = self._design, self._clock_hz
        tick_bits = math.ceil(math.log2(clock_hz * _TICK_SECONDS))
        program = Program(design, clock_hz, 1 << tick_bits)
        m.submodules.sequencer = sequencer = Sequencer(program.words)
        m.submodules.ports = ports = Ports(design, tick_bits)
        m.submodules.store = store = SampleStore(design, self._geometry.sample_bytes)
        core = Core(design, self._geometry)
        m.submodules.core = ResetInserter(ports.reset_core)(core)
        m.submodules.sensor = self._sensor
        m.submodules.receiver = receiver = UartReceiver(clock_hz=clock_hz, baud=self._baud)
        m.submodules.transmitter = sender = UartTransmitter(clock_hz=clock_hz, baud=self._baud)

        wiring.connect(m, sequencer.outside, ports.sequencer)
        for name in ("samples", "answers", "bus"):
            wiring.connect(m, getattr(ports, name), getattr(store.host, name))
            wiring.connect(m, getattr(store.core, name), getattr(core, name))
        wiring.connect(m, store.flash, wiring.flipped(self.flash))
        wiring.connect(m, self._sensor.pictures, ports.pictures)
        wiring.connect(m, receiver.bytes, ports.received)
        wiring.connect(m, ports.sent, sender.bytes)
        m.d.comb += [
            store.core_busy.eq(core.status.busy),
            ports.feeding.eq(store.feeding),
            ports.buttons.eq(self.buttons),
            Cat(self.lights, self.outputs).eq(ports.panel),
            receiver.rx.eq(self.rx),
            self.tx.eq(sender.tx),
        ]
        for number, (_, bit, is_output) in enumerate(self._pins):
            pin = (self.sensor_o if is_output else self.sensor_i)[number]
            m.d.comb += pin.eq(bit) if is_output else bit.eq(pin)
        return m
