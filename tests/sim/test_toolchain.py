import os
import subprocess
import sys

import pytest

from mark1.sim import VirtualBoard, VirtualFlash, toolchain
from mark1.spec import Mark1Error
from tests.designs import TINY

TRAIN_TINY = """
from mark1.driver import Board, Link
from mark1.model import GoldenModel
from mark1.sim import VirtualBoard
from tests.designs import TINY
from tests.lines import short_run
assert short_run(Board(Link(VirtualBoard(TINY)), TINY)) == short_run(GoldenModel(TINY))
"""


def start_training(**environment):
    command = [sys.executable, "-c", TRAIN_TINY]
    return subprocess.Popen(
        command, env=os.environ | environment, stderr=subprocess.PIPE, text=True
    )


def test_windows_is_told_of_wsl2_and_the_model(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(Mark1Error, match=r"WSL2.*--on model"):
        VirtualBoard(TINY)


def test_a_closed_board_says_so():
    board = VirtualBoard(TINY)
    board.close()
    with pytest.raises(Mark1Error, match="closed"):
        board.read()


def put_verilator_on_path(folder, says, monkeypatch):
    (folder / "verilator").write_text(f"#!/bin/sh\necho '{says}'\n")
    (folder / "verilator").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize(
    ("says", "cause"),
    [("Verilator 4.038 2020-07-11 rev v4.036", "version 4.038"), ("", "does not give its version")],
)
def test_an_old_or_broken_verilator_gives_way_to_mark1s_own(says, cause, tmp_path, monkeypatch):
    put_verilator_on_path(tmp_path, says, monkeypatch)
    said = []
    environment = toolchain.tool_environment("verilator", said.append)
    assert cause in said[0]
    assert (
        toolchain.run_tool(["verilator", "--version"], tmp_path, environment)[:11] == "Verilator 5"
    )


def test_a_recent_verilator_is_not_replaced(tmp_path, monkeypatch):
    put_verilator_on_path(tmp_path, "Verilator 5.006 2023-01-22 rev (Debian 5.006-3)", monkeypatch)
    assert toolchain.installed_prefix("verilator") is None


def test_the_kept_flash_outlasts_a_run_and_is_blank_again_once_truncated(tmp_path, monkeypatch):
    monkeypatch.setenv("MARK1_CACHE", str(tmp_path))
    VirtualFlash.kept().array[5] = 0
    assert VirtualFlash.kept().array[5] == 0
    os.truncate(tmp_path / "flash/array.bin", 1000)
    assert (VirtualFlash.kept().array == 0xFF).all()


@pytest.mark.slow
def test_a_truncated_simulation_and_runtime_are_compiled_again(tmp_path):
    path = toolchain.tool_environment("verilator")["PATH"]
    start_training(PATH=path, MARK1_CACHE=str(tmp_path)).communicate()
    for name in ("simulation.so", "runtime.o"):
        os.truncate(next(tmp_path.rglob(name)), 5000)
    run = start_training(PATH=path, MARK1_CACHE=str(tmp_path))
    assert "Compiling" in run.communicate()[1]
    assert run.returncode == 0


@pytest.mark.slow
def test_two_first_runs_at_once_install_and_compile_once_in_a_home_with_a_space(tmp_path):
    home = tmp_path / "my home"
    environment = {"HOME": str(home), "XDG_CACHE_HOME": "", "MARK1_CACHE": "", "PATH": str(home)}
    runs = [start_training(**environment) for _ in range(2)]
    said = "".join(run.communicate()[1] for run in runs)
    assert [run.returncode for run in runs] == [0, 0], said
    assert (said.count("Installing conda-forge's"), said.count("Compiling")) == (1, 1)


@pytest.mark.slow
def test_a_verilator_on_path_is_used(tmp_path):
    path = toolchain.tool_environment("verilator")["PATH"]
    run = start_training(PATH=path, MARK1_CACHE=str(tmp_path))
    said = run.communicate()[1]
    assert run.returncode == 0, said
    assert not (tmp_path / "tools").exists()
