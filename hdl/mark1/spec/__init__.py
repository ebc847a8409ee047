"""The design as validated, frozen data, and the formats that both ends of the link share."""

from .activation import Activation, Curve
from .cache import cache_root, cached_folder
from .design import Design, Readout
from .design_file import design_from_table, design_to_table, design_to_toml, read_design
from .errors import DesignError, Mark1Error
from .feedback import Feedback
from .geometry import Geometry
from .input import Figures, Input, InputKind
from .layout import Layout
from .plane import Plane
from .registers import Register
from .results import NO_CLASS, Answers, Counters, check_samples, check_weights
from .settings import Rule, Settings, Training
from .sources import source_hash
from .stencil import Stencil, Tap
from .stock import STOCK_NAMES, stock_design
from .wiring import RandomWiring

__all__ = [
    "NO_CLASS",
    "STOCK_NAMES",
    "Activation",
    "Answers",
    "Counters",
    "Curve",
    "Design",
    "DesignError",
    "Feedback",
    "Figures",
    "Geometry",
    "Input",
    "InputKind",
    "Layout",
    "Mark1Error",
    "Plane",
    "RandomWiring",
    "Readout",
    "Register",
    "Rule",
    "Settings",
    "Stencil",
    "Tap",
    "Training",
    "cache_root",
    "cached_folder",
    "check_samples",
    "check_weights",
    "design_from_table",
    "design_to_table",
    "design_to_toml",
    "read_design",
    "source_hash",
    "stock_design",
]
