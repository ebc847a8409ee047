import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from mark1.boards import history
from mark1.spec import Mark1Error, cache_root, cached_folder, design_to_toml, stock_design


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MARK1_CACHE", str(tmp_path / "my cache"))


def test_runs_that_start_at_once_build_once_and_all_see_it_whole():
    builds = []

    def fill(folder):
        builds.append(folder)
        time.sleep(0.1)
        (folder / "result").write_text("whole")

    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda _: (cached_folder("a/b", fill) / "result").read_text(), range(4))
    assert list(found) == ["whole"] * 4
    assert len(builds) == 1


def test_a_build_that_was_cut_off_is_made_again():
    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached_folder("b", fail)
    folder = cached_folder("b", lambda folder: (folder / "whole").touch())
    assert (folder / "whole").exists()
    assert not (folder / "half").exists()


def write_result(folder):
    (folder / "inner").mkdir()
    (folder / "inner/result").write_text("whole")


DAMAGE = {
    "missing": lambda folder: (folder / "inner/result").unlink(),
    "truncated": lambda folder: (folder / "inner/result").write_text("who"),
    "zeroed": lambda folder: (folder / "inner/result").write_bytes(bytes(5)),
    "all emptied": lambda folder: [p.write_text("") for p in folder.rglob("*") if p.is_file()],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_folder_is_made_again(damage):
    DAMAGE[damage](cached_folder("b", write_result))
    assert (cached_folder("b", write_result) / "inner/result").read_text() == "whole"


def test_without_checksums_a_file_may_change_in_place_and_others_may_join_it():
    folder = cached_folder("b", write_result, checksums=False)
    (folder / "inner/result").write_text("other")
    (folder / "more").touch()
    cached_folder("b", write_result, checksums=False)
    assert (folder / "inner/result").read_text() == "other"


def test_a_folder_from_before_manifests_is_kept_and_checked_from_then_on():
    (folder := cache_root() / "b").mkdir(parents=True)
    write_result(folder)
    (folder / ".finished").touch()
    cached_folder("b", lambda _: pytest.fail("it was made again"))
    DAMAGE["truncated"](folder)
    assert (cached_folder("b", write_result) / "inner/result").read_text() == "whole"


@pytest.mark.parametrize("record", ['{"baud": 96', '{"baud": 9600}'])
def test_a_build_with_a_truncated_record_or_no_design_is_passed_over(record):
    cached_folder("builds/b", lambda folder: (folder / history.RECORD).write_text(record))
    assert history.known_bauds() == history.BAUDS
    assert history.known_design(1) is None


def test_only_a_build_that_may_have_the_fingerprint_has_its_design_read(monkeypatch):
    designs = [stock_design("digits").rewired(seed) for seed in (1, 2, 3)]
    records = [{"fingerprint": design.fingerprint} for design in designs[:2]] + [{}]
    for number, (design, record) in enumerate(zip(designs, records, strict=True)):
        (folder := cache_root() / f"builds/{number}").mkdir(parents=True)
        (folder / history.RECORD).write_text(json.dumps(record))
        (folder / history.DESIGN).write_text(design_to_toml(design))
    assert [history.known_design(design.fingerprint) for design in designs] == designs

    (cache_root() / "builds/2" / history.DESIGN).write_text("damaged")
    read, reader = [], history.read_design
    monkeypatch.setattr(history, "read_design", lambda path: read.append(path) or reader(path))
    assert history.known_design(1) is None
    assert [path.parent.name for path in read] == ["2"]


def test_a_cache_that_cannot_be_written_names_the_remedy(tmp_path):
    (tmp_path / "my cache").write_text("a file")
    with pytest.raises(Mark1Error, match="MARK1_CACHE"):
        cached_folder("b", print)
