"""The user's choices that decide what a run learns."""

from dataclasses import dataclass, replace

from mark1.data.derivation import rules
from mark1.data.encode.blocks import AnyPictures
from mark1.spec import Design, Mark1Error, Training
from mark1.spec.design import MAX_R_UNITS
from mark1.spec.errors import check_int
from mark1.spec.settings import MAX_EPOCHS

MAX_SEED = 2**32 - 1
DEFAULT_VALIDATION = 0.1
DEFAULT_PATIENCE = 5


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Each field is the option of `mark1 train` with that name. A model file keeps them.

    Parameters
    ----------
    rule, step, margin, epochs : optional
        Replace those of the design's training.
    seed : int, default=0
        Sets each epoch's order, and the split.
    wiring_seed : int, optional
        Draws other random wiring.
    shuffle : bool, default=True
    label, window, hop, ignore, use, group, series : optional
        How a table is read; see `mark1.data.load`.
    limit : int, optional
        The most samples of each part.
    validation, patience : optional
        The share of the training part to hold out, and the epochs to wait for a gain on it.
        Either one turns on the other.
    pocket : bool, default=False
        Keep the best epoch's weights: by validation error, or else by training error.
    balance : bool, default=False
        Draw the samples of rare classes more often, so that every class counts alike.
    spare_classes : int, default=0
        R-units to build in for classes that are learned later.
    reject : float, optional
        The share of held-out samples, those with the smallest leads, that are to get no answer.
    """

    rule: str | None = None
    step: int | None = None
    margin: int | None = None
    epochs: int | None = None
    seed: int = 0
    wiring_seed: int | None = None
    shuffle: bool = True
    label: str | None = None
    window: int | None = None
    hop: int | None = None
    ignore: tuple[str, ...] = ()
    use: tuple[str, ...] = ()
    group: str | None = None
    series: bool = False
    limit: int | None = None
    validation: float | None = None
    patience: int | None = None
    pocket: bool = False
    balance: bool = False
    spare_classes: int = 0
    reject: float | None = None

    def __post_init__(self) -> None:
        check_int("seed", self.seed, 0, MAX_SEED)
        check_int("spare_classes", self.spare_classes, 0, MAX_R_UNITS)
        if self.reject is not None and not 0 < self.reject < 1:
            raise Mark1Error(
                f"reject must be a share between 0 and 1, such as 0.05, not {self.reject:g}"
            )
        for name in ("ignore", "use"):
            given = getattr(self, name)
            columns = [given] if isinstance(given, str | int) else [] if given is None else given
            object.__setattr__(self, name, tuple(map(str, columns)))
        if self.validation is None and self.patience is None:
            return
        for name, default in ("validation", DEFAULT_VALIDATION), ("patience", DEFAULT_PATIENCE):
            if getattr(self, name) is None:
                object.__setattr__(self, name, default)
        check_int("patience", self.patience, 1, MAX_EPOCHS)
        if not 0 < (self.validation or 0) < 1:
            raise Mark1Error(
                f"validation must be a share between 0 and 1, such as 0.1, not {self.validation:g}"
            )

    def built_into(self, design: Design) -> Design:
        """The design with the logic that these choices need. That changes its fingerprint."""
        design = rules.with_rule(design, self.rule)
        return replace(design, rejects=True) if self.reject and not design.rejects else design

    def training_for(self, design: Design, training: Training, pictures: AnyPictures) -> Training:
        """`training` with these choices. `pictures` are the training part's."""
        return rules.training_for(
            design,
            training,
            pictures,
            rule=self.rule,
            step=self.step,
            margin=self.margin,
            epochs=self.epochs,
        )
