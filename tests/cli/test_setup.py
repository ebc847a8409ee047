"""`mark1 setup` with the real tools, in an empty cache, and a mirror on this machine."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from mark1.boards.toolchain import TOOLS
from mark1.cli.main import main
from mark1.data import DOWNLOADS
from mark1.sim.toolchain import installed_prefix

FILES = [
    f"{part}-{kind}-ubyte.gz"
    for part in ("train", "t10k")
    for kind in ("images-idx3", "labels-idx1")
]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Empty but for Verilator, which is too large to fetch again."""
    folder = tmp_path / "cache"
    (folder / "tools").mkdir(parents=True)
    if verilator := installed_prefix("verilator"):
        (folder / "tools/verilator").symlink_to(verilator)
    monkeypatch.setenv("MARK1_CACHE", str(folder))
    return folder


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The folder that every data set is now served from."""
    folder = tmp_path / "mirror"
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, download in DOWNLOADS.items():
        (folder / name).mkdir(parents=True)
        for file in FILES:
            (folder / name / file).write_text(f"{file} of {name}")
        md5s = [hashlib.md5((folder / name / file).read_bytes()).hexdigest() for file in FILES]
        url = f"http://127.0.0.1:{server.server_port}/{name}/"
        monkeypatch.setitem(DOWNLOADS, name, download._replace(mirrors=(url,), md5s=tuple(md5s)))
    yield folder
    server.shutdown()
    server.server_close()


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/*")}


@pytest.mark.slow
def test_setup_readies_all_that_it_can_and_a_second_run_does_the_rest(cache, mirror, capsys):
    lost = mirror / "mnist" / FILES[-1]
    hidden = lost.rename(mirror / "hidden")
    assert main(["setup"]) == 1
    output = capsys.readouterr()
    assert "mnist: cannot download" in output.err and "not ready: mnist." in output.err
    assert output.out == "simulator: ready\nFPGA tools: ready\nfashion-mnist: ready\n"
    assert list(cache.glob("simulations/*/simulation.so"))
    for tool in TOOLS:
        [log] = cache.glob(f"fpga-tools/{tool}-*/help.log")
        assert "usage" in log.read_text().lower() or "options" in log.read_text().lower()

    hidden.rename(lost)
    assert main(["setup"]) == 0
    output = capsys.readouterr()
    assert f"works offline. Its cache is {cache}" in output.out
    assert output.err.count("Downloading") == 1 and "Preparing" not in output.err
    assert contents(cache / "data") == contents(mirror)
