"""The design and encoder for images: figures on a plain ground, or photographs."""

from dataclasses import replace
from itertools import chain

import numpy as np

from mark1.spec import (
    Design,
    DesignError,
    Figures,
    Input,
    InputKind,
    Plane,
    RandomWiring,
    Training,
    stock_design,
)

from ..dataset import Dataset
from ..encode.framing import border
from ..encode.image import Framing, ImageEncoder
from ..encode.levels import wrong_retina
from ..encode.placement import Placement
from ..encode.planes import compared
from ..inputs import Array, Images, Inputs, Sounds, Table, is_whole, trained_schema
from ..parts import limit
from . import margins
from .probe import probe
from .sizing import (
    Fits,
    first_that_fits,
    for_classes,
    r_units,
    stencil_counts,
    thinned,
)

_SAMPLES, _PLACEMENT_SAMPLES = 600, 5000
_FRAME = (28, 28)
_PHOTO_PLANES = 8
_DIGITS_WHITE = 16
"""The level of full ink in scikit-learn's digits, which the stock design's threshold suits."""
_STOCK_FOR = {Figures.STROKES: "mnist", Figures.SILHOUETTES: "fashion"}
_SMALLER = {"mnist": ("mnist-small", "mnist-tiny")}
STROKE_INK = 0.3
"""Handwriting inks less of its frame than this, and silhouettes more."""
_CLEAR_GAIN = 0.9
"""A less plain encoding is taken only if it cuts the probe's loss to this share."""


def derive_images(
    train: Dataset, classes: int, fits: Fits | None
) -> tuple[Design, ImageEncoder, Training]:
    assert isinstance(train.inputs, Images)
    sample = limit(train, _SAMPLES)
    if _is_like_digits(train.inputs):
        design = _stock("digits", classes, fits)
        return design, *fit_images(train, design)
    frames = _frames(_blank_encoder(train.inputs, _FRAME, Framing.INK), sample.inputs)
    if _is_prepared(train.inputs, frames):
        design = _stock("mnist" if (frames > 20).mean() < STROKE_INK else "fashion", classes, fits)
        return design, *fit_images(train, design)
    tried = []
    for design in (
        _stock("mnist", classes, fits),
        _stock("fashion", classes, fits),
        _photo_design(train, classes, fits),
    ):
        encoder, training = fit_images(train, design)
        tried.append((_loss(design, encoder, sample), design, encoder, training))
    least = min(loss for loss, *_ in tried)
    return next(choice[1:] for choice in tried if choice[0] * _CLEAR_GAIN <= least)


def fit_images(train: Dataset, design: Design) -> tuple[ImageEncoder, Training]:
    """The encoder that puts images, or a table of their pixels, on a design's retina."""
    encoder, sample = _fit_frames(train, design), limit(train, _PLACEMENT_SAMPLES).inputs
    if design.input.planes and not design.training.margin:
        return encoder, _probed_training(train, design, encoder)
    if encoder.framing in (Framing.INK, Framing.POLARITY):
        # Silhouettes may be dark, and strokes are measured clear of the paper's shading.
        level = 32 if design.input.figures is Figures.SILHOUETTES else 127
        frames = _frames(replace(encoder, framing=Framing.INK), sample)
        if np.median(border(frames)) < level / 2:
            encoder = replace(encoder, placement=Placement.of(frames, level))
    return encoder, design.training


