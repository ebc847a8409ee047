"""PLL dividers, from each family's permitted ranges. Frequencies are in MHz."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from mark1.spec import Mark1Error

from .chips import Family


@dataclass(frozen=True)
class Pll:
    input_mhz: float
    divide: int
    multiply: int
    vco_divide: int
    vco_mhz: float
    loop_divide: int | None = None
    """On an ECP5 whose clock is a second output: the divider of the one that closes the loop."""

    @property
    def detector_mhz(self) -> float:
        return self.input_mhz / self.divide

    @property
    def mhz(self) -> float:
        return round(self.vco_mhz / self.vco_divide, 6)


@dataclass(frozen=True)
class _Ranges:
    detector: tuple[float, float]
    vco: tuple[float, float]
    output: tuple[float, float]
    most_multiply: int
    vco_divides: tuple[int, ...]
    output_feeds_back: bool
    """Whether the loop multiplies up to the output, rather than to the VCO."""
    has_second_output: bool = False


_RANGES = {
    Family.ICE40: _Ranges((10, 133), (533, 1066), (16, 275), 128, (2, 4, 8, 16, 32, 64), False),
    # ecppll lets the detector run at 3.125 MHz, but below the data sheet's 10 it may never lock.
    Family.ECP5: _Ranges((10, 400), (400, 800), (10, 400), 80, tuple(range(1, 81)), True, True),
    # What the GW1N-4, the GW1N-9 and the GW2A-18 all permit.
    Family.GOWIN: _Ranges((3, 400), (500, 1000), (10, 500), 64, (2, 4, 8, 16, 32, 48, 64), True),
}
_MOST_DIVIDE = 16


def _candidates(ranges: _Ranges, input_mhz: float) -> Iterator[Pll]:
    for divide in range(1, _MOST_DIVIDE + 1):
        detector = input_mhz / divide
        if not ranges.detector[0] <= detector <= ranges.detector[1]:
            continue
        for multiply, vco_divide in product(range(1, ranges.most_multiply + 1), ranges.vco_divides):
            vco = detector * multiply * (vco_divide if ranges.output_feeds_back else 1)
            if ranges.vco[0] < vco < ranges.vco[1]:
                yield Pll(input_mhz, divide, multiply, vco_divide, vco)
            # A second output need not be a multiple of the detector's frequency.
            vco = detector * multiply
            if ranges.has_second_output and ranges.vco[0] < vco < ranges.vco[1]:
                yield Pll(input_mhz, divide, 1, vco_divide, vco, loop_divide=multiply)


def fastest_pll(family: Family, input_mhz: float, most_mhz: float) -> Pll:
    """The fastest clock up to `most_mhz`; among equals, the plainest, which should jitter least."""
    ranges = _RANGES[family]
    if input_mhz < ranges.detector[0]:
        raise Mark1Error(
            f"this board's oscillator runs at {input_mhz:g} MHz, and its FPGA's PLL needs at least "
            f"{ranges.detector[0]:g}: give the board a faster default clock, or use mark1 export"
        )
    low, high = ranges.output[0], min(ranges.output[1], most_mhz)
    slow_enough = [pll for pll in _candidates(ranges, input_mhz) if low <= pll.mhz <= high]
    if not slow_enough:
        raise Mark1Error(
            f"this FPGA's PLL cannot make {most_mhz:g} MHz or less from {input_mhz:g} MHz: "
            f"the board's clock_mhz must be at least {low + 1:g}"
        )
    middle = sum(ranges.vco) / 2
    return max(
        slow_enough,
        key=lambda pll: (pll.mhz, not pll.loop_divide, -pll.divide, -abs(pll.vco_mhz - middle)),
    )
