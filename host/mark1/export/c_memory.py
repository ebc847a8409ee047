"""Declares an encoder's tables and buffers in C, and adds up their sizes for its sheet."""

import textwrap
from collections import Counter
from collections.abc import Iterable

import numpy as np

from .c_forms import CForm

CALL_BYTES = 448
"""The stack that an encoder takes beside its buffers. The tests measure it on an AVR."""

# Each converts to a signed type of its own width or 32 bits, so none makes a comparison unsigned.
_WHOLE_TYPES = (np.uint8, np.int8, np.int16, np.int32, np.int64)


class Memory:
    """A table that is given a form belongs to that form alone, and its name gets that suffix."""

    def __init__(self) -> None:
        self.buffer_bytes = 0
        self._table_bytes = Counter[str | None]()

    @property
    def stack_bytes(self) -> int:
        return self.buffer_bytes + CALL_BYTES

    def table_bytes(self, form: CForm) -> int:
        return self._table_bytes[None] + self._table_bytes[form.type]

    def buffer(self, c_type: str, name: str, length: int) -> str:
        """An array of whole numbers on the stack."""
        self.buffer_bytes += np.dtype(c_type.removesuffix("_t")).itemsize * length
        return f"{c_type} {name}[{length}];"

    def table(self, name: str, values: Iterable[int], form: CForm | None = None) -> str:
        """Whole numbers in the narrowest type that holds them, which C reads as `name(at)`."""
        wholes = [int(value) for value in values]
        low, high = min(wholes), max(wholes)
        dtype = next(
            np.dtype(t) for t in _WHOLE_TYPES if np.iinfo(t).min <= low and high <= np.iinfo(t).max
        )
        return self._define(f"{dtype.name}_t", name, np.array(wholes, dtype), form)

    def numbers(self, name: str, values: Iterable[float], form: CForm) -> str:
        """The same, in the type of the form's inputs."""
        return self._define(form.type, name, np.fromiter(values, form.raw.dtype), form)

    def _define(self, c_type: str, name: str, values: np.ndarray, form: CForm | None) -> str:
        self._table_bytes[form.type if form else None] += values.nbytes
        head = f"TABLE({c_type}, {name}{form.suffix if form else ''},"
        text = f"{head} {', '.join(map(_literal, values))})"
        return textwrap.fill(text, 100, subsequent_indent="    ", break_on_hyphens=False)


def _literal(number: np.number) -> str:
    """A float has the fewest decimal digits that give it back. C++11 has no hexadecimal ones."""
    if np.isinf(number):
        return "INFINITY" if number > 0 else "-INFINITY"
    return str(number) + "f" * isinstance(number, np.float32)
