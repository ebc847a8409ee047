"""Going on learning from a saved model, on new data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from mark1.backends import BackEnd, Learner, Samples, classify
from mark1.data import Dataset
from mark1.data.derivation import margins
from mark1.data.derivation.room import grown, silenced, with_room
from mark1.data.errors import listed
from mark1.models.kept_samples import SUFFIX, Kept
from mark1.models.model_file import Model, check_classifies
from mark1.models.progress import weights_sha256
from mark1.models.recipe import Recipe
from mark1.spec import Design, Mark1Error, Training
from mark1.spec.arrays import Weights

from .preparation import Part, Prepared, Setup, prepare
from .rehearsal import rehearsed_rows

_PLENTY = 200
"""New data has a test part held out only if each of its classes has this many samples."""
_SETTLED = ("wiring_seed", "window", "hop", "ignore", "use", "group", "series")


class Change(NamedTuple):
    """The share of some samples that was answered rightly before adapting, and after."""

    before: float
    after: float
    samples: int
    held_out: bool


def adapting_recipe(base: Model, given: Mapping[str, Any], design: str | None) -> Recipe:
    """The options that are `given`, with those that the model has settled."""
    check_classifies(base, "train")
    if base.findings is None:
        raise Mark1Error("the model of --from is an unfinished run: finish it with --resume first")
    settled = {name: getattr(base.recipe, name) for name in _SETTLED}
    changed = [n for n in _SETTLED if n in given and getattr(Recipe(**given), n) != settled[n]]
    for name in changed + ["design"] * (design is not None):
        option = "--" + name.replace("_", "-")
        raise Mark1Error(
            f"--from keeps the model's design and how it reads data: leave out {option}"
        )
    has_held_out = base.samples is not None and len(base.samples.held_out.labels)
    return Recipe(**{"reject": base.recipe.reject if has_held_out else None, **given, **settled})


def adapting_training(base: Model, design: Design, samples: int) -> tuple[Training, int]:
    """The settings for so many new and old samples, and the margin that they were set by."""
    first = base.last_training
    if base.origin.first_margin is not None:
        first = replace(first, margin=base.origin.first_margin)
    resized = replace(base.design, training=first)
    first = margins.for_resized(resized, len(design.stencils), design.r_units)
    rehearsing = base.samples is not None and len(base.samples.rehearsal.labels) > 0
    return margins.for_adapting(design, first, samples, rehearsing=rehearsing), first.margin


@dataclass(frozen=True)
class Adaptation:
    base: Model
    prepared: Prepared
    first_margin: int

    def untrained_model(self, source: str, *, separate_test: bool) -> Model:
        model, first = (
            self.prepared.untrained_model(source, separate_test=separate_test),
            self.base.origin,
        )
        low, high = model.origin.span
        origin = replace(
            model.origin,
            whole=first.whole and model.origin.whole,
            span=(min(low, first.span[0]), max(high, first.span[1])),
            parent=weights_sha256(self.base.weights),
            first_margin=self.first_margin,
        )
        same_kind = model.labels == self.base.labels or self.base.label_type == "U"
        return replace(model, origin=origin, label_type=self.base.label_type if same_kind else None)

    def changes(self, learner: Learner, model: Model) -> dict[str, Change]:
        """On the new data, and on the old if the model kept some. Every sample gets an answer."""
        prepared, kept = self.prepared, self.prepared.kept
        sets: dict[str, tuple[Samples, bool]] = {
            "new": (prepared.test or prepared.new, bool(prepared.test))
        }
        if kept is not None and len(kept.held_out.labels):
            sets["old"] = Samples(*kept.held_out), True
        elif kept is not None and len(kept.rehearsal.labels):
            sets["old"] = Samples(*kept.rehearsal), False

        def accuracies(weights: Weights) -> list[float]:
            learner.write_weights(weights)
            answers = ((classify(learner, s.pictures).classes, s.labels) for s, _ in sets.values())
            return [float(np.mean(classes == labels)) for classes, labels in answers]

        learner.configure(replace(model.design.training.settings(), reject=0))
        before = accuracies(silenced(model.design, prepared.weights, len(self.base.labels)))
        after = accuracies(model.weights)
        learner.configure(model.design.training.settings())
        return {
            name: Change(was, now, len(samples), held_out)
            for (name, (samples, held_out)), was, now in zip(
                sets.items(), before, after, strict=True
            )
        }


def prepare_adaptation(
    base: Model, dataset: Dataset, recipe: Recipe, back_end: BackEnd, test: str | None
) -> Adaptation:
    """`dataset` has the model's classes first, and then any new ones."""
    known, classes, kept = len(base.labels), len(dataset.classes), base.samples
    rehearsal = kept.rehearsal if kept else Kept.none(base.design)
    design = recipe.built_into(with_room(base.design, classes + recipe.spare_classes))
    training, first_margin = adapting_training(base, design, len(dataset) + len(rehearsal.labels))
    if recipe.reject is None:
        training = replace(training, reject=base.design.training.reject)
    counts = np.bincount(dataset.labels)
    plenty = dataset.test is not None or counts[counts > 0].min() >= _PLENTY
    prepared = prepare(
        dataset,
        recipe,
        back_end,
        Setup(replace(design, training=training), base.encoder),
        test=test or bool(plenty),
        calibrate=not (kept and len(kept.held_out.labels)),
    )
    notes = list(prepared.notes)
    if classes > known:
        notes.append(f"New classes: {listed(dataset.classes[known:], 64)}.")
    if not len(rehearsal.labels):
        notes.append(
            f"The model has no {SUFFIX} file of old samples beside it, so it adapts gently and "
            "cannot rehearse. It may still forget, above all when it learns a new class: check it "
            "on old data, or train on the old and the new together."
        )
    if design.fingerprint != base.design.fingerprint and not back_end.is_device:
        notes.append(
            f"The design has changed, so a board needs it anew: {back_end.flash_command(design)}"
        )
    rows, train = rehearsed_rows(rehearsal, len(prepared.train)), prepared.train
    mixed = Part(
        np.concatenate([train.pictures[:], rehearsal.pictures[rows]]),
        np.append(train.labels, rehearsal.labels[rows]),
        np.append(train.numbers, np.zeros_like(rows)),
    )
    weights = grown(base.design, base.weights, known, design, classes)
    prepared = replace(prepared, train=mixed, weights=weights, kept=kept, notes=tuple(notes))
    return Adaptation(base, prepared, first_margin)
