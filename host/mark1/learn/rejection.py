"""Setting the lead below which a model gives no answer."""

from dataclasses import replace

import numpy as np

from mark1.backends import Learner, classify
from mark1.data.encode.blocks import AnyPictures
from mark1.spec import Design


def calibrated(design: Design, learner: Learner, held_out: AnyPictures, share: float) -> Design:
    """The design, with the `reject` that turns away that share of the pictures.

    The learner holds the final weights, and is left with that setting.
    """
    leads = np.sort(np.abs(classify(learner, held_out).leads))
    # A tie is never an answer.
    reject = min(max(int(leads[int(share * len(leads))]), 1), design.max_margin)
    design = replace(design, training=replace(design.training, reject=reject))
    learner.configure(design.training.settings())
    return design
