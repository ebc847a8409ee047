"""One comparison of grey values, made at every place of an image or a spectrogram."""

from dataclasses import dataclass

from .errors import DesignError, check_int

GREY = (1, 2, 1)
MAX_PLANES = 64


@dataclass(frozen=True)
class Plane:
    """An S-unit for each place of a frame, whose value is the number of `cuts` that x exceeds.

    Parameters
    ----------
    cuts : tuple of int
        In rising order. A binary plane has one.
    mix : three ints, default=(1, 2, 1)
        x is the place's red, green and blue times these, over 4 and rounded down. A grey value
        stands for all three.
    offset : pair of int, default=(0, 0)
        If given, x is less that of the place so far down and across, or of the nearest one inside
        the frame.

    Examples
    --------
    `Plane((120,))` is lit where the grey value is above 120, and `Plane((12,), offset=(0, 1))`
    where it is more than 12 above that of the next place to the right.
    """

    cuts: tuple[int, ...]
    mix: tuple[int, int, int] = GREY
    offset: tuple[int, int] = (0, 0)

    def __post_init__(self) -> None:
        if not 1 <= len(self.cuts) <= 255 or list(self.cuts) != sorted(self.cuts):
            raise DesignError("cuts must list 1 to 255 numbers, in rising order")
        for name, most in (("cuts", 2**14), ("mix", 8), ("offset", 8)):
            for number in getattr(self, name):
                check_int(name, number, -most, most)

    @property
    def is_edge(self) -> bool:
        return self.offset != (0, 0)
