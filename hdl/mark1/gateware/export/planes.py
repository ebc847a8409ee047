"""The step from a frame, of an image or of a word, to its S-units."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Module, Mux, Shape, Value
from amaranth.lib import wiring

from mark1.spec import Plane

from ..pipeline import interleaved, register, registered, select
from .passes import Replay, Step, finish, lookup, odometer, stalling
from .quantiser import level_of, within


def _clamped(value: Value, size: int) -> Value:
    return Mux(value < 0, 0, Mux(value >= size, size - 1, value))[: (size - 1).bit_length()]


class Planes(Step):
    """Stores a frame of bytes, then gives one S-unit every other cycle, in the retina's order."""

    def __init__(
        self,
        size: tuple[int, int],
        planes: Sequence[Plane],
        *,
        s_bits: int = 1,
        channels: int = 1,
        side_by_side: bool = True,
    ) -> None:
        self._size, self._planes, self._side_by_side = size, planes, side_by_side
        self._mixes = [plane.mix if channels > 1 else (sum(plane.mix),) for plane in planes]
        super().__init__(8 * channels, s_bits, size[0] * size[1] * (1 + 2 * len(planes)))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        (rows, columns), planes = self._size, self._planes
        tag = {"plane": range(len(planes)), "is_own": 1}
        m.submodules.frame = frame = Replay(len(self.i.payload), rows * columns, tag)
        wiring.connect(m, wiring.flipped(self.i), frame.i)
        # Each S-unit takes two reads: first the neighbouring place, then the place itself.
        order = 1 if self._side_by_side else -1
        in_row = dict([("x", columns), ("plane", len(planes))][::order])
        (y, *inner, is_own), last = odometer(m, frame.step, y=rows, **in_row, is_own=2)
        x, plane = inner[::order]
        row, column = (
            _clamped(place + Mux(is_own, 0, lookup(plane, [p.offset[axis] for p in planes])), size)
            for axis, (place, size) in enumerate(((y, rows), (x, columns)))
        )
        m.d.comb += [frame.address.eq(interleaved(row, columns, column)), frame.last.eq(last)]
        m.d.comb += frame.tag.eq(Cat(plane, is_own))

        read = frame.o.payload
        mixes = [
            sum(read.item.word_select(n, 8) * share for n, share in enumerate(mix))
            for mix in self._mixes
        ]
        # No key reaches this far from zero, even as the difference of two places.
        beyond = max(sum(map(abs, mix)) for mix in self._mixes) * 255 // 4 + 2
        key_shape = Shape.cast(range(-beyond, beyond + 1))
        tables = [within(p.cuts, -beyond, beyond, len(self.o.payload)) for p in planes]
        with stalling(m, frame.o, self.o):
            mixed, neighbour = register(key_shape, "mixed"), register(key_shape, "neighbour")
            with m.If(frame.o.valid):
                m.d.sync += mixed.eq(select(read.plane, mixes).shift_right(2))
                m.d.sync += neighbour.eq(mixed)
            table = registered(m, read.plane, "plane_of_mixed")
            key = register(key_shape, "key")
            m.d.sync += key.eq(
                mixed - Mux(lookup(table, [p.is_edge for p in planes]), neighbour, 0)
            )
            table = registered(m, table, "plane_of_key")
            level, _, cycles = level_of(m, key, key_shape, table, tables)
            finish(m, self.o, frame.o.valid & read.is_own, cycles + 2, level)
        return m
