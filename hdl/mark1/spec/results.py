"""What every learner gives back, and the checks on what it is given."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from .design import Design
from .errors import Mark1Error

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

NO_CLASS = -1
"""As a label, "unlabelled". As an answer, the `threshold` readout's "no answer"."""


class Answers(NamedTuple):
    """One entry per sample, from before that sample's own correction."""

    classes: NDArray[np.int64]
    """With the readout `each`, a row of bits."""
    leads: NDArray[np.int64]
    """The highest score minus the next; for a single R-unit, its score minus r_threshold.
    With the readout `each`: 1 if a design that settles was still moving in its last sweep."""
    corrected: NDArray[np.bool_]


@dataclass(frozen=True)
class Counters:
    """Totals since a learner was opened."""

    samples: int = 0
    mistakes: int = 0
    corrections: int = 0
    busy_cycles: int | None = None
    link_errors: int = 0


def _check_array(
    name: str, array: NDArray[np.integer], shape: tuple[int, ...], span: range
) -> None:
    if array.shape != shape:
        raise Mark1Error(f"{name} must have the shape {shape} for this design, not {array.shape}")
    if array.dtype.kind not in "biu" or (
        array.size and not (int(array.min()) in span and int(array.max()) in span)
    ):
        raise Mark1Error(f"{name} must be whole numbers from {span[0]} to {span[-1]}")


def check_samples(
    design: Design, pictures: NDArray[np.uint8], labels: NDArray[np.int64] | None
) -> None:
    _check_array("pictures", pictures, (len(pictures), *design.retina), range(1 << design.s_bits))
    if labels is not None and design.is_vector:
        _check_array("targets", labels, (len(pictures), design.r_units), range(2))
    elif labels is not None:
        span = range(-(2**31), 2**31) if design.regression else range(NO_CLASS, design.classes)
        _check_array("labels", labels, (len(pictures),), span)


def mistaken(
    design: Design, answers: NDArray[np.int64], labels: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Which answers count as mistakes. A vector is one if any bit is wrong."""
    differs = (answers != labels).any(1) if design.is_vector else answers != labels
    labelled = True if design.is_vector else labels != NO_CLASS
    wrong: NDArray[np.bool_] = differs & labelled & (not (design.settles or design.regression))
    return wrong


def check_weights(design: Design, weights: NDArray[np.int64]) -> None:
    low, high = design.weight_range
    _check_array("weights", weights, (design.a_units + 1, design.r_units), range(low, high + 1))
