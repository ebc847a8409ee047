"""Which ports `--on board` opens, given them as pyserial lists them on each system."""

import json

import pytest
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from mark1.backends.finding import board_ports, connect
from mark1.boards import BOARDS
from mark1.driver import LinkError
from mark1.spec import design_to_toml
from tests.designs import TINY


def port(device, pid=0x6010, vid=0x0403, **attributes):
    info = ListPortInfo(device, skip_link_detection=True)
    vars(info).update(vid=vid, pid=pid, **attributes)
    return info


@pytest.fixture
def plug_in(monkeypatch, tmp_path):
    monkeypatch.setenv("MARK1_CACHE", str(tmp_path))
    return lambda *ports: monkeypatch.setattr(list_ports, "comports", lambda: list(ports))


def found(board=None):
    return [port.device for port in board_ports(board)]


@pytest.mark.parametrize(
    ("uart", "programmer"),
    [
        (port("ttyUSB0", location="1-3:1.1"), port("ttyUSB1", location="1-3:1.0")),
        (port("COM3", serial_number="FT12B"), port("COM4", serial_number="FT12A")),
        (port("COM10", serial_number="6"), port("COM9", serial_number="6")),
        (port("cu.usbserial-1101", location="1-1"), port("cu.usbserial-1100", location="1-1")),
    ],
    ids=["Linux", "Windows", "Windows, with no serial number", "macOS"],
)
def test_the_programmers_port_is_never_opened(uart, programmer, plug_in):
    plug_in(uart, programmer)
    assert found() == [uart.device]
    plug_in(uart)  # As it is once the programmer has its own driver.
    assert found() == [uart.device]


def test_a_device_with_a_boards_numbers_and_another_name_is_left_alone_and_named(plug_in):
    others = port("ttyS0", None, None), port("ttyUSB0", 0x6015, product="FT230X Basic UART")
    plug_in(*others, port("ttyUSB1", 0x6015, product="ULX3S FPGA 85K v3.0.8"))
    assert found() == ["ttyUSB1"]
    plug_in(*others)
    with pytest.raises(LinkError, match=r"left alone: ttyUSB0 \(FT230X Basic UART, 0403:6015\)$"):
        found()


def test_a_factory_name_counts_once_the_board_is_named_or_built_for(plug_in, tmp_path):
    board = BOARDS["ice40-hx8k"]
    plug_in(port("ttyUSB1", location="1-3:1.1", product="Dual RS232-HS"))
    assert found(board) == ["ttyUSB1"]
    folder = tmp_path / "builds/earlier"
    folder.mkdir(parents=True)
    (folder / "design.toml").write_text(design_to_toml(TINY))
    record = {"usb_id": board.bridge.usb_id, "baud": 3_000_000}
    (folder / "build.json").write_text(json.dumps(record))
    with pytest.raises(LinkError):
        found()
    (folder / "build.json").write_text(json.dumps(record | {"usb_names": board.bridge.products}))
    assert found() == ["ttyUSB1"]


def test_what_is_probed_is_said(plug_in, tmp_path):
    plug_in(port(str(tmp_path / "gone"), 0x6015, product="ULX3S FPGA"))
    said = []
    with pytest.raises(LinkError, match="there is no serial port"):
        connect("board", None, None, said.append)
    assert said == [f"Looking for a board on {tmp_path}/gone (ULX3S FPGA, 0403:6015)"]
