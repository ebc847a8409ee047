"""A whole `mark1 check`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mark1.backends.choice import BackEnd
from mark1.backends.learner import Learner
from mark1.model import a_values
from mark1.models.design_lookup import load_design
from mark1.models.recipe import MAX_SEED
from mark1.output.files import check_writable
from mark1.output.meter import Meter
from mark1.spec import Design, Mark1Error, stock_design
from mark1.spec.classic import ADALINE, SINGLE_LAYER, adaline, single_layer
from mark1.spec.errors import check_int

from .comparison import Difference, first_difference
from .trials import TRIAL_SAMPLES, Trial, make_trials

if TYPE_CHECKING:
    from mark1.sim import VirtualBoard

MAX_SAMPLES = 10_000


@dataclass(frozen=True)
class Coverage:
    """What the trials make the golden model do."""

    samples: int
    corrections: int
    active_a_units: int
    saturated_low: int
    saturated_high: int


@dataclass(frozen=True)
class Verdict:
    design: Design
    coverage: Coverage
    difference: Difference | None
    recorded: range | None
    """The samples in the waveform."""


def check(
    back_end: BackEnd,
    design_name: str | None = None,
    *,
    wiring_seed: int | None = None,
    samples: int = 3 * TRIAL_SAMPLES,
    seed: int = 0,
    waves: Path | None = None,
    wave_samples: range | None = None,
    meter: Meter | None = None,
) -> Verdict:
    check_int("samples", samples, TRIAL_SAMPLES, MAX_SAMPLES)
    check_int("seed", seed, 0, MAX_SEED)
    if back_end.on == "model":
        raise Mark1Error("the golden model always equals itself: check --on sim, board or a port")
    if waves is not None:
        if back_end.is_device:
            raise Mark1Error("only the simulator can save waves: use --on sim")
        check_writable(waves, inputs=(design_name,))
    elif wave_samples is not None:
        raise Mark1Error("--wave-samples chooses what --waves saves: give --waves FILE too")
    design = _default_design(back_end) if design_name is None else _named_design(design_name)
    design = design if wiring_seed is None else design.rewired(wiring_seed)
    back_end.accept(design)
    trials = make_trials(design, samples, seed)
    covered = _coverage(trials)
    if wave_samples is not None and wave_samples[-1] > covered.samples:
        raise Mark1Error(f"this check has samples 1 to {covered.samples}: choose among those")

    learner = back_end.open(design, waves)
    difference = first_difference(learner, trials, meter)
    if waves is not None and back_end.simulator is not None:
        wave_samples = wave_samples or _telling_samples(trials, difference)
        _record(learner, back_end.simulator, trials, wave_samples)
    return Verdict(design, covered, difference, wave_samples)


def _named_design(name: str) -> Design:
    """The designs that are sized to the data are checked at the size of `digits`."""
    sized = {SINGLE_LAYER: single_layer, ADALINE: adaline}
    return sized[name](64, 10) if name in sized else load_design(name)


def _default_design(back_end: BackEnd) -> Design:
    if back_end.held_design is not None:
        return back_end.held_design
    design = back_end.board.default_design() if back_end.board else stock_design("digits")
    if back_end.is_device:
        raise back_end.refusal(design, "a check must know the design")
    return design


def _coverage(trials: Sequence[Trial]) -> Coverage:
    active = (a_values(trial.design, trial.pictures).any(axis=0) for trial in trials)
    low, high = np.sum([[where.sum() for where in trial.saturated] for trial in trials], axis=0)
    return Coverage(
        samples=sum(map(len, trials)),
        corrections=sum(int(trial.expected[0].corrected.sum()) for trial in trials),
        active_a_units=int(np.count_nonzero(sum(active))),
        saturated_low=int(low),
        saturated_high=int(high),
    )


def _telling_samples(trials: Sequence[Trial], difference: Difference | None) -> range:
    if difference is not None:
        return range(max(1, difference.sample - 1), difference.sample + 1)
    classified = sum(map(len, takewhile(lambda trial: trial.settings is None, trials)))
    return range(classified + 1, classified + 3)


def _record(
    learner: Learner, simulator: "VirtualBoard", trials: Sequence[Trial], chosen: range
) -> None:
    """Run the chosen samples again, from the state that they met in the check."""
    first = 1
    for trial in trials:
        start, stop = max(chosen.start - first, 0), min(chosen.stop - first, len(trial))
        first += len(trial)
        if start < stop:
            trial.set_up(learner)
            trial.feed(learner, slice(start))
            simulator.recording = True
            trial.feed(learner, slice(start, stop))
            simulator.recording = False
