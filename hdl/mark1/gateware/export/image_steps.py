"""The steps from an image's bytes to a frame."""

from typing import Any, NamedTuple

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring

from ..pipeline import register, registered
from .passes import Boxes, Replay, Step, divided, finish, lookup, odometer, stalling

Size = tuple[int, int]


class Ink(Step):
    """Makes a grey image light on dark: inverts it if its border is lighter than the middle of its
    range of greys, and may stretch that range to 0..255."""

    def __init__(self, size: Size, *, stretch: bool) -> None:
        self._size, self._stretch = size, stretch
        super().__init__(8, 8, 2 * size[0] * size[1])

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        rows, columns = self._size
        m.submodules.image = image = Replay(8, rows * columns, {"low": 8, "high": 8, "light": 1})
        wiring.connect(m, wiring.flipped(self.i), image.i)

        pixel, taken = self.i.payload, self.i.valid & self.i.ready
        (y, x), _ = odometer(m, taken, y=rows, x=columns)
        border_pixels = rows * columns - max(0, rows - 2) * max(0, columns - 2)
        low, high = register(8, "low"), register(8, "high")
        border = register(range(255 * border_pixels + 1), "border")
        first = (y == 0) & (x == 0)
        with m.If(taken):
            with m.If(first | (pixel < low)):
                m.d.sync += low.eq(pixel)
            with m.If(first | (pixel > high)):
                m.d.sync += high.eq(pixel)
            with m.If((y == 0) | (y == rows - 1) | (x == 0) | (x == columns - 1)):
                m.d.sync += border.eq(Mux(first, 0, border) + pixel)
        middle = registered(m, registered(m, low + high, "ends") * border_pixels, "middle")
        light = registered(m, border.shift_left(1) > middle, "light")
        (address,), last = odometer(m, image.step, address=rows * columns)
        m.d.comb += [image.address.eq(address), image.last.eq(last)]
        m.d.comb += image.tag.eq(Cat(low, high, light))

        read = image.o.payload
        with stalling(m, image.o, self.o):
            if self._stretch:
                ink = Mux(read.light, read.high - read.item, read.item - read.low)[:8]
                ink, span = (
                    registered(m, ink, "ink"),
                    registered(m, (read.high - read.low)[:8], "span"),
                )
                scaled = registered(m, (ink.shift_left(8) - ink)[:16], "scaled")
                divisor = registered(m, Mux(span == 0, 1, span), "divisor")
                finish(m, self.o, image.o.valid, 10, divided(m, scaled, divisor, "stretched"))
            else:
                finish(m, self.o, image.o.valid, 0, Mux(read.light, ~read.item, read.item))
        return m


class _Extent(NamedTuple):
    """Along one axis: the `length` to resample, where it starts, and the part that is not black."""

    length: Value
    origin: Value
    first: Value
    last: Value


class Resampler(Step):
    """Makes each pixel the mean, rounded half up, of a box of the image's.

    With `crop_border`, the image is first cropped to its pixels above 127, and centred on a black
    square. The square's border is the crop's size divided by `crop_border`.
    """

    def __init__(self, shape: Size, size: Size, channels: int, crop_border: int | None) -> None:
        self._shape, self._size, self._channels = shape, size, channels
        self._crop_border = crop_border
        side = max(shape) + 2 * -(-max(shape) // crop_border) if crop_border else None
        self._longest = (side, side) if side else shape
        reads = (self._longest[0] + size[0]) * (self._longest[1] + size[1])
        super().__init__(8 * channels, 8 * channels, shape[0] * shape[1] + reads)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        rows, columns = self._shape
        m.submodules.image = image = Replay(
            8 * self._channels, rows * columns, {"inside": 1, "ends_box": 1}
        )
        wiring.connect(m, wiring.flipped(self.i), image.i)
        extents = [_Extent(Const(n), Const(0), Const(0), Const(n - 1)) for n in self._shape]
        if self._crop_border:
            extents = self._cropped(m, self._crop_border)
        down, across = (
            Boxes(m, name, extent.length, longest, count)
            for name, extent, longest, count in zip(
                ("down", "across"), extents, self._longest, self._size, strict=True
            )
        )
        ends_box = down.at_box_end & across.at_box_end
        with m.If(image.step):
            m.d.sync += across.onward()
            with m.If(across.at_box_end):
                m.d.sync += down.onward()
            with m.If(ends_box):
                m.d.sync += across.next_box()
                with m.If(across.in_last_box):
                    m.d.sync += down.next_box()
        y, x = places = [b.place + e.origin for b, e in zip((down, across), extents, strict=True)]
        inside = Cat((p >= e.first) & (p <= e.last) for p, e in zip(places, extents, strict=True))
        m.d.comb += [
            image.address.eq(Mux(inside.all(), y * columns + x, 0)),
            image.tag.eq(Cat(inside.all(), ends_box)),
            image.last.eq(ends_box & down.in_last_box & across.in_last_box),
        ]

        read = image.o.payload
        heights, widths = (-(-n // m) for n, m in zip(self._longest, self._size, strict=True))
        area = register(range(heights * widths + 1), "area")
        fresh = Signal(init=1)
        with stalling(m, image.o, self.o):
            means = []
            for channel in range(self._channels):
                total = register(len(area) + 8, f"total_{channel}")
                pixel = Mux(read.inside, read.item.word_select(channel, 8), 0)
                with m.If(image.o.valid):
                    m.d.sync += total.eq(Mux(fresh, 0, total) + pixel)
                dividend = registered(m, total + area[1:], f"dividend_{channel}")
                means.append(
                    divided(m, dividend, registered(m, area, "divisor"), f"mean_{channel}")
                )
            with m.If(image.o.valid):
                m.d.sync += [area.eq(Mux(fresh, 0, area) + 1), fresh.eq(read.ends_box)]
            finish(m, self.o, image.o.valid & read.ends_box, 10, Cat(means))
        return m

    def _cropped(self, m: Module, border: int) -> list[_Extent]:
        taken, lit = self.i.valid & self.i.ready, self.i.payload[7]
        places, _ = odometer(m, taken, y=self._shape[0], x=self._shape[1])
        any_lit = register(1, "any_lit")
        lit_before = any_lit & Cat(places).any()
        with m.If(taken):
            m.d.sync += any_lit.eq(lit | lit_before)
        bounds = []
        for place in places:
            first, last = (register(len(place), f"{end}_{place.name}") for end in ("first", "last"))
            with m.If(taken & lit & (~lit_before | (place < first))):
                m.d.sync += first.eq(place)
            with m.If(taken & lit & (~lit_before | (place > last))):
                m.d.sync += last.eq(place)
            span = registered(m, (last - first + 1)[: len(place) + 1], f"span_{place.name}")
            bounds.append((first, last, span))
        height, width = (span for _, _, span in bounds)
        longer = registered(m, Mux(height > width, height, width), "longer")
        sides = [n + 2 * -(-n // border) for n in range(max(self._shape) + 1)]
        side = registered(m, lookup(longer, sides), "side")
        extents = []
        for (first, last, span), whole, place in zip(bounds, self._shape, places, strict=True):
            found = side, first - (side - span).shift_right(1), first, last
            pairs = zip(_Extent._fields, found, (whole, 0, 0, whole - 1), strict=True)
            extents.append(
                _Extent(
                    *(registered(m, Mux(any_lit, a, b), f"{n}_{place.name}") for n, a, b in pairs)
                )
            )
        return extents
