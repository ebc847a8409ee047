"""Board descriptions, clocks, geometry, build and flash. Amaranth is imported only when needed."""

from . import bridges, chips
from .board import FpgaBoard
from .bridges import Bridge
from .builds import Build, build
from .catalog import BOARDS
from .estimates import DoesNotFit, Estimate, estimate
from .flashing import Flashed, flash
from .history import known_bauds, known_bridges, known_design
from .lookup import find_board
from .own_tool import OwnTool
from .programmer import Programmer
from .standalone import Panel
from .toolchain import warm_tools

__all__ = [
    "BOARDS",
    "Bridge",
    "Build",
    "DoesNotFit",
    "Estimate",
    "Flashed",
    "FpgaBoard",
    "OwnTool",
    "Panel",
    "Programmer",
    "bridges",
    "build",
    "chips",
    "estimate",
    "find_board",
    "flash",
    "known_bauds",
    "known_bridges",
    "known_design",
    "warm_tools",
]
