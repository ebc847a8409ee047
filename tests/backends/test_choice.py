import io
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from mark1 import boards, driver
from mark1.driver import Board, Link, LinkError
from mark1.learn import open_learner
from mark1.models.design_lookup import load_design
from mark1.sim import VirtualBoard, toolchain
from tests.designs import TINY
from tests.runs import TRAIN, mark1, refusal, result_of, stripes, write_idx


class Port:
    """A virtual board that outlives its clients, and may garble one write."""

    def __init__(self):
        self.board, self.is_open, self.garble_in = VirtualBoard(TINY), False, -1
        self.read = self.board.read

    def write(self, data):
        self.garble_in -= 1
        self.board.write(b"?" + data if self.garble_in == 0 else data)

    def close(self):
        self.is_open = False


@pytest.fixture
def usb(workplace, monkeypatch):
    """Ports by name. None is a port where nothing answers."""
    ports = {"ttyA": None, "ttyB": Port()}

    def open_serial(name, bauds):
        if ports[name] is None or bauds == (9600,):
            raise LinkError(f"{name} is silent")
        ports[name].is_open = True
        return Link(ports[name])

    monkeypatch.setattr(
        driver, "usb_ports", lambda: [driver.UsbPort(n, (0x0403, 0x6015), None) for n in ports]
    )
    monkeypatch.setattr(driver, "open_serial", open_serial)
    monkeypatch.setattr(boards, "known_design", {TINY.fingerprint: TINY}.get)
    yield ports
    assert not any(port and port.is_open for port in ports.values())


def flashed_design(message):
    return load_design(re.search(r"mark1 flash --board \S+ --design '?([^'\n]+)", message)[1])


def test_the_board_that_answers_chooses_the_design_and_loses_its_old_weights(usb):
    Board(Link(usb["ttyB"]), TINY).write_weights(np.full((TINY.a_units + 1, 3), 5))
    result, expected = result_of("train stripes --on board"), result_of(f"{TRAIN} --out m.mark1")
    assert (result["on"], result["design"]) == ("ttyB", "tiny")
    assert result["weights_sha256"] == expected["weights_sha256"]
    labels = mark1("predict m.mark1 stripes --on board").out
    assert labels == mark1("predict m.mark1 stripes --on model").out
    assert result_of("check --on board")["design"] == "tiny"


def test_link_errors_are_shown(usb):
    usb["ttyB"].garble_in = 40
    assert re.search(r"link errors +[1-9]", mark1("train stripes --on ttyB").out)


def test_a_model_of_another_design_gets_the_flash_command(usb):
    result_of(f"{TRAIN} --wiring-seed 7 --epochs 1 --out m.mark1")
    message = refusal("predict m.mark1 stripes --on board --board icebreaker")
    assert "--board icebreaker" in message
    assert flashed_design(message).fingerprint == TINY.rewired(7).fingerprint


def test_a_rule_that_the_board_lacks_gets_the_flash_command(usb):
    assert "delta" in flashed_design(refusal("train stripes --on board --rule delta")).rules


def test_data_that_does_not_fit_the_board_gets_the_flash_command(usb, workplace):
    write_idx(workplace / "five", stripes(100)[0], np.arange(100) % 5)
    assert flashed_design(refusal("train five --on board")).r_units >= 5
    assert "--design digits" in refusal("train digits --on board")
    assert not list(Path().glob("*.mark1"))


def test_an_unknown_design_is_never_trained_on(usb, monkeypatch):
    monkeypatch.setattr(boards, "known_design", {}.get)
    assert "not built on this machine" in refusal("train digits --on board")
    assert "mark1 flash" in refusal("check --on board")
    assert result_of("train stripes --on board --design tiny.toml")["cycles_per_sample"]


def test_the_user_chooses_among_several_boards(usb, monkeypatch):
    usb["ttyC"] = Port()
    monkeypatch.setattr(sys, "stdin", io.StringIO("2\n"))
    assert "ttyB, ttyC: choose one with --on PORT" in refusal("train stripes --on board")
    sys.stdin.isatty = lambda: True
    assert result_of("train stripes --on board")["on"] == "ttyC"


def test_a_missing_board_is_never_replaced_by_the_model(usb):
    assert "ttyB is silent" in refusal("train stripes --on board --baud 9600")
    usb.clear()
    assert "no supported board is plugged in" in refusal("train stripes --on board")


def test_a_boards_name_after_on_is_told_from_a_port(workplace):
    assert "--board ice40-hx8k to simulate it" in refusal("train stripes --on ice40-hx8k")


def test_a_learner_opens_on_a_design_by_its_name_or_file(workplace):
    assert open_learner("model", "digits").design.name == "digits"
    assert open_learner("model", Path("tiny.toml")).design.fingerprint == TINY.fingerprint


def test_a_design_that_does_not_fit_the_named_board_is_refused(workplace):
    assert "does not fit" in refusal("check --design mnist-large --board ice40-hx8k")


def test_windows_is_told_of_wsl2_before_any_data_is_read(workplace, monkeypatch):
    monkeypatch.setattr(toolchain, "sys", SimpleNamespace(platform="win32"))
    assert "WSL2, or use the golden model with --on model" in refusal("train no-such-data")
    assert result_of(f"{TRAIN} --epochs 1")["samples"] == 240
