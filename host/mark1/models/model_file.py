"""A trained model, or a checkpoint on the way to one, and its file."""

import hashlib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import msgspec
import numpy as np

from mark1.data import Encoder, encoder_from_table, encoder_to_table
from mark1.data.derivation.regression import TargetScale
from mark1.output.files import write_atomically
from mark1.spec import (
    Design,
    Mark1Error,
    Training,
    check_samples,
    check_weights,
    design_from_table,
    design_to_table,
)
from mark1.spec.arrays import Weights

from .archive import pack, unpack
from .findings import Findings
from .format_1 import upgraded
from .kept_samples import KeptSamples, check_samples_path, find_samples, samples_path
from .progress import Epoch, Progress, Stop, weights_sha256
from .recipe import Recipe


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where a model came from."""

    data: str
    """The data's name, without its folder."""
    data_sha256: str
    """Of the training part."""
    separate_test: bool
    """Whether the test part was given apart from the data."""
    mark1_version: str
    whole: bool
    """Whether every input was a whole number."""
    span: tuple[float, float]
    """A range that holds every input that is known."""
    held_out: bool = True
    """Whether the findings are of samples that were not learned."""
    parent: str | None = None
    """For a model that was adapted: the `weights_sha256` of the one that it started from."""
    first_margin: int | None = None
    """For such a model, the margin of the first training, by which each adapting sets its own."""
    lost_samples: bool = False
    """Whether it was ever adapted without kept samples, so that those it has are only recent."""


@dataclass(frozen=True, kw_only=True)
class Model:
    """What `mark1 train` saves.

    Attributes
    ----------
    design : Design
        Its `training` holds the settings that the run used.
    encoder : Encoder
        Turns inputs into the design's pictures.
    labels : tuple of str
        The classes as the user spelled them, in the order of the R-units.
    weights : ndarray
        A row for each A-unit and then the biases, and a column for each R-unit.
    recipe, origin, progress
        The options of the run, its data, and each epoch's totals.
    findings : Findings or None
        The results on the test part. None until the run has finished.
    samples : KeptSamples or None
        From the file beside the model's, if it is there.
    target_scale : TargetScale
        For a regression, which has no labels: what the R-unit's output stands for.
    label_type : str or None
        If an estimator saved it: the NumPy kind of its labels, such as "i".
    """

    design: Design
    encoder: Encoder
    labels: tuple[str, ...]
    recipe: Recipe
    origin: Origin
    progress: Progress
    findings: Findings | None = None
    samples: KeptSamples | None = None
    target_scale: TargetScale = field(default_factory=TargetScale)
    label_type: str | None = None

    @property
    def weights(self) -> Weights:
        return self.progress.weights

    @property
    def kept(self) -> KeptSamples:
        return self.samples or KeptSamples.none(self.design)

    @property
    def can_rehearse(self) -> bool:
        """Whether the kept samples stand for all that it has learned."""
        return len(self.kept.rehearsal.labels) > 0 and not self.origin.lost_samples

    @property
    def last_training(self) -> Training:
        """The design's training, with only the step that the run ended on."""
        training = self.design.training
        return replace(training, steps=(training.step_after(len(self.progress.epochs)),))


def check_classifies(model: Model, command: str) -> None:
    if model.design.regression:
        raise Mark1Error(
            f"this model predicts numbers, and `mark1 {command}` is for classes: open it with "
            "PerceptronRegressor.load"
        )


@dataclass(frozen=True, kw_only=True)
class _Header:
    """What a model file holds besides its arrays, its design and its encoder."""

    origin: Origin
    recipe: Recipe
    labels: tuple[str, ...]
    weights_sha256: str
    stop: Stop | None
    epochs: tuple[Epoch, ...]
    current: Epoch
    samples_sha256: str | None = None
    target_scale: TargetScale = field(default_factory=TargetScale)
    label_type: str | None = None


def save_model(model: Model, path: Path) -> None:
    """Write `model` to `path` in one step, and then its samples, if it has any, beside it."""
    progress, samples = model.progress, model.samples and model.samples.packed()
    header = _Header(
        origin=model.origin,
        recipe=model.recipe,
        labels=model.labels,
        weights_sha256=weights_sha256(model.weights),
        stop=progress.stop,
        epochs=progress.epochs,
        current=progress.current,
        samples_sha256=hashlib.sha256(samples).hexdigest() if samples else None,
        target_scale=model.target_scale,
        label_type=model.label_type,
    )
    tables = {"encoder": encoder_to_table(model.encoder), "design": design_to_table(model.design)}
    narrow = np.min_scalar_type(model.design.weight_range[0])
    arrays = {"weights": model.weights.astype(narrow)}
    if progress.pocket_weights is not None:
        arrays["last_weights"] = progress.last_weights.astype(narrow)
    if model.findings is not None:
        arrays |= vars(model.findings)
    if samples:
        check_samples_path(path)
    write_atomically(path, pack(msgspec.to_builtins(header) | tables, arrays))
    if samples:
        write_atomically(samples_path(path), samples)


def load_model(path: str | Path) -> Model:
    """The model in the file at `path`, of any released format. Loading never runs code."""
    with unpack(Path(path)) as (table, arrays):
        table = upgraded(table) if table["format"] == 1 else table
        header, design = msgspec.convert(table, _Header), design_from_table(table["design"])
        if not design.regression and not 2 <= len(header.labels) <= design.classes:
            raise ValueError("its labels do not match its design")
        weights = arrays["weights"].astype(np.int64)
        last_weights = arrays.get("last_weights", weights).astype(np.int64)
        check_weights(design, weights)
        check_weights(design, last_weights)
        if weights_sha256(weights) != header.weights_sha256:
            raise ValueError("its weights do not match their hash")
        if any(epoch.samples < 1 for epoch in header.epochs) or header.current.samples < 0:
            raise ValueError("it has an epoch without samples")
        findings = None
        if "confusion" in arrays:
            findings = Findings(**{f.name: arrays[f.name] for f in fields(Findings)})
            findings.check(design, len(header.labels))
        samples = None
        if header.samples_sha256 is not None:
            samples = find_samples(Path(path), header.samples_sha256, design)
        elif "mistake_pictures" in arrays:  # format 1 kept these inside
            check_samples(design, arrays["mistake_pictures"], None)
            samples = replace(KeptSamples.none(design), mistake_pictures=arrays["mistake_pictures"])
        training = replace(design.training, epochs_run=len(header.epochs))
        return Model(
            design=replace(design, training=training),
            encoder=encoder_from_table(table["encoder"]),
            labels=header.labels,
            recipe=header.recipe,
            origin=header.origin,
            progress=Progress(
                last_weights=last_weights,
                pocket_weights=weights if "last_weights" in arrays else None,
                epochs=header.epochs,
                current=header.current,
                stop=header.stop,
            ),
            findings=findings,
            samples=samples,
            target_scale=header.target_scale,
            label_type=header.label_type,
        )
