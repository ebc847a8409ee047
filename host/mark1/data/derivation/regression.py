"""The design, encoder and scale of the targets for a regression."""

from dataclasses import dataclass, replace

import numpy as np

from mark1.spec import Curve, Design, DesignError
from mark1.spec.classic import adaline

from ..encode.levels import LevelEncoder, count_numbers
from ..inputs import Array, Inputs

# The delta rule closes in on least squares over a number of samples that grows with the features.
_SAMPLES_A_FEATURE = 2000
_MIN_EPOCHS, _MAX_EPOCHS = 12, 200
_TARGET_LIMITS = np.iinfo(np.int32)
_HEADROOM_BITS = 4


@dataclass(frozen=True)
class TargetScale:
    """A value is `offset + unit * output`, where the output is the R-unit's."""

    offset: float = 0
    unit: float = 1

    def outputs(self, values: Array) -> Array:
        outputs = np.rint((values - self.offset) / self.unit)
        return np.asarray(outputs.clip(_TARGET_LIMITS.min, _TARGET_LIMITS.max), np.int64)

    def values(self, outputs: Array) -> Array:
        return self.offset + self.unit * outputs.astype(np.float64)


def derive_regression(
    inputs: Inputs, targets: Array, design: Design | str | None, epochs: int | None
) -> tuple[Design, LevelEncoder, TargetScale]:
    """Without a `Design`, an Adaline that is sized to the inputs and runs for `epochs`."""
    if not isinstance(design, Design):
        features = count_numbers(inputs)
        needed = -(-_SAMPLES_A_FEATURE * features // len(targets))
        design = adaline(features, epochs=epochs or min(max(needed, _MIN_EPOCHS), _MAX_EPOCHS))
    if not design.regression:
        raise DesignError(
            f"design {design.name} learns classes: use PerceptronClassifier, or a design "
            "with regression = true"
        )
    encoder = LevelEncoder.fit(inputs, design.retina, design.s_bits, scale=True)
    # A constant feature's weight serves as a bias, so its S-unit must never move.
    varies = np.ptp(encoder.encode(inputs), axis=0).ravel() > 0
    encoder = replace(encoder, steps=tuple(np.where(varies, encoder.steps, np.inf).tolist()))
    return design, encoder, _target_scale(design, targets)


def _target_scale(design: Design, y: Array) -> TargetScale:
    """Spreads the targets over the outputs that the R-unit can reach with ease."""
    output = design.output
    if output.curve is not Curve.IDENTITY:
        return TargetScale(float(y.min()), float(np.ptp(y) or 1) / output.full_scale)
    one_weight = design.weight_range[1] * design.activation.full_scale >> output.shift
    reach = max(1, min(one_weight, _TARGET_LIMITS.max) >> _HEADROOM_BITS)
    return TargetScale(float(y.mean()), float(np.abs(y - y.mean()).max() or 1) / reach)
