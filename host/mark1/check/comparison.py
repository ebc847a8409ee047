"""The gateware against the golden model, and the search for the first place where they differ."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mark1.backends.learner import Learner
from mark1.model import GoldenModel, a_values
from mark1.output.meter import Meter
from mark1.spec import NO_CLASS, Answers, Design
from mark1.spec.arrays import Pictures, Weights
from mark1.spec.results import mistaken

from .trials import Trial


@dataclass(frozen=True)
class Difference:
    sample: int
    """Counted from 1 over the whole check."""
    purpose: str
    what: str

    def __str__(self) -> str:
        return f"sample {self.sample} ({self.purpose}): {self.what}"


def first_difference(
    learner: Learner, trials: Sequence[Trial], meter: Meter | None = None, *, restore: bool = True
) -> Difference | None:
    """Compare answers, leads, corrections, weights, counters and outputs.

    With `restore`, the learner gets its own weights back afterwards, as a board in use must.
    """
    meter = meter or Meter()
    meter.stage("checking", 0, sum(map(len, trials)))
    kept = learner.read_weights() if restore else None
    done, difference = 0, None
    for trial in trials:
        if found := _compare(learner, trial):
            difference = Difference(done + found[0], trial.purpose, found[1])
            break
        done += len(trial)
        meter.advance(len(trial))
    if kept is not None:
        learner.write_weights(kept)
    return difference


def _compare(learner: Learner, trial: Trial) -> tuple[int, str] | None:
    """The trial's first sample that differs, counted from 1, and how."""
    before = learner.counters()
    answers, weights = trial.play(learner)
    after = learner.counters()
    if what := _mismatch(trial, answers, weights):
        return _locate(learner, trial, answers) or (len(trial), f"{what}, but not every time")
    counts = {
        "samples": len(trial),
        "mistakes": int(mistaken(trial.design, answers.classes, trial.labels).sum()),
        "corrections": int(answers.corrected.sum()),
    }
    for name, count in counts.items():
        if (counted := getattr(after, name) - getattr(before, name)) != count:
            return len(trial), _versus(f"the counter of {name} has risen by", counted, count)
    if not trial.learns:
        for sample in range(min(len(trial), 8)):
            if what := _output_mismatch(
                learner, trial, weights, trial.pictures[sample : sample + 1]
            ):
                return sample + 1, what
    return None


def _locate(learner: Learner, trial: Trial, answers: Answers) -> tuple[int, str] | None:
    """Replay ever more of the trial, so that each sample still follows hard on the last."""
    design, wrong = trial.design, _wrong_answers(trial, answers)
    # Without learning, no weight can have gone wrong ahead of an answer.
    start = int(wrong[0]) + 1 if not trial.learns and len(wrong) else 0
    for count in range(start, len(trial) + 1):
        part = trial.first(count)
        if not (what := _mismatch(part, *part.play(learner))):
            continue
        if count == 0:
            return 1, f"before any sample, {what}"
        picture, weights = part.pictures[-1:], trial.first(count - 1).expected[1].astype(int)
        if not (cause := not design.is_vector and _a_unit_mismatch(learner, design, picture)):
            learner.write_weights(weights)
            cause = _output_mismatch(learner, trial, weights, picture)
        return count, f"{cause}, so {what}" if cause else what
    return None


def _wrong_answers(trial: Trial, answers: Answers) -> Weights:
    found, expected = (np.column_stack(each) for each in (answers, trial.expected[0]))
    return np.flatnonzero((found != expected).any(1))


def _mismatch(trial: Trial, answers: Answers, weights: Weights) -> str | None:
    golden_answers, golden_weights = trial.expected
    findings = []
    if len(wrong := _wrong_answers(trial, answers)):
        findings.append(
            _versus("the answer is", *(_answer(a, wrong[0]) for a in (answers, golden_answers)))
        )
    if len(places := np.argwhere(weights != golden_weights)):
        a_unit, r_unit = place = tuple(places[0])
        kind = "bias of" if a_unit == trial.design.a_units else f"weight from A-unit {a_unit} to"
        findings.append(
            _versus(f"the {kind} R-unit {r_unit} is", weights[place], golden_weights[place])
        )
    return "; ".join(findings) or None


def _output_mismatch(
    learner: Learner, trial: Trial, weights: Weights, picture: Pictures
) -> str | None:
    """Compare the outputs of a learner that already holds `weights`."""
    golden = GoldenModel(learner.design)
    golden.write_weights(weights)
    if trial.settings is not None:  # the noise, and what feedback carries, start afresh in both
        learner.configure(trial.settings)
        golden.configure(trial.settings)
    outputs = [machine.outputs(picture)[0] for machine in (learner, golden)]
    for unit in np.flatnonzero(outputs[0] != outputs[1]):
        return _versus(f"R-unit {unit} puts out", outputs[0][unit], outputs[1][unit])
    return None


def _a_unit_mismatch(learner: Learner, design: Design, picture: Pictures) -> str | None:
    """A-values cannot be read, but a lead shows them when only one R-unit has weights."""
    values = a_values(design, picture)[0].astype(np.int64)
    # Unequal weights, so that two faults seldom cancel.
    marks = np.arange(design.a_units) % 7 + 1

    def surplus(units: int) -> int:
        weights = np.zeros((design.a_units + 1, design.r_units), np.int64)
        weights[:units, 0] = marks[:units]
        learner.write_weights(weights)
        score = int(learner.classify(picture).leads[0]) + design.r_threshold * (design.r_units == 1)
        return score - int(values[:units] @ marks[:units])

    if surplus(0) or not surplus(design.a_units):
        return None
    unit = bisect_left(range(design.a_units), True, key=lambda last: surplus(last + 1) != 0)
    stencil, cell = divmod(unit, design.cell_count)
    value = values[unit] + surplus(unit + 1) / marks[unit]
    name = f"A-unit {unit} (stencil {stencil}, cell {cell}) counts as"
    return _versus(name, f"{value:g}", values[unit])


def _answer(answers: Answers, sample: int) -> str:
    answer, lead, corrected = (field[sample] for field in answers)
    if answer.ndim:
        return f"{''.join(map(str, answer))}{', moving' * lead}{', corrected' * int(corrected)}"
    name = "none" if answer == NO_CLASS else f"class {answer}"
    return f"{name} by a lead of {lead}{', corrected' if corrected else ''}"


def _versus(subject: str, found: object, expected: object) -> str:
    return f"{subject} {found} in the gateware and {expected} in the golden model"
