"""The golden model: the specification of the gateware's arithmetic, in numpy."""

from .a_units import a_values
from .order import epoch_order
from .perceptron import GoldenModel
from .rehearsal import rehearsed

__all__ = ["GoldenModel", "a_values", "epoch_order", "rehearsed"]
