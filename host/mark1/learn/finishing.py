"""From a run that has ended to a whole model: its threshold, its findings and its kept samples."""

from dataclasses import replace

import numpy as np

from mark1.backends import Learner, classify
from mark1.data.derivation.rules import spread_sample
from mark1.data.encode.blocks import AnyPictures
from mark1.model import a_values
from mark1.models.findings import Findings, answered_classes
from mark1.models.kept_samples import KeptSamples
from mark1.models.model_file import Model
from mark1.spec import Answers

from .preparation import Part, Prepared
from .rehearsal import HELD_OUT, REHEARSED, set_aside
from .rejection import calibrated

_WORST_MISTAKES = 24


def finished(model: Model, learner: Learner, prepared: Prepared, answers: Answers | None) -> Model:
    """`answers` are those of the final weights to the test part, if the run has seen them."""
    model = with_samples(model, learner, prepared)
    scored = prepared.test or prepared.new
    if answers is None or model.design.training.reject:
        answers = classify(learner, scored.pictures)
    return with_findings(
        model, prepared.train.pictures, scored, answers, held_out=bool(prepared.test)
    )


def with_samples(model: Model, learner: Learner, prepared: Prepared) -> Model:
    """The model with its kept samples brought up to date, and its `reject` set by held-out ones."""
    design, seed = model.design, model.recipe.seed
    old = prepared.kept or KeptSamples.none(design)
    if model.recipe.reject is not None:
        # The test part has no say. What was just taught must not be turned away wholesale.
        sets: list[AnyPictures] = [old.held_out.pictures]
        sets += [prepared.calibration.pictures] if prepared.calibration else []
        sets += [spread_sample(prepared.new.pictures)] if prepared.kept else []
        design = calibrated(design, learner, sets, model.recipe.reject)
    held_out = old.held_out
    if unseen := prepared.calibration or prepared.test:
        held_out = set_aside(design, held_out, unseen, HELD_OUT, seed)
    rehearsal = set_aside(design, old.rehearsal, prepared.new, REHEARSED, seed)
    return replace(
        model, design=design, samples=KeptSamples(rehearsal, held_out, held_out.pictures[:0])
    )


def with_findings(
    model: Model, learned: AnyPictures, scored: Part, answers: Answers, *, held_out: bool
) -> Model:
    classes = len(model.labels)
    answered = answered_classes(answers.classes, classes)
    confusion = np.zeros((classes, classes + 1), np.int64)
    np.add.at(confusion, (scored.labels, answered), 1)
    wrong, leads = np.flatnonzero(answered != scored.labels), np.abs(answers.leads)
    worst = wrong[np.argsort(-leads[wrong], kind="stable")[:_WORST_MISTAKES]]
    values = a_values(model.design, spread_sample(learned))
    findings = Findings(
        confusion=confusion,
        mistakes=np.stack([scored.numbers, scored.labels, answered, leads], axis=1)[worst],
        activity=np.append(np.count_nonzero(values, axis=0), len(values)),
    )
    assert model.samples is not None
    samples = replace(model.samples, mistake_pictures=scored.pictures[worst])
    origin = replace(model.origin, held_out=held_out)
    return replace(model, findings=findings, samples=samples, origin=origin)
