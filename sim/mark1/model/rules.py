"""The readouts, and the step that each rule gives each R-unit.

`excess` is each R-unit's score minus r_threshold.
"""

from typing import assert_never

import numpy as np

from mark1.spec import NO_CLASS, Curve, Design, Readout, Rule, Settings
from mark1.spec.arrays import Vector

from .curves import r_unit_output


def read_out(design: Design, excess: Vector, reject: int = 0) -> tuple[Vector, Vector]:
    """Each sample's class and lead, from (samples, r_units).

    A lead that is nearer to 0 than `reject` gives no answer.
    """
    if design.r_units == 1:
        leads = excess[:, 0]
        return np.where(abs(leads) >= reject, leads > 0, NO_CLASS), leads
    second, best = np.sort(excess).T[-2:]
    answered = (design.readout is Readout.LARGEST) | ((best > 0) & (second <= 0))
    leads = best - second
    return np.where(answered & (leads >= reject), excess.argmax(1), NO_CLASS), leads


def steps(design: Design, settings: Settings, excess: list[int], label: int) -> dict[int, int]:
    """The R-units to correct, and their steps. `label` is a class, or a regression's target."""
    step, margin = settings.step, settings.margin
    # A single R-unit stands for class 1 against class 0.
    single = design.r_units == 1
    if settings.rule is Rule.WINNER and not single:
        others = excess[:label] + excess[label + 1 :]
        if excess[label] - max(others) > margin:
            return {}
        rival = others.index(max(others))
        return {label: step, rival + (rival >= label): -step}
    desired = [1 if label == unit + single else -1 for unit in range(design.r_units)]
    match settings.rule:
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
