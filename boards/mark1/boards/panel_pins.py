"""A standalone device's buttons, LEDs, outputs and sensor, on a board's pads."""

from typing import Any

from amaranth import Module
from amaranth.build import Pins, Resource
from amaranth.lib import io

from mark1.spec.standalone import CLASS_PINS

from .standalone import Panel


def add_panel(m: Module, platform: Any, device: Any, panel: Panel) -> None:
    sensor_pins = panel.sensor_pins.split()

    def join(name: str, number: int, bit: Any, *, driven: bool) -> None:
        pad = platform.request(name, number, dir="-")
        m.submodules[f"{name}_{number}"] = buffer = io.Buffer("o" if driven else "i", pad)
        m.d.comb += buffer.o.eq(bit) if driven else bit.eq(buffer.i)

    def join_pin(name: str, number: int, pin: str, bit: Any, *, driven: bool) -> None:
        levels = platform.lookup("led", panel.answer_led).attrs
        platform.add_resources([Resource(name, number, Pins(pin), levels)])
        join(name, number, bit, driven=driven)

    leds = *panel.class_leds, panel.answer_led, panel.full_led
    lights = *device.lights[: len(panel.class_leds)], *device.lights[CLASS_PINS:]
    for number, light in zip(leds, lights, strict=True):
        join("led", number, light, driven=True)
    for number, button in zip(panel.buttons, device.buttons, strict=True):
        join("button", number, button, driven=False)
    for number, pin in enumerate(panel.output_pins.split()):
        join_pin("output", number, pin, device.outputs[number], driven=True)
    for number, driven in enumerate(device.driven):
        bit = (device.sensor_o if driven else device.sensor_i)[number]
        join_pin("sensor", number, sensor_pins[number], bit, driven=driven)
