"""An exported core's registers: those of `mark1.spec.registers`, and the adapter's own."""

from enum import IntFlag
from typing import NamedTuple

from mark1.spec import Register
from mark1.spec.protocol import WORD_BYTES
from mark1.spec.registers import ADAPTER_BASE


class Entry(NamedTuple):
    name: str
    word: int
    access: str
    meaning: str

    @property
    def offset(self) -> int:
        """Its address on the bus, in bytes."""
        return self.word * WORD_BYTES


DROPPED = Entry(
    "DROPPED", ADAPTER_BASE, "r", "Sample packets dropped for their length or their label."
)
MISFITS = Entry("MISFITS", ADAPTER_BASE + 1, "r", "Weight packets of the wrong length.")
SEND_WEIGHTS = Entry(
    "SEND_WEIGHTS", ADAPTER_BASE + 2, "w", "Any write sends the weights on m_axis_weights."
)
CONTROL = Entry(
    "CONTROL",
    ADAPTER_BASE + 3,
    "rw",
    "Bit 0: samples and answers use these registers, not the streams. Bit 1: enables irq.",
)
STATUS = Entry(
    "STATUS",
    ADAPTER_BASE + 4,
    "r",
    "Bit 0: an answer waits. 1: room for a sample. 2: one is begun. 3: answers are to come. "
    "4: CONTROL's bit 0.",
)
SAMPLE = Entry("SAMPLE", ADAPTER_BASE + 5, "w", "A packet's next four bytes, the first lowest.")
SAMPLE_END = Entry("SAMPLE_END", ADAPTER_BASE + 6, "w", "Its last one to four bytes, which end it.")
ANSWER = Entry(
    "ANSWER", ADAPTER_BASE + 7, "r", "Bits 31..0 of the oldest answer, which this read removes."
)
ANSWER_MIDDLE = Entry("ANSWER_MIDDLE", ADAPTER_BASE + 8, "r", "Its bits 63..32, sign-extended.")
ANSWER_HIGH = Entry("ANSWER_HIGH", ADAPTER_BASE + 9, "r", "Its bits 95..64, sign-extended.")

ANSWER_WORDS = (ANSWER, ANSWER_MIDDLE, ANSWER_HIGH)
ADAPTER_MAP = (DROPPED, MISFITS, SEND_WEIGHTS, CONTROL, STATUS, SAMPLE, SAMPLE_END, *ANSWER_WORDS)
REGISTER_MAP = (*(Entry(r.name, r.value, r.access, r.meaning) for r in Register), *ADAPTER_MAP)


class Control(IntFlag):
    REGISTERS = 1
    INTERRUPT = 2


class Status(IntFlag):
    ANSWER = 1
    ROOM = 2
    BEGUN = 4
    PENDING = 8
    REGISTERS = 16
