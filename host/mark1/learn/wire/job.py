"""One run of `mark1 wire`: from the user's data to a design file, and that design's score."""

from dataclasses import dataclass, replace
from pathlib import Path

from mark1 import data
from mark1.data import Dataset, Encoder
from mark1.data.image_designs import LEARNED_MARK, PHOTO, STROKE_INK
from mark1.data.image_encoder import ImageEncoder
from mark1.data.signal_designs import SIGNAL
from mark1.data.table_designs import TABLE
from mark1.spec import Design, Mark1Error, design_to_toml
from mark1.spec.errors import check_int
from mark1.spec.stencil import MAX_STENCILS, MAX_TAPS

from ..backends import BackEnd
from ..designs import load_design
from ..feed import HostFeed
from ..files import check_writable, write_atomically
from ..learner import Samples
from ..loop import Run, Watcher
from ..progress import MAX_SEED, Plan
from ..wording import counted, describe_design, describe_training
from .backprop import default_batches, learn_stencils
from .frames import choose, frames_for, shows_figures
from .remembering import RememberingModel
from .settings import with_training

WEIGHTED_PRICE, CONJUNCTION_PRICE = 2e-5, 6e-5
_MAX_BATCHES = 10**8


@dataclass(frozen=True, kw_only=True)
class WireRequest:
    """The options of `mark1 wire`. None leaves one to its default."""

    data: str
    out: Path
    test: str | None = None
    label: str | None = None
    window: int | None = None
    hop: int | None = None
    limit: int | None = None
    design: str | None = None
    stencils: int | None = None
    taps: int | None = None
    conjunctions: bool | None = None
    price: float | None = None
    distortion: float | None = None
    batches: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_int("seed", self.seed, 0, MAX_SEED)
        for name, most in ("stencils", MAX_STENCILS), ("taps", MAX_TAPS), ("batches", _MAX_BATCHES):
            if (value := getattr(self, name)) is not None:
                check_int(name, value, 1, most)
        if self.price is not None and not 0 <= self.price <= 1:
            raise Mark1Error(f"price must be from 0 to 1, such as 0.0001, not {self.price:g}")
        if self.distortion is not None and not 0 <= self.distortion <= 3:
            raise Mark1Error(f"distortion must be from 0 to 3, such as 1, not {self.distortion:g}")
        if self.out.suffix.lower() != ".toml":
            raise Mark1Error(f"{self.out} would not be read as a design: end its name in .toml")


@dataclass(frozen=True)
class Wired:
    design: Design
    test_accuracy: float
    """The golden model's, after the design's own training from zero weights."""
    active_units: float

    @property
    def taps(self) -> int:
        return sum(len(stencil.taps) for stencil in self.design.stencils)


def wire(request: WireRequest, back_end: BackEnd, watcher: Watcher) -> Wired:
    """The design file is written as soon as the wiring is learned, before it is scored."""
    check_writable(request.out, inputs=(request.data, request.test, request.design))
    given = None if request.design is None else load_design(request.design)
    announce = back_end.announce
    whole = data.load(
        request.data, label=request.label, window=request.window, hop=request.hop, announce=announce
    )
    train, test = (whole, None) if request.test else data.split(whole, request.seed)
    train = data.limit(replace(train, test=None), request.limit, request.seed)
    frame, budget = choose(
        [given] if given else frames_for(train, back_end),
        back_end,
        stencils=request.stencils,
        taps=request.taps,
        conjunctions=request.conjunctions,
    )
    frame = replace(frame, name=_learned_name(frame.name))
    encoder = data.derive(train, frame)[1]
    if test is None:
        test = data.load_like(
            str(request.test), encoder, whole.classes, label=request.label, announce=announce
        )
    test = data.limit(test.test or test, request.limit, request.seed)
    samples = _encode(encoder, train)
    distortion = _distortion(request.distortion, frame, encoder, samples)
    for note in (*whole.notes, *encoder.notes):
        announce(note)
    announce(f"Design: {describe_design(frame)}")
    announce(
        f"Learning {'conjunctions' if budget.conjunctions else 'weighted sums'} of at most "
        f"{counted(budget.taps, 'tap')} from {counted(len(train), 'sample')}"
        + (", distorted at random" if distortion else "")
    )

    price = CONJUNCTION_PRICE if budget.conjunctions else WEIGHTED_PRICE
    stencils = learn_stencils(
        frame,
        budget,
        samples,
        batches=request.batches or default_batches(len(samples), distorted=bool(distortion)),
        price=price if request.price is None else request.price,
        distortion=distortion,
        seed=request.seed,
        watcher=watcher,
    )
    design, active_units = with_training(replace(frame, stencils=stencils), samples.pictures)
    write_atomically(request.out, design_to_toml(design).encode())

    # From here on, just what `mark1 train` does with that file.
    design, encoder, training = data.derive(train, design)
    announce(f"Wrote {request.out}. Training it on the golden model: {describe_training(training)}")
    back_end.accept(design)
    learner = RememberingModel(design)
    plan = Plan(training=training, seed=request.seed)
    Run(learner, plan, HostFeed(learner, _encode(encoder, train)), watcher=watcher).finish()
    score = HostFeed(learner, _encode(encoder, test)).score(watcher.advance)
    return Wired(design, (score.samples - score.loss) / score.samples, active_units)


def _distortion(wanted: float | None, frame: Design, encoder: Encoder, samples: Samples) -> float:
    """By default only sparse binary figures are distorted: resampling spoils finer textures."""
    plain = isinstance(encoder, ImageEncoder) and len(encoder.planes) == 1
    if wanted and not plain:
        raise Mark1Error(
            "only images with one S-unit for each pixel can be distorted: leave --distortion out"
        )
    strokes = plain and shows_figures(frame) and samples.pictures.mean() < STROKE_INK
    return float(strokes) if wanted is None else wanted


def _encode(encoder: Encoder, dataset: Dataset) -> Samples:
    return Samples(encoder.encode(dataset.inputs), dataset.labels)


def _learned_name(name: str) -> str:
    """Some names stay, since they are what chooses the encoder."""
    return name if name in (PHOTO, SIGNAL, TABLE) or LEARNED_MARK in name else name + LEARNED_MARK
