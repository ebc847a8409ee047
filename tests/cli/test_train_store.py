import signal

import pytest

from mark1.cli.terminal import Bar
from mark1.driver import Board
from mark1.sim import VirtualFlash
from tests.runs import TRAIN, comparable, furnish, mark1, refusal, result_of

STORED = f"{TRAIN} --on sim --store"
ON_A_ULX3S = f"{TRAIN} --on sim --board ulx3s-25f"
SAME = ("weights_sha256", "test_accuracy", "samples", "updates", "history", "kept_epoch")


@pytest.fixture(autouse=True)
def flash(workplace, backups, monkeypatch):
    flash = VirtualFlash()
    monkeypatch.setattr(VirtualFlash, "kept", lambda: flash)
    monkeypatch.setattr("mark1.learn.stored_feed._STRETCH_SECONDS", 0)
    return flash


def assert_as_on_the_model(result, options):
    expected = result_of(f"{TRAIN} {options}")
    assert comparable(result, SAME) == comparable(expected, SAME)


@pytest.mark.parametrize(
    "options", ["--seed 4", "--no-shuffle", "--pocket", "--validation 0.2 --pocket"]
)
def test_a_run_from_the_store_is_the_same_as_on_the_model(options):
    options += " --epochs 3"
    assert_as_on_the_model(result_of(f"{STORED} {options}"), options)


@pytest.mark.parametrize("options", ["--seed 4", "--no-shuffle", "--validation 0.2 --pocket"])
def test_a_ulx3s_sends_its_samples_once_and_learns_as_the_model_does(options, monkeypatch):
    sent, send = [], Board.learn
    monkeypatch.setattr(Board, "learn", lambda *all: sent.append(len(all[2])) or send(*all))
    result = result_of(f"{ON_A_ULX3S} {options} --epochs 3")
    assert sum(sent) * 3 == result["samples"]
    assert all(epoch["cycles_per_sample"] > 0 for epoch in result["history"])
    assert_as_on_the_model(result, f"{options} --epochs 3")


def test_a_trace_on_a_ulx3s_has_every_epochs_samples(workplace):
    mark1(f"{TRAIN} --epochs 2 --trace model.csv")
    mark1(f"{ON_A_ULX3S} --epochs 2 --trace board.csv")
    assert (workplace / "board.csv").read_text() == (workplace / "model.csv").read_text()


def test_samples_are_written_once_and_stale_ones_are_never_learned():
    assert "writing and verifying" in mark1(f"{STORED} --epochs 1").err
    assert "already holds" in mark1(f"{STORED} --epochs 1 --margin 5").err
    options = "--epochs 1 --seed 1"
    assert_as_on_the_model(result_of(f"{STORED} {options}"), options)


def test_other_data_in_the_flash_is_saved_and_the_run_says_where(flash, backups):
    flash.array[0x450000:0x450004] = list(b"mine")
    said = mark1(f"{STORED} --epochs 1").err
    [backup] = backups.iterdir()
    assert backup.read_bytes() == b"mine".ljust(2**16, b"\xff")
    assert f"--offset 0x450000 {backup}" in said


def interrupt_during(stage, monkeypatch):
    """Press Ctrl-C once, as that stage first advances."""
    stages = []

    def advance(bar, count):
        if stages[-1:] == [stage]:
            stages.append("pressed")
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Bar, "stage", lambda bar, name, *_: stages.append(name))
    monkeypatch.setattr(Bar, "advance", advance)


@pytest.mark.parametrize(
    ("begun_on", "resumed_on"), [(STORED, STORED), (STORED, TRAIN), (ON_A_ULX3S, ON_A_ULX3S)]
)
def test_ctrl_c_in_mid_epoch_resumes_exactly(begun_on, resumed_on, tmp_path, monkeypatch):
    (tmp_path / "more").mkdir()
    furnish(tmp_path / "more", 2500)
    monkeypatch.chdir(tmp_path / "more")
    with monkeypatch.context() as patch:
        interrupt_during("epoch 2", patch)
        stopped = mark1(f"{begun_on} --epochs 4 --out run.mark1")
    assert stopped.status == 130
    assert 2000 < int(stopped.err.split("The first ")[1].split()[0].replace(",", "")) < 4000
    assert_as_on_the_model(result_of(f"{resumed_on} --resume run.mark1"), "--epochs 4")


def test_pausing_for_checkpoints_changes_nothing(monkeypatch):
    monkeypatch.setattr("mark1.models.checkpoints.Checkpoints.is_due", True)
    assert_as_on_the_model(result_of(f"{STORED} --epochs 2"), "--epochs 2")


def test_ctrl_c_while_storing_stops_at_once(monkeypatch):
    with monkeypatch.context() as patch:
        interrupt_during("storing", patch)
        assert mark1(STORED).status == 130
    assert "writing and verifying" in mark1(f"{STORED} --epochs 1").err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{TRAIN} --store", "has no flash"),
        (f"{STORED} --board tang-nano-9k", "has no sample store"),
        (f"{STORED} --trace trace.csv", "--trace needs"),
    ],
)
def test_the_store_is_refused_where_it_cannot_work(line, cause):
    assert cause in refusal(line)
