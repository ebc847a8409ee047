"""From a data set and a recipe to a design, its encoder and the encoded parts."""

from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mark1 import data
from mark1.backends import BackEnd, Samples
from mark1.data import DataError, Dataset, Encoder
from mark1.data.derivation.regression import TargetScale, derive_regression
from mark1.data.derivation.rules import with_rule
from mark1.models.model_file import Model, Origin
from mark1.models.progress import Progress
from mark1.models.recipe import Recipe
from mark1.spec import Design
from mark1.spec.arrays import Vector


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
        return Part(self.encoder.encode(dataset.inputs), labels, dataset.numbers)


@dataclass(frozen=True)
class Prepared:
    """A run that is ready to start."""

    setup: Setup
    recipe: Recipe
    train: Part
    validation: Part | None
    test: Part | None
    learned_from: Dataset
    """The training and validation parts, before they were encoded."""
    notes: tuple[str, ...]
    """What the user should be told about the data."""

    def untrained_model(self, source: str, *, separate_test: bool) -> Model:
        """The model at the start of the run, on the data that the user named `source`."""
        design = self.setup.design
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
            ),
            progress=Progress(last_weights=np.zeros((design.a_units + 1, design.r_units), "i8")),
        )


def prepare(
    dataset: Dataset,
    recipe: Recipe,
    back_end: BackEnd,
    design: Design | str | Setup | None = None,
    *,
    test: str | bool = True,
) -> Prepared:
    """Split the data, fit an encoder and a design to its training part, and encode every part.

    Parameters
    ----------
    design : Design, str or Setup, optional
        None takes the connected board's design, or else derives one. A `Setup` is kept as it is.
    test : str or bool, default=True
        True takes the test part from the data, and False has none. A string names other data.
    """
    learned_from, test_data = divide(dataset, recipe, hold_out=test is True)
    train, validation = learned_from, None
    if recipe.validation is not None:
        train, validation = data.split(train, recipe.seed, recipe.validation)
    setup = design if isinstance(design, Setup) else _set_up(train, recipe, back_end, design)
    if isinstance(test, str):
        given = data.load_like(
            test, setup.encoder, dataset.classes, label=recipe.label, announce=back_end.announce
        )
        test_data = given.test or given
    train_part = setup.encode(train)
    training = recipe.training_for(setup.design, setup.design.training, train_part.pictures)
    return Prepared(
        setup._replace(design=replace(setup.design, training=training)),
        recipe,
        train_part,
        setup.encode(validation) if validation else None,
        setup.encode(data.limit(test_data, recipe.limit, recipe.seed)) if test_data else None,
        learned_from,
        (*dataset.notes, *setup.encoder.notes),
    )


def divide(dataset: Dataset, recipe: Recipe, *, hold_out: bool) -> tuple[Dataset, Dataset | None]:
    """The part to learn from, and if `hold_out` the test part."""
    train, test = data.split(dataset, recipe.seed) if hold_out else (dataset, None)
    return data.limit(replace(train, test=None), recipe.limit, recipe.seed), test


def _set_up(train: Dataset, recipe: Recipe, back_end: BackEnd, named: Design | str | None) -> Setup:
    if train.targets is not None:
        return Setup(*derive_regression(train.inputs, train.targets, named, recipe.epochs))

    def derive(start: Design | str | None) -> Setup:
        def fits(design: Design) -> bool:
            return back_end.fits(with_rule(design, recipe.rule))

        design, encoder, _ = data.derive(train, start, fits, recipe.wiring_seed)
        return Setup(with_rule(design, recipe.rule), encoder)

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
