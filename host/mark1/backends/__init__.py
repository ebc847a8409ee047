"""Where a design runs: the golden model, the simulated RTL or a board."""

from .choice import BackEnd, open_learner
from .finding import SeveralBoards
from .learner import Learner, Samples, classify

__all__ = ["BackEnd", "Learner", "Samples", "SeveralBoards", "classify", "open_learner"]
