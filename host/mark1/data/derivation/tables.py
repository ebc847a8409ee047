"""The design for tables. It depends on the classes and the board alone, never on the rows."""

from mark1.spec import Design, Input, InputKind, RandomWiring, Training

from ..dataset import Dataset
from ..encode.table import TableEncoder
from . import margins
from .column_cuts import fit_table_encoder
from .sizing import Fits, first_that_fits, r_units, stencil_counts

_SIDE = 32


def table_design(classes: int, fits: Fits | None = None) -> Design:
    """Each row of the retina is a window of tests, and each A-unit the AND of a few of them."""

    def sized(stencils: int) -> Design:
        # With few stencils, shorter rules keep enough A-units active.
        excitatory, inhibitory = (3, 2) if stencils > 128 else (2, 2) if stencils > 32 else (2, 1)
        return Design(
            name="table",
            retina=(_SIDE, _SIDE),
            window=(1, _SIDE),
            cells=(_SIDE, 1),
            wiring=RandomWiring(
                stencils=stencils,
                excitatory=excitatory,
                inhibitory=inhibitory,
                threshold=excitatory,
            ),
            r_units=r_units(classes),
            weight_bits=12,
            input=Input(kind=InputKind.TABLE),
        )

    return first_that_fits(map(sized, stencil_counts(256 if classes <= 32 else 128)), fits)


def fit_table(train: Dataset, design: Design) -> tuple[TableEncoder, Training]:
    encoder, error = fit_table_encoder(train, design.retina)
    return encoder, margins.for_table(design, len(train), error)
