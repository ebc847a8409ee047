"""The simulated RTL: a virtual board from Verilator, and its flash."""

from .virtual_board import VirtualBoard
from .virtual_flash import VirtualFlash

__all__ = ["VirtualBoard", "VirtualFlash"]
