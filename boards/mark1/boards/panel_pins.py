"""A standalone device's buttons, LEDs, outputs and sensor, on a board's pads."""

from typing import Any

from amaranth import Module
from amaranth.build import Pins, Resource
from amaranth.lib import io

from mark1.spec.standalone import CLASS_PINS

from .standalone import Panel


def _pad(platform: Any, panel: Panel, name: str, number: int) -> Any:
    """Outputs and a sensor's pins become resources here, at the LEDs' voltage."""
    if pins := {"output": panel.output_pins, "sensor": panel.sensor_pins}.get(name):
        levels = platform.lookup("led", panel.answer_led).attrs
        platform.add_resources([Resource(name, number, Pins(pins.split()[number]), levels)])
    return platform.request(name, number, dir="-")


def claim_panel(platform: Any, panel: Panel) -> None:
    """Request all of its pads, which finds missing ones and shared pins."""
    numbers = {
        "led": panel.leds,
        "button": panel.buttons,
        "output": range(len(panel.output_pins.split())),
        "sensor": range(len(panel.sensor_pins.split())),
    }
    for name, own in numbers.items():
        for number in own:
            _pad(platform, panel, name, number)


def add_panel(m: Module, platform: Any, device: Any, panel: Panel) -> None:
    def join(name: str, number: int, bit: Any, *, driven: bool) -> None:
        pad = _pad(platform, panel, name, number)
        m.submodules[f"{name}_{number}"] = buffer = io.Buffer("o" if driven else "i", pad)
        m.d.comb += buffer.o.eq(bit) if driven else bit.eq(buffer.i)

    lights = *device.lights[: len(panel.class_leds)], *device.lights[CLASS_PINS:]
    for number, light in zip(panel.leds, lights, strict=True):
        join("led", number, light, driven=True)
    for number, button in zip(panel.buttons, device.buttons, strict=True):
        join("button", number, button, driven=False)
    for number in range(len(panel.output_pins.split())):
        join("output", number, device.outputs[number], driven=True)
    for number, driven in enumerate(device.driven):
        bit = (device.sensor_o if driven else device.sensor_i)[number]
        join("sensor", number, bit, driven=driven)
