"""The activations in logic: a comparison, a clip, or a table."""

import math
from collections.abc import Callable
from functools import cache

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib.memory import Memory

from mark1.spec import Activation, Curve

from .pipeline import register, registered

_FLAT_BEYOND = 8
"""Beyond plus or minus this x, every curve is constant when rounded to eight bits."""

_CURVES: dict[Curve, Callable[[float], float]] = {
    Curve.PIECEWISE_LINEAR: lambda x: min(1.0, max(0.0, x + 0.5)),
    Curve.SIGMOID: lambda x: 1 / (1 + math.exp(-x)),
    Curve.GAUSSIAN: lambda x: math.exp(-(x**2) / 2),
}


def clipped(value: Value, low: int, high: int) -> Value:
    return Mux(value < low, low, Mux(value > high, high, value))


def curve_delay(activation: Activation) -> int:
    """Cycles from an R-unit's excess to its output. An A-unit's value takes at least one."""
    return 2 if activation.curve in _CURVES else 0


def a_unit_value(
    m: Module, activation: Activation, drive: Value, threshold: int, name: str
) -> Value:
    if activation.curve is Curve.STEP:
        return registered(m, drive >= threshold, name)
    excess = drive - threshold if threshold else drive
    if activation.curve is Curve.IDENTITY:
        value = clipped(excess.shift_right(activation.shift), 0, activation.full_scale)
        return registered(m, Cat(value, Const(0, activation.bits))[: activation.bits], name)
    return _looked_up(m, activation, excess, name)


def r_unit_output(m: Module, activation: Activation, excess: Value) -> Value:
    if activation.curve is Curve.STEP:
        return excess > 0
    if activation.curve is Curve.IDENTITY:
        return excess.shift_right(activation.shift)
    return _looked_up(m, activation, excess, "output")


def _looked_up(m: Module, activation: Activation, excess: Value, name: str) -> Value:
    table = _table(activation)
    half = len(table) // 2
    index = register(half.bit_length(), f"{name}_index")
    m.d.sync += index.eq(clipped(excess.shift_right(activation.dropped_bits), -half, half - 1))
    # The index is in two's complement, so the entries for negative values come second.
    rom = Memory(shape=activation.bits, depth=len(table), init=table[half:] + table[:half])
    m.submodules[f"{name}_table"] = rom
    port = rom.read_port()
    m.d.comb += port.addr.eq(index)
    return port.data


@cache
def _table(activation: Activation) -> list[int]:
    """The curve's values around z = 0, out to the first power of two where it has gone flat."""
    dropped = activation.dropped_bits
    reach = _FLAT_BEYOND << (activation.shift - dropped)
    table = []
    for index in range(-reach, reach):
        first, last = index << dropped, ((index + 1) << dropped) - 1
        y = _CURVES[activation.curve](math.ldexp(first + last, -activation.shift - 1))
        table.append(int(y * activation.full_scale + 0.5))
    while quarter := len(table) // 4:
        if len(set(table[: quarter + 1])) > 1 or len(set(table[-quarter - 1 :])) > 1:
            break
        table = table[quarter:-quarter]
    return table
