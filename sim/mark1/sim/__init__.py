"""The simulated RTL: a virtual board from Verilator, and its memories."""

from .virtual_board import VirtualBoard
from .virtual_flash import VirtualFlash
from .virtual_sdram import VirtualSdram

__all__ = ["VirtualBoard", "VirtualFlash", "VirtualSdram"]
