"""Words, from a folder of recordings to answers."""

import numpy as np
import pytest
import soundfile

from mark1 import data
from mark1.learn import PerceptronClassifier
from tests.runs import mark1, refusal, result_of
from tests.sounds import word, write_words


@pytest.fixture
def words(workplace):
    write_words(workplace / "words")
    write_words(workplace / "new", takes=2, first_seed=50)
    soundfile.write(workplace / "quiet.wav", np.zeros(8000), 8000)
    return result_of("train words --on model --out words.mark1")


def test_a_model_answers_a_file_or_a_folder_and_never_silence(words, workplace):
    assert words["test_accuracy"] == 1
    assert mark1("predict words.mark1 new/high/0.wav --on model").out == "high\n"
    assert mark1("predict words.mark1 quiet.wav --on model").out == "(no answer)\n"
    (workplace / "quiet.wav").rename(workplace / "new/quiet.wav")
    labels = result_of("predict words.mark1 new --on model")["labels"]
    assert labels == ["fall", "fall", "high", "high", None, "rise", "rise"]


def test_a_model_of_words_has_a_report_and_learns_more(words):
    assert mark1("report words.mark1 --out words.html").status == 0
    assert (
        result_of("train new --from words.mark1 --test words --on model --out more.mark1")[
            "test_accuracy"
        ]
        == 1
    )


def test_sounds_and_other_data_are_not_taken_for_each_other(words):
    assert "takes sounds, and this data holds images" in refusal(
        "predict words.mark1 digits --on model"
    )
    assert "the data holds sounds" in refusal("train words --design mnist --on model")
    assert "does not take sounds" in refusal("train words --design adaline --on model")
    assert 'has the input kind "sound"' in refusal("train digits --design words --on model")
    assert "is one sound" in refusal("train quiet.wav --on model")


def test_the_frame_grows_to_hold_longer_sounds(workplace):
    # They differ only in what comes long after their loudest moment.
    for name in ("rise", "fall"):
        (folder := workplace / "phrases" / name).mkdir(parents=True)
        for take in range(10):
            phrase = np.concatenate([word("high", take), np.zeros(2500), word(name, take) / 2])
            soundfile.write(folder / f"{take}.wav", phrase, 8000)
    result = result_of("train phrases --on model")
    assert result["design"].endswith("-rows") and result["test_accuracy"] == 1


def test_the_estimator_takes_sounds(words):
    known, new = data.load("words"), data.load("new")
    estimator = PerceptronClassifier(on="model").fit(known.inputs, known.labels)
    assert estimator.score(new.inputs, new.labels) == 1
    quiet = data.load_inputs("quiet.wav", data.derive(known)[1])
    assert estimator.answer(quiet).mask.tolist() == [True]
