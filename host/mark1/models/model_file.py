"""A trained model, or a checkpoint on the way to one, and its file."""

from dataclasses import dataclass, fields, replace
from pathlib import Path

import msgspec
import numpy as np

from mark1.data import Encoder, encoder_from_table, encoder_to_table
from mark1.output.files import write_atomically
from mark1.spec import Design, check_weights, design_from_table, design_to_table
from mark1.spec.arrays import Weights

from .archive import pack, unpack
from .findings import Findings
from .format_1 import upgraded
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
    """

    design: Design
    encoder: Encoder
    labels: tuple[str, ...]
    recipe: Recipe
    origin: Origin
    progress: Progress
    findings: Findings | None = None

    @property
    def weights(self) -> Weights:
        return self.progress.weights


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


def save_model(model: Model, path: Path) -> None:
    """Write `model` to `path` in one step, so that a failure leaves what was there."""
    progress = model.progress
    header = _Header(
        origin=model.origin,
        recipe=model.recipe,
        labels=model.labels,
        weights_sha256=weights_sha256(model.weights),
        stop=progress.stop,
        epochs=progress.epochs,
        current=progress.current,
    )
    tables = {"encoder": encoder_to_table(model.encoder), "design": design_to_table(model.design)}
    narrow = np.min_scalar_type(model.design.weight_range[0])
    arrays = {"weights": model.weights.astype(narrow)}
    if progress.pocket_weights is not None:
        arrays["last_weights"] = progress.last_weights.astype(narrow)
    if model.findings is not None:
        arrays |= vars(model.findings)
    write_atomically(path, pack(msgspec.to_builtins(header) | tables, arrays))


def load_model(path: str | Path) -> Model:
    """The model in the file at `path`, of any released format. Loading never runs code."""
    with unpack(Path(path)) as (table, arrays):
        table = upgraded(table) if table["format"] == 1 else table
        header, design = msgspec.convert(table, _Header), design_from_table(table["design"])
        if not 2 <= len(header.labels) <= design.classes:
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
            findings = Findings(**{field.name: arrays[field.name] for field in fields(Findings)})
            findings.check(design, len(header.labels))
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
        )
