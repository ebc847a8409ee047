"""Settings for a rule other than the one that a design was tuned for."""

from dataclasses import replace

import numpy as np

from mark1.model import a_values
from mark1.spec import Curve, Design, Rule, Training
from mark1.spec.arrays import Pictures
from mark1.spec.errors import choose

from ..encode.blocks import AnyPictures

_MEASURED_SAMPLES = 1024


def with_rule(design: Design, rule: Rule | str | None) -> Design:
    """The design with that rule built in. Adding one changes the fingerprint."""
    if rule is None or rule in design.rules:
        return design
    return replace(design, rules=(*design.rules, choose("rule", rule, Rule)))


def training_for(
    design: Design,
    training: Training,
    pictures: AnyPictures,
    *,
    rule: Rule | str | None = None,
    step: int | None = None,
    margin: int | None = None,
    epochs: int | None = None,
) -> Training:
    """`training` with the user's choices. `pictures` are the training part's."""
    if rule is not None and rule != training.rule:
        if rule == Rule.DELTA:
            training = _for_delta(design, training, pictures)
        elif training.rule is Rule.DELTA:
            # Its margin is a target, which means nothing to the other rules.
            training = replace(training, steps=(1,), margin=0, shift=0)
        training = replace(training, rule=choose("rule", rule, Rule))
    training = replace(
        training,
        steps=training.steps if step is None else (step,),
        margin=training.margin if margin is None else margin,
        epochs=training.epochs if epochs is None else epochs,
    )
    for epoch in range(len(training.steps)):
        design.check_settings(training.settings(epoch))
    return training


def spread_sample(pictures: AnyPictures) -> Pictures:
    """Enough pictures to measure activity on, from all over the set."""
    return pictures[:: -(-len(pictures) // _MEASURED_SAMPLES)]


def _for_delta(design: Design, training: Training, pictures: AnyPictures) -> Training:
    values, output = a_values(design, spread_sample(pictures)), design.output
    energies = np.einsum("ij,ij->i", values, values, dtype=np.int64) + 1
    # A correction moves a score by step x energy; more than twice the error would diverge.
    divisor = int(max(1.5 * energies.mean(), energies.max() / 2))
    if output.curve is not Curve.IDENTITY:
        shift = (divisor * output.full_scale >> output.shift).bit_length()
        return replace(training, steps=(1,), margin=0, shift=min(shift, output.bits - 1))
    shift = (divisor >> output.shift).bit_length()
    # Errors below 2**shift / 2 round to no step, so the target must stand clear of that, while
    # weights of an eighth of their range should reach it.
    reach = int((values.sum() / len(values) + 1) * design.weight_range[1] / 8) >> output.shift
    target = min(max(reach, 1 << shift), 512 << shift, design.max_margin)
    # What room is left goes to halving the rate, epoch by epoch, so that the weights settle.
    halvings = min(max(0, (target >> shift).bit_length() - 4), 3, design.weight_bits - 2)
    steps = tuple(1 << power for power in range(halvings, -1, -1))
    return replace(training, steps=steps, margin=target, shift=shift + halvings)
