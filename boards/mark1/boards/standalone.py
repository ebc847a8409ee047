"""A board that works alone: its buttons, LEDs and pins, and what that takes of its chip."""

from dataclasses import dataclass, replace
from typing import Any

from mark1.spec import Design, DesignError, Geometry, Layout
from mark1.spec.hearing import Hearing
from mark1.spec.standalone import MEMORY_WORDS, WORD_BITS, check_standalone

from .chips import Chip
from .fitting import LINK_MEMORIES, Fitting, Need
from .memory import Mapping, map_memory

_SAVED_CELLS = 750
"""By the lean link and the sequencer, against the link that they replace."""
_MICROPHONE_CELLS = 900
_MICROPHONE_MEMORIES = ((16, 256), (8, 2048), (8, 1024), (8, 1024))
"""As wide and deep as those of `words`: readings, kernels, levels and the planes' rows."""


@dataclass(frozen=True, kw_only=True)
class Panel:
    """What a board offers for working alone.

    Parameters
    ----------
    class_leds : tuple of int
        The numbers of the `led` resources that show a class in binary, lowest bit first.
    answer_led, full_led : int
    buttons : tuple of int
        The numbers of the `button` resources for NEXT, TEACH and FORGET.
    sensor_pins : str
        The FPGA's pins that a sensor's ports take in turn, separated by spaces.
    output_pins : str
        Six for the class, and then STROBE and READY.
    clock_mhz : float
        The clock to try first. One below the board's own still learns within a second, and closes
        timing sooner.
    """

    class_leds: tuple[int, ...]
    answer_led: int
    full_led: int
    buttons: tuple[int, int, int]
    sensor_pins: str
    output_pins: str
    clock_mhz: float

    @property
    def leds(self) -> tuple[int, ...]:
        return *self.class_leds, self.answer_led, self.full_led

    def shows(self, design: Design) -> bool:
        """Whether the LEDs can tell each of its classes from "none", which lights them all."""
        return design.classes < 1 << len(self.class_leds)

    def check(self, design: Design) -> None:
        check_standalone(design)
        if not self.shows(design):
            raise DesignError(
                f"design {design.name} has {design.classes} classes, spare ones included, and this "
                f"board's LEDs show {(1 << len(self.class_leds)) - 1}: use fewer"
            )


def microphone(design: Design, clock_hz: float) -> Any:
    """The sensor of `--microphone`. Naming it does not import Amaranth."""
    from mark1.gateware.standalone import Microphone

    return Microphone(design, clock_hz)


class StandaloneFitting(Fitting):
    """A sensor of the user's own is not counted."""

    def __init__(self, design: Design, chip: Chip, *, listens: bool) -> None:
        super().__init__(design, chip, store=True)
        self._listens = listens
        if listens:
            Hearing.of(design)

    def _memories(self, layout: Layout) -> list[tuple[str, Mapping]]:
        added = [(WORD_BITS, MEMORY_WORDS), *_MICROPHONE_MEMORIES * self._listens]
        return [
            *(memory for memory in super()._memories(layout) if memory[0] not in LINK_MEMORIES),
            *(("standalone", map_memory(self._chip.family, *shape, None)) for shape in added),
        ]

    def needs(self, geometry: Geometry) -> list[Need]:
        logic, *memories = super().needs(geometry)
        cells = logic.used - _SAVED_CELLS + _MICROPHONE_CELLS * self._listens
        return [replace(logic, used=cells), *memories]
