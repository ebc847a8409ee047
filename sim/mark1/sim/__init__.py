"""The simulated RTL: a virtual board from Verilator, and its memories."""

from .virtual_board import VirtualBoard
from .virtual_flash import VirtualFlash
from .virtual_sdram import VirtualSdram
from .virtual_standalone import VirtualStandalone

__all__ = ["VirtualBoard", "VirtualFlash", "VirtualSdram", "VirtualStandalone"]
