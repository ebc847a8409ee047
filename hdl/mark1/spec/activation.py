"""What a unit puts out for a given excess of its input over its threshold."""

from dataclasses import dataclass
from enum import StrEnum

from .errors import check_int, choose


class Curve(StrEnum):
    STEP = "step"
    IDENTITY = "identity"
    PIECEWISE_LINEAR = "piecewise-linear"
    SIGMOID = "sigmoid"
    GAUSSIAN = "gaussian"


@dataclass(frozen=True)
class Activation:
    """A curve in fixed point, applied to z = input - threshold.

    * `step` is 1 where z >= 0 (for an R-unit, z > 0), else 0.
    * `identity` is z >> shift; an A-unit clips that to 0..full_scale.
    * The graded curves of x = z / 2**shift are clip(x + 1/2, 0, 1), 1 / (1 + exp(-x)) and
      exp(-x*x / 2). They are read at the middle of each run of 2**dropped_bits values of z,
      multiplied by full_scale and rounded half up, which is within one unit of the true value.

    Parameters
    ----------
    curve : Curve or str, default="step"
    bits : int, default=1
        Of the result, whose full scale is 2**bits - 1.
    shift : int, default=0
        z is divided by 2**shift, so a larger one makes the curve gentler.
    """

    curve: Curve = Curve.STEP
    bits: int = 1
    shift: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "curve", choose("curve", self.curve, Curve))
        check_int("bits", self.bits, 1, 1 if self.curve is Curve.STEP else 8)
        check_int("shift", self.shift, 0, 0 if self.curve is Curve.STEP else 40)

    @property
    def full_scale(self) -> int:
        return (1 << self.bits) - 1

    @property
    def dropped_bits(self) -> int:
        """Low bits of z that are too fine to move a graded curve by a whole unit."""
        return max(0, self.shift - self.bits)
