"""A rough count of logic cells: the size of each part of the gateware, times a fitted cost."""

from collections.abc import Iterable
from dataclasses import dataclass

from mark1.spec import Activation, Curve, Design, Layout, Tap
from mark1.spec.stencil import GROUP_TAPS

from .chips import CELLS
from .memory import Mapping

COSTS = {
    "device": 1856.92,
    "store": 350,
    "sdram": 620,
    "packed": 210,
    "tap groups": 1.24,
    "adder bits": 1.06,
    "pool bits": 1.95,
    "maximum bits": 2.28,
    "tally bits": 2.1,
    "table bits": 0.34,
    "retina bits": 2.06,
    "banks": 137.23,
    "queue bits": 2.23,
    "word bits": 4.88,
    "bias bits": 1.73,
    "vector bits": 2,
    "settling": 200,
    "noise": 300,
    "score bits": 1.51,
    "product bits": 5.8,
    "delta bits": 3.4,
    "memory mux bits": 0.89,
}
"""Cells for one of each, from `python -m bench.calibrate`. Every family has 4-input LUTs."""


@dataclass(frozen=True)
class Wiring:
    """The logic that one window position takes, whatever the geometry."""

    tap_groups: int
    adder_bits: int


def measure_wiring(design: Design) -> Wiring:
    groups = [stencil.groups for stencil in design.stencils]
    binary = design.s_bits == 1 and design.activation.curve is Curve.STEP
    # A stencil of one group is one LUT, whatever its threshold.
    if binary and all(s.is_conjunction or len(s.taps) <= GROUP_TAPS for s in design.stencils):
        distinct = {(nth, group) for own in groups for nth, group in enumerate(own)}
        # The pool's own LUT can AND two groups. Every three further groups take one more LUT.
        joins = sum(-(-max(0, len(own) - 2) // 3) for own in groups)
        return Wiring(len(distinct) + joins, 0)

    def bits(taps: Iterable[Tap]) -> int:
        return (sum(abs(tap.coefficient) for tap in taps) * ((1 << design.s_bits) - 1)).bit_length()

    luts = adder_bits = 0
    for group in {group for own in groups for group in own}:
        if design.s_bits == 1:
            luts += bits(group)
        else:
            terms = sum(abs(tap.coefficient).bit_count() for tap in group)
            adder_bits += max(1, terms - 1) * bits(group)
    for stencil, own in zip(design.stencils, groups, strict=True):
        # One adder fewer than there are groups, and the comparison with the threshold.
        adder_bits += sum(map(bits, own[1:])) + bits(stencil.taps)
    return Wiring(luts, adder_bits)


def _table_bits(activation: Activation) -> int:
    """The bits in a graded curve's table for each unit of x. A table spans a few units."""
    if activation.curve in (Curve.STEP, Curve.IDENTITY):
        return 0
    return activation.bits << min(activation.bits, activation.shift)


def part_sizes(
    layout: Layout, wiring: Wiring, memories: Iterable[Mapping], **adapters: bool
) -> dict[str, float]:
    design, positions, banks = layout.design, layout.positions, len(layout.bank_stencils)
    value_bits = design.activation.bits
    graded = value_bits > 1
    values = len(design.stencils) * value_bits
    word_bits = banks * layout.lanes * design.weight_bits
    band_bits = design.window[0] * layout.band_width * (1 + (layout.sweep_cycles > 1))
    # Scanners side by side share one more band, which chooses among theirs.
    bands = layout.strips * 2 - 1
    beat_bits = 8 * layout.geometry.sample_bytes
    delta_bits = design.r_units * (design.weight_bits + 2) + 6 * design.score_bits
    # Past the pool's own bit: counters and their drain, adders of lanes, and comparators.
    tally_bits = (
        values * (layout.pool_bits + positions - 2) + banks * layout.chunk_units * layout.pool_bits
    )
    return {
        "device": 1,
        **adapters,
        "tap groups": positions * wiring.tap_groups,
        "adder bits": positions * wiring.adder_bits,
        "pool bits": values * (1 + (positions - 1) / 3),
        "tally bits": tally_bits if design.counts else 0,
        "maximum bits": values * positions * graded,
        "table bits": len(design.stencils) * positions * _table_bits(design.activation)
        + _table_bits(design.output),
        "retina bits": design.s_bits * (bands * band_bits / 2 + 2 * design.retina[1])
        + 4 * (beat_bits - 8),
        "banks": banks,
        "queue bits": banks * layout.chunk_units * value_bits,
        "word bits": word_bits,
        "bias bits": design.r_units * design.weight_bits * (not design.is_vector),
        "vector bits": design.r_units * design.is_vector,
        "settling": design.settles,
        "noise": design.noisy,
        "score bits": (layout.lanes * (1 + layout.scores_ahead / 2) + 6 + 2 * design.rejects)
        * design.score_bits,
        "product bits": word_bits * value_bits * graded,
        "delta bits": delta_bits * design.has_graded_steps,
        "memory mux bits": sum(
            memory.mux_bits
            + 2 * memory.register_bits
            + 8 * memory.blocks * (memory.resource == CELLS)
            for memory in memories
        ),
    }


def part_cells(sizes: dict[str, float]) -> dict[str, float]:
    return {part: size * COSTS[part] for part, size in sizes.items()}
