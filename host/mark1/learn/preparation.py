"""From a data set and a recipe to a design, its encoder and the encoded parts."""

from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mark1 import data
from mark1.backends import BackEnd, Samples
from mark1.data import DataError, Dataset, Encoder
from mark1.data.copies import count_shared
from mark1.data.derivation.multi_label import derive_multi_label
from mark1.data.derivation.regression import TargetScale, derive_regression
from mark1.data.derivation.room import check_spares_stay_silent, silenced
from mark1.data.derivation.signals import notes_on_counts
from mark1.data.encode.blocks import encode_all
from mark1.data.errors import listed
from mark1.data.inputs import number_range
from mark1.data.read.loading import inputs_like
from mark1.data.weighting import balanced, draws
from mark1.models.kept_samples import KeptSamples
from mark1.models.model_file import Model, Origin
from mark1.models.progress import Progress
from mark1.models.recipe import Recipe
from mark1.spec import Design
from mark1.spec.arrays import Vector, Weights

_CALIBRATION_SAMPLES = 3000


@dataclass(frozen=True)
class Part(Samples):
    numbers: Vector
    """Each sample's place in the user's data, counted from 1."""


class Setup(NamedTuple):
    """All that is chosen from the training part before any learning."""

    design: Design
    """Its `training` holds the run's settings."""
    encoder: Encoder
    target_scale: TargetScale = TargetScale()

    def encode(self, dataset: Dataset) -> Part:
        targets = dataset.targets
        labels = dataset.labels if targets is None else self.target_scale.outputs(targets)
        return Part(encode_all(self.encoder, self.design, dataset.inputs), labels, dataset.numbers)


@dataclass(frozen=True)
class Prepared:
    """A run that is ready to start."""

    setup: Setup
    recipe: Recipe
    train: Part
    """One epoch: the `new` samples as often as their weights say, and any that are rehearsed."""
    new: Part
    validation: Part | None
    calibration: Part | None
    """The validation part, or else one that is held out only to set `reject` by."""
    test: Part | None
    weights: Weights
    """Those to start from."""
    learned_from: Dataset
    """The training and validation parts, before they were encoded."""
    notes: tuple[str, ...]
    """What the user should be told about the data."""
    kept: KeptSamples | None = None
    """Those of the model that is being adapted."""

    def untrained_model(self, source: str, *, separate_test: bool) -> Model:
        """The model at the start of the run, on the data that the user named `source`."""
        design = self.setup.design
        low, high, whole = number_range(self.learned_from.inputs)
        return Model(
            design=design,
            encoder=self.setup.encoder,
            labels=self.learned_from.classes,
            recipe=self.recipe,
            origin=Origin(
                data=Path(source).absolute().name,
                data_sha256=self.learned_from.sha256(),
                separate_test=separate_test,
                mark1_version=version("mark1"),
                whole=whole,
                span=(low, high),
            ),
            progress=Progress(last_weights=self.weights),
            target_scale=self.setup.target_scale,
        )


