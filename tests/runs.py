"""Small data on disk, and the command line run in this process."""

import contextlib
import io
import json
import struct
from typing import NamedTuple

import numpy as np

from mark1.cli.main import main
from mark1.spec import design_to_toml
from tests.designs import TINY


def stripes(count, seed=0, noise=0.25):
    """Pictures for TINY of three textures, so noisy that learning never ends."""
    rng = np.random.default_rng(seed)
    rows, columns = np.indices(TINY.retina)
    labels = rng.integers(3, size=count)
    clean = np.array([rows % 2, columns % 2, (rows + columns) % 2], np.uint8)[labels]
    return clean ^ (rng.random(clean.shape) < noise), labels


def write_idx(folder, pictures, labels):
    folder.mkdir()
    for name, array in (("images-idx3", pictures), ("labels-idx1", labels)):
        header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
        (folder / f"train-{name}-ubyte").write_bytes(header + array.astype(np.uint8).tobytes())
    return folder


def furnish(folder, count=300):
    """Put `stripes/` and `tiny.toml` in a folder."""
    write_idx(folder / "stripes", *stripes(count))
    (folder / "tiny.toml").write_text(design_to_toml(TINY))


TRAIN = "train stripes --design tiny.toml --on model"


class Result(NamedTuple):
    status: int
    out: str
    err: str


def mark1(line):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        with contextlib.redirect_stderr(io.StringIO()) as err:
            status = main(line.split())
    return Result(status, out.getvalue(), err.getvalue())


def result_of(line):
    status, out, err = mark1(f"{line} --json")
    assert status == 0, err
    return json.loads(out)


def comparable(result, keys):
    """Those keys of a result, less the cycles in its history, which depend on the back end."""
    history = [{**epoch, "cycles_per_sample": None} for epoch in result["history"]]
    return {key: history if key == "history" else result[key] for key in keys}


def refusal(line):
    status, out, err = mark1(line)
    assert (status, out) == (1, "")
    return err[err.index("error: ") :]
