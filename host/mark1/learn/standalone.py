"""From a model to what a standalone board starts with, and from that board to a model again."""

import hashlib
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from mark1.backends import Samples, classify
from mark1.backends.standalone import Notes
from mark1.data import Encoder
from mark1.data.derivation import margins
from mark1.data.derivation.room import check_spares_stay_silent, silenced
from mark1.data.encode.levels import LevelEncoder
from mark1.data.encode.sound import SoundEncoder
from mark1.driver.lean_link import LeanLink
from mark1.driver.standalone_board import StandaloneCore
from mark1.driver.standalone_flash import StandaloneFlash
from mark1.driver.standalone_image import Start, with_blanks
from mark1.model import GoldenModel, rehearsed
from mark1.models.kept_samples import Kept, KeptSamples
from mark1.models.model_file import Model, Origin, load_model, save_model
from mark1.models.progress import Epoch, Progress, Stop, weights_sha256
from mark1.models.recipe import Recipe
from mark1.spec import (
    Answers,
    Design,
    Mark1Error,
    Rule,
    Training,
    design_from_table,
    design_to_toml,
)
from mark1.spec.arrays import Vector, Weights
from mark1.spec.input import InputKind

from .adapting import adapting_training
from .finishing import with_findings
from .preparation import Part
from .rehearsal import REHEARSED, set_aside

KEPT_A_CLASS, MOST_KEPT = 20, 240
"""The samples that a board rehearses. More would keep it busy for over a second."""
_FEW_SAMPLES = 5
"""What a class is likely to be taught by hand."""

Passes = list[tuple[Vector, Answers]]
"""Each pass's labels and answers."""


def start_from(source: Model | Design) -> Start:
    """What to put in a board's flash: a model with its kept samples, or nothing but a design."""
    if isinstance(source, Design):
        design = source
        if design.r_units == 1:
            raise Mark1Error(f"a blank board needs an R-unit for each class: {design.name} has one")
        weights = np.zeros((design.a_units + 1, design.r_units), np.int64)
        training, described = margins.for_blank_board(design), design_to_toml(design).encode()
        return _start(design, (), weights, Kept.none(design), training, described)
    design, rehearsal = source.design, source.kept.rehearsal
    most = min(KEPT_A_CLASS, MOST_KEPT // len(source.labels))
    kept = set_aside(design, Kept.none(design), Samples(*rehearsal), most, seed=0)
    training = adapting_training(source, design, MOST_KEPT)[0]
    if source.findings and len(source.labels) < design.classes:
        active = source.findings.mean_active_units
        training = margins.for_new_class(design, training, active, _FEW_SAMPLES)
    with TemporaryDirectory() as folder:
        save_model(replace(source, samples=None), path := Path(folder, "model.mark1"))
        described = path.read_bytes()
    training = replace(training, reject=design.training.reject)
    return _start(design, source.labels, source.weights, kept, training, described)


def _start(
    design: Design,
    labels: tuple[str, ...],
    weights: Weights,
    kept: Kept,
    training: Training,
    described: bytes,
) -> Start:
    if len(labels) < design.r_units:
        check_spares_stay_silent(design)
    notes = Notes(labels, weights_sha256(silenced(design, weights, len(labels))))
    return Start(
        design=design,
        weights=weights[:, : len(labels)],
        pictures=kept.pictures,
        labels=kept.labels,
        settings=training.settings(),
        passes=1 if training.rule is Rule.HEBB else training.epochs,
        notes=msgspec.json.encode(notes),
        model=described,
    )


def replay(start: Start, log: Kept) -> tuple[GoldenModel, Passes]:
    """The golden model of a board with that start and log, and its passes."""
    kept = with_blanks(start)
    return rehearsed(start.design, start.weights, kept, log, start.settings, start.passes)


def checked_replay(link: LeanLink, start: Start, log: Kept) -> tuple[GoldenModel, Passes]:
    """`replay`, once the chip's own weights have proved to be the same. It releases the board."""
    weights = StandaloneCore(link, start.design).read_weights()
    link.release()
    golden, passes = replay(start, log)
    if not np.array_equal(weights, golden.read_weights()):
        raise Mark1Error(
            f"the weights of {link.name} are not those that the golden model gets from its flash: "
            "check its power supply, switch it off and on, and try again"
        )
    return golden, passes


def pull(link: LeanLink, names: Sequence[str] = ()) -> tuple[Model, Kept]:
    """What a standalone board has learned, as a model, and the samples that it was taught.

    Parameters
    ----------
    link : LeanLink
        The board, which keeps its log, and goes on as before.
    names : sequence of str, optional
        For the classes after the flashed model's. By default they are "class 10" and so on.
    """
    flash = StandaloneFlash(link)
    notes, described = Notes.read(flash), flash.model()
    base = _flashed_model(described) if notes.labels else None
    design = base.design if base else design_from_table(tomllib.loads(described.decode()))
    start, log = flash.start(design), Kept(*flash.log(design))
    golden, passes = checked_replay(link, start, log)
    taught = log.take(log.labels >= 0)
    labels = _labels(notes, taught.labels, names)
    kept = Kept(start.pictures, start.labels).take(start.labels >= 0)
    if base and not len(taught.labels):
        samples = replace(KeptSamples.none(design), rehearsal=kept) if len(kept.labels) else None
        return replace(base, samples=samples), taught

    rehearsal = set_aside(design, kept, Samples(*taught), REHEARSED, seed=0)
    model = Model(
        design=replace(design, training=_training(start, len(passes))),
        encoder=base.encoder if base else _own_encoder(design),
        labels=labels,
        recipe=base.recipe if base else Recipe(),
        origin=_origin(base, design, taught, had_kept=len(kept.labels) > 0),
        progress=_progress(golden, passes),
        samples=replace(KeptSamples.none(design), rehearsal=rehearsal),
        label_type=base.label_type if base and labels == base.labels else None,
    )
    pictures = np.concatenate([kept.pictures, taught.pictures])
    scored = Part(pictures, np.append(kept.labels, taught.labels), np.arange(len(pictures)) + 1)
    answers = classify(golden, pictures)
    return with_findings(model, pictures, scored, answers, held_out=False), taught


def _training(start: Start, passes: int) -> Training:
    """The rehearsal's settings. The delta rule's step is already in its shift."""
    settings = start.settings
    return Training(
        rule=settings.rule,
        steps=(1 if settings.rule is Rule.DELTA else settings.step,),
        margin=settings.margin,
        shift=settings.shift,
        reject=settings.reject,
        epochs=start.passes,
        epochs_run=passes,
    )


def _progress(golden: GoldenModel, passes: Passes) -> Progress:
    epochs = tuple(
        Epoch(
            samples=len(labels),
            loss=int((answers.classes != labels).sum()),
            corrections=int(answers.corrected.sum()),
        )
        for labels, answers in passes
    )
    stop = Stop.EPOCH_LIMIT if epochs[-1].corrections else Stop.CONVERGED
    return Progress(last_weights=golden.read_weights(), epochs=epochs, stop=stop)


def _flashed_model(described: bytes) -> Model:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "the board's model")).write_bytes(described)
        return load_model(path)


