"""Each way that a serial port can fail has its own message. The ports are pseudo-terminals."""

import errno
import os
import random
import select
import struct
import threading
import tty
from contextlib import contextmanager, suppress
from unittest.mock import Mock

import pytest
import serial
from cobs import cobs

from mark1.driver import Board, LinkError, UsbPort, open_serial, serial_port
from mark1.driver.frames import frame
from mark1.model import GoldenModel
from mark1.sim import VirtualBoard
from tests.designs import TINY, random_samples
from tests.lines import short_run

BAUDS = (3_000_000, 1_000_000)


@contextmanager
def port(respond):
    """A port whose far end gives `respond(bytes heard)`, until that is None."""
    line, end = os.openpty()
    tty.setraw(end)
    os.set_blocking(line, False)
    stop = threading.Event()

    def run():
        while not stop.is_set():
            heard = os.read(line, 4096) if select.select([line], [], [], 0.005)[0] else b""
            if (reply := respond(heard)) is None:
                break
            with suppress(BlockingIOError):
                os.write(line, reply)
        os.close(line)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield os.ttyname(end)
    finally:
        stop.set()
        thread.join()
        os.close(end)


def rtl():
    device = VirtualBoard(TINY)

    def respond(heard):
        device.write(heard)
        return b"".join(iter(device.read, b""))

    return respond


def test_a_port_serves_one_host_at_a_time():
    with port(rtl()) as path:
        board = Board(open_serial(path, BAUDS), TINY)
        with pytest.raises(LinkError, match="is busy"):
            open_serial(path, BAUDS)
        assert short_run(board, 200) == short_run(GoldenModel(TINY), 200)
        board.close()
        open_serial(path, BAUDS).close()


@pytest.mark.parametrize(
    "refusal",
    [ValueError(), OSError(errno.EINVAL, ""), serial.SerialException("Cannot configure port, ...")],
    ids=["Linux", "macOS", "Windows"],
)
def test_a_rate_that_an_adapter_lacks_is_passed_over(refusal, monkeypatch):
    real_open = serial.Serial.open

    def open_slowly(port):
        if port.baudrate > 1_000_000:
            raise refusal
        real_open(port)

    monkeypatch.setattr(serial.Serial, "open", open_slowly)
    with port(rtl()) as path:
        open_serial(path, BAUDS).close()
        with pytest.raises(LinkError, match="cannot run at 3000000 baud"):
            open_serial(path, BAUDS[:1])


def test_no_such_port(tmp_path):
    with pytest.raises(LinkError, match="there is no serial port"):
        open_serial(str(tmp_path / "ttyUSB9"), BAUDS)


def test_a_file_is_not_a_port(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(LinkError, match="not a serial port"):
        open_serial(str(tmp_path / "notes"), BAUDS)
    assert (tmp_path / "notes").read_text() == "mine"


def test_no_permission(monkeypatch):
    # The tests may run as root, whom no file refuses.
    denied = Mock(side_effect=PermissionError(errno.EACCES, "Permission denied"))
    with port(lambda heard: b"") as path, monkeypatch.context() as patch:
        patch.setattr(serial.serialposix.os, "open", denied)
        with pytest.raises(LinkError, match="no permission"):
            open_serial(path, BAUDS)


@pytest.mark.parametrize(
    ("respond", "message"),
    [
        (lambda heard: b"", "is silent"),
        (lambda heard: random.randbytes(len(heard)), "wrong baud rate"),
        (lambda heard: b"\xfe" * 50, "wrong baud rate"),
    ],
    ids=["silence", "garbled replies", "endless noise"],
)
def test_a_port_without_a_device_says_what_it_hears(respond, message):
    with port(respond) as path, pytest.raises(LinkError, match=message):
        open_serial(path, BAUDS)


def test_another_protocol_version():
    def respond(heard):
        numbers = [cobs.decode(part)[1:3] for part in heard.split(b"\0") if part]
        return b"".join(
            frame(b"\0" + 2 * number + struct.pack("4B", 2, 7, 8, 0)) for number in numbers
        )

    with port(respond) as path, pytest.raises(LinkError, match="protocol version 2"):
        open_serial(path, BAUDS)


@pytest.mark.parametrize(("after", "message"), [(None, "unplugged"), (b"", "is silent")])
def test_a_device_that_goes_in_mid_run(after, message):
    device, gone = rtl(), threading.Event()
    with port(lambda heard: after if gone.is_set() else device(heard)) as path:
        board = Board(open_serial(path, BAUDS), TINY)
        gone.set()
        with pytest.raises(LinkError, match=message):
            board.learn(*random_samples(TINY, 5000))
        board.close()


@pytest.mark.parametrize(("usb_id", "dtr"), [((0x0403, 0x6014), False), ((0x1D50, 0x602B), True)])
def test_dtr_stays_off_where_its_pin_selects_the_flash(usb_id, dtr, monkeypatch):
    with port(lambda heard: b"") as path:
        monkeypatch.setattr(serial_port, "usb_ports", lambda: [UsbPort(path, usb_id, None)])
        stream = serial_port.SerialStream(path, 115_200)
        assert stream._port.dtr is dtr
        stream.close()
