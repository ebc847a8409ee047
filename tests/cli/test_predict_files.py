"""`mark1 predict` on files of sounds and signals, as people keep them."""

from pathlib import Path

import numpy as np
import pytest

from tests.runs import mark1, refusal, result_of
from tests.sounds import write_words

pytestmark = pytest.mark.usefixtures("workplace")


def test_each_answer_can_come_with_its_file():
    write_words(Path("words"), 5)
    result_of("train words --on model --out words.mark1")
    lines = mark1("predict words.mark1 words --on model --paths").out.splitlines()
    assert len(lines) == 15 and lines[0] == f"{Path('words/fall/0.wav')}\tfall"
    found = result_of("predict words.mark1 words/rise/1.wav --on model --paths")
    assert found == {"labels": ["rise"], "paths": [str(Path("words/rise/1.wav"))]}
    assert "--series is for tables" in refusal("train words --series --on model")


@pytest.fixture
def signals():
    """Two channels of whole numbers, as an archive's set, and a model of them."""
    labels = np.arange(20) % 2
    values = np.random.default_rng(0).integers(-300, 300, (20, 2, 24)) + 500 * labels[:, None, None]
    Path("set").mkdir()
    for name, rows in ("Set_TRAIN.ts", range(14)), ("Set_TEST.ts", range(14, 20)):
        lines = [":".join([*(",".join(map(str, c)) for c in values[n]), "ab"[n % 2]]) for n in rows]
        Path("set", name).write_text("\n".join(["@classLabel true a b", "@data", *lines, ""]))
    result_of("train set --on model --board icebreaker --out set.mark1")
    return values


def test_an_archives_folder_has_both_parts_and_one_signal_needs_no_axis_of_samples(signals):
    assert mark1("predict set.mark1 set --on model").out.split() == list("ababab")
    np.save("one.npy", signals[1])
    assert mark1("predict set.mark1 one.npy --on model").out == "b\n"
    assert "leave --paths out" in refusal("predict set.mark1 one.npy --on model --paths")


def test_another_unit_or_order_of_axes_is_noted(signals):
    def notes(values):
        np.save("new.npy", values)
        return mark1("predict set.mark1 new.npy --on model").err

    assert "unit" not in notes(signals) + notes(signals + 0.5) + notes(0 * signals)
    assert "are clipped: check that they are in the same unit" in notes(signals * 1000)
    assert "vary far less than in training" in notes(signals / 1000)
    assert "is read as (samples, time, channels)" in notes(signals.swapaxes(1, 2))
