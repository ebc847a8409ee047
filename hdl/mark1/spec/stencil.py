"""One pattern of S-to-A connections."""

from dataclasses import dataclass
from typing import NamedTuple

MAX_STENCILS = 8192
MAX_TAPS = 256
MAX_COEFFICIENT = 127
MAX_THRESHOLD = 2**24

GROUP_TAPS = 4
"""The gateware takes a stencil's taps in groups of this many, and builds equal groups once."""


class Tap(NamedTuple):
    """The S-unit `dy` rows down and `dx` columns across the window, times `coefficient`."""

    dy: int
    dx: int
    coefficient: int


@dataclass(frozen=True)
class Stencil:
    """A pattern of connections that is tried at every position of the window.

    Parameters
    ----------
    taps : tuple of Tap
        The drive is the sum of each tap's coefficient times its S-value.
    threshold : int
        The activation is applied to the drive less this.
    """

    taps: tuple[Tap, ...]
    threshold: int

    @property
    def groups(self) -> list[tuple[Tap, ...]]:
        return [self.taps[at : at + GROUP_TAPS] for at in range(0, len(self.taps), GROUP_TAPS)]

    @property
    def is_conjunction(self) -> bool:
        """Whether binary S-units reach the threshold only with every tap satisfied."""
        most = sum(tap.coefficient for tap in self.taps if tap.coefficient > 0)
        return 0 <= most - self.threshold < min(abs(tap.coefficient) for tap in self.taps)


COPY = Stencil((Tap(0, 0, 1),), threshold=1)
"""Makes an A-unit of each binary S-unit."""
