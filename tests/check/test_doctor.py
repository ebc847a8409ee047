"""`mark1 doctor`, and the end of `mark1 flash`, with the RTL behind a pseudo-terminal."""

import json
import random
import shutil
from contextlib import closing

import numpy as np
import pytest
from serial.tools import list_ports

from mark1.boards import Build, flashing
from mark1.check import doctor, proof
from mark1.cli.main import main
from mark1.driver import Board, UsbPort, open_serial
from mark1.sim import VirtualBoard, VirtualSdram
from mark1.spec import design_to_toml
from tests.boards.conftest import fake_board  # noqa: F401
from tests.designs import TINY
from tests.driver.test_serial_port import port
from tests.stores import like_a_ulx3s

pytestmark = pytest.mark.usefixtures("fake_board")


@pytest.fixture(autouse=True)
def design_file(tmp_path, monkeypatch):
    """No real port is listed, and the FPGA tools are not run."""
    monkeypatch.setattr(list_ports, "comports", list)
    monkeypatch.setattr("mark1.boards.known_bauds", lambda: (3_000_000,))
    monkeypatch.setattr(doctor, "working_tools", lambda *_: {"yosys": "1"})
    monkeypatch.setattr(doctor, "MOST_RESENDS", 10)
    monkeypatch.setattr(proof, "RETURN_SECONDS", 0)
    bitstream = tmp_path / "top.bit"
    bitstream.write_bytes(b"bits")
    built = Build(bitstream, bitstream, 48, 48, 50, 3_000_000, {})
    monkeypatch.setattr(flashing, "build", lambda *_, **__: built)
    (tmp_path / "private.toml").write_text(design_to_toml(TINY))
    monkeypatch.chdir(tmp_path)


def serving(device, change=lambda reply: reply):
    def respond(heard):
        device.write(heard)
        return change(b"".join(iter(device.read, b"")))

    return port(respond)


@pytest.fixture
def run(capsys):
    def run(command):
        status, output = main(command.split()), capsys.readouterr()
        return status, output.out + output.err

    return run


@pytest.fixture
def examine(capsys):
    def examine(options):
        status = main(["doctor", "--json", "--design", "private.toml", *options.split()])
        result = json.loads(capsys.readouterr().out)
        assert status == (result["first_failure"] is not None)
        remedies = {link["link"]: link["remedy"] for link in result["links"]}
        return result["first_failure"], remedies.get(result["first_failure"])

    return examine


def test_a_sound_board_passes_keeps_its_weights_and_is_reported_with_nothing_personal(
    run, request, tmp_path
):
    weights = np.full((TINY.a_units + 1, 3), 5)
    with serving(like_a_ulx3s()) as path:
        with closing(Board(open_serial(path, [9600]), TINY)) as board:
            board.write_weights(weights)
        status, said = run(f"doctor --board ulx3s-85f --on {path} --design private.toml")
        with closing(Board(open_serial(path, [9600]), TINY)) as board:
            assert np.array_equal(board.read_weights(), weights)
    assert status == 0 and said.count(" ok: ") == 6
    assert "SDRAM passes" in said and "W25Q128JV" in said
    summary = "".join(line for line in said.splitlines() if line.startswith("    "))
    assert not any(word in summary for word in (path, str(tmp_path), "private", TINY.name))
    assert request.getfixturevalue("fake_board").calls == [], "that could reset the design"


def test_the_first_of_several_failures_is_named(examine, monkeypatch):
    monkeypatch.setenv("FAKE_FAULT", "-3 (device not found)")
    link, remedy = examine("--board icebreaker")
    assert link == "programmer" and "Plug it in" in remedy
    assert examine("")[0] == "port"


def test_a_missing_programmer_of_the_boards_own_is_named(examine, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    assert examine("--board icesugar")[1].startswith("icesprog")


def test_a_failed_ports_name_stays_out_of_the_summary(run, tmp_path):
    status, said = run(f"doctor --on {tmp_path}/usbserial-SECRET")
    remedy, summary = said.split("For a bug report")
    assert status == 1 and "SECRET" in remedy and "SECRET" not in summary


@pytest.mark.parametrize(
    ("respond", "link", "remedy"),
    [
        (lambda heard: b"", "gateware", "jumper OSC"),
        (lambda heard: random.randbytes(len(heard)), "baud rate", "wrong baud rate"),
    ],
)
def test_silence_and_noise_are_told_apart(respond, link, remedy, examine):
    with port(respond) as path:
        found = examine(f"--board upduino-3 --on {path}")
    assert found[0] == link and remedy in found[1]


def test_a_lossy_line_fails_the_baud_rate(examine, monkeypatch):
    monkeypatch.setattr(doctor, "MOST_RESENDS", 3)
    rng = random.Random(0)

    def garble(reply):
        return bytes(byte ^ (rng.random() < 0.005) for byte in reply)

    with serving(VirtualBoard(TINY), garble) as path:
        link, remedy = examine(f"--on {path}")
    assert link == "baud rate" and "another cable" in remedy


def test_another_design_fails_the_gateware(examine):
    with serving(VirtualBoard(TINY)) as path:
        assert examine(f"--on {path} --wiring-seed 9")[0] == "gateware"


def test_a_dead_line_of_the_sdram_fails_the_memories(examine):
    with serving(like_a_ulx3s(VirtualSdram(85, dead_data_lines=4))) as path:
        link, remedy = examine(f"--on {path}")
    assert link == "memories" and "SDRAM" in remedy


def test_flash_waits_for_the_port_and_proves_the_design(run, monkeypatch):
    monkeypatch.setattr(proof, "RETURN_SECONDS", 60)
    with serving(VirtualBoard(TINY)) as path:
        listings = iter([[], [UsbPort(path, (0x0403, 0x6015), "ULX3S FPGA")]])
        monkeypatch.setattr("mark1.driver.usb_ports", lambda: next(listings))
        status, said = run("flash --board ulx3s-12f --design private.toml")
    assert status == 0
    assert f"on {path} with fingerprint {TINY.fingerprint:016x}, and equals the golden" in said


def test_a_load_that_did_not_take_is_a_failure(run):
    command = "flash --board tang-nano-9k --design private.toml"
    with serving(VirtualBoard(TINY)) as path:
        status, said = run(f"{command} --wiring-seed 9 --on {path}")
    assert status == 1 and "still holds another design" in said
    status, said = run(command)
    assert status == 1 and "does not answer" in said and "mark1 doctor" in said


def test_a_design_that_answers_wrongly_is_a_failure(run, monkeypatch):
    classify = Board.classify
    monkeypatch.setattr(Board, "classify", lambda b, pictures, *r: classify(b, pictures[::-1], *r))
    with serving(VirtualBoard(TINY)) as path:
        status, said = run(f"flash --board tang-nano-9k --design private.toml --on {path}")
    assert status == 1 and "differs from the golden model" in said


def test_flash_does_not_claim_to_have_loaded_what_the_user_must(run, tmp_path):
    status, said = run("flash --board orangecrab --design private.toml")
    assert status == 3 and "not loaded yet" in said
    assert f"  dfu-util -d 1209:5af0 -a 0 -D {tmp_path}/top.bit\n" in said
