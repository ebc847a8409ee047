"""`mark1 serve`, with real processes on both ends of the pseudo-terminal."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import serial

from tests.runs import TRAIN, furnish, refusal, result_of

MARK1 = str(Path(sys.executable).with_name("mark1"))


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    furnish(tmp_path, 3000)
    process = subprocess.Popen(
        [MARK1, "serve", "--design", "tiny.toml"], stdout=subprocess.PIPE, text=True
    )
    process.port = process.stdout.readline().strip()
    yield process
    process.kill()
    process.communicate()


def start_training(port):
    """A long run, once it has finished its first epoch."""
    command = [MARK1, *f"{TRAIN} --on {port} --epochs 30 --out cut.mark1".split()]
    client = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    assert any("epoch" in line.lower() and "%" in line for line in client.stderr)
    return client


def test_it_outlives_clients_that_are_killed_or_rude(server):
    client = start_training(server.port)
    client.send_signal(signal.SIGSTOP)  # or a busy machine might let it finish first
    assert "is busy" in refusal(f"{TRAIN} --on {server.port}")
    client.kill()
    client.communicate()
    with serial.Serial(server.port) as port:
        port.write(b"AT\r\n\x07half")
        port.send_break(0.01)

    resumed = result_of(f"train stripes --resume cut.mark1 --on {server.port}")
    unbroken = result_of(f"{TRAIN} --epochs 30")
    assert resumed["weights_sha256"] == unbroken["weights_sha256"]
    assert resumed["cycles_per_sample"] > 0


def test_a_board_that_vanishes_is_named_and_the_run_resumes(server):
    client = start_training(server.port)
    time.sleep(0.05)
    server.kill()
    said = client.communicate()[1]
    assert client.returncode == 1
    assert "unplugged" in said and said.count("--resume") == 1
    assert "Traceback" not in said
    resumed = result_of("train stripes --resume cut.mark1 --on model")
    assert resumed["weights_sha256"] == result_of(f"{TRAIN} --epochs 30")["weights_sha256"]
