"""Weights that a device powers up with, and how a host can tell that it still has them."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .geometry import Geometry

if TYPE_CHECKING:
    from .arrays import Weights

TAG, TAG_BYTES = 0x60, 8
"""The words whose low bytes are a hash of the preset weights."""
UNCHANGED = TAG + TAG_BYTES
"""Reads 1 while the core holds those weights. A write declares that it does again."""
RECORDING_ADDRESS = 0x20000
"""In the flash, just after an iCE40UP5K's bitstream."""


def weights_tag(weights: Weights) -> bytes:
    return hashlib.sha256(weights.astype("<i4").tobytes()).digest()[:TAG_BYTES]


@dataclass(frozen=True, eq=False)
class Preset:
    """`mark1.driver.recording.preset` makes one."""

    weights: Weights
    recording: bytes
    """The frames in which a host would send the weights."""

    @staticmethod
    def is_played(geometry: Geometry) -> bool:
        """Whether the weights come from the flash, since a bitstream cannot fill SPRAM."""
        return geometry.ram_style == "huge"
