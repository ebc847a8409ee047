"""An encoder's C function for one type of input, and the cuts that it compares inputs with."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mark1.data import ImageEncoder, LevelEncoder, TableEncoder
from mark1.data.inputs import Array
from mark1.gateware.export import Number

from .cuts import column_cuts, grey_cuts, level_cuts, numbers_of
from .raw import RawFormat

_IS_CATEGORY, _IF_MISSING, _INVERTED = 1, 2, 4
"""As in templates/table.c."""


class Scales(NamedTuple):
    """A value's level is its scale's lowest, plus the number of its scale's cuts below it."""

    of_input: Array
    lowest: Array
    cuts: Array
    """(scales, cuts), in order. The type's highest number fills up a row."""


@dataclass(frozen=True)
class CForm:
    raw: RawFormat
    suffix: str
    """Of this form's C identifiers."""

    @property
    def type(self) -> str:
        floats = {Number.FLOAT32: "float", Number.FLOAT64: "double"}
        return floats.get(self.raw.number, f"{self.raw.number}_t")

    @property
    def is_float(self) -> bool:
        return self.raw.number.is_float

    @property
    def is_double(self) -> bool:
        return self.raw.number is Number.FLOAT64

    def column_tests(self) -> tuple[Array, Array]:
        """The value and the flags of each of a table's tests."""
        encoder = self.raw.encoder
        assert isinstance(encoder, TableEncoder)
        cuts, keys = column_cuts(self.raw, encoder), self.raw.number.keys
        flags = np.array(
            [
                (_IS_CATEGORY if column in self.raw.categories else _IF_MISSING * if_missing)
                | _INVERTED * inverted
                for column, _, if_missing, inverted in encoder.tests
            ]
        )
        # A test that every number passes has no cut within the type, but its opposite has.
        always = cuts < keys[0]
        return numbers_of(self.raw, np.where(always, keys[-1], cuts)), flags ^ _INVERTED * always

    def level_scales(self) -> Scales:
        encoder = self.raw.encoder
        assert isinstance(encoder, LevelEncoder)
        return self._scales(level_cuts(self.raw, encoder))

    def grey_scales(self) -> Scales:
        encoder = self.raw.encoder
        assert isinstance(encoder, ImageEncoder)
        return self._scales(grey_cuts(self.raw, encoder)[None])

    def _scales(self, cuts: Array) -> Scales:
        keys = self.raw.number.keys
        distinct, of_input = np.unique(cuts, axis=0, return_inverse=True)
        always = distinct < keys[0]
        within = np.sort(np.where(always, keys[-1], distinct))
        return Scales(of_input.ravel(), always.sum(1), numbers_of(self.raw, within))
