"""How a model is doing, in words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mark1.models.model_file import Model
from mark1.spec.arrays import Weights

_SATURATED_SHARE = 0.1
# Where samples keep pushing the weights about, few rest at a bound and yet much is lost there.
_RESTLESS_SATURATED_SHARE = 0.01
_RESTLESS_CORRECTIONS = 0.2
_MOSTLY = 0.5
_WELL_FITTED_ERROR = 0.02


class Remark(NamedTuple):
    text: str
    harmful: bool = True


def used_weights(model: Model) -> Weights:
    """With zeros for the R-units that have no class."""
    return model.weights * (np.arange(model.design.r_units) < len(model.labels))


def saturated_share(model: Model) -> float:
    """The share that sit at a bound, among the weights that are not zero."""
    weights = used_weights(model)
    at_bounds = np.isin(weights, model.design.weight_range).sum()
    return float(at_bounds / max(1, np.count_nonzero(weights)))


def diagnose(model: Model) -> Iterator[Remark]:
    last = model.progress.epochs[-1:]
    restless = any(epoch.corrections > _RESTLESS_CORRECTIONS * epoch.samples for epoch in last)
    fitted = any(epoch.training_error <= _WELL_FITTED_ERROR for epoch in last)

    def remark(fact: str, remedy: str) -> Remark:
        harmless = "Even so, the model fits its training data."
        return Remark(f"{fact} {harmless if fitted else remedy}", harmful=not fitted)

    share = saturated_share(model)
    if share > (_RESTLESS_SATURATED_SHARE if restless else _SATURATED_SHARE):
        low, high = model.design.weight_range
        yield remark(
            f"The weights saturate: {share:.0%} of those in use sit at {low} or {high}.",
            "Raise the design's weight_bits, or lower the step or the margin.",
        )
    if model.findings is None:
        yield Remark("The run is unfinished. Finish it with mark1 train DATA --resume MODEL.")
        return
    activity, count = model.findings.activity[:-1], model.findings.activity[-1]
    dead, stuck = np.mean(activity == 0), np.mean(activity == count)
    if dead > _MOSTLY:
        yield remark(
            f"The A-units are mostly dead: {dead:.0%} never fired on {count:,} training samples.",
            "Lower their threshold, or give the stencils fewer taps.",
        )
    if stuck > _MOSTLY and model.design.activation.bits == 1:
        yield remark(
            f"The A-units are mostly stuck on: {stuck:.0%} fired on all of {count:,} samples.",
            "Raise their threshold, or pool over smaller cells.",
        )
