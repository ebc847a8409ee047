"""flash, watch, predict and pull, with a simulated standalone board behind the serial port."""

import json
from pathlib import Path

import numpy as np
import pytest

from mark1.boards import BOARDS, Build, Flashed, estimate
from mark1.boards.platforms import oscillator_mhz
from mark1.driver.standalone_board import Events, StandaloneCore
from mark1.models.model_file import load_model
from mark1.sim import VirtualFlash
from mark1.spec import design_to_toml, stock_design
from tests.runs import mark1, refusal, result_of
from tests.standalone.rig import DESIGN, Rig, samples

FLASH = "flash --board icebreaker --sensor tests.standalone.rig:Wires --loaded --on PORT1"


@pytest.fixture
def board(tmp_path, monkeypatch, backups):
    """It has its bitstream, and an erased flash."""
    monkeypatch.chdir(tmp_path)
    Path("wired.toml").write_text(design_to_toml(DESIGN))
    labels = np.arange(30) % 2
    np.savez("data.npz", x=samples(labels, 3), y=np.array(["no", "yes"])[labels])
    np.savez("new.npz", x=samples([1, 2, 0], 4))
    rig = Rig(VirtualFlash())

    def port(path, baud):
        rig.until(lambda: rig.ready)
        return rig

    for module in "mark1.backends.standalone", "mark1.driver.serial_port":
        monkeypatch.setattr(f"{module}.SerialStream", port)
    monkeypatch.setattr("mark1.driver.serial_port.PATIENCE", 0)
    return rig


def test_a_model_is_flashed_watched_taught_and_pulled(board, monkeypatch):
    result_of("train data.npz --design wired.toml --spare-classes 2 --on model --out first.mark1")
    assert result_of(f"{FLASH} --design first.mark1")["classes"] == 2
    with monkeypatch.context() as patch:
        patch.setattr(StandaloneCore, "write_weights", lambda *_: pytest.fail("they were sent"))
        before = result_of("predict first.mark1 new.npz --on PORT1")
    assert before == result_of("predict first.mark1 new.npz --on model")

    result_of("pull --on PORT1 --out same.mark1")
    assert load_model("same.mark1").can_rehearse

    doings = iter([lambda: board.teach(samples([2])[0], 2), lambda: board.ask(samples([1])[0])])
    poll = Events.poll
    monkeypatch.setattr(Events, "poll", lambda events: (next(doings, int)(), poll(events))[1])
    status, out, err = mark1("watch --on PORT1 --count 1")
    assert (status, out) == (0, "yes\n") and "Learned a sample of class 2." in err

    pulled = result_of("pull --on PORT1 --out taught.mark1 --names maybe")
    assert pulled["taught"] == {"maybe": 1}
    np.testing.assert_array_equal(load_model("taught.mark1").weights, board.weights())
    labels = result_of("predict taught.mark1 new.npz --on model")["labels"]
    assert labels == ["yes", "maybe", "no"]
    assert result_of("predict first.mark1 new.npz --on PORT1") == before
    assert mark1("train data.npz --from taught.mark1 --on model --out more.mark1").status == 0
    assert mark1("report taught.mark1").status == 0

    monkeypatch.setattr("mark1.boards.flash", lambda *_, **__: pytest.fail("it was loaded"))
    for line in FLASH, FLASH.replace(" --loaded", ""):
        assert "first run `mark1 pull" in refusal(f"{line} --design more.mark1")
    result_of(f"{FLASH} --design first.mark1")
    assert len(board.log()[1]) == 1
    result_of(f"{FLASH} --design more.mark1 --forget")
    assert len(board.log()[1]) == 0


def test_commands_for_the_usual_bitstream_know_a_board_that_works_alone(board, monkeypatch):
    assert "learns only by its buttons" in refusal("check --on PORT1")
    monkeypatch.setattr("mark1.check.doctor.working_tools", lambda *_: {"yosys": "1"})
    monkeypatch.setattr("mark1.check.doctor.SerialStream", lambda *_: board)
    status, out, _ = mark1("doctor --on PORT1")
    assert status == 0 and "not tested: it works alone" in out


@pytest.mark.slow
def test_a_blank_board_gives_a_model_once_it_is_taught(board, monkeypatch):
    assert "run mark1 flash again" in refusal("pull --on PORT1 --out m.mark1")
    built = Build(Path("top.bin"), Path("log"), 42, 42, 45, 1_000_000, {})
    line = f"{FLASH.replace(' --loaded', '')} --design wired.toml"
    monkeypatch.setattr("mark1.boards.flash", lambda *_, **__: Flashed(built, True, None, ("go",)))
    status, out, _ = mark1(line)
    assert status == 3 and "again with --loaded" in out and board.flash_work == (0, 0)
    monkeypatch.setattr("mark1.boards.flash", lambda *_, **__: Flashed(built, True))
    assert result_of(line)["classes"] == 0
    assert "teach it first" in refusal("pull --on PORT1 --out m.mark1")
    for label in 0, 2:
        board.teach(samples([label])[0], label)
    assert "3 new class(es) (0, 1, 2), and --names gives 2" in refusal(
        "pull --on PORT1 --out m.mark1 --names a b"
    )
    assert "not a mark1 model" in refusal("pull --on PORT1 --out data.npz")
    result_of("pull --on PORT1 --out m.mark1")
    labels = result_of("predict m.mark1 new.npz --on model")["labels"]
    assert labels[1:] == ["class 2", "class 0"]
    assert "learns only by its buttons" in refusal("train data.npz --design wired.toml --on PORT1")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--board ice40-hx8k --microphone", "cannot work alone"),
        ("--board icebreaker --microphone --design mnist", "does not hear"),
        ("--board icebreaker --sensor nowhere:Sensor --design digits", "cannot load sensor"),
        ("--board icebreaker --sensor pathlib:Path", "give --design"),
        ("--board icebreaker --sensor math:pi --design digits", "is not a sensor"),
        ("--board icebreaker --microphone --uart 4,2", "give --uart two other pins"),
        ("--board icebreaker --microphone --baud 3000000", "a bit takes 16 cycles"),
        ("--board icebreaker --microphone --design net-256", "a bit for each R-unit"),
        ("--board icebreaker --microphone --design words", "does not fit"),
    ],
)
def test_what_cannot_work_alone_is_refused_before_any_build(options, cause):
    assert cause in refusal(f"build {options}")


@pytest.mark.parametrize("name", [name for name, board in BOARDS.items() if board.panel])
def test_each_board_with_a_panel_has_a_design_for_its_microphone(name):
    found = json.loads(mark1(f"estimate --board {name} --microphone --json").out)
    assert found["fits"] and found["baud"] == 1_000_000
    assert oscillator_mhz(BOARDS[name].with_sensor()) in (12, 25)
    assert estimate(stock_design(found["design"]), BOARDS[name]).fits
