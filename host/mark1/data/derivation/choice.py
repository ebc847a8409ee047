"""The design, encoder and training settings for some data."""

from collections.abc import Callable
from dataclasses import replace
from types import UnionType

from mark1.spec import Design, InputKind, Training, stock_design
from mark1.spec.classic import ADALINE, SINGLE_LAYER, adaline, single_layer

from ..dataset import Dataset
from ..encode.kinds import Encoder
from ..encode.levels import LevelEncoder, count_numbers
from ..encode.signal import SignalEncoder
from ..errors import DataError
from ..inputs import Images, Inputs, Signals, Sounds, Table, describe
from .images import derive_images, fit_images, fit_photos
from .room import check_class_count, with_room
from .signals import fit_signals, signal_design, with_counts
from .sizing import Fits
from .sounds import fit_sounds, sound_design
from .tables import fit_table, table_design

_Fit = Callable[[Dataset, Design], tuple[Encoder, Training]]


def _fit_numbers(train: Dataset, design: Design) -> tuple[Encoder, Training]:
    encoder = LevelEncoder.fit(train.inputs, design.retina, design.s_bits, design.input.scale)
    return encoder, design.training


_ENCODERS: dict[InputKind, tuple[_Fit, type | UnionType]] = {
    InputKind.NUMBERS: (_fit_numbers, Images | Table | Signals),
    InputKind.TABLE: (fit_table, Table),
    InputKind.SIGNAL: (fit_signals, Signals),
    InputKind.IMAGE: (fit_images, Images | Table | Signals),
    InputKind.PHOTO: (fit_photos, Images),
    InputKind.SOUND: (fit_sounds, Sounds),
}
"""For each kind of input: what fits its encoder, and the inputs that it takes."""


def derive(
    train: Dataset,
    design: Design | str | None = None,
    fits: Fits | None = None,
    wiring_seed: int | None = None,
    spare_classes: int = 0,
) -> tuple[Design, Encoder, Training]:
    """Fit an encoder to the training part, and choose a design unless one is given or named.

    Parameters
    ----------
    train : Dataset
        The training part.
    design : Design or str, optional
        A design, or a stock design's name. It is never resized.
    fits : callable, optional
        Says whether a design fits the user's board.
    wiring_seed : int, optional
        Draws other random wiring.
    spare_classes : int, default=0
        R-units to add for classes that are learned later, even to a design that is given.

    Returns
    -------
    design, encoder, training
    """
    inputs, classes = train.inputs, len(train.classes) + spare_classes
    check_class_count(classes)
    fitted: tuple[Encoder, Training] | None = None
    is_derived = design is None
    if isinstance(design, str):
        design = _named(design, inputs, max(2, classes))
    elif design is None and isinstance(inputs, Images):
        design, image_encoder, training = derive_images(train, classes, fits)
        fitted = image_encoder, training
    elif design is None and isinstance(inputs, Sounds):
        design = sound_design(inputs, classes, fits)
    elif design is None and isinstance(inputs, Signals):
        design = signal_design(classes, inputs.values.shape[2], fits)
    elif design is None:
        design = table_design(classes, fits)
    check_gives_classes(design)
    if spare_classes:
        design = with_room(design, classes)
    if classes > design.classes:
        raise DataError(
            f"design {design.name} tells {design.classes} classes apart, and the data has "
            f"{classes}: raise its r_units, or let mark1 derive a design"
        )
    if wiring_seed is not None:
        design = design.rewired(wiring_seed)
    encoder, training = fitted or _fit(train, design)
    if is_derived and isinstance(encoder, SignalEncoder):
        design = with_counts(train, design, encoder)
    if design.wiring is None and design.training.margin:
        # Explicit stencils keep their own margin: the formulas are for random ones.
        training = design.training
    elif training != design.training:
        steps = tuple(min(step, design.max_step) for step in training.steps)
        training = replace(training, steps=steps, margin=min(training.margin, design.max_margin))
        design = replace(design, training=training)
    return design, encoder, training


def check_gives_classes(design: Design) -> None:
    if design.is_vector:
        raise DataError(
            f"design {design.name} answers with a bit for each R-unit, not with a class: choose "
            "another, or use it from Python as docs/feedback.md shows"
        )
    if design.regression:
        raise DataError(f"design {design.name} predicts numbers, not classes: choose another")


def _named(name: str, inputs: Inputs, classes: int) -> Design:
    if name in (ADALINE, SINGLE_LAYER) and isinstance(inputs, Sounds):
        raise DataError(f"design {name} does not take sounds: let mark1 derive a design")
    if name == ADALINE:
        return adaline(count_numbers(inputs), classes)
    if name != SINGLE_LAYER:
        return stock_design(name)
    features = count_numbers(inputs)
    # Beside inputs that were stretched to 0..255, a bias input of 1 would never learn.
    scaled = not LevelEncoder.fit(inputs, (features, 1), 8).is_unscaled
    return single_layer(features, classes, centred=scaled)


def _fit(train: Dataset, design: Design) -> tuple[Encoder, Training]:
    kind = design.input.kind
    fit, takes = _ENCODERS[_kind_for(design, train.inputs) if kind is InputKind.AUTO else kind]
    if not isinstance(train.inputs, takes):
        raise DataError(
            f'design {design.name} has the input kind "{kind}", and the data holds '
            f"{describe(train.inputs)}: choose another design, or let mark1 derive one"
        )
    return fit(train, design)


def _kind_for(design: Design, inputs: Inputs) -> InputKind:
    """What `auto` means for this design and this data."""
    flat, for_pixels = min(design.retina) == 1, design.input.pixel_threshold is not None
    if not isinstance(inputs, Table):
        return InputKind.IMAGE if isinstance(inputs, Images) and not flat else InputKind.NUMBERS
    if len(inputs.used) == design.retina[0] * design.retina[1]:
        slides = design.window != design.retina
        return InputKind.IMAGE if (slides or for_pixels) and not flat else InputKind.NUMBERS
    axes = zip(design.positions, design.stride, design.window, strict=True)
    windows_apart = all(count == 1 or stride >= window for count, stride, window in axes)
    takes_tests = design.s_bits == 1 and windows_apart and not for_pixels
    return InputKind.TABLE if takes_tests else InputKind.NUMBERS
