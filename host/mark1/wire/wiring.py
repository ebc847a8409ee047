"""One run of `mark1 wire`: from the user's data to a design file, and that design's score."""

from dataclasses import dataclass, replace
from pathlib import Path

from mark1.backends import BackEnd, Samples
from mark1.data import Dataset, ImageEncoder, Images
from mark1.data.derivation import margins
from mark1.data.derivation.choice import check_gives_classes
from mark1.data.derivation.images import STROKE_INK
from mark1.learn.feed import HostFeed
from mark1.learn.loop import Learned, Run, Started
from mark1.learn.preparation import Prepared, divide, prepare
from mark1.models.descriptions import counted, describe_design, describe_training
from mark1.models.recipe import Recipe
from mark1.output.files import write_atomically
from mark1.output.meter import Meter
from mark1.spec import Design, Figures, Mark1Error, design_to_toml
from mark1.spec.errors import check_int
from mark1.spec.stencil import MAX_STENCILS, MAX_TAPS

from .backprop import default_batches, learn_stencils
from .outlines import choose, outlines_for, shows_figures
from .remembering import RememberingModel

OPENING = b"# Written by mark1 wire, which replaces this file if it is given as --out again.\n"
WEIGHTED_PRICE, CONJUNCTION_PRICE = 2e-5, 6e-5
_MAX_BATCHES = 10**8


@dataclass(frozen=True, kw_only=True)
class WiringOptions:
    """The options that only `mark1 wire` has. None leaves one to its default."""

    stencils: int | None = None
    taps: int | None = None
    conjunctions: bool | None = None
    price: float | None = None
    distortion: float | None = None
    batches: int | None = None

    def __post_init__(self) -> None:
        for name, most in ("stencils", MAX_STENCILS), ("taps", MAX_TAPS), ("batches", _MAX_BATCHES):
            if (value := getattr(self, name)) is not None:
                check_int(name, value, 1, most)
        if self.price is not None and not 0 <= self.price <= 1:
            raise Mark1Error(f"price must be from 0 to 1, such as 0.0001, not {self.price:g}")
        if self.distortion is not None and not 0 <= self.distortion <= 3:
            raise Mark1Error(f"distortion must be from 0 to 3, such as 1, not {self.distortion:g}")


@dataclass(frozen=True)
class Wired:
    design: Design
    test_accuracy: float
    """The golden model's, after the design's own training from zero weights."""
    active_units: float

    @property
    def taps(self) -> int:
        return sum(len(stencil.taps) for stencil in self.design.stencils)


def wire(
    dataset: Dataset,
    recipe: Recipe,
    options: WiringOptions,
    back_end: BackEnd,
    out: Path,
    *,
    given: Design | None,
    test: str | None,
    meter: Meter,
) -> Wired:
    """Learn stencils for the `given` design, or for one that suits the data, and score them.

    The design is written to `out` as soon as its wiring is learned, before it is scored.
    """
    announce = back_end.announce
    if given:
        check_gives_classes(given)
    outline, budget = choose(
        [given] if given else outlines_for(divide(dataset, recipe, hold_out=not test)[0], back_end),
        back_end,
        stencils=options.stencils,
        taps=options.taps,
        conjunctions=options.conjunctions,
    )
    outline = replace(outline, name=outline.name.removesuffix("-learned") + "-learned")
    if isinstance(dataset.inputs, Images) and outline.s_bits == 1 and not outline.input.figures:
        # Otherwise the stencils would judge the cropping, and learning them could change it.
        outline = replace(outline, input=replace(outline.input, figures=Figures.STROKES))
    prepared = prepare(dataset, recipe, back_end, outline, test=test or True)
    samples = Samples(pictures := prepared.train.pictures[:], prepared.train.labels)
    distortion = _distortion(options.distortion, prepared)
    for note in prepared.notes:
        announce(note)
    announce(f"Design: {describe_design(outline)}")
    announce(
        f"Learning {'conjunctions' if budget.conjunctions else 'weighted sums'} of at most "
        f"{counted(budget.taps, 'tap')} from {counted(len(samples), 'sample')}"
        + (", distorted at random" if distortion else "")
    )

    price = CONJUNCTION_PRICE if budget.conjunctions else WEIGHTED_PRICE
    stencils = learn_stencils(
        outline,
        budget,
        samples,
        batches=options.batches or default_batches(len(samples), distorted=bool(distortion)),
        price=price if options.price is None else options.price,
        distortion=distortion,
        seed=recipe.seed,
        meter=meter,
    )
    design = replace(outline, stencils=stencils)
    training, active_units = margins.for_learned_wiring(design, pictures)
    design = replace(design, training=training)
    write_atomically(out, OPENING + design_to_toml(design).encode())
    announce(f"Wrote {out}. Training it on the golden model: {describe_training(training)}")
    back_end.accept(design)
    # Prepared afresh, so that the score is just what `mark1 train` gives with that file.
    prepared = prepare(dataset, recipe, back_end, design, test=test or True)
    return Wired(design, _test_accuracy(prepared, meter), active_units)


def _test_accuracy(prepared: Prepared, meter: Meter) -> float:
    design, test = prepared.setup.design, prepared.test
    assert test is not None
    learner = RememberingModel(design)
    run = Run(learner, design.training, prepared.recipe, HostFeed(learner, prepared.train))
    for event in run.events():
        if isinstance(event, Started):
            meter.stage(*event)
        elif isinstance(event, Learned):
            meter.advance(event.stretch.samples)
    mistakes = sum(stretch.loss for stretch in HostFeed(learner, test).score())
    return (len(test) - mistakes) / len(test)


def _distortion(wanted: float | None, prepared: Prepared) -> float:
    """By default only sparse binary figures are distorted: resampling spoils finer textures."""
    outline, encoder, _ = prepared.setup
    plain = isinstance(encoder, ImageEncoder) and len(encoder.planes) == 1
    if wanted and not plain:
        raise Mark1Error(
            "only images with one S-unit for each pixel can be distorted: leave --distortion out"
        )
    strokes = plain and shows_figures(outline) and prepared.train.pictures[:].mean() < STROKE_INK
    return float(strokes) if wanted is None else wanted
