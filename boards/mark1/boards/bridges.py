"""The USB-to-serial bridges on boards, and the baud rates that they can make."""

from dataclasses import dataclass, field, replace

from mark1.spec import Mark1Error

SLOWER_BAUDS = (1_000_000, 115_200)
"""The rates to fall back on if the clock is too slow for the bridge's own."""
LOWEST_BAUD = 9600
TOLERANCE = 0.015


@dataclass(frozen=True)
class Bridge:
    """A board's USB-to-serial bridge.

    Parameters
    ----------
    usb_id : (int, int) or None
        The USB vendor and product numbers, by which `--on board` finds the board.
    baud : int
        The fastest rate that it carries reliably.
    ftdi_base : int, optional
        The rate that an FTDI part divides down. Without it, any rate is taken to be possible.
    products : tuple of str, optional
        How its USB product string may begin. Many devices share an FTDI part's numbers, so
        `--on board` leaves alone one that gives another name. By default any name will do.
    """

    usb_id: tuple[int, int] | None
    baud: int
    ftdi_base: int | None = None
    products: tuple[str, ...] = ()
    clocks_a_bit: int = field(default=8, kw_only=True, repr=False)
    """The fewest with which the gateware at its other end works."""

    def named(self, *products: str) -> "Bridge":
        return replace(self, products=products)

    def matches(self, usb_id: tuple[int, int], product: str | None) -> bool:
        """Whether a USB device may be this bridge. Its `product` is None if that is unknown."""
        names = tuple(name.lower() for name in self.products)
        return usb_id == self.usb_id and (
            not (product and names) or product.lower().startswith(names)
        )

    def baud_at(self, clock_hz: float, chosen: int | None = None) -> int:
        """The user's chosen rate, or else the fastest that both the bridge and the clock allow."""
        limit = int(clock_hz / self.clocks_a_bit)
        if chosen is None:
            return max(b for b in (self.baud, *SLOWER_BAUDS) if b <= min(limit, self.baud))
        if chosen < LOWEST_BAUD:
            raise Mark1Error(f"--baud must be at least {LOWEST_BAUD}, not {chosen}")
        nearest = self._nearest(chosen, limit)
        if chosen > limit:
            raise Mark1Error(
                f"{chosen} baud is too fast for a clock of {clock_hz / 1e6:g} MHz, since a bit "
                f"takes {self.clocks_a_bit} cycles: lower --baud to {nearest}"
            )
        if abs(nearest / chosen - 1) > TOLERANCE:
            raise Mark1Error(
                f"this board's USB bridge cannot make {chosen} baud: "
                f"the nearest rate is --baud {nearest}"
            )
        return chosen

    def _nearest(self, baud: int, limit: int) -> int:
        """The rate nearest to `baud` that the bridge can make, up to `limit`."""
        baud = min(baud, limit)
        if self.ftdi_base is None:
            return baud
        # The divisor is 1, 1.5, or 2 and up in eighths.
        eighths = max(16, 8 * self.ftdi_base // baud)
        rates = [round(8 * self.ftdi_base / n) for n in (8, 12, eighths, eighths + 1)]
        return min((rate for rate in rates if rate <= limit), key=lambda rate: abs(rate - baud))


FT2232H = Bridge((0x0403, 0x6010), baud=3_000_000, ftdi_base=12_000_000)
FT231X = Bridge((0x0403, 0x6015), baud=3_000_000, ftdi_base=3_000_000)
FT232H = Bridge((0x0403, 0x6014), baud=3_000_000, ftdi_base=12_000_000)
BL702 = Bridge((0x0403, 0x6010), baud=1_000_000, ftdi_base=3_000_000)
"""A microcontroller that poses as an older two-port FTDI part."""
ADAPTER = Bridge(usb_id=None, baud=115_200)
"""A USB serial adapter of any make, at a rate that they all have."""
FACTORY_NAMES = ("Dual RS232", "Single RS232")
"""What an FTDI part is called if the maker of the device around it gives it no name."""
