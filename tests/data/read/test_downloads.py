import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mark1.data import DOWNLOADS, DataError, load
from mark1.data.read.downloads import FILES, Download
from tests.data.support import idx_set


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        body = self.server.files.get(self.path.removeprefix("/good/"))
        self.send_response(200 if body else 404)
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """`mnist` has two mirrors on this machine, of which the first has lost its files."""
    server = HTTPServer(("127.0.0.1", 0), Mirror)
    server.files, server.requests = idx_set(), []
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    mirrors = tuple(f"http://127.0.0.1:{server.server_port}/{name}/" for name in ("gone", "good"))
    md5s = tuple(hashlib.md5(server.files[name]).hexdigest() for name in FILES)
    monkeypatch.setitem(DOWNLOADS, "mnist", Download(mirrors, md5s))
    monkeypatch.setenv("MARK1_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


def test_files_are_announced_and_downloaded_once(server):
    said = []
    first = load("mnist", announce=said.append)
    assert len(said) == 4
    assert [path for path in server.requests if "good" in path] == [f"/good/{f}" for f in FILES]
    server.requests.clear()
    assert load("mnist").sha256() == first.sha256()
    assert not server.requests


def test_a_wrong_checksum_is_refused_and_not_kept(server, tmp_path):
    whole = server.files[FILES[0]]
    server.files[FILES[0]] = whole[:-1]
    with pytest.raises(DataError, match="wrong checksum"):
        load("mnist")
    assert not list((tmp_path / "data/mnist").iterdir())
    server.files[FILES[0]] = whole
    assert len(load("mnist")) == 12


def test_offline_the_message_says_where_to_put_the_files(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(DataError, match="offline") as refusal:
        load("mnist")
    folder = tmp_path / "data/mnist"
    assert all(word in str(refusal.value) for word in (str(folder), *FILES))
    for name, packed in server.files.items():
        (folder / name).write_bytes(packed)
    assert len(load("mnist")) == 12


def test_a_damaged_file_in_the_cache_is_fetched_again(server, tmp_path):
    expected = load("mnist").sha256()
    (tmp_path / "data/mnist" / FILES[0]).write_bytes(server.files[FILES[0]][:100])
    server.requests.clear()
    assert load("mnist").sha256() == expected
    assert [path for path in server.requests if "good" in path] == [f"/good/{FILES[0]}"]
