"""Training: preparing a run, the loop and its feeds, and the scikit-learn estimators.

It also offers the names that Python programs need from the packages below it. Each is imported
when it is first used, so that nobody waits for a library they do not need.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mark1.backends import BackEnd as BackEnd
    from mark1.backends import Samples as Samples
    from mark1.backends import open_learner as open_learner
    from mark1.models.model_file import Model as Model
    from mark1.models.model_file import load_model as load_model
    from mark1.models.progress import Stop as Stop
    from mark1.models.progress import weights_sha256 as weights_sha256
    from mark1.models.recipe import Recipe as Recipe

    from .estimators.classifier import PerceptronClassifier as PerceptronClassifier
    from .estimators.regressor import PerceptronRegressor as PerceptronRegressor
    from .loop import SortedLabelsWarning as SortedLabelsWarning
    from .loop import train as train
    from .nets.boltzmann import Boltzmann as Boltzmann
    from .nets.hopfield import Hopfield as Hopfield
    from .prediction import predict as predict

_EXPORTS = {
    "..backends": ["BackEnd", "Samples", "open_learner"],
    "..models.model_file": ["Model", "load_model"],
    "..models.progress": ["Stop", "weights_sha256"],
    "..models.recipe": ["Recipe"],
    ".estimators.classifier": ["PerceptronClassifier"],
    ".estimators.regressor": ["PerceptronRegressor"],
    ".loop": ["SortedLabelsWarning", "train"],
    ".nets.boltzmann": ["Boltzmann"],
    ".nets.hopfield": ["Hopfield"],
    ".prediction": ["predict"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name], __name__), name)
