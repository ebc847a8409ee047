"""What the encoders are made of: passes over a stored sample, and arithmetic that can stall."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from amaranth import Cat, Const, EnableInserter, Module, Mux, Shape, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from ..pipeline import delayed, ram, registered, select

SETTLING_CYCLES = 8
"""From a sample's last item to its first read: time for a step to use its totals."""


class Step(wiring.Component):
    """One stage of an encoder. `cycles` is an upper bound on its time for a sample."""

    passed: Signal | None = None
    """If a packet need not give a picture: pulses for each that does not."""

    def __init__(self, takes: Any, gives: Any, cycles: int) -> None:
        self.cycles = cycles + 4 * SETTLING_CYCLES
        super().__init__({"i": In(stream.Signature(takes)), "o": Out(stream.Signature(gives))})


class Replay(wiring.Component):
    """Stores `size` items, then gives the one at `address` each time that it pulses `step`, with
    the `tag` of that moment. After the `last` such read it stores the next ones."""

    def __init__(self, shape: Any, size: int, tag: dict[str, Any]) -> None:
        self._shape, self._size = shape, size
        super().__init__(
            {
                "i": In(stream.Signature(shape)),
                "address": In(range(max(2, size))),
                "tag": In(data.StructLayout(tag)),
                "last": In(1),
                "step": Out(1),
                "o": Out(stream.Signature(data.StructLayout({"item": shape, **tag}))),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.items = items = ram(self._shape, self._size)
        write_port, read_port = items.write_port(), items.read_port()
        full = Signal()
        settled = Signal(range(SETTLING_CYCLES + 1))
        free = ~self.o.valid | self.o.ready
        tag = Signal(len(Value.cast(self.tag)), name="held_tag", reset_less=True)
        (written,), filled = odometer(m, write_port.en, written=self._size)
        m.d.comb += [
            self.i.ready.eq(~full),
            write_port.addr.eq(written),
            write_port.data.eq(self.i.payload),
            write_port.en.eq(self.i.valid & ~full),
            self.step.eq(free & (settled == SETTLING_CYCLES)),
            read_port.addr.eq(self.address),
            read_port.en.eq(self.step),
            self.o.payload.eq(Cat(read_port.data, tag)),
        ]
        with m.If(write_port.en & filled):
            m.d.sync += full.eq(1)
        with m.If(full & (settled != SETTLING_CYCLES)):
            m.d.sync += settled.eq(settled + 1)
        with m.If(free):
            m.d.sync += [self.o.valid.eq(self.step), tag.eq(self.tag)]
        with m.If(self.step & self.last):
            m.d.sync += [full.eq(0), settled.eq(0)]
        return m


def odometer(m: Module, step: Value, **sizes: int) -> tuple[list[Signal], Value]:
    """Nested counters, the outermost first, and whether all are at their ends."""
    counters = [Signal(range(size), name=name) for name, size in sizes.items()]
    carry = Const(1)
    for counter, size in reversed(list(zip(counters, sizes.values(), strict=True))):
        with m.If(step & carry):
            m.d.sync += counter.eq(Mux(counter == size - 1, 0, counter + 1))
        carry = carry & (counter == size - 1)
    return counters, carry


@contextmanager
def stalling(m: Module, source: Any, sink: Any) -> Iterator[None]:
    """The registers that are assigned inside are a pipeline between two streams."""
    m.d.comb += source.ready.eq(~sink.valid | sink.ready)
    with m.If(source.ready):
        yield


def finish(m: Module, sink: Any, valid: Value, cycles: int, payload: Value) -> None:
    """End a `stalling` pipeline, whose `payload` comes so many cycles after `valid`."""
    m.d.sync += sink.valid.eq(delayed(m, valid, cycles, "valid", control=True))
    m.d.sync += sink.payload.eq(payload)


def rom(m: Module, name: str, shape: Any, words: Sequence[Any], address: Value, en: Value) -> Any:
    """The word at `address`, a cycle after `en`."""
    memory = Memory(shape=shape, depth=max(2, len(words)), init=words)
    reading = Signal()
    port = memory.read_port()
    # The port's own enable would be high wherever it is not assigned, as in a stalled pipeline.
    m.submodules[name] = EnableInserter(reading)(memory)
    m.d.comb += [port.addr.eq(address), reading.eq(en)]
    return port.data


def table(
    m: Module, name: str, entries: Sequence[dict[str, int]], address: Value, en: Value
) -> Any:
    """A `rom` of entries, whose fields are as wide as their numbers need."""
    fields = {field: _shape_of([entry[field] for entry in entries]) for field in entries[0]}
    return rom(m, name, data.StructLayout(fields), entries, address, en)


def _shape_of(numbers: Sequence[int]) -> Shape:
    return Shape.cast(range(min(0, *numbers), max(1, *numbers) + 1))


def lookup(index: Value, numbers: Sequence[int]) -> Value:
    shape = _shape_of(numbers)
    return select(index, [Const(number, shape) for number in numbers])


def divided(m: Module, dividend: Value, divisor: Value, name: str) -> Value:
    """A quotient that is known to fit a byte, rounded down, eight cycles later."""
    quotient = Const(0, 0)
    for bit in reversed(range(8)):
        left = dividend - (divisor.shift_left(bit))
        quotient = registered(m, Cat(~left[-1], quotient), f"{name}_quotient_{bit}")
        remainder = Mux(left[-1], dividend, left[:-1])[: len(divisor) + bit]
        dividend = registered(m, remainder, f"{name}_remainder_{bit}")
        divisor = registered(m, divisor, f"{name}_divisor_{bit}")
    return quotient


class Boxes:
    """A walk along an axis of `length` places, at most `longest`, that is cut into `count` boxes.

    Box i starts at i * length // count, and holds at least one place. The division is a
    multiplication by a reciprocal that is precise enough never to differ.
    """

    def __init__(self, m: Module, name: str, length: Value, longest: int, count: int) -> None:
        precision = (count * count * longest).bit_length()
        self._stride = registered(m, length * -(-(1 << precision) // count), f"{name}_stride")
        self._start = Signal(precision + longest.bit_length(), name=f"{name}_start")
        self._box = Signal(range(count), name=f"{name}_box")
        self._end = self._start + self._stride
        self._first_places = self._start[precision:], self._end[precision:]
        self.place = Signal(range(longest + 1), name=name)
        self.at_box_end = self.place + 1 >= self._first_places[1]
        self.in_last_box = self._box == count - 1

    def onward(self) -> list[Any]:
        """Statements that move to the box's next place, or from its last back to its first."""
        return [self.place.eq(Mux(self.at_box_end, self._first_places[0], self.place + 1))]

    def next_box(self) -> list[Any]:
        ahead = (
            (self.place, self._first_places[1]),
            (self._start, self._end),
            (self._box, self._box + 1),
        )
        return [signal.eq(Mux(self.in_last_box, 0, value)) for signal, value in ahead]


class Join(Step):
    """Makes one item of every `parts`, the first in its lowest bits."""

    def __init__(self, bits: int, parts: int, count: int) -> None:
        self._parts = parts
        super().__init__(bits, bits * parts, parts * count)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        with stalling(m, self.i, self.o):
            _, is_whole = odometer(m, self.i.valid, part=self._parts)
            m.d.sync += self.o.valid.eq(self.i.valid & is_whole)
            with m.If(self.i.valid):
                shifted = Cat(self.o.payload, self.i.payload)[len(self.i.payload) :]
                m.d.sync += self.o.payload.eq(shifted)
        return m
