import shlex
import shutil
import subprocess

import pytest

from mark1.boards import BOARDS, Build, Programmer, flash, flashing
from mark1.spec import Mark1Error

REAL_PROGRAMMER = shutil.which("openFPGALoader")
BITSTREAM = b"a bitstream" * 9000


@pytest.fixture(autouse=True)
def builds(monkeypatch, tmp_path):
    """The builds that were asked for. Each gives the same bitstream at once."""
    asked = []

    def build(design, board, **options):
        asked.append(board.name)
        (tmp_path / "top.bin").write_bytes(BITSTREAM)
        return Build(tmp_path / "top.bin", tmp_path / "log", 48, 48, 50, 3_000_000, {})

    monkeypatch.setattr(flashing, "build", build)
    return asked


@pytest.mark.parametrize("name", ["ulx3s-85f", "ice40-hx8k", "tang-nano-9k"])
def test_by_default_only_the_ram_is_loaded(name, tiny, fake_board):
    assert not flash(tiny, BOARDS[name]).permanent
    assert fake_board.read("ram") == BITSTREAM
    assert fake_board.read("flash") == fake_board.original


@pytest.mark.parametrize(("name", "permanent"), [("icebreaker", False), ("ulx3s-12f", True)])
def test_the_printed_command_puts_the_flash_back(name, permanent, tiny, fake_board):
    said = []
    assert flash(tiny, BOARDS[name], permanent=permanent, announce=said.append).permanent
    assert fake_board.read("flash").startswith(BITSTREAM)
    (command,) = (line.partition("back: ")[2] for line in said if "put it back" in line)
    subprocess.run(command, shell=True, check=True)
    assert fake_board.read("flash") == fake_board.original


def test_flashing_again_keeps_the_first_backup_and_stores_no_copy_twice(tiny, fake_board):
    first, second, third = (flash(tiny, BOARDS["icebreaker"]).backup for _ in range(3))
    assert first.read_bytes() == fake_board.original[: 1 << 17]
    assert sorted(first.parent.iterdir()) == [first, second]
    assert third == second


def test_nothing_is_written_if_the_backup_falls_short(tiny, fake_board, monkeypatch):
    monkeypatch.setenv("FAKE_FAULT", "short dump")
    with pytest.raises(Mark1Error, match="dump-flash failed"):
        flash(tiny, BOARDS["icebreaker"])
    assert fake_board.read("flash") == fake_board.original


def test_a_flash_that_cannot_be_saved_is_overwritten_only_on_request(tiny, fake_board):
    with pytest.raises(Mark1Error, match="--no-backup"):
        flash(tiny, BOARDS["tang-nano-9k"], permanent=True)
    assert fake_board.calls == []
    assert flash(tiny, BOARDS["tang-nano-9k"], permanent=True, backup=False).backup is None
    assert fake_board.read("flash").startswith(BITSTREAM)


@pytest.mark.parametrize(
    ("fault", "name", "message"),
    [("verify", "icebreaker", "Verification failed"), ("cdone", "ice40-hx8k", "J6 and J7")],
)
def test_a_failure_with_exit_status_zero_is_still_a_failure(
    fault, name, message, tiny, fake_board, monkeypatch
):
    monkeypatch.setenv("FAKE_FAULT", fault)
    with pytest.raises(Mark1Error, match=message):
        flash(tiny, BOARDS[name])


@pytest.mark.parametrize(
    ("fault", "platform", "remedy"),
    [
        ("-3 (device not found)", "linux", "Plug it in"),
        ("-4 (usb_open() failed)", "linux", r'idProduct}=="6015".*/etc/udev/rules.d'),
        ("-5 (unable to claim usb device)", "linux", "unable to claim"),
    ],
)
def test_an_unreachable_board_gets_its_remedy_before_the_build(
    fault, platform, remedy, tiny, fake_board, builds, monkeypatch
):
    monkeypatch.setenv("FAKE_FAULT", fault)
    monkeypatch.setattr("mark1.boards.programmer.PLATFORM", platform)
    with pytest.raises(Mark1Error, match=remedy):
        flash(tiny, BOARDS["ulx3s-45f"])
    assert builds == []


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("icebreaker", "Zadig on interface 0 only"), ("upduino-3", "take this board's serial port")],
)
def test_on_windows_no_advice_costs_the_serial_port(name, remedy, tiny, fake_board, monkeypatch):
    monkeypatch.setenv("FAKE_FAULT", "-4 (usb_open() failed)")
    monkeypatch.setattr("mark1.boards.programmer.PLATFORM", "win32")
    with pytest.raises(Mark1Error, match=remedy):
        flash(tiny, BOARDS[name])


