"""The designs that come with mark1."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from .classic import mark_i
from .coupled import net
from .design import Design
from .design_file import read_design
from .errors import DesignError
from .input import Figures, Input, InputKind
from .plane import Plane
from .settings import Training
from .wiring import RandomWiring


def _images(figures: Figures, pixel_threshold: int | None = None) -> Input:
    return Input(kind=InputKind.IMAGE, figures=figures, pixel_threshold=pixel_threshold)


def _digits() -> Design:
    return Design(
        name="digits",
        retina=(8, 8),
        s_bits=5,
        window=(4, 4),
        cells=(3, 3),
        wiring=RandomWiring(stencils=256, excitatory=3, inhibitory=2, threshold=28),
        r_units=10,
        weight_bits=8,
        input=_images(Figures.DIGITS),
        training=Training(margin=1000),
    )


def _binary_28x28(**fields: Any) -> Design:
    return Design(retina=(28, 28), r_units=10, **fields)


def _conjunctions(
    stencils: int, excitatory: int, inhibitory: int, *, patch: int, pool: int | None = None
) -> RandomWiring:
    """Stencils that fire only with every tap satisfied, which are the cheapest in logic."""
    return RandomWiring(
        stencils=stencils,
        excitatory=excitatory,
        inhibitory=inhibitory,
        threshold=excitatory,
        patch=patch,
        pool=pool,
    )


def _mnist_tiny() -> Design:
    """For the HX8K, whose block RAMs hold 1,024 rows of weights."""
    return _binary_28x28(
        name="mnist-tiny",
        window=(9, 9),
        cells=(4, 2),
        wiring=_conjunctions(128, 4, 3, patch=3),
        weight_bits=6,
        input=_images(Figures.STROKES, 70),
        training=Training(margin=280),
    )


def _mnist_small() -> Design:
    """For the Tang Nano 9K: the weights fill sixteen 18-kbit block RAMs."""
    return _binary_28x28(
        name="mnist-small",
        window=(9, 9),
        cells=(4, 4),
        wiring=_conjunctions(256, 4, 3, patch=3),
        weight_bits=7,
        input=_images(Figures.STROKES, 70),
        training=Training(steps=(2, 2, 1), margin=1150),
    )


def _mnist() -> Design:
    """For the iCEBreaker. The scan and the active A-units each take about 350 cycles."""
    return _binary_28x28(
        name="mnist",
        window=(11, 11),
        cells=(5, 3),
        wiring=_conjunctions(448, 4, 4, patch=3, pool=128),
        weight_bits=6,
        input=_images(Figures.STROKES, 70),
        training=Training(margin=800),
    )


def _mnist_large() -> Design:
    """For the ULX3S-85F: eight banks of weights, each within the depth of one block RAM."""
    return _binary_28x28(
        name="mnist-large",
        window=(12, 14),
        cells=(3, 3),
        wiring=_conjunctions(1792, 3, 5, patch=3, pool=224),
        weight_bits=8,
        input=_images(Figures.STROKES, 90),
        training=Training(steps=(4, 4, 2, 2, 2, 2, 1), margin=7600),
    )


def _fashion() -> Design:
    """For the iCEBreaker. Classes that overlap need wide weights and margin, and a falling step."""
    return _binary_28x28(
        name="fashion",
        window=(5, 9),
        cells=(6, 5),
        wiring=_conjunctions(256, 4, 2, patch=4, pool=128),
        weight_bits=12,
        input=_images(Figures.SILHOUETTES, 8),
        training=Training(steps=(16, 8, 6, 4, 4, 2, 2, 1), margin=11500),
    )


def _on_planes(
    frame: tuple[int, int], window: tuple[int, int], source: Input, **fields: Any
) -> Design:
    """Ten classes, with the `frame` and the `window` counted in places."""
    planes = len(source.planes)
    return Design(
        retina=(frame[0], frame[1] * planes),
        window=(window[0], window[1] * planes),
        stride=(1, planes),
        r_units=10,
        input=source,
        **fields,
    )


def _edges(cut: int, *offsets: tuple[int, int]) -> tuple[Plane, ...]:
    return tuple(Plane((cut,), offset=offset) for offset in offsets)


def _fashion_large() -> Design:
    """For the ULX3S-85F. With only four planes, all of Fashion-MNIST fits the board's SDRAM.

    More stencils score a little higher, but their scattered taps are slow to route.
    """
    planes = Plane((8,)), Plane((120,)), *_edges(8, (0, 1), (1, 0))
    return _on_planes(
        (28, 28),
        (5, 5),
        Input(kind=InputKind.IMAGE, figures=Figures.SILHOUETTES, planes=planes),
        name="fashion-large",
        cells=(4, 4),
        wiring=RandomWiring(stencils=640, excitatory=3, inhibitory=3, threshold=3),
        weight_bits=12,
        training=Training(steps=(8, 4, 3, 2, 2, 1), margin=20000),
    )


def _words() -> Design:
    """A cell spans the whole word, so its pace does not matter, and one place across the bands."""
    planes = Plane((16,)), Plane((32,)), *_edges(4, (2, 0), (-2, 0)), *_edges(2, (0, 2), (0, -2))
    return _on_planes(
        (48, 16),
        (12, 5),
        Input(kind=InputKind.SOUND, planes=planes),
        name="words",
        cells=(1, 12),
        wiring=RandomWiring(stencils=512, excitatory=3, inhibitory=1, threshold=3),
        training=Training(steps=(4, 4, 2, 2, 1), margin=20000),
    )


def _words_small() -> Design:
    """For the iCEBreaker, with room for the filter bank beside it."""
    planes = Plane((24,)), *_edges(3, (3, 0)), *_edges(2, (0, 2), (0, -2))
    return _on_planes(
        (48, 16),
        (8, 5),
        Input(kind=InputKind.SOUND, planes=planes),
        name="words-small",
        cells=(1, 12),
        wiring=RandomWiring(stencils=192, excitatory=3, inhibitory=1, threshold=3),
        training=Training(steps=(4, 4, 2, 2, 1), margin=10000),
    )


LEARNED = {
    "mnist-learned-tiny": "--board ice40-hx8k",
    "mnist-learned": "--stencils 128",
    "mnist-learned-large": "--stencils 512",
}
"""Each is the file that `mark1 wire mnist` wrote, given these options."""


def _learned(name: str) -> Design:
    return read_design(Path(__file__).with_name("learned") / f"{name}.toml")


_STOCK: dict[str, Callable[[], Design]] = {
    "digits": _digits,
    "mnist-tiny": _mnist_tiny,
    "mnist-small": _mnist_small,
    "mnist": _mnist,
    "mnist-large": _mnist_large,
    "fashion": _fashion,
    "fashion-large": _fashion_large,
    "words-small": _words_small,
    "words": _words,
    **{name: partial(_learned, name) for name in LEARNED},
    "mark-i": mark_i,
    "net-256": partial(net, 256),
}
STOCK_NAMES = tuple(_STOCK)


@cache
def stock_design(name: str) -> Design:
    """The design called `name`, which is one of `STOCK_NAMES`."""
    if name not in _STOCK:
        raise DesignError(f"design {name!r} is not a stock design: choose {', '.join(STOCK_NAMES)}")
    return _STOCK[name]()
