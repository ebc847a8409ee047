"""Stage 7: a bank of weights. Fetch the row of each active A-unit, to score or to correct it."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Layout

from .pipeline import delayed, interleaved, ram, register, registered, select
from .ports import units_signature

Weights = Sequence[Sequence[int]]
"""A row for each A-unit, then the biases."""


def steps_layout(layout: Layout) -> data.ArrayLayout:
    """A step for each lane. A larger delta step would saturate any weight, so it is clipped."""
    design = layout.design
    graded = design.has_graded_steps
    bits = design.weight_bits + 2 if graded else design.max_step.bit_length() + 1
    return data.ArrayLayout(signed(bits), layout.lanes)


def terms_layout(layout: Layout) -> data.ArrayLayout:
    design, bits = layout.design, layout.design.activation.bits
    return data.ArrayLayout(
        signed(design.weight_bits + bits * (bits > 1) + design.settles), layout.lanes
    )


def access_layout(layout: Layout) -> data.StructLayout:
    """A bus access to one A-unit's row: a read, or a write of `weight` to the chosen `lanes`."""
    design = layout.design
    return data.StructLayout(
        {"unit": range(design.a_units + 1), "lanes": layout.lanes, "weight": design.weight_bits}
    )


def saturated(total: Value, bits: int) -> Value:
    """A signed value, clipped to the range of `bits` bits."""
    negative, excess_bits = total[-1], total[bits - 1 :]
    overflowed = excess_bits.any() & ~excess_bits.all()
    return Mux(overflowed, Cat((~negative).replicate(bits - 1), negative), total[:bits])


