"""How a user's data becomes a design's pictures. None of this needs a rebuild."""

from dataclasses import dataclass
from enum import StrEnum

from .errors import check_int, choose


class InputKind(StrEnum):
    """Which encoder a design takes."""

    AUTO = "auto"
    """`image`, `table` or `numbers`, by the shapes of the data and of the retina."""
    NUMBERS = "numbers"
    """Each number is one S-unit."""
    TABLE = "table"
    """Each S-unit is one test of one column."""
    SIGNAL = "signal"
    """Each row of the retina is a stretch of time, and each column a test of a channel."""
    IMAGE = "image"
    """Each pixel is one S-unit."""
    PHOTO = "photo"
    """Each pixel is eight binary planes of edges, brightness and colour."""


class Figures(StrEnum):
    """What images show on a plain ground. Such images are made light on dark."""

    STROKES = "strokes"
    SILHOUETTES = "silhouettes"
    DIGITS = "digits"
    """As in scikit-learn's digits: never cropped, and full ink is the S-value 16."""


@dataclass(frozen=True, kw_only=True)
class Input:
    """The `[input]` section of a design.

    Parameters
    ----------
    kind : InputKind or str, default="auto"
        The encoder.
    figures : Figures or str, optional
        For images: what they show.
    pixel_threshold : int, optional
        For images on a binary retina: the grey level, 0 to 254, that a lit pixel exceeds.
    scale : bool, default=False
        For numbers: stretch them over the S-values even if they are whole and already fit.
    """

    kind: InputKind = InputKind.AUTO
    figures: Figures | None = None
    pixel_threshold: int | None = None
    scale: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", choose("kind", self.kind, InputKind))
        if self.figures is not None:
            object.__setattr__(self, "figures", choose("figures", self.figures, Figures))
        if self.pixel_threshold is not None:
            check_int("pixel_threshold", self.pixel_threshold, 0, 254)
