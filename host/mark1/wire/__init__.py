"""Learning the S-to-A wiring by back-propagation, on the host."""

from .wiring import OPENING, Wired, WiringOptions, wire

__all__ = ["OPENING", "Wired", "WiringOptions", "wire"]
