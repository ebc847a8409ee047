"""Learning the S-to-A wiring by back-propagation, on the host."""

from .wiring import Wired, WiringOptions, wire

__all__ = ["Wired", "WiringOptions", "wire"]