class WeightBank(wiring.Component):
    """One single-port memory, of which `word` chooses the part of each row.

    While `scoring`, it takes a unit each cycle and gives weight x value as `terms`, which are zero
    between units. While `correcting`, it takes a unit every other cycle, and in the cycles between
    writes back weight + step x value. A unit appears once in a picture, so nothing is read before
    it is written. `visit` makes one access; it reads as a unit of value 1 does.

    Bank 0 holds the biases, and treats a picture's `end` as a unit of value 1 with those weights.
    With the readout `each` the biases are a row like any other, and an end names its own row.
    `finished` pulses when the end, or a visit, has left the pipeline.

    In a core that scores ahead, the next picture's units are already waiting behind an end. The
    bank is then `parked` from the end until `resume`.
    """

    def __init__(self, layout: Layout, bank: int, weights: Weights | None, frozen: bool) -> None:
        self._layout, self._bank, self._weights, self._frozen = layout, bank, weights, frozen
        super().__init__(
            {
                "units": In(units_signature(layout, bank)),
                "word": In(range(layout.words)),
                "scoring": In(1),
                "correcting": In(1),
                "steps": In(steps_layout(layout)),
                "visit": In(1),
                "access": In(access_layout(layout)),
                "terms": Out(terms_layout(layout)),
                "finished": Out(1),
                **({"parked": Out(1), "resume": In(1)} if layout.scores_ahead else {}),
            }
        )

    def _initial_words(self, unit: int) -> list[int]:
        layout, bits = self._layout, self._layout.design.weight_bits
        row = self._weights[unit] if self._weights is not None else []
        starts = range(0, layout.words * layout.lanes, layout.lanes)
        return [
            sum(
                (int(w) % (1 << bits)) << (bits * n)
                for n, w in enumerate(row[at : at + layout.lanes])
            )
            for at in starts
        ]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        layout, design = self._layout, self._layout.design
        units, access, own = self.units, self.access, layout.bank_rows(self._bank)
        word_layout = data.ArrayLayout(signed(design.weight_bits), layout.lanes)
        preset = own if self._weights is not None else ()
        m.submodules.weights = memory = ram(
            word_layout.size,
            len(own) * layout.words,
            style=layout.geometry.ram_style,
            init=[word for unit in preset for word in self._initial_words(unit)],
        )
        read_port = memory.read_port()
        biases = [
            Signal(word_layout.size, name=f"biases_{word}", init=init, reset_less=True)
            for word, init in enumerate(self._initial_words(design.a_units))
            if not design.is_vector
        ]

        # Cycle 0: the address.
        taken = units.valid & units.ready
        ended = taken & units.payload.end
        ready = self.scoring | (self.correcting & ~units.ready)
        if layout.scores_ahead:
            m.d.sync += self.parked.eq((self.parked | ended) & ~self.resume)
            ready = Mux(self.parked, self.resume & self.scoring, ready & ~ended)
        m.d.sync += units.ready.eq(ready)
        # An access is steady from the cycle before its visit.
        distant = layout.banks_are_distant
        is_own = (access.unit >= own.start) & (access.unit < own.stop)
        visited = self.visit & delayed(m, is_own, distant, "is_own")
        visited_bias = self.visit & delayed(m, access.unit == design.a_units, distant, "at_biases")
        address = register(len(read_port.addr), "address")
        with m.If(taken | self.visit):
            unit = Mux(self.visit, access.unit - own.start, units.payload.unit)
            m.d.sync += address.eq(
                interleaved(unit[: len(units.payload.unit)], layout.words, self.word)
            )
        fetched = taken & ~units.payload.end if biases else taken
        is_row = self._stages(m, visited | fetched, "is_row")
        has_biases = self._bank == 0 and bool(biases)
        is_bias = self._stages(m, (ended | visited_bias) & has_biases, "is_bias")
        m.d.comb += self.finished.eq(self._stages(m, ended | self.visit, "is_final")[3])
        graded = len(units.payload.value) > 0
        value = Mux(fetched, units.payload.value, 1) if graded else Const(1)

        # Cycle 1: the memory is read. Cycle 2: its word is in the `row` register.
        row = register(word_layout, "row")
        with m.If(is_row[1] | is_bias[1]):
            m.d.sync += row.eq(
                Mux(is_bias[1], select(self.word, biases or [Const(0)]), read_port.data)
            )
        with m.Else():
            m.d.sync += row.eq(0)
        steps = list(self.steps)
        if graded:
            fetched_value = delayed(m, value, 2, "value")
            row_value = registered(m, fetched_value, "row_value")
            m.d.sync += [t.eq(w * row_value) for t, w in zip(self.terms, row, strict=True)]
            steps = [registered(m, s * fetched_value, f"change_{n}") for n, s in enumerate(steps)]
        else:
            m.d.comb += self.terms.eq(row)
            if distant:
                steps = list(self._near(m, self.steps, is_row[1] | is_bias[1], "near_steps"))

        if self._frozen:
            m.d.comb += read_port.addr.eq(address)
            return m

        # Cycle 3: the write. Units come two cycles apart, so one register holds their address.
        updated = register(word_layout, "updated")
        written = access
        if distant:
            written = self._near(m, access, is_row[1] | is_bias[1], "near_access")
        for lane, (weight, step) in enumerate(zip(row, steps, strict=True)):
            corrected = saturated(weight + step, design.weight_bits)
            m.d.sync += updated[lane].eq(Mux(written.lanes[lane], written.weight, corrected))
        write_address = register(len(address), "write_address")
        with m.If(is_row[1]):
            m.d.sync += write_address.eq(address)
        write_row = Signal()
        write_bias = Signal()
        may_write = Signal()
        m.d.sync += [
            may_write.eq(self.correcting | access.lanes.any()),
            write_row.eq(is_row[2] & may_write),
            write_bias.eq(is_bias[2] & may_write),
        ]
        write_port = memory.write_port()
        # Yosys sees a single-port memory only if both ports take their address from one signal.
        m.d.comb += [
            read_port.addr.eq(Mux(write_row, write_address, address)),
            read_port.en.eq(~write_row),
            write_port.addr.eq(read_port.addr),
            write_port.data.eq(updated),
            write_port.en.eq(write_row),
        ]
        for word, bias in enumerate(biases):
            with m.If(write_bias & (self.word == word)):
                m.d.sync += bias.eq(updated)
        return m

    @staticmethod
    def _near(m: Module, shared: Any, fetching: Value, name: str) -> Any:
        """This bank's own copy. The enable keeps synthesis from merging it with the others'."""
        near = register(shared.shape(), name)
        with m.If(fetching):
            m.d.sync += near.eq(shared)
        return near

    @staticmethod
    def _stages(m: Module, flag: Value, name: str) -> Signal:
        """A flag as it travels with its unit through cycles 0 to 3."""
        stages = Signal(4, name=name)
        m.d.sync += stages.eq(Cat(flag, stages))
        return stages
