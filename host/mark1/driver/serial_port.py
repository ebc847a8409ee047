"""Serial ports as byte streams."""

import errno
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import serial

from .errors import LinkError, Noise, Silence
from .link import PATIENCE, Link
from .usb_ports import usb_ports

_REPLY_SECONDS = 0.1
"""Far more than a USB bridge holds a short reply back, which is 16 ms on FTDI's."""
_BITS_A_BYTE = 10
_OS_BUFFER_BYTES = 4096
_FT232H = (0x0403, 0x6014)
_WINDOWS_REFUSAL = "Cannot configure port"


class _NoSuchRate(LinkError):
    """The port cannot make this baud rate, though it may make others."""


class SerialStream:
    """A port, held exclusively."""

    def __init__(self, path: str, baud: int) -> None:
        self._path = path
        self._unreplied_bytes = 0
        try:
            self._port = serial.Serial(None, baud, timeout=_REPLY_SECONDS, exclusive=True)
            # On a board with an FT232H, the pin that gives DTR also selects the flash.
            self._port.dtr = not any(p.device == path and p.usb_id == _FT232H for p in usb_ports())
            self._port.port = path
            self._port.open()
        except (ValueError, OverflowError, OSError) as error:
            # macOS refuses a rate with a bare OSError, and Windows as it configures the port.
            if isinstance(error, serial.SerialException) and _WINDOWS_REFUSAL not in str(error):
                raise LinkError(_why_not_open(path, error)) from error
            raise _NoSuchRate(f"{path} cannot run at {baud} baud: choose another --baud") from error
        self._byte_seconds = _BITS_A_BYTE / baud
        self._port.write_timeout = PATIENCE + _OS_BUFFER_BYTES * self._byte_seconds

    def write(self, data: bytes) -> None:
        self._unreplied_bytes += len(data)
        with self._plugged_in():
            for start in range(0, len(data), _OS_BUFFER_BYTES):
                self._port.write(data[start : start + _OS_BUFFER_BYTES])

    def read(self) -> bytes:
        # On a slow line, what was just written may take longer to leave than a reply to come.
        leaving = min(self._unreplied_bytes, 2 * _OS_BUFFER_BYTES) * self._byte_seconds
        with self._plugged_in():
            for _ in range(1 + round(leaving / _REPLY_SECONDS)):
                if first := self._port.read(1):
                    return first + self._port.read(self._port.in_waiting)
        self._unreplied_bytes = 0
        return b""

    def close(self) -> None:
        self._port.close()

    @contextmanager
    def _plugged_in(self) -> Iterator[None]:
        try:
            yield
        except serial.SerialTimeoutException as error:
            raise Silence(
                f"{self._path} takes no more data: unplug it and plug it in again"
            ) from error
        except OSError as error:
            raise LinkError(
                f"{self._path} was unplugged: plug it in again, and flash it again if it was "
                "loaded into RAM"
            ) from error


def _why_not_open(path: str, error: serial.SerialException) -> str:
    # On Windows pyserial gives the cause only as text, and a port in use denies access.
    if error.errno == errno.ENOENT or "FileNotFoundError" in str(error):
        return f"there is no serial port {path}: plug the board in, or let --on board find its port"
    if error.errno in (errno.EAGAIN, errno.EBUSY) or "PermissionError" in str(error):
        return f"{path} is busy: close the other program that has it open"
    if error.errno in (errno.EACCES, errno.EPERM):
        remedy = "run `sudo usermod -aG dialout $USER` (uucp on Arch), then log in again"
        return f"no permission to open {path}: " + (
            remedy if sys.platform == "linux" else "give your user read and write access to it"
        )
    return f"{path} is not a serial port ({error}): name one, or let --on board find it"


def open_serial(path: str, bauds: Sequence[int]) -> Link:
    """Connect to a device on a serial port.

    Parameters
    ----------
    path : str
        The port, such as "/dev/ttyUSB1" or "COM4".
    bauds : sequence of int
        The rates to try, in order. The first that the device answers to is kept.
    """
    failures: list[LinkError] = []
    for baud in bauds:
        try:
            stream = SerialStream(path, baud)
        except _NoSuchRate as failure:
            failures.append(failure)
            continue
        try:
            return Link(stream, name=path, patience=PATIENCE / 2 / len(bauds))
        except (Silence, Noise) as failure:
            stream.close()
            failures.append(failure)
        except BaseException:
            stream.close()
            raise
    raise max(
        failures, key=lambda failure: (isinstance(failure, Noise), isinstance(failure, Silence))
    )
