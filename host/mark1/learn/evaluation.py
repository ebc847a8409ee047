"""Measuring a finished run on its test part."""

import numpy as np

from mark1.data.derivation.rules import spread_sample
from mark1.model import a_values
from mark1.models.findings import Findings, answered_classes
from mark1.spec import Answers, Design

from .preparation import Part

_WORST_MISTAKES = 24


def evaluate(design: Design, classes: int, train: Part, test: Part, answers: Answers) -> Findings:
    """`answers` are the learner's to the test samples."""
    answered = answered_classes(answers, classes)
    confusion = np.zeros((classes, classes + 1), np.int64)
    np.add.at(confusion, (test.labels, answered), 1)
    wrong = np.flatnonzero(answered != test.labels)
    leads = np.abs(answers.leads)
    worst = wrong[np.argsort(-leads[wrong], kind="stable")[:_WORST_MISTAKES]]
    values = a_values(design, spread_sample(train.pictures))
    return Findings(
        confusion=confusion,
        mistakes=np.stack([test.numbers, test.labels, answered, leads], axis=1)[worst],
        mistake_pictures=test.pictures[worst],
        activity=np.append(np.count_nonzero(values, axis=0), len(values)),
    )
