import json
import os
import random
import shlex
import sys
from pathlib import Path

import pytest

from mark1.boards import warm_tools
from tests.designs import TINY


@pytest.fixture(scope="session")
def tiny():
    return TINY


@pytest.fixture(scope="session")
def yosys():
    """Compiled once, under a lock, however many workers need it."""
    warm_tools(print, ["yosys"])


class FakeBoard:
    def __init__(self, folder):
        self.folder = folder
        self.original = random.Random(0).randbytes(1 << 19)
        (folder / "flash").write_bytes(self.original)
        (folder / "calls").touch()

    def read(self, name):
        return (self.folder / name).read_bytes()

    @property
    def calls(self):
        """Those that name the board."""
        return [call for call in map(json.loads, self.read("calls").splitlines()) if "-b" in call]


@pytest.fixture
def fake_board(tmp_path, monkeypatch):
    """A board behind a stand-in for the programmer, so that no test reaches a real one."""
    folder = tmp_path / "board"
    folder.mkdir()
    command = shlex.join([sys.executable, str(Path(__file__).with_name("fake_programmer.py"))])
    program = folder / "openFPGALoader"
    program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("FAKE_BOARD", str(folder))
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / "my data" / name)
    return FakeBoard(folder)
