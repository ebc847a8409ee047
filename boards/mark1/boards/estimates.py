"""Whether a design will fit a board, and how fast it will run, without synthesis."""

from dataclasses import dataclass, replace

from mark1.spec import Design, Geometry, Layout, Mark1Error
from mark1.spec.packets import sample_bytes

from .board import FpgaBoard
from .catalog import BOARDS
from .fitting import Need
from .logic import COSTS
from .pll import fastest_pll

DOUBT = 1.2
"""A design is still synthesised if its rough count of logic is up to this multiple of the room."""
UART_BITS_PER_BYTE = 10


class DoesNotFit(Mark1Error):
    """The message names the resource, and the parameter to lower."""


@dataclass(frozen=True)
class Estimate:
    design: Design
    board: FpgaBoard
    geometry: Geometry
    needs: list[Need]
    baud: int
    encoder_cycles: int = 0
    """Of the slowest step of an exported core's encoder."""

    @property
    def fits(self) -> bool:
        return all(need.fits for need in self.needs)

    @property
    def reason(self) -> str | None:
        """Why the design does not fit, and what to lower."""
        return self._reason([need for need in self.needs if not need.fits])

    def refuse_if_hopeless(self) -> None:
        if any(need.used > need.available * (1 if need.exact else DOUBT) for need in self.needs):
            raise DoesNotFit(self.reason)

    def check_routed(self, used: dict[str, int]) -> None:
        """Refuse counts from the place-and-route tool that exceed the chip's."""
        counted = [replace(n, used=used.get(n.resource, 0), exact=True) for n in self.needs]
        if reason := self._reason([need for need in counted if not need.fits]):
            raise DoesNotFit(reason)

    def _reason(self, over: list[Need]) -> str | None:
        if not over:
            return None
        causes = ". Also, ".join(
            f"it needs {'' if need.exact else 'about '}{need.used:,} {need.resource} and there "
            f"are {need.available:,}, so lower {need.remedy}"
            for need in over
        )
        if self.design.training.epochs_run:
            causes += f". For a smaller model, train again with --board {self.board.name}"
        return f"design {self.design.name} does not fit {self.board.name}: {causes}"

    @property
    def clock_mhz(self) -> float:
        return self.board.clock_for(self.design)

    @property
    def least_cycles(self) -> int:
        """Cycles a sample if few A-units are active: that of the slowest stage."""
        return max(Layout(self.design, self.geometry).least_cycles, self.encoder_cycles)

    @property
    def free_active_units(self) -> int:
        """Active A-units a sample that the weight memories can serve within `least_cycles`."""
        layout = Layout(self.design, self.geometry)
        served = self.least_cycles * len(layout.bank_stencils) // layout.words
        return min(served, self.design.a_units)

    @property
    def core_rate(self) -> float:
        """The most samples a second that the core can take."""
        return self.clock_mhz * 1e6 / self.least_cycles

    @property
    def uart_rate(self) -> float:
        """Samples a second that the UART can carry, before framing and with every byte sent."""
        return self.baud / UART_BITS_PER_BYTE / sample_bytes(self.design)


def refuse_if_unbuildable(board: FpgaBoard) -> None:
    """Refuse a board that `build` would, whatever the design."""
    # The tests vouch for the stock boards, which spares them the time to import Amaranth.
    if board not in BOARDS.values():
        from .platforms import oscillator_mhz

        fastest_pll(board.chip.family, oscillator_mhz(board), board.clock_mhz)
        if board.chip.cells * DOUBT < COSTS["device"]:
            raise DoesNotFit(
                f"board {board.name} has {board.chip.cells:,} logic cells, and the smallest design "
                f"takes about {round(COSTS['device'], -2):,.0f}: choose a larger board"
            )


def estimate(design: Design, board: FpgaBoard, *, baud: int | None = None) -> Estimate:
    """What `design` needs of `board`, and its rates. `baud` replaces the bridge's own rate."""
    geometry = board.geometry(design)
    wanted = board.fitting(design).needs(geometry)
    return Estimate(
        design, board, geometry, wanted, board.bridge.baud_at(board.clock_for(design) * 1e6, baud)
    )