def test_on_windows_a_ulx3s_is_left_to_fujprog(tiny, fake_board, monkeypatch, tmp_path):
    monkeypatch.setattr(flashing, "PLATFORM", "win32")
    assert flash(tiny, BOARDS["ulx3s-85f"]).steps == (f"fujprog {tmp_path}/top.bin",)
    assert fake_board.calls == []


@pytest.mark.parametrize("name", ["icebreaker", "ulx3s-12f"])
def test_a_flash_that_does_not_boot_is_still_saved_and_written(name, tiny, fake_board, monkeypatch):
    monkeypatch.setenv("FAKE_FAULT", "blank flash")
    assert flash(tiny, BOARDS[name], permanent=True).backup.exists()
    assert fake_board.read("flash").startswith(BITSTREAM)


def test_a_programmer_that_never_finishes_is_stopped(tiny, fake_board, monkeypatch):
    monkeypatch.setenv("FAKE_FAULT", "endless polling")
    monkeypatch.setattr("mark1.boards.programmer.RAM_SECONDS", 0.5)
    with pytest.raises(Mark1Error, match=r"not finished after 0\.5 seconds"):
        flash(tiny, BOARDS["tang-nano-9k"])


def test_a_board_without_a_programmer_asks_for_the_cable(tiny, fake_board, builds):
    with pytest.raises(Mark1Error, match="--cable"):
        flash(tiny, BOARDS["colorlight-5a-75b-v8"])
    assert builds == []
    flash(tiny, BOARDS["colorlight-5a-75b-v8"], cable="ft232")
    assert fake_board.calls[-1][:4] == ["-b", "colorlight", "-c", "ft232"]


def test_another_programmer_gets_its_commands_with_the_backup_first(tiny, fake_board, tmp_path):
    done = flash(tiny, BOARDS["icesugar"])
    assert list(map(shlex.split, done.steps)) == [
        ["icesprog", "-r", "-o", "0", "-l", "131072", str(done.backup)],
        ["icesprog", "-w", str(tmp_path / "top.bin")],
    ]
    assert done.backup.parent.is_dir() and fake_board.calls == []


@pytest.mark.parametrize(("platform", "remedy"), [("linux", "apt"), ("darwin", "brew")])
def test_a_missing_programmer_is_found_before_the_build(
    platform, remedy, tiny, builds, monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("mark1.boards.programmer.PLATFORM", platform)
    with pytest.raises(Mark1Error, match=f"{remedy} install openfpgaloader"):
        flash(tiny, BOARDS["icebreaker"])
    assert builds == []


@pytest.mark.skipif(not REAL_PROGRAMMER, reason="install openFPGALoader")
@pytest.mark.parametrize(
    "name", [n for n, b in BOARDS.items() if isinstance(b.programmer, Programmer)]
)
def test_the_real_programmer_accepts_every_command_line(name, tiny, fake_board):
    board = BOARDS[name]
    cable = "ft232" if board.programmer.needs_cable else None
    flash(tiny, board, cable=cable)
    flash(tiny, board, cable=cable, permanent=True, backup=board.programmer.reads_flash)
    for call in fake_board.calls:
        # With --list-boards it parses the rest, and stops before it opens any device.
        listed = subprocess.run(
            [REAL_PROGRAMMER, *call, "--list-boards"], capture_output=True, text=True, check=True
        )
        assert call[call.index("-b") + 1] in listed.stdout.split()
