"""Sizing a design to a number of classes and to a board."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from mark1.spec import Design

from ..errors import DataError
from . import margins

Fits = Callable[[Design], bool]
_FEWEST_STENCILS = 4


def r_units(classes: int) -> int:
    return 1 if classes <= 2 else classes


def stencil_counts(most: int) -> Iterator[int]:
    """`most`, then three quarters of it, a half, three eighths and so on."""
    while most >= _FEWEST_STENCILS:
        yield from (most, most * 3 // 4)
        most //= 2


def thinned(design: Design) -> Iterator[Design]:
    """The design, and then ever fewer of its stencils."""
    yield design
    for count in list(stencil_counts(len(design.stencils)))[1:]:
        yield replace(
            design,
            name=f"{design.name}-{count}",
            wiring=design.wiring and replace(design.wiring, stencils=count),
            stencils=design.stencils[:count],
            training=margins.for_resized(design, count, design.r_units),
        )


def for_classes(design: Design, classes: int) -> Design:
    if design.classes == classes:
        return design
    return replace(
        design,
        name=re.sub(r"(-\d+-classes)?$", f"-{classes}-classes", design.name, count=1),
        r_units=r_units(classes),
        training=margins.for_resized(design, len(design.stencils), r_units(classes)),
    )


def first_that_fits(designs: Iterable[Design], fits: Fits | None) -> Design:
    for design in designs:
        if fits is None or fits(design):
            return design
    raise DataError(
        f"no design for this data's {design.classes} classes fits the board: choose a larger "
        "board, or merge classes"
    )
