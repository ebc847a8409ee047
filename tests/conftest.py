import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def _data_folder(folder, missing):
    if not folder or not Path(folder).is_dir():
        pytest.skip(missing)
    return Path(folder).absolute()


@pytest.fixture(scope="session")
def shared_data():
    return _data_folder(
        os.environ.get("MARK1_DATA"), "set MARK1_DATA to a folder that holds mnist/ and tables/"
    )


@pytest.fixture(scope="session")
def fashion_data():
    return _data_folder(
        "/usr/share/datasets/fashion-mnist", "install Debian's package dataset-fashion-mnist"
    )


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """An empty current folder, but for the data and the design of `tests.runs.TRAIN`."""
    from tests.runs import furnish

    furnish(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def backups(tmp_path, monkeypatch):
    """The folder of the sample store's backups, moved out of the real user's data folder."""
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / "data" / name)
    return tmp_path / "data/mark1/flash-backups/sample-store"