def _fit_frames(train: Dataset, design: Design) -> ImageEncoder:
    sample, inputs = limit(train, _SAMPLES), train.inputs
    size = design.input.frame(design.retina)
    if isinstance(inputs, Table):
        suits = len(inputs.used) == size[0] * size[1]
    elif isinstance(inputs, Images):
        suits = not _is_like_digits(inputs) or min(size) <= 8
    else:
        suits = _pixels(inputs).shape[1:] == size
    if not suits:
        raise wrong_retina(size, inputs)
    encoder = _blank_encoder(train.inputs, size, Framing.INK)
    if planes := design.input.planes:
        judge = _stock_for_figures(design)
        framing = _fit_frames(train, judge).framing if judge else Framing.PLAIN
        return replace(encoder, framing=framing, planes=planes, side_by_side=True)
    frames = _frames(encoder, sample.inputs)
    digits, top = design.input.figures is Figures.DIGITS, (1 << design.s_bits) - 1
    top = min(top, _DIGITS_WHITE) if digits else top
    cuts = tuple((2 * level + 1) * 255 // (2 * top) for level in range(top))
    pixels = _pixels(train.inputs)
    if _holds_levels(train.inputs, pixels, design.retina, top):
        framing = Framing.POLARITY if digits else Framing.PLAIN
        return replace(encoder, framing=framing, planes=(Plane(cuts),), white=top)
    if design.s_bits > 1:
        if binary := _stock_for_figures(design):
            return replace(_fit_frames(train, binary), planes=(Plane(cuts),))
        framing = Framing.INK if digits else Framing.PLAIN
        return replace(encoder, framing=framing, planes=(Plane(cuts),))

    # The cut must be above the noise of the background.
    grain = int(np.median(border(frames)))
    wanted = design.input.pixel_threshold
    cut = max(cuts[0] if wanted is None else wanted, min(cuts[0], grain * 5 // 2))
    encoder = replace(encoder, planes=(Plane((cut,)),))
    judge = _judge_of_cropping(design)
    if judge and not _is_prepared(train.inputs, frames):
        crop = replace(encoder, framing=Framing.CROP)
        if _loss(judge, crop, sample) < _CLEAR_GAIN * _loss(judge, encoder, sample):
            encoder = crop
    return encoder


def _judge_of_cropping(design: Design) -> Design | None:
    """The ANDs to probe with. Learned stencils cannot judge the framing that they were learned
    from, so a stock design does it for them."""
    if design.wiring is None and design.input.figures in _STOCK_FOR:
        return _stock_for_figures(design)
    return design if design.is_conjunctive else None


def _stock_for_figures(design: Design) -> Design | None:
    """The stock design for the same figures, on this design's retina if that has room for it."""
    if design.input.figures not in _STOCK_FOR:
        return None
    try:
        stock = stock_design(_STOCK_FOR[design.input.figures])
        return replace(stock, retina=design.input.frame(design.retina))
    except DesignError:
        return None


def _stock(name: str, classes: int, fits: Fits | None) -> Design:
    names = (name, *_SMALLER.get(name, ()))
    whole = (for_classes(stock_design(name), classes) for name in names[:-1])
    rest = thinned(for_classes(stock_design(names[-1]), classes))
    return first_that_fits(chain(whole, rest), fits)


def _photo_design(train: Dataset, classes: int, fits: Fits | None) -> Design:
    """Stencils reach across the planes of a few neighbouring pixels."""
    planes = _photo_planes(train, _FRAME)

    def sized(stencils: int) -> Design:
        return Design(
            name="photo",
            retina=(_FRAME[0], _FRAME[1] * len(planes)),
            window=(6, 6 * len(planes)),
            stride=(1, len(planes)),
            cells=(3, 3),
            wiring=RandomWiring(stencils=stencils, excitatory=3, inhibitory=2, threshold=3),
            r_units=r_units(classes),
            weight_bits=12,
            input=Input(kind=InputKind.IMAGE, planes=planes),
        )

    return first_that_fits(map(sized, stencil_counts(512)), fits)


def fit_photos(train: Dataset, design: Design) -> tuple[ImageEncoder, Training]:
    """For a design that leaves its planes to the data, and has a row for each."""
    if design.retina[0] % _PHOTO_PLANES:
        raise DesignError(
            f"retina rows must be a multiple of {_PHOTO_PLANES} for photographs, which have that "
            f"many planes, not {design.retina[0]}"
        )
    size = design.retina[0] // _PHOTO_PLANES, design.retina[1]
    encoder = _blank_encoder(train.inputs, size, Framing.PLAIN)
    encoder = replace(encoder, planes=_photo_planes(train, size))
    return encoder, _probed_training(train, design, encoder)


def _photo_planes(train: Dataset, size: tuple[int, int]) -> tuple[Plane, ...]:
    """Planes of edges, brightness and colour, each cut at a quantile of the training images."""
    encoder = _blank_encoder(train.inputs, size, Framing.PLAIN)
    frames, grey = _frames(encoder, limit(train, _SAMPLES).inputs), Plane((0,))
    edges = [(replace(grey, offset=step), 0.75) for step in ((0, 1), (0, -1), (1, 0), (-1, 0))]
    if frames.ndim == 4:
        hues = [(replace(grey, mix=mix), 0.67) for mix in ((4, -2, -2), (-2, 4, -2), (-2, -2, 4))]
        shares = [*edges, *hues, (grey, 0.5)]
    else:
        shares = [*edges, *((grey, share) for share in (0.2, 0.4, 0.6, 0.8))]
    return tuple(replace(p, cuts=(_cut(compared(p, frames), share),)) for p, share in shares)


def _cut(values: Array, share: float) -> int:
    """The quantile, kept below the largest value so that the plane is lit somewhere."""
    return min(int(np.quantile(values, share, method="lower")), int(values.max()) - 1)


def _probed_training(train: Dataset, design: Design, encoder: ImageEncoder) -> Training:
    sample = limit(train, _SAMPLES)
    loss, active = probe(design, encoder.encode(sample.inputs), sample.labels)
    return margins.for_photos(design, len(train), loss, active)


def _loss(design: Design, encoder: ImageEncoder, sample: Dataset) -> float:
    # The constant keeps two encodings that both learn everything from being told apart by chance.
    return probe(design, encoder.encode(sample.inputs), sample.labels)[0] + 0.02


def _pixels(inputs: Inputs) -> Array:
    assert not isinstance(inputs, Sounds)
    if isinstance(inputs, Table):
        return inputs.numbers()
    return inputs.pixels if isinstance(inputs, Images) else inputs.values


def _blank_encoder(inputs: Inputs, size: tuple[int, int], framing: Framing) -> ImageEncoder:
    """An encoder that can make frames, with planes still to be chosen."""
    uniform = isinstance(inputs, Images) and inputs.pixels.dtype != object
    shape = _pixels(inputs).shape[1:3] if uniform else None
    encoder = ImageEncoder(
        size, framing, (Plane((127,)),), shape=shape, schema=trained_schema(inputs)
    )
    from_files = isinstance(inputs, Images) and inputs.from_files
    arrays = list(inputs.arrays()) if from_files else [_pixels(inputs)]
    if from_files and any(array.dtype == np.uint8 for array in arrays):
        return encoder
    black, white = min(float(a.min()) for a in arrays), max(float(a.max()) for a in arrays)
    reaches_black = 0 <= black < white / 2
    encoder = replace(encoder, deep=from_files or white > 255)
    are_bytes = black >= 0 and 127 < white <= 255 and (reaches_black or is_whole(arrays[0]))
    if black == white or are_bytes:
        return encoder
    return replace(encoder, black=0.0 if reaches_black else black, white=white)


def _frames(encoder: ImageEncoder, inputs: Inputs) -> Array:
    blocks = list(encoder.frames(inputs))
    if any(block.ndim == 4 for block in blocks):
        blocks = [b if b.ndim == 4 else np.stack([b] * 3, 3) for b in blocks]
    return np.concatenate(blocks)


def _holds_levels(inputs: Inputs, pixels: Array, size: tuple[int, int], top: int) -> bool:
    """Whether the pixels are S-values already."""
    if isinstance(inputs, Images) and (inputs.from_files or pixels.shape[1:] != size):
        return False
    return bool(pixels.max() <= top and pixels.min() >= 0) and is_whole(pixels)


def _is_like_digits(images: Images) -> bool:
    return images.pixels.shape[1:] == stock_design("digits").retina


def _is_prepared(inputs: Inputs, frames: Array) -> bool:
    """Whether the images are as in MNIST: grey, of the frame's size, on a plain ground, centred."""
    if isinstance(inputs, Images) and inputs.pixels.shape[1:] != frames.shape[1:]:
        return False
    if np.median(border(frames)) > 0:
        return False
    for axis in (1, 2):
        inked = frames.max(axis) > 20
        off_centre = abs(inked.argmax(1) - inked[:, ::-1].argmax(1)) / 2
        if off_centre.mean() > inked.shape[1] / 15:
            return False
    return True
