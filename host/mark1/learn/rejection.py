"""Setting the lead below which a model gives no answer."""

from dataclasses import replace

import numpy as np

from mark1.backends import Learner, classify
from mark1.data.encode.blocks import AnyPictures
from mark1.spec import Design


def calibrated(design: Design, learner: Learner, sets: list[AnyPictures], share: float) -> Design:
    """The design, with the `reject` that turns away at most that share of each set of pictures.

    The learner holds the final weights, and is left with that setting.
    """
    each = (
        np.sort(np.abs(classify(learner, pictures).leads)) for pictures in sets if len(pictures)
    )
    lowest = min(int(leads[int(share * len(leads))]) for leads in each)
    # A tie is never an answer.
    reject = min(max(lowest, 1), design.max_margin)
    design = replace(design, training=replace(design.training, reject=reject))
    learner.configure(design.training.settings())
    return design
