"""The learner: every stage, joined, behind three ports."""

from typing import Any

from amaranth import Cat, Module, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design, DesignError, Feedback, Geometry, Layout
from mark1.spec.registers import address_bits

from .a_units import AUnitArray
from .bank import Weights
from .pipeline import delayed
from .ports import STATUS, answer_layout, bus_signature
from .queue import UnitQueue
from .r_units import RUnits
from .registers import Registers
from .unpacker import Unpacker
from .vector.carrier import Carrier
from .vector.loader import Loader
from .vector.units import VectorUnits
from .viewer import Viewer


class Core(wiring.Component):
    """A perceptron that learns.

    `samples` takes the bytes of one sample after another (see `mark1.spec.packets`), and `answers`
    gives one answer for each, in order. `bus` reaches the registers and weights (see
    `mark1.spec.registers`). Later samples are scanned while an earlier one is being decided.

    A beat of `samples` has `geometry.sample_bytes` bytes, the first one lowest. Each sample starts
    on a new beat, and the bytes that pad its last beat are ignored.

    Parameters
    ----------
    design : Design
        What the core computes. A reset loads this design's rule, step and margin. With
        `weights` and a model's design, the step is the one that the model's run ended on.
    geometry : Geometry, default Geometry()
        How much is done in parallel. It changes speed and size, and never a result.
    weights : sequence of sequences of int, optional
        A row for each A-unit and then one of biases, with a column for each R-unit. The core powers
        up with them, and a reset leaves them alone. Without them, a reset zeroes the weights.
    frozen : bool, default False
        Leave out the learning logic. This needs `weights`.
    """

    def __init__(
        self,
        design: Design,
        geometry: Geometry = Geometry(),  # noqa: B008 (it is frozen)
        *,
        weights: Weights | None = None,
        frozen: bool = False,
    ) -> None:
        if frozen and weights is None:
            raise DesignError("weights must be given to a frozen core, which cannot learn any")
        if design.feedback and geometry.sample_bytes > 1:
            raise DesignError("sample_bytes must be 1 for a design with feedback")
        self._layout, self._weights, self._frozen = Layout(design, geometry), weights, frozen
        super().__init__(
            {
                "samples": In(stream.Signature(8 * geometry.sample_bytes)),
                "answers": Out(stream.Signature(answer_layout(design))),
                "bus": In(bus_signature(address_bits(design))),
                "status": Out(STATUS),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        layout, design = self._layout, self._layout.design
        r_units = (VectorUnits if design.is_vector else RUnits)(layout, self._weights, self._frozen)
        busy = (self._load if design.settles else self._scan)(m, r_units)
        m.submodules.r_units = r_units
        m.submodules.registers = registers = Registers(
            layout, preset=self._weights is not None, frozen=self._frozen
        )
        if design.is_vector:
            m.d.comb += r_units.restart.eq(registers.restart)
        wiring.connect(m, r_units.answers, wiring.flipped(self.answers))
        wiring.connect(m, wiring.flipped(self.bus), registers.bus)
        wiring.connect(m, registers.weight_port, r_units.weight_port)

        answered = delayed(m, r_units.release, 1, "answered", control=True)
        corrected = answered & r_units.answers.payload.corrected
        m.d.sync += self.status.busy.eq(busy)
        m.d.comb += [
            registers.events.eq(Cat(answered, r_units.mistaken, corrected, self.status.busy)),
            r_units.settings.eq(registers.settings),
            r_units.output_index.eq(registers.output_index),
            registers.output.eq(r_units.output),
            self.status.learning.eq(r_units.learned),
            self.status.mistake.eq(r_units.mistaken),
        ]
        return m

    def _scan(self, m: Module, r_units: Any) -> Value:
        """From samples to active A-units. Gives whether a sample is inside."""
        layout, samples = self._layout, wiring.flipped(self.samples)
        m.submodules.unpacker = unpacker = Unpacker(layout)
        m.submodules.viewer = viewer = Viewer(layout)
        m.submodules.a_units = a_units = AUnitArray(layout)
        if layout.design.feedback is Feedback.NEXT_SAMPLE:
            m.submodules.carrier = carrier = Carrier(layout.design)
            m.d.comb += [carrier.state.eq(r_units.carried), carrier.answered.eq(r_units.release)]
            wiring.connect(m, samples, carrier.i)
            samples = carrier.o
        wiring.connect(m, samples, unpacker.samples)
        wiring.connect(m, unpacker.rows, viewer.rows)
        wiring.connect(m, unpacker.headers, r_units.headers)
        wiring.connect(m, viewer.views, a_units.views)
        for bank, (chunks, units) in enumerate(zip(a_units.chunks, r_units.units, strict=True)):
            m.submodules[f"queue_{bank}"] = queue = UnitQueue(layout, bank)
            wiring.connect(m, chunks, queue.chunks)
            wiring.connect(m, queue.units, units)
            m.d.comb += [queue.replay.eq(r_units.replay), queue.release.eq(r_units.release)]
        return unpacker.busy

    def _load(self, m: Module, r_units: Any) -> Value:
        """From samples straight to the state of R-units that settle."""
        m.submodules.loader = loader = Loader(self._layout.design)
        wiring.connect(m, wiring.flipped(self.samples), loader.samples)
        wiring.connect(m, loader.headers, r_units.headers)
        m.d.comb += [
            loader.free.eq(~r_units.answers.valid),
            loader.unit.eq(r_units.unit),
            r_units.held.eq(loader.held),
            r_units.load.eq(loader.shift),
            r_units.bit.eq(loader.bit),
        ]
        return loader.busy
