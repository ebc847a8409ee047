"""The design and encoder for words and other short sounds."""

from dataclasses import replace
from itertools import chain

import numpy as np

from mark1.spec import Design, Training, stock_design
from mark1.spec.hearing import MAX_ROWS, Hearing

from ..dataset import Dataset
from ..encode.sound import SoundEncoder
from ..inputs import Sounds
from . import margins
from .sizing import Fits, first_that_fits, for_classes, thinned

_WHOLLY_HEARD = 0.8
"""The frame grows until it holds this share of the sounds whole."""


def sound_design(sounds: Sounds, classes: int, fits: Fits | None) -> Design:
    large, small = (
        _long_enough(for_classes(stock_design(name), classes), sounds)
        for name in ("words", "words-small")
    )
    return first_that_fits(chain([large], thinned(small)), fits)


def fit_sounds(train: Dataset, design: Design) -> tuple[SoundEncoder, Training]:
    return SoundEncoder.of(design), margins.for_sounds(design, len(train))


def _long_enough(design: Design, sounds: Sounds) -> Design:
    hearing = Hearing.of(design)
    while hearing.rows < MAX_ROWS and np.mean(sounds.reach_beyond(hearing)) > 1 - _WHOLLY_HEARD:
        hearing = replace(hearing, rows=hearing.rows + 16)
    if hearing.retina == design.retina:
        return design
    return replace(design, name=f"{design.name}-{hearing.rows}-rows", retina=hearing.retina)
