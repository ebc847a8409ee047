"""The protocol over a byte stream: a serial port, or the virtual board."""

from .board import Board, DesignMismatch
from .errors import LinkError, StoreError
from .link import ByteStream, Link
from .sdram import Sdram
from .serial_port import open_serial
from .store import StaleStore, Store
from .usb_ports import UsbPort, usb_ports

__all__ = [
    "Board",
    "ByteStream",
    "DesignMismatch",
    "Link",
    "LinkError",
    "Sdram",
    "StaleStore",
    "Store",
    "StoreError",
    "UsbPort",
    "open_serial",
    "usb_ports",
]
