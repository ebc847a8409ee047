"""Going on learning from a saved model, on new data."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from mark1.backends import BackEnd, Learner, Samples, classify
from mark1.data import Dataset
from mark1.data.derivation import margins
from mark1.data.derivation.room import check_spares_stay_silent, grown, silenced, with_room
from mark1.data.errors import listed
from mark1.data.weighting import balanced, draws
from mark1.models.kept_samples import SUFFIX
from mark1.models.model_file import Model, check_classifies
from mark1.models.progress import weights_sha256
from mark1.models.recipe import Recipe
from mark1.spec import Design, Mark1Error, Rule, Training
from mark1.spec.arrays import Weights

from .preparation import Part, Prepared, Setup, prepare
from .rehearsal import mixed, unseen

_PLENTY = 200
"""New data has a test part held out only if each of its classes has this many samples."""
CANNOT_REHEARSE = (
    f"The model has no {SUFFIX} file with its first data, so it adapts gently and cannot rehearse. "
    "It may still forget, above all when it learns a new class: check it on old data, or train on "
    "the old and the new together."
)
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
    if changed or design is not None:
        option = "--" + (changed[0].replace("_", "-") if changed else "design")
        raise Mark1Error(
            f"--from keeps the model's design and how it reads data: leave out {option}"
        )
    # The threshold can be set again only if there are held-out samples to set it by.
    reject = base.recipe.reject if len(base.kept.held_out.labels) else None
    return Recipe(**{"reject": reject, **given, **settled})


def adapting_training(base: Model, design: Design, samples: int) -> tuple[Training, int]:
    """The settings for so many new and old samples, and the margin that they were set by."""
    first = base.last_training
    if base.origin.first_margin is not None:
        first = replace(first, margin=base.origin.first_margin)
    resized = replace(base.design, training=first)
    first = margins.for_resized(resized, len(design.stencils), design.r_units)
    return margins.for_adapting(design, first, samples, rehearsing=base.can_rehearse), first.margin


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
            lost_samples=not self.base.can_rehearse,
        )
        same_kind = model.labels == self.base.labels or self.base.label_type == "U"
        return replace(model, origin=origin, label_type=self.base.label_type if same_kind else None)

    def changes(self, learner: Learner, model: Model) -> dict[str, Change]:
        """On the `new` data, and on kept samples: the `old`, and any classes `taught` since."""
        prepared, kept = self.prepared, self.prepared.kept
        assert kept is not None
        new = prepared.test or prepared.new
        unscored = kept.rehearsal.take(~np.isin(kept.rehearsal.labels, kept.held_out.labels))
        has_old = len(kept.held_out.labels) > 0 or not self.base.can_rehearse
        candidates = {
            "new": (Samples(new.pictures, new.labels), bool(prepared.test)),
            "old": (Samples(*kept.held_out), True),
            "taught" if has_old else "old": (Samples(*unscored), False),
        }
        sets = {name: entry for name, entry in candidates.items() if len(entry[0])}

        def accuracies(weights: Weights, reject: int) -> list[float]:
            learner.configure(replace(model.design.training.settings(), reject=reject))
            learner.write_weights(weights)
            answers = ((classify(learner, s.pictures).classes, s.labels) for s, _ in sets.values())
            return [float(np.mean(classes == labels)) for classes, labels in answers]

        start = silenced(model.design, prepared.weights, len(self.base.labels))
        before = accuracies(start, self.base.design.training.reject)
        after = accuracies(model.weights, model.design.training.reject)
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
    known, classes, kept = len(base.labels), len(dataset.classes), base.kept
    design = recipe.built_into(with_room(base.design, classes + recipe.spare_classes))
    samples = len(dataset) + len(kept.rehearsal.labels)
    training, first_margin = adapting_training(base, design, samples)
    epochs = 1 if (recipe.rule or training.rule) == Rule.HEBB else training.epochs
    training = replace(training, epochs=epochs, reject=base.design.training.reject)
    counts = np.bincount(dataset.labels)
    if classes > known and base.findings is not None:
        active = base.findings.mean_active_units
        training = margins.for_new_class(design, training, active, int(counts[known:].min()))
    prepared = prepare(
        dataset,
        replace(recipe, balance=False),
        back_end,
        Setup(replace(design, training=training), base.encoder),
        test=test or dataset.test is not None or bool(counts[counts > 0].min() >= _PLENTY),
        calibrate=not len(kept.held_out.labels),
    )
    if base.recipe.spare_classes and classes < design.r_units:
        check_spares_stay_silent(prepared.setup.design)

    epoch = mixed(kept.rehearsal, prepared.new)
    numbers = np.append(prepared.new.numbers, np.zeros(len(epoch) - len(prepared.new), np.int64))
    rows = draws(balanced(epoch.labels)) if recipe.balance else np.arange(len(epoch))
    held_out = unseen(kept.held_out, prepared.new)
    notes = [*prepared.notes, *_notes(base, dataset, recipe)]
    if learned := len(kept.held_out.labels) - len(held_out.labels):
        notes.append(f"{learned:,} held-out old samples are in the new data, so they are dropped.")
    if design.fingerprint != base.design.fingerprint and not back_end.is_device:
        notes.append(
            f"The design has changed, so a board needs it anew: {back_end.flash_command(design)}"
        )
    prepared = replace(
        prepared,
        recipe=recipe,
        train=Part(epoch.pictures[rows], epoch.labels[rows], numbers[rows]),
        weights=grown(base.design, base.weights, known, design, classes),
        kept=replace(kept, held_out=held_out),
        notes=tuple(notes),
    )
    return Adaptation(base, prepared, first_margin)


def _notes(base: Model, dataset: Dataset, recipe: Recipe) -> Iterator[str]:
    if new := dataset.classes[len(base.labels) :]:
        yield f"New classes: {listed(new, 64)}."
    if not base.can_rehearse:
        yield CANNOT_REHEARSE
    if base.design.training.reject and recipe.reject is None:
        yield (
            "The threshold for no answer was set for the old weights, and may now turn away far "
            "more. With enough new samples, --reject sets it again."
        )