def _labels(notes: Notes, taught: Vector, names: Sequence[str]) -> tuple[str, ...]:
    """A name for each class up to the last one that was taught."""
    if not notes.labels and not len(taught):
        raise Mark1Error("the board is blank, and has been taught nothing: teach it first")
    count = max(2, len(notes.labels), int(taught.max(initial=0)) + 1)
    new = range(len(notes.labels), count)
    if names and len(names) != len(new):
        numbers = f" ({', '.join(map(str, new))})" if new else ""
        raise Mark1Error(
            f"the board has {len(new)} new class(es){numbers}, and --names gives {len(names)}: "
            "give one for each, or leave it out"
        )
    labels = (*notes.labels, *(names or map(notes.name, new)))
    if len(set(labels)) < count or not all(labels):
        raise Mark1Error("each class needs a name of its own: give other --names")
    return labels


def _own_encoder(design: Design) -> Encoder:
    """A blank board's pictures are of sounds, or else are whatever its sensor gives."""
    if design.input.kind is InputKind.SOUND:
        return SoundEncoder.of(design)
    count = design.retina[0] * design.retina[1]
    return LevelEncoder(design.retina, design.s_bits, (0.0,) * count, (1.0,) * count)


def _origin(base: Model | None, design: Design, taught: Kept, *, had_kept: bool) -> Origin:
    own = Origin(
        data="a standalone board",
        data_sha256=hashlib.sha256(b"".join(part.tobytes() for part in taught)).hexdigest(),
        separate_test=False,
        mark1_version=version("mark1"),
        whole=True,
        span=(0, (1 << design.s_bits) - 1),
    )
    if base is None:
        return own
    return replace(
        own,
        whole=base.origin.whole,
        span=base.origin.span,
        parent=weights_sha256(base.weights),
        first_margin=adapting_training(base, design, MOST_KEPT)[1],
        lost_samples=base.origin.lost_samples or not had_kept,
    )
