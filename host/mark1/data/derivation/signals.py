"""The design for signals, whose stencils slide along time."""

from mark1.spec import Design, Input, InputKind, RandomWiring, Training

from ..dataset import Dataset
from ..encode.signal import SignalEncoder
from . import margins
from .signal_cuts import fit_signal_encoder
from .sizing import Fits, first_that_fits, r_units, stencil_counts

_ROWS, _BANDS, _BAND_TESTS = 64, 4, 16


def signal_design(classes: int, fits: Fits | None = None) -> Design:
    """Each stencil slides down each band of tests, and is pooled over each half of the time."""

    def sized(stencils: int) -> Design:
        return Design(
            name="signal",
            retina=(_ROWS, _BANDS * _BAND_TESTS),
            window=(8, _BAND_TESTS),
            stride=(1, _BAND_TESTS),
            cells=(2, _BANDS),
            wiring=RandomWiring(stencils=stencils, excitatory=2, inhibitory=2, threshold=2),
            r_units=r_units(classes),
            weight_bits=12,
            input=Input(kind=InputKind.SIGNAL),
        )

    return first_that_fits(map(sized, stencil_counts(256)), fits)


def fit_signals(train: Dataset, design: Design) -> tuple[SignalEncoder, Training]:
    return fit_signal_encoder(train, design.retina), margins.for_signals(design, len(train))