def prepare(
    dataset: Dataset,
    recipe: Recipe,
    back_end: BackEnd,
    design: Design | str | Setup | None = None,
    *,
    test: str | bool = True,
    calibrate: bool = True,
) -> Prepared:
    """Split the data, fit an encoder and a design to its training part, and encode every part.

    Parameters
    ----------
    design : Design, str or Setup, optional
        None takes the connected board's design, or else derives one. A `Setup` is kept as it is.
    test : str or bool, default=True
        True takes the test part from the data, and False has none. A string names other data.
    calibrate : bool, default=True
        Whether to hold samples out if the recipe has a `reject`.
    """
    learned_from, test_data = divide(dataset, recipe, hold_out=test is True)
    train, validation = learned_from, None
    if recipe.validation is not None or (recipe.reject is not None and calibrate):
        share = recipe.validation or min(0.1, _CALIBRATION_SAMPLES / len(train))
        try:
            train, validation = data.split(train, recipe.seed, share)
        except DataError as error:
            option = "--validation" if recipe.validation else "--reject"
            error.add_note(
                f"{option} needs samples held out of the training part, even with --test."
            )
            raise
    setup = design if isinstance(design, Setup) else _set_up(train, recipe, back_end, design)
    notes = list(dataset.notes)
    if isinstance(setup.encoder, data.SoundEncoder) and isinstance(dataset.inputs, data.Sounds):
        notes += setup.encoder.notes_on(dataset.inputs)
    is_given = not isinstance(design, Setup) and (design or back_end.held_design)
    if is_given and isinstance(setup.encoder, data.SignalEncoder):
        notes += notes_on_counts(train, setup.design, setup.encoder)
    if isinstance(test, str):
        test_data = data.load_like(
            test, setup.encoder, dataset.classes, label=recipe.label, announce=back_end.announce
        )
        notes += [f"In {test}: {note}" for note in test_data.notes]
        notes += ["Left out the data's own test part, since --test is given."] * bool(dataset.test)
    elif dataset.test is not None and test_data is not None:
        # The data's own test part is framed as `predict` would frame it.
        inputs, _, more, _ = inputs_like(test_data.inputs, setup.encoder)
        test_data = replace(test_data, inputs=inputs)
        notes += [f"In the test part: {note}" for note in more]
    test_data = test_data and data.limit(test_data, recipe.limit, recipe.seed)
    parts = [
        part
        for part in (train, validation, test_data if test is True and not dataset.test else None)
        if part
    ]
    if recipe.limit is None and (lost := len(dataset) - sum(map(len, parts))):
        notes.append(f"Left out {lost:,} window(s) that share rows with a held-out part.")
    notes += _test_notes(learned_from, test_data) if test_data else []
    if validation and recipe.reject and len(validation) * recipe.reject < 2:
        notes.append(f"Only {len(validation)} samples set --reject, so its share will be rough.")

    new, held_out = setup.encode(train), setup.encode(validation) if validation else None
    weights = train.weights
    if recipe.balance:
        weights = balanced(train.labels) * (1 if weights is None else weights)
    training = recipe.training_for(setup.design, setup.design.training, new.pictures)
    # The threshold is set afresh for the final weights.
    design = replace(
        setup.design, training=replace(training, reject=0) if recipe.reject else training
    )
    start = np.zeros((design.a_units + 1, design.r_units), np.int64)
    if recipe.spare_classes:
        check_spares_stay_silent(design)
        start = silenced(design, start, len(dataset.classes))
    return Prepared(
        setup=setup._replace(design=design),
        recipe=recipe,
        train=new if weights is None else setup.encode(train[draws(weights)]),
        new=new,
        validation=held_out if recipe.validation else None,
        calibration=held_out,
        test=setup.encode(test_data) if test_data else None,
        weights=start,
        learned_from=learned_from,
        notes=tuple(notes),
    )


def _test_notes(train: Dataset, test: Dataset) -> list[str]:
    """Why the score may say less than it seems to."""
    notes = []
    if type(train.inputs) is type(test.inputs) and (
        shared := count_shared(train.inputs, test.inputs)
    ):
        notes.append(
            f"{shared:,} of the {len(test):,} test samples are also in the training part. If they "
            "are copies, the score is too high."
        )
    if train.groups is not None and test.groups is not None:
        both = sorted((set(train.groups) & set(test.groups)) - {""})
        notes += [f"The test part has groups that training has too: {listed(both)}."] * bool(both)
    if untested := [train.classes[n] for n in np.setdiff1d(train.labels, test.labels)]:
        notes.append(f"The test part has no sample of {listed(untested)}, so the score omits them.")
    return notes


def divide(dataset: Dataset, recipe: Recipe, *, hold_out: bool) -> tuple[Dataset, Dataset | None]:
    """The part to learn from, and if `hold_out` the test part."""
    train, test = data.split(dataset, recipe.seed) if hold_out else (dataset, None)
    return data.limit(replace(train, test=None), recipe.limit, recipe.seed), test


def _set_up(train: Dataset, recipe: Recipe, back_end: BackEnd, named: Design | str | None) -> Setup:
    if train.targets is not None and train.targets.ndim == 2:
        design, encoder = derive_multi_label(
            train, named or back_end.held_design, back_end.fits, recipe.wiring_seed
        )
        return Setup(recipe.built_into(design), encoder)
    if train.targets is not None:
        return Setup(*derive_regression(train.inputs, train.targets, named, recipe.epochs))

    def derive(start: Design | str | None) -> Setup:
        def fits(design: Design) -> bool:
            return back_end.fits(recipe.built_into(design))

        design, encoder, _ = data.derive(
            train, start, fits, recipe.wiring_seed, recipe.spare_classes
        )
        return Setup(recipe.built_into(design), encoder)

    held = back_end.held_design
    if named is not None or held is None:
        return derive(named)
    resized = (
        isinstance(train.inputs, data.Images) and train.inputs.pixels.shape[1:3] != held.retina
    )
    if resized and (own := derive(None).design).retina != held.retina:
        cause = (
            f"its {held.retina[0]} x {held.retina[1]} retina does not fit "
            f"{data.describe(train.inputs)} (name it with --design to have them resized)"
        )
        raise back_end.refusal(own, cause)
    try:
        return derive(held)
    except DataError as error:
        cause = f"this data does not fit that ({error})"
        raise back_end.refusal(derive(None).design, cause) from error
