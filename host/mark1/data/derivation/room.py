"""Room for more classes: R-units that wait unused, and designs that grow."""

import numpy as np

from mark1.spec import Design, Rule
from mark1.spec.arrays import Weights
from mark1.spec.design import MAX_R_UNITS

from ..errors import DataError
from .sizing import for_classes


def check_class_count(classes: int) -> None:
    if classes > MAX_R_UNITS:
        raise DataError(f"that makes {classes} classes, and the limit is {MAX_R_UNITS}: merge some")


def with_room(design: Design, classes: int) -> Design:
    """The design, with more R-units if it has too few for that many classes."""
    check_class_count(classes)
    return design if classes <= design.classes else for_classes(design, classes)


def silenced(design: Design, weights: Weights, classes: int) -> Weights:
    """The weights, with the R-units past `classes` at the lower bound throughout.

    Their scores are then never above another's, and a tie goes to the lower class. So they never
    answer, and no rule but `delta` ever raises them.
    """
    weights = weights.copy()
    weights[:, classes:] = design.weight_range[0]
    return weights


def grown(old: Design, weights: Weights, known: int, new: Design, classes: int) -> Weights:
    """Weights for `known` classes, as the start for `classes` in a design that has room."""
    if old.r_units == 1 < new.r_units:
        # The one R-unit stands for the second class, and its opposite for the first.
        centred = weights - old.r_threshold * (np.arange(len(weights)) == old.a_units)[:, None]
        weights = np.hstack([-centred, centred]).clip(*new.weight_range)
    start = np.zeros((new.a_units + 1, new.r_units), np.int64)
    start[:, :known] = weights[:, :known]
    return silenced(new, start, classes)


def check_spares_stay_silent(design: Design) -> None:
    if design.training.rule is Rule.DELTA:
        raise DataError(
            "the delta rule trains every R-unit, so a spare one would come to answer: leave out "
            "--spare-classes, or choose another --rule"
        )
