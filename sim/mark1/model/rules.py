"""The readouts, and the step that each rule gives each R-unit.

`excess` is each R-unit's score minus r_threshold.
"""

from typing import assert_never

import numpy as np

from mark1.spec import NO_CLASS, Curve, Design, Readout, Rule, Settings

from .curves import r_unit_output


def read_out(design: Design, excess: list[int], reject: int = 0) -> tuple[int, int]:
    """The class and its lead. One that is nearer to 0 than `reject` gives no answer."""
    if design.r_units == 1:
        return int(excess[0] > 0) if abs(excess[0]) >= reject else NO_CLASS, excess[0]
    second, best = sorted(excess)[-2:]
    answered = design.readout is Readout.LARGEST or best > 0 >= second
    return excess.index(best) if answered and best - second >= reject else NO_CLASS, best - second


def steps(design: Design, settings: Settings, excess: list[int], label: int) -> dict[int, int]:
    """The R-units to correct, and their steps. `label` is a class, or a regression's target."""
    step, margin = settings.step, settings.margin
    # A single R-unit stands for class 1 against class 0.
    single = design.r_units == 1
    desired = [1 if label == unit + single else -1 for unit in range(design.r_units)]
    match settings.rule:
        case Rule.WINNER if not single:
            others = excess[:label] + excess[label + 1 :]
            rival = others.index(max(others))
            rival += rival >= label
            return {label: step, rival: -step} if excess[label] - excess[rival] <= margin else {}
        case Rule.WINNER | Rule.ROSENBLATT:
            return {unit: d * step for unit, d in enumerate(desired) if d * excess[unit] <= margin}
        case Rule.HEBB:
            return {unit: d * step for unit, d in enumerate(desired) if d > 0 or single}
        case Rule.DELTA:
            return _delta_steps(design, settings, excess, label, desired)
        case unknown:
            assert_never(unknown)


def _delta_steps(
    design: Design, settings: Settings, excess: list[int], label: int, desired: list[int]
) -> dict[int, int]:
    if design.regression:
        targets = [label]
    elif design.output.curve is Curve.IDENTITY:
        targets = [d * settings.margin for d in desired]
    else:
        targets = [design.output.full_scale * (d > 0) for d in desired]
    errors = (np.array(targets) - r_unit_output(design.output, np.array(excess))).tolist()
    scaled = (_divide_to_even(error, 2**settings.shift) for error in errors)
    return {unit: step for unit, step in enumerate(scaled) if step}


def _divide_to_even(dividend: int, divisor: int) -> int:
    quotient, remainder = divmod(dividend, divisor)
    return quotient + (2 * remainder + quotient % 2 > divisor)
