"""The design and encoder for samples that each have any number of labels."""

from dataclasses import replace

import numpy as np

from mark1.spec import Design, Readout, Rule, Training
from mark1.spec.feedback import MAX_VECTOR_UNITS

from ..dataset import Dataset
from ..encode.kinds import Encoder
from ..errors import DataError
from ..inputs import Array
from . import margins
from .choice import derive
from .sizing import Fits

_RULES = (Rule.ROSENBLATT, Rule.HEBB)
_MOST_CLASSES = 32


def rarest_labels(indicator: Array) -> Array:
    """One class for each sample, by which to split the samples and to fit an encoder."""
    rarity = len(indicator) + 1 - indicator.sum(0)
    rarest = np.where(indicator.any(1), (indicator * rarity).argmax(1) + 1, 0)
    return np.unique(rarest, return_inverse=True)[1] % _MOST_CLASSES


def derive_multi_label(
    train: Dataset, design: Design | str | None, fits: Fits, wiring_seed: int | None
) -> tuple[Design, Encoder]:
    """`train.targets` has a column for each label. A design for classes gets an R-unit for each."""
    assert train.targets is not None
    if (count := train.targets.shape[1]) > MAX_VECTOR_UNITS:
        raise DataError(f"y has {count} labels, and the limit is {MAX_VECTOR_UNITS}: drop some")
    given = design if isinstance(design, Design) and design.is_vector else None
    if given:
        if given.feedback or given.r_units != count:
            raise DataError(
                f"this y needs {count} R-units and no feedback: change design {given.name}, or "
                "leave it out"
            )
        design = replace(given, readout=Readout.LARGEST, noisy=False, r_units=1)
    classes = design.classes if isinstance(design, Design) else 10 if design else _MOST_CLASSES
    labels = train.labels % classes
    names = tuple(map(str, range(max(2, labels.max() + 1))))

    def with_labels(chosen: Design) -> Design:
        alone = margins.for_resized(chosen, len(chosen.stencils), r_units=1)
        training = Training(
            rule=Rule.ROSENBLATT, steps=alone.steps, margin=alone.margin, epochs=alone.epochs
        )
        return replace(chosen, r_units=count, readout=Readout.EACH, rules=_RULES, training=training)

    stand_in = replace(train, labels=labels, classes=names, targets=None)
    chosen, encoder, _ = derive(stand_in, design, lambda d: fits(with_labels(d)), wiring_seed)
    if given:
        return replace(given, stencils=chosen.stencils, wiring=chosen.wiring), encoder
    return with_labels(chosen), encoder
