"""How a user's data becomes a design's pictures. None of this needs a rebuild."""

from dataclasses import dataclass
from enum import StrEnum

from .errors import DesignError, check_int, choose
from .plane import MAX_PLANES, Plane

MAX_BANDS = 64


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
    """Each pixel is one S-unit, or one for each of the planes."""
    PHOTO = "photo"
    """Each pixel is eight planes that are fitted to the data, each in a row of its own."""
    SOUND = "sound"
    """Each row is 16 ms of a word, with the planes of each band of its spectrogram."""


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
    planes : tuple of Plane, optional
        For images and sound: the S-units of each place. They lie side by side, so a retina of 28
        places with 4 planes has 112 columns, and a stride of 4 moves the window by one place.
    bands : int, optional
        For signals: the retina is this many bands, one below another. Each has the whole time down
        its rows, and tests of its own across its columns.
    """

    kind: InputKind = InputKind.AUTO
    figures: Figures | None = None
    pixel_threshold: int | None = None
    scale: bool = False
    planes: tuple[Plane, ...] = ()
    bands: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", choose("kind", self.kind, InputKind))
        if self.figures is not None:
            object.__setattr__(self, "figures", choose("figures", self.figures, Figures))
        if self.pixel_threshold is not None:
            check_int("pixel_threshold", self.pixel_threshold, 0, 254)
        if self.bands is not None:
            check_int("bands", self.bands, 1, MAX_BANDS)
            if self.kind is not InputKind.SIGNAL:
                raise DesignError(f'bands need the kind "signal", not "{self.kind}"')
        if not isinstance(self.planes, tuple) or not all(type(p) is Plane for p in self.planes):
            raise DesignError(f"planes must be a tuple of Plane, not {self.planes!r}")
        check_int("the number of planes", len(self.planes), 0, MAX_PLANES)
        if self.planes and self.kind not in (InputKind.IMAGE, InputKind.SOUND):
            raise DesignError(f'planes need the kind "image" or "sound", not "{self.kind}"')
        if self.planes and self.pixel_threshold is not None:
            raise DesignError("planes have cuts of their own: leave pixel_threshold out")

    def frame(self, retina: tuple[int, int]) -> tuple[int, int]:
        """The rows and columns of places that fill a retina."""
        columns, left_over = divmod(retina[1], len(self.planes) or 1)
        if left_over:
            raise DesignError(
                f"retina must have a multiple of {len(self.planes)} columns, one for each of a "
                f"place's planes, not {retina[1]}"
            )
        return retina[0], columns

    def check_retina(self, retina: tuple[int, int], s_bits: int) -> None:
        self.frame(retina)
        if self.bands and retina[0] % self.bands:
            raise DesignError(
                f"retina must have a multiple of {self.bands} rows, the same number for each of "
                f"input.bands, not {retina[0]}"
            )
        if (cuts := max((len(plane.cuts) for plane in self.planes), default=0)) >> s_bits:
            raise DesignError(f"s_bits must be {cuts.bit_length()} for a plane of {cuts} cuts")
