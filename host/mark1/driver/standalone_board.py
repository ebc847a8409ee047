"""A standalone board's core and its events, over the lean link."""

import struct
from collections.abc import Callable

import numpy as np

from mark1.spec import NO_CLASS, Design, Register, check_samples, check_weights
from mark1.spec.arrays import Pictures, Vector, Weights
from mark1.spec.packets import NO_CLASS_CODE
from mark1.spec.registers import weight_address
from mark1.spec.standalone import BUS, EVENT_COUNT, EVENTS_KEPT, Access, Event, Port, weight_bytes

from .lean_link import LeanLink, Step, reading, setting, writing
from .packing import pack_samples

_WEIGHTS_AT_ONCE = 1020


class Events:
    """What a board does from now on. Asking does not disturb it."""

    def __init__(self, link: LeanLink) -> None:
        self._link = link
        self._seen = self._read()[0]

    def _read(self) -> tuple[int, ...]:
        data = self._link.fetch(reading(EVENT_COUNT, 1 + EVENTS_KEPT, Access.WIDE | Access.STEP))
        return struct.unpack(f"<{1 + EVENTS_KEPT}H", data)

    def poll(self) -> tuple[list[tuple[Event, int]], bool]:
        """The new events with their classes, and whether some before them were missed."""
        count, *kept = self._read()
        new, self._seen = (count - self._seen) % (1 << 16), count
        # After a power cut the count starts again.
        known = min(new, EVENTS_KEPT, count if new > 1 << 15 else new)
        words = [kept[n % EVENTS_KEPT] for n in range(count - known, count)]
        return [(Event(word >> 8), word & 0xFF) for word in words], known < new


class StandaloneCore:
    """Holds the board from now on. Once its link is released, it has its own weights again."""

    def __init__(self, link: LeanLink, design: Design) -> None:
        link.holding = True
        self._link, self._design = link, design
        self._kind = Access.WIDE if weight_bytes(design) > 1 else Access.READ

    def _go_to(self, r_unit: int, a_unit: int = 0) -> list[Step]:
        address = weight_address(self._design, r_unit, a_unit)
        return setting(Port.FAR_LOW, address) + setting(Port.FAR_HIGH, address >> 16)

    def read_weights(self) -> Weights:
        design, rows = self._design, self._design.a_units + 1
        data = b"".join(
            self._link.fetch(
                self._go_to(r_unit, first)
                + reading(Port.FAR, min(_WEIGHTS_AT_ONCE, rows - first), self._kind)
            )
            for r_unit in range(design.r_units)
            for first in range(0, rows, _WEIGHTS_AT_ONCE)
        )
        columns = np.frombuffer(data, f"<i{weight_bytes(design)}").reshape(design.r_units, rows)
        return np.ascontiguousarray(columns.T, np.int64)

    def write_weights(self, weights: Weights) -> None:
        check_weights(self._design, weights)
        for r_unit, column in enumerate(weights.T.astype(f"<i{weight_bytes(self._design)}")):
            self._link.run(self._go_to(r_unit) + writing(Port.FAR, column.tobytes(), self._kind))

    def classify(
        self, pictures: Pictures, reject: int, advance: Callable[[int], object] = int
    ) -> Vector:
        """Each picture's class, or NO_CLASS if its lead is below `reject`."""
        check_samples(self._design, pictures, None)
        self._link.run(
            setting(Port.UPPER, reject >> 16)
            + setting(BUS + Register.REJECT, reject)
            + setting(Port.UPPER, 0)
        )
        classes = bytearray()
        for row in pack_samples(self._design, pictures, None, learn=False):
            classes += self._link.fetch(writing(Port.SAMPLES, row.tobytes()) + reading(Port.ANSWER))
            advance(1)
        return np.array([NO_CLASS if n == NO_CLASS_CODE else n for n in classes], np.int64)
