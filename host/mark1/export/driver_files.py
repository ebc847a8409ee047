"""A core's driver as C, with its transport for a serial line."""

from collections.abc import Sequence

from mark1.gateware.export import AxiCore
from mark1.gateware.export.files import MARK, render
from mark1.gateware.export.register_map import ANSWER_WORDS
from mark1.gateware.export.weight_streams import beat_bits
from mark1.spec import protocol
from mark1.spec.packets import answer_bytes, header_bytes


def driver_files(core: AxiCore, name: str) -> dict[str, str]:
    design = core.design
    facts = {
        "core": core,
        "design": design,
        "streams": core.encoder is not None and core.encoder.streams,
        "protocol": protocol,
        "header_bytes": header_bytes(design),
        "answer_bytes": answer_bytes(design),
        "answer_words": ANSWER_WORDS[: -(-answer_bytes(design) // protocol.WORD_BYTES)],
        "weight_bits": beat_bits(design.weight_bits),
    }
    return {
        f"{name}_{file}": render(str(__package__), file, name, **facts)
        for file in ("driver.h", "driver.c", "serial.h", "serial.c")
    }


def weight_initialiser(weights: Sequence[int]) -> str:
    """Only the numbers, so that a program can put the array where its processor needs it."""
    rows = (weights[at : at + 16] for at in range(0, len(weights), 16))
    numbers = ",\n".join(", ".join(map(str, row)) for row in rows)
    return f"/* {MARK}: #include this between an array's braces. */\n{numbers}\n"
