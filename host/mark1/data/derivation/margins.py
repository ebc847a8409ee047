"""Every formula for the margin and steps of the error-correcting rules.

A margin is counted in corrections: how many, by a step of 1, it takes to give a sample that lead.
"""

from dataclasses import replace

import numpy as np

from mark1.model import a_values
from mark1.spec import Design, Rule, Training
from mark1.spec.arrays import Pictures

from .rules import spread_sample, training_for

_SIGNAL_ACTIVITY, _COUNTING_ACTIVITY = 0.15, 0.25
_LARGEST_LEARNED_STEP = 32
_SOUND_SAMPLES = 10_000
_ADAPTING_SAMPLES = 200_000


def for_table(design: Design, samples: int, error: float) -> Training:
    """`error` is a forest's error on unseen rows, which shows how noisy the labels are."""
    # Tests are inverted at random, so each tap is satisfied half of the time.
    active = design.cell_count * sum(0.5 ** len(stencil.taps) for stencil in design.stencils)
    # Noisy labels need each weight to be the average of many corrections, but a small table does
    # not have that many.
    corrections = min(3 + 60 * error, 32, max(8, samples**0.5))
    return _with_falling_steps(design, samples, corrections * active)


def for_signals(design: Design, samples: int) -> Training:
    if not design.counts:
        return _with_falling_steps(design, samples, 8 * _SIGNAL_ACTIVITY * design.a_units)
    # The widest margin that the run has time to reach. Signals often come by the dozen, and so few
    # samples can afford many epochs.
    epochs = min(max(20_000 // samples, 20), 60)
    lead = _lead_per_step(design) if design.training.rule is Rule.WINNER else 1
    corrections = max(epochs / 4, min(samples**0.5 / 8, 16))
    margin = round(corrections * _COUNTING_ACTIVITY * design.a_units * lead)
    steps = tuple(round(step) for step in np.geomspace(4, 1, epochs).tolist())
    return replace(design.training, margin=margin, steps=steps[: steps.index(1) + 1], epochs=epochs)


def for_photos(design: Design, samples: int, loss: float, activity: float) -> Training:
    """`loss` and `activity` are what `probe` measured."""
    return _with_falling_steps(design, samples, (4 + 12 * loss) * activity * design.a_units)


def for_sounds(design: Design, samples: int) -> Training:
    """The design's own training. A few takes of each word need more epochs to reach its margin."""
    training = design.training
    repeats = min(max(_SOUND_SAMPLES // (samples * training.epochs), 1), 8)
    steps = tuple(step for step in training.steps for _ in range(repeats))
    return replace(training, steps=steps, epochs=training.epochs * repeats)


def for_resized(design: Design, stencils: int, r_units: int) -> Training:
    """A design's own training, once it has that many stencils and R-units."""
    margin = design.training.margin * stencils // len(design.stencils)
    return replace(design.training, margin=margin * min(r_units, 2) // _lead_per_step(design))


def for_learned_wiring(design: Design, pictures: Pictures) -> tuple[Training, float]:
    """Steps and a margin that suit the stencils' activity, and the mean of active A-units.

    The first step is as large as the weights have room for, and the last is 1.
    """
    values = a_values(design, spread_sample(pictures))
    energy = np.einsum("ij,ij", values, values, dtype=np.int64) / len(values) + 1
    spare_bits = design.weight_bits - design.activation.bits - 5
    first = min(2 ** (max(0, spare_bits) * 5 / 6), _LARGEST_LEARNED_STEP)
    epochs = min(max(10, 30_000 // len(pictures)), 60)
    steps = [1 << round(bits) for bits in np.linspace(np.log2(first), 0, epochs).tolist()]
    training = replace(
        design.training,
        rule=Rule.WINNER if design.training.rule is Rule.DELTA else design.training.rule,
        steps=tuple(steps[: steps.index(1) + 1]),
        margin=min(round(1.5 * first * energy * _lead_per_step(design)), design.max_margin),
        epochs=epochs,
    )
    training = training_for(design, training, pictures, rule=design.training.rule)
    return training, np.count_nonzero(values) / len(values)


def for_adapting(design: Design, last: Training, samples: int, *, rehearsing: bool) -> Training:
    """Going on from a run that ended with the training `last`, on so many new and old samples.

    A wider margin draws more from a few samples, and rehearsal keeps the old classes in place.
    Without it, a narrow one stops the corrections as soon as the new samples are answered rightly.
    """
    margin = round(last.margin * (1.5 if rehearsing else 0.125))
    if last.rule is Rule.DELTA:  # its margin is the target, which must stay
        margin = last.margin
    epochs = min(max(_ADAPTING_SAMPLES // samples, 5), 20)
    return replace(last, margin=min(margin, design.max_margin), epochs=epochs, reject=0)


def for_new_class(design: Design, training: Training, active: float, samples: int) -> Training:
    """A class with so few samples gets few corrections. If they could not give it the margin, the
    old classes' samples would push it down further than its own raise it."""
    if training.rule is Rule.DELTA or design.activation.bits > 1:
        return training
    reach = max(8, 0.4 * samples) * active * training.steps[-1]
    return replace(training, margin=min(training.margin, round(reach)))


def for_blank_board(design: Design) -> Training:
    """For a standalone board that learns every class from a few samples, with one step."""
    training = design.training
    return replace(training, steps=training.steps[:1], reject=0, epochs=20)


def _with_falling_steps(design: Design, samples: int, unit_corrections: float) -> Training:
    """`unit_corrections` is corrections times active A-units. A small set gets more epochs."""
    steps = (4,) * 4 + (2,) * 3 + (1,) * 3 if samples >= 2000 else (4,) * 7 + (2,) * 7 + (1,) * 6
    margin = round(unit_corrections * _lead_per_step(design))
    return replace(design.training, margin=margin, steps=steps, epochs=len(steps))


def _lead_per_step(design: Design) -> int:
    """What an active A-unit adds to the lead in a correction by 1, which moves two R-units."""
    return min(design.r_units, 2)
