"""Random S-to-A wiring, from a generator of our own so that no library's upgrade changes it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from .errors import DesignError, check_int
from .stencil import GROUP_TAPS, MAX_STENCILS, MAX_TAPS, MAX_THRESHOLD, Stencil, Tap

_Taps = tuple[Tap, ...]

_MAX_ATTEMPTS = 20_000


def _random_numbers(seed: int) -> Iterator[int]:
    for index in count():
        digest = hashlib.sha256(b"mark1 wiring %d %d" % (seed, index)).digest()
        yield int.from_bytes(digest[:8], "little")


def _scatter(numbers: Iterator[int], area: tuple[int, int], coefficients: list[int]) -> _Taps:
    """Taps on distinct S-units, anywhere in an area."""
    height, width = area
    places: dict[int, None] = {}
    while len(places) < len(coefficients):
        places[next(numbers) % (height * width)] = None
    return tuple(Tap(*divmod(p, width), c) for p, c in zip(places, coefficients, strict=True))


def _opposites_touch(taps: _Taps) -> bool:
    return any(
        a.coefficient > b.coefficient and abs(a.dy - b.dy) <= 1 and abs(a.dx - b.dx) <= 1
        for a in taps
        for b in taps
    )


def _half(
    numbers: Iterator[int], window: tuple[int, int], patch: int, signs: list[int], avoid: _Taps
) -> _Taps:
    """Taps in one patch of the window, opposite signs apart, and clear of the taps to avoid."""
    taken = {(tap.dy, tap.dx) for tap in avoid}
    for _ in range(_MAX_ATTEMPTS):
        shape = _scatter(numbers, (patch, patch), signs)
        if _opposites_touch(shape):
            continue
        top, left = (next(numbers) % (size - patch + 1) for size in window)
        taps = tuple(Tap(top + dy, left + dx, sign) for dy, dx, sign in shape)
        if taken.isdisjoint((tap.dy, tap.dx) for tap in taps):
            return taps
    raise DesignError(
        "wiring finds no room in the window for the second half of a stencil: "
        "widen the window, or raise wiring.pool"
    )


@dataclass(frozen=True, kw_only=True)
class RandomWiring:
    """How to draw stencils of +1 and -1 taps on distinct S-units, with one threshold for all.

    Without `patch`, the taps fall anywhere in the window. With it, a stencil is two halves, each
    in its own square of that size, where no +1 tap touches a -1 tap. A half then sees an edge, and
    the stencil a pair of edges, which on pictures is worth far more than scattered taps. The first
    half has four taps, and the second has the rest, of which one is excitatory.
    """

    stencils: int
    excitatory: int
    inhibitory: int
    threshold: int
    patch: int | None = None
    pool: int | None = None
    """Draw only this many of each half, and pair them up. The gateware builds a half once."""
    seed: int = 0

    def __post_init__(self) -> None:
        check_int("stencils", self.stencils, 1, MAX_STENCILS)
        check_int("excitatory", self.excitatory, 1, MAX_TAPS)
        check_int("inhibitory", self.inhibitory, 0, MAX_TAPS - self.excitatory)
        check_int("threshold", self.threshold, -MAX_THRESHOLD, MAX_THRESHOLD)
        check_int("seed", self.seed, 0, 2**63 - 1)
        if self.patch is not None:
            check_int("patch", self.patch, 3, MAX_TAPS)
            if not 2 <= self.excitatory <= 4 or not 6 <= self.excitatory + self.inhibitory <= 8:
                raise DesignError(
                    "patch needs 6 to 8 taps, of which 2 to 4 are excitatory: "
                    "change excitatory and inhibitory, or leave patch out"
                )
        if self.pool is not None:
            check_int("pool", self.pool, 1, MAX_STENCILS)
            if self.patch is None:
                raise DesignError("pool shares the halves that patch makes: add patch")
            if self.pool**2 < self.stencils:
                raise DesignError(
                    f"pool of {self.pool} makes only {self.pool**2} different stencils, "
                    f"not {self.stencils}: raise it"
                )

    def draw(self, window: tuple[int, int]) -> tuple[Stencil, ...]:
        numbers = _random_numbers(self.seed)
        drawn = (
            self._scattered(numbers, window)
            if self.patch is None
            else self._paired(numbers, window, self.patch)
        )
        return tuple(Stencil(taps, self.threshold) for taps in drawn)

    def _scattered(self, numbers: Iterator[int], window: tuple[int, int]) -> list[_Taps]:
        signs = [1] * self.excitatory + [-1] * self.inhibitory
        if len(signs) > window[0] * window[1]:
            raise DesignError(
                f"wiring asks for {len(signs)} taps, but the window has only "
                f"{window[0] * window[1]} S-units: lower excitatory or inhibitory, "
                "or widen the window"
            )
        return [_scatter(numbers, window, signs) for _ in range(self.stencils)]

    def _paired(self, numbers: Iterator[int], window: tuple[int, int], patch: int) -> list[_Taps]:
        check_int("wiring.patch", patch, 3, min(window))
        first_signs = ([1] * (self.excitatory - 1) + [-1] * GROUP_TAPS)[:GROUP_TAPS]
        second_signs = [1] + [-1] * (self.excitatory + self.inhibitory - GROUP_TAPS - 1)
        pool = min(self.pool or self.stencils, self.stencils)
        # Each run of `pool` stencils is one pool against the other rotated, which a simulator
        # evaluates a word at a time.
        pairs = [(index % pool, (index + index // pool) % pool) for index in range(self.stencils)]
        firsts = [_half(numbers, window, patch, first_signs, ()) for _ in range(pool)]
        partners: list[_Taps] = [()] * pool
        for first, second in pairs:
            partners[second] += firsts[first]
        seconds = [_half(numbers, window, patch, second_signs, avoid) for avoid in partners]
        return [firsts[first] + seconds[second] for first, second in pairs]
