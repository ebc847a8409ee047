"""Public data sets, downloaded once into the cache and checked."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from mark1.spec import cache_root

from ..errors import DataError

FILES = (
    "train-images-idx3-ubyte.gz",
    "train-labels-idx1-ubyte.gz",
    "t10k-images-idx3-ubyte.gz",
    "t10k-labels-idx1-ubyte.gz",
)
_TIMEOUT_SECONDS = 15


class Download(NamedTuple):
    mirrors: tuple[str, ...]
    md5s: tuple[str, ...]
    """The published checksums of FILES."""


DOWNLOADS = {
    "mnist": Download(
        (
            "https://ossci-datasets.s3.amazonaws.com/mnist/",
            "https://storage.googleapis.com/cvdf-datasets/mnist/",
        ),
        (
            "f68b3c2dcbeaaa9fbdd348bbdeb94873",
            "d53e105ee54ea40749a09fcbcd1e9432",
            "9fb629c4189551a2d022fa330f9573f3",
            "ec29112dd5afa0611ce80d1b7f02629c",
        ),
    ),
    "fashion-mnist": Download(
        ("https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",),
        (
            "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
            "25c81989df183df01b3e8a0aad5dffbe",
            "bef4ecab320f06d8554ea6380940ec79",
            "bb300cfdad3c16e7a12a480ee83cd310",
        ),
    ),
}


def download(
    name: str, announce: Callable[[str], object] = lambda _: None, *, repair: bool = False
) -> Path:
    """The cache's folder of a data set.

    Files that are there already are taken as they are, since the user may have packed them anew.
    To `repair` it, those with another checksum are fetched again.
    """
    folder = cache_root() / "data" / name
    mirrors, md5s = DOWNLOADS[name]
    for file, md5 in zip(FILES, md5s, strict=True):
        packed = folder / file
        damaged = repair and packed.exists() and hashlib.md5(packed.read_bytes()).hexdigest() != md5
        if damaged or not (packed.exists() or packed.with_suffix("").exists()):
            announce(f"Downloading {file} of {name} to {folder}")
            if failure := _retrieve(mirrors, md5, packed):
                raise DataError(
                    f"cannot download {name} ({failure}). Fetch {', '.join(FILES)} from "
                    f"{mirrors[0]} on another machine and put them in {folder}, or give the "
                    "path of a folder that holds them"
                )
    return folder


def _retrieve(mirrors: tuple[str, ...], md5: str, path: Path) -> str | None:
    """Try each mirror, and say why if none serves. Only a checked file gets its final name."""
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    failure = None
    for mirror in mirrors:
        try:
            pooch.retrieve(
                mirror + path.name, f"md5:{md5}", path.name, path.parent, downloader=downloader
            )
            return None
        except requests.HTTPError as error:
            failure = str(error)
        except requests.RequestException:
            failure = "the server cannot be reached; is this machine offline?"
        except ValueError:
            failure = f"{path.name} arrived with the wrong checksum"
        except OSError as error:
            failure = f"the cache cannot be written to, so set MARK1_CACHE: {error}"
    return failure
