"""The inside of an elaborated component, for the proofs and the mutants: its parts and signals."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

from amaranth import Fragment, Signal, Value
from amaranth.hdl import MemoryInstance
from amaranth.hdl._ast import Assign, SignalDict, SignalSet
from amaranth.lib.wiring import Component, In


@dataclass(frozen=True)
class Part:
    """A submodule's own statements, or a memory."""

    path: tuple[str, ...]
    fragment: Any

    @property
    def is_memory(self) -> bool:
        return isinstance(self.fragment, MemoryInstance)

    @property
    def component(self) -> Any:
        return next((o for o in self.fragment.origins or () if isinstance(o, Component)), None)

    def statements(self, domain: str) -> list[Any]:
        return list(self.fragment.statements.get(domain, ()))

    def targets(self, domain: str) -> SignalSet:
        return SignalSet(s for st in self.statements(domain) for s in st._lhs_signals())

    def ports(self) -> Iterator[tuple[str, Any, Signal]]:
        """The name, signature member and signal of each port."""
        if self.is_memory:
            kinds = {"read": self.fragment._read_ports, "write": self.fragment._write_ports}
            for kind, ports in kinds.items():
                for port in ports:
                    for field in ("addr", "data", "en"):
                        yield f"{kind}_{field}", None, getattr(port, f"_{field}")
        elif self.component is not None:
            for path, member, value in self.component.signature.flatten(self.component):
                yield "_".join(map(str, path)), member, Value.cast(value)


def _parts(fragment: Any, path: tuple[str, ...]) -> Iterator[Part]:
    yield Part(path, fragment)
    for child, name, _ in fragment.subfragments:
        yield from _parts(child, (*path, name or "part"))


def assignments(statements: Iterable[Any], tests: tuple[Value, ...] = ()) -> Iterator[Any]:
    """Each assignment, with the tests that it lies under."""
    for statement in statements:
        if isinstance(statement, Assign):
            yield statement, tests
        else:
            for _, body, _ in statement.cases:
                yield from assignments(body, (*tests, statement.test))


class Hierarchy:
    """A signal's name is its path, such as `core_r_units_bank_0_write_row`."""

    def __init__(self, component: Any) -> None:
        self.parts = list(_parts(Fragment.get(component, None), ()))
        self.top = self.parts[0]
        self.inputs = SignalSet(s for _, member, s in self.top.ports() if member.flow == In)
        self.names, self.drivers = SignalDict(), SignalDict()
        self._taken = set()
        for part in self.parts:
            for name, _, signal in part.ports():
                if isinstance(signal, Signal):
                    self._name(signal, part, name)
        for part in self.parts:
            read = [port._data for port in part.fragment._read_ports] if part.is_memory else []
            for signal in chain(part.targets("comb"), part.targets("sync"), read):
                self._name(signal, part, signal.name or "in_state")
                self.drivers[signal] = part

    def _name(self, signal: Signal, part: Part, name: str) -> None:
        if signal not in self.names:
            self.names[signal] = self._fresh_name(*part.path, name)

    def _fresh_name(self, *words: str) -> str:
        stem = re.sub(r"[^A-Za-z0-9]+", "_", "_".join(words)).strip("_")
        names = chain([stem], (f"{stem}_{number}" for number in count(2)))
        name = next(name for name in names if name not in self._taken)
        self._taken.add(name)
        return name

    def signal(self, name: str) -> Signal:
        return {own: signal for signal, own in self.names.items()}[name]

    def live_signals(self, outputs: Iterable[Signal]) -> SignalSet:
        """The `outputs`, and every signal that they depend on."""
        sources = SignalDict()
        for part in self.parts:
            for assign, tests in assignments(part.statements("comb") + part.statements("sync")):
                for target in assign.lhs._lhs_signals():
                    sources.setdefault(target, []).extend([assign.rhs, *tests])
            for port in part.fragment._read_ports if part.is_memory else ():
                writes = [(w._addr, w._data, w._en) for w in part.fragment._write_ports]
                sources[port._data] = [port._addr, port._en, *chain(*writes)]
        live, seen = SignalSet(), set()
        waiting = list(outputs)
        while waiting:
            value = waiting.pop()
            if id(value) not in seen:
                seen.add(id(value))
                waiting += operands(value)
                if isinstance(value, Signal):
                    live.add(value)
                    waiting += sources.get(value, [])
        return live


def operands(value: Any) -> list[Any]:
    match type(value).__name__:
        case "Operator":
            return list(value.operands)
        case "Concat":
            return list(value.parts)
        case "Slice":
            return [value.value]
        case "Part":
            return [value.value, value.offset]
        case "SwitchValue":
            return [value.test, *(choice for _, choice in value.cases)]
    return []
