"""docs/tutorial.md's commands, with its data, must print what it shows."""

import re
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from mark1.cli.main import _parse, main

PAGE = (Path(__file__).parents[1] / "docs/tutorial.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^## (.+?)\n(.*?)(?=^## |\Z)", PAGE, re.MULTILINE | re.DOTALL))
KINDS = ["A table", "A folder of images", "Words", "A signal"]


def steps(section):
    """Each command's words, and the output that the page shows for it, if any."""
    for block, shown in re.findall(
        r"```sh\n(.*?)```\n(?:```text\n(.*?)```)?", SECTIONS[section], re.DOTALL
    ):
        for line in block.splitlines():
            program, *words = shlex.split(line)
            assert program == "mark1"
            yield words, shown


@pytest.fixture(autouse=True)
def tutorial_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], {})


def run(words, shown, capsys):
    assert main(words) == 0
    printed = capsys.readouterr().out
    assert printed == (shown or printed)
    if words[0] == "train":
        assert float(re.search(r"test accuracy +([\d.]+)%", printed)[1]) >= 90
    return printed


@pytest.mark.parametrize("section", KINDS)
def test_the_commands_work_on_the_golden_model(section, capsys):
    for words, shown in steps(section):
        if words[0] == "build":
            run(["estimate", *words[1:]], shown, capsys)
        else:
            run(words + ["--on", "model"] * (words[0] != "report"), shown, capsys)


@pytest.mark.slow
@pytest.mark.parametrize("section", KINDS)
def test_the_commands_as_written_end_in_a_bitstream(section, capsys):
    *_, built = [run(words, shown, capsys) for words, shown in steps(section)]
    assert "lowered" not in built, "a first build should not have to try every placement"
    assert Path(re.search(r"^ +bitstream +(.+)$", built, re.MULTILINE)[1]).stat().st_size > 100_000


@pytest.mark.slow
def test_a_real_sensor_is_learned_in_the_rtl_and_exported(capsys):
    if not (aeon := find_spec("aeon")):
        pytest.skip("the data comes with aeon, of the bench extra")
    shutil.copytree(
        Path(aeon.origin).parent / "datasets/data/BasicMotions", ".", dirs_exist_ok=True
    )
    for words, shown in steps("A real sensor"):
        run(words, shown, capsys)
    assert "one packet in 10" in Path("watch/mark1_core_encoder.md").read_text()


def test_the_commands_that_need_a_board_are_well_formed():
    commands = [_parse(words) for words, _ in steps("On a board")]
    assert [getattr(command, "on", None) for command in commands] == [None, "board", "board"]


def test_a_new_class_is_taught_as_shown(capsys):
    first, _ = next(steps("A signal"))
    for words, shown in [([*first, "--on", "model"], ""), *steps("A new class")]:
        assert main(words) == 0
        printed = capsys.readouterr().out
        assert words[0] == "train" or printed == shown != ""
