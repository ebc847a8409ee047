"""A component with the model of a memory on its pins."""

from typing import Any

from amaranth import ClockDomain, ClockSignal, DomainRenamer, Module
from amaranth.lib import wiring


class Attached(wiring.Component):
    """Its ports are the component's and the model's, less the pins that join them.

    Parameters
    ----------
    inner : wiring.Component
        The component.
    port : str
        Its port that goes to the model's `pins`.
    model : wiring.Component
        The model.
    resets : bool
        Whether a reset reaches the model too.
    """

    def __init__(self, inner: Any, port: str, model: Any, *, resets: bool) -> None:
        self._inner, self._port, self._model, self._resets = inner, port, model, resets
        owners = {
            name: owner
            for owner in (inner, model)
            for name in owner.signature.members
            if name not in (port, "pins")
        }
        super().__init__({name: of.signature.members[name] for name, of in owners.items()})
        for name, owner in owners.items():
            setattr(self, name, getattr(owner, name))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.inner = self._inner
        model = self._model
        if not self._resets:
            m.domains.memory = memory = ClockDomain(reset_less=True, local=True)
            m.d.comb += memory.clk.eq(ClockSignal())
            model = DomainRenamer("memory")(model)
        m.submodules[self._port] = model
        wiring.connect(m, getattr(self._inner, self._port), self._model.pins)
        return m
