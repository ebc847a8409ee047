"""Programs for the sequencer, written as Python with blocks for their loops and branches."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any

from mark1.spec.standalone import BUS, MEMORY_WORDS, WORD_BITS, Port

from .sequencer import INSTRUCTION, Op


@dataclass(eq=False)
class Place:
    """An address. Those of labels and variables are known only once the program is whole."""

    address: int | None = None


@dataclass(frozen=True)
class At:
    """The word whose address is in the variable `pointer`."""

    pointer: Place


Operand = Place | At | Port | int
"""A plain integer stands for its own value, and all else for the word at an address."""


def bus(word: int) -> Place:
    return Place(BUS + word)


class Assembler:
    """Collects instructions. `notices` are the words from address 1 on, which a host looks for."""

    def __init__(self, notices: Sequence[int]) -> None:
        start = Place(1 + len(notices))
        self._code: list[int | tuple[Op, Place, bool]] = [(Op.JUMP, start, False), *notices]
        self._data: dict[Place, int | Place] = {}
        self._constants: dict[int, Place] = {}
        self._entries: dict[object, Place] = {}
        self._unwritten: list[tuple[Place, Callable[[], None]]] = []
        self._current = Place()

    def variable(self, value: int | Place = 0) -> Place:
        """A new word, just after the last one. It starts as `value`, or as that place's address."""
        self._data[place := Place()] = value
        return place

    def mark(self, label: Place | None = None) -> Place:
        """Put a label on the next instruction."""
        label = label or Place()
        label.address = len(self._code)
        return label

    def _emit(self, op: Op, operand: Operand) -> None:
        if isinstance(operand, Port):
            operand = Place(operand)
        elif isinstance(operand, int):
            value = int(operand) % (1 << WORD_BITS)
            if value not in self._constants:
                self._constants[value] = self.variable(value)
            operand = self._constants[value]
        place = operand.pointer if isinstance(operand, At) else operand
        self._code.append((op, place, isinstance(operand, At)))

    def load(
        self, value: Operand, *, plus: Operand = 0, xor: Operand = 0, mask: Operand | None = None
    ) -> None:
        """Set the accumulator to `(value + plus ^ xor) & mask`."""
        self._emit(Op.LOAD, value)
        self.change(plus=plus, xor=xor, mask=mask)

    def change(self, *, plus: Operand = 0, xor: Operand = 0, mask: Operand | None = None) -> None:
        """The same, on what the accumulator holds."""
        for op, operand in (Op.ADD, plus), (Op.XOR, xor), (Op.AND, mask):
            if operand is not None and (op is Op.AND or operand != 0):
                self._emit(op, operand)

    def swap(self) -> None:
        self.load(Port.SWAPPED)

    def store(self, *places: Place | At | Port) -> None:
        for place in places:
            self._emit(Op.STORE, place)

    def set(self, place: Place | At | Port, value: Operand, **changes: Operand) -> None:
        self.load(value, **changes)
        self.store(place)

    def increase(self, place: Place, by: Operand = 1) -> None:
        self.set(place, place, plus=by)

    def jump(self, label: Place | At) -> None:
        self._emit(Op.JUMP, label)

    def jump_if_zero(self, label: Place | At) -> None:
        self._emit(Op.JUMP_IF_ZERO, label)

    @property
    def caller(self) -> At:
        """Where the present routine returns to."""
        return At(self._current)

    @contextmanager
    def when(self, value: Operand | None = None, **changes: Operand) -> Iterator[None]:
        """Run the block if `load` gives other than zero, or with no `value` the accumulator is."""
        self._test(value, changes)
        self.jump_if_zero(end := Place())
        yield
        self.mark(end)

    @contextmanager
    def unless(self, value: Operand | None = None, **changes: Operand) -> Iterator[None]:
        self._test(value, changes)
        self.jump_if_zero(block := Place())
        self.jump(end := Place())
        self.mark(block)
        yield
        self.mark(end)

    def _test(self, value: Operand | None, changes: dict[str, Operand]) -> None:
        if value is None:
            self.change(**changes)
        else:
            self.load(value, **changes)

    @contextmanager
    def loop(self) -> Iterator[Place]:
        """Repeat the block until it jumps to the label that this gives."""
        top, end = self.mark(), Place()
        yield end
        self.jump(top)
        self.mark(end)

    @contextmanager
    def count(self, stop: Operand, index: Place | None = None) -> Iterator[Place]:
        """Run the block with a variable that goes from 0 up to, and ends at, `stop`."""
        index = index or self.variable()
        self.load(0)
        with self.loop() as end:
            self.store(index)
            self._emit(Op.XOR, stop)
            self.jump_if_zero(end)
            yield index
            self.load(index, plus=1)

    def call(self, name: object, body: Callable[[], None]) -> None:
        if name not in self._entries:
            self._entries[name] = Place()
            self._unwritten.append((self._entries[name], body))
        self._emit(Op.CALL, self._entries[name])

    def words(self, spare: int) -> list[int]:
        """The memory's contents, which must leave its last `spare` words free."""
        while self._unwritten:
            self._current, body = self._unwritten.pop()
            self.mark(self._current)
            self._code.append(0)
            body()
            self.jump(self.caller)
        for address, place in enumerate(self._data, len(self._code)):
            place.address = address
        words = [_encoded(word) for word in (*self._code, *self._data.values())]
        assert len(words) + spare <= MEMORY_WORDS, f"the program has {len(words)} words"
        return words


def _encoded(word: int | Place | tuple[Op, Place, bool]) -> int:
    if isinstance(word, tuple):
        op, place, indirect = word
        fields = {"op": op, "address": _encoded(place), "indirect": indirect}
        return int(INSTRUCTION.const(fields).as_bits())
    value = word.address if isinstance(word, Place) else word
    assert value is not None, "a label was never marked"
    return int(value)


def routine(body: Callable[[Any], None]) -> Callable[..., None]:
    """Make a method into a routine, which is assembled once, on its owner's assembler `p`.

    Calling the method emits a call. An argument goes in the accumulator, as a result does.
    There is no stack, so a routine may jump out of its caller, but may not call itself.
    """

    @wraps(body)
    def call(owner: Any, argument: Operand | None = None) -> None:
        if argument is not None:
            owner.p.load(argument)
        owner.p.call(body, lambda: body(owner))

    return call
