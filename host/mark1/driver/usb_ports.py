"""The USB serial ports that are plugged in. None is opened."""

import re
from collections import defaultdict
from typing import NamedTuple

from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

_TWO_PORT_FTDI = (0x0403, 0x6010)


class UsbPort(NamedTuple):
    device: str
    usb_id: tuple[int, int]
    product: str | None
    """The device's name for itself. On Windows pyserial gives none."""

    def __str__(self) -> str:
        return f"{self.device} ({self.kind})"

    @property
    def kind(self) -> str:
        """What it is, with nothing that tells it from others of its kind."""
        numbers = "{:04x}:{:04x}".format(*self.usb_id)
        return f"{self.product}, {numbers}" if self.product else numbers


def usb_ports() -> list[UsbPort]:
    """All but the first port of each two-port FTDI part, which on a board is the programmer.

    Opening that would drive the flash's or JTAG's pins, and on a Tang Nano would also set the
    baud rate of the other port.
    """
    found = [port for port in sorted(list_ports.comports()) if port.vid is not None]
    programmers = _first_interfaces([p for p in found if (p.vid, p.pid) == _TWO_PORT_FTDI])
    return [
        UsbPort(port.device, (port.vid or 0, port.pid or 0), port.product)
        for port in found
        if port not in programmers
    ]


def _first_interfaces(ports: list[ListPortInfo]) -> list[ListPortInfo]:
    first, unnumbered = [], defaultdict(list)
    for port in ports:
        # Linux gives the interface's number in the location. On Windows FTDI's driver hides the
        # location, and adds A or B to the serial number.
        if interface := re.search(r":\w+\.(\d+)$", port.location or ""):
            first += [port] * (interface[1] == "0")
        elif not port.location and (port.serial_number or "").endswith(("A", "B")):
            first += [port] * (port.serial_number or "").endswith("A")
        else:
            unnumbered[port.location, port.serial_number].append(port)
    # On macOS the two differ only in their names, which are in the order of their interfaces.
    for alike in unnumbered.values():
        first += alike[:-1:2]
    return first
