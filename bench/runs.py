"""Whole training runs of stock designs. They are deterministic and long, so they are cached."""

import hashlib
import json
from collections.abc import Callable
from contextlib import closing
from dataclasses import astuple
from functools import cache
from pathlib import Path
from typing import Any

from mark1 import data, model
from mark1.backends import Learner, classify
from mark1.learn import Samples, train, weights_sha256
from mark1.spec import Design, Geometry, cached_folder, design_to_toml, source_hash

from .common import mnist_source
from .fed_core import FedCore

DEBIAN_FASHION = Path("/usr/share/datasets/fashion-mnist")
WIRING_SEEDS = (0, 1, 2)


def fashion_source() -> Path | str:
    return DEBIAN_FASHION if DEBIAN_FASHION.is_dir() else "fashion-mnist"


@cache
def _dataset(fashion: bool) -> data.Dataset:
    return data.load(fashion_source() if fashion else mnist_source())


def encoded_parts(design: Design) -> list[Samples]:
    dataset = _dataset(design.name in ("fashion", "fashion-large"))
    _, encoder, _ = data.derive(dataset, design)
    return [Samples(encoder.encode(part.inputs), part.labels) for part in (dataset, dataset.test)]


def cached_run(identity: list[object], work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    key = hashlib.sha256(repr(identity).encode()).hexdigest()[:24]
    folder = cached_folder(
        f"bench/{key}", lambda into: (into / "run.json").write_text(json.dumps(work()))
    )
    return json.loads((folder / "run.json").read_text())


def _run(learner: Learner) -> dict[str, Any]:
    training, test = encoded_parts(learner.design)
    progress = train(learner, training, learner.design.training)
    before = learner.counters().busy_cycles
    answers = classify(learner, test.pictures)
    after = learner.counters().busy_cycles
    return {
        "accuracy": float((answers.classes == test.labels).mean()),
        "weights": weights_sha256(progress.weights),
        "epochs": len(progress.epochs),
        "training_cycles": progress.cycles_per_sample,
        "classifying_cycles": after and (after - before) / len(test),
    }


def golden_run(design: Design) -> dict[str, Any]:
    sources = [path.read_bytes() for path in sorted(Path(model.__file__).parent.glob("*.py"))]
    return cached_run([design_to_toml(design), sources], lambda: _run(model.GoldenModel(design)))


def accuracies(design: Design) -> list[float]:
    return [golden_run(design.rewired(seed))["accuracy"] for seed in WIRING_SEEDS]


def rtl_run(design: Design, geometry: Geometry) -> dict[str, Any]:
    """`golden_run` again, on a core fed at full speed. It must end with the same weights."""

    def work() -> dict[str, Any]:
        with closing(FedCore(design, geometry)) as core:
            return _run(core)

    result = cached_run([design_to_toml(design), astuple(geometry), source_hash()], work)
    if result["weights"] != golden_run(design)["weights"]:
        raise AssertionError(f"the RTL of {design.name} and the golden model learned other weights")
    return result
