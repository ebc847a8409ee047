"""Tables with mark1's defaults, against a default random forest and scikit-learn's Perceptron."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Perceptron
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mark1.data import load
from mark1.data.inputs import Array
from mark1.learn import PerceptronClassifier

from .common import table

FOLDS = 5
NOISE_COLUMNS = 40


def tables() -> Iterator[tuple[str, Array, Array]]:
    yield "iris", *datasets.load_iris(return_X_y=True)
    yield "wine", *datasets.load_wine(return_X_y=True)
    yield "digits, as 64 columns", *datasets.load_digits(return_X_y=True)
    rows, labels = datasets.load_breast_cancer(return_X_y=True)
    yield "breast cancer", rows, labels
    noise = np.random.default_rng(0).normal(size=(len(rows), NOISE_COLUMNS))
    yield f"breast cancer, with {NOISE_COLUMNS} columns of noise", np.hstack([rows, noise]), labels
    yield "two moons", *datasets.make_moons(1000, noise=0.25, random_state=0)
    clusters = datasets.make_classification(
        2000, 30, n_informative=6, n_classes=5, n_clusters_per_class=3, flip_y=0.1, random_state=0
    )
    yield "clusters, with 22 columns of noise and a tenth of the labels random", *clusters
    if folder := os.environ.get("MARK1_DATA"):
        for path in sorted(Path(folder, "tables").glob("*.csv")):
            data = load(path)
            yield path.stem, np.stack(list(data.inputs.arrays()), 1), data.labels


def measure() -> str:
    learners = [
        PerceptronClassifier(on="model", random_state=0),
        RandomForestClassifier(random_state=0),
        make_pipeline(StandardScaler(), Perceptron()),
    ]
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    lines, gaps = [], []
    for name, rows, labels in tables():
        scores = [100 * cross_val_score(each, rows, labels, cv=folds).mean() for each in learners]
        gaps.append(scores[0] - scores[1])
        sizes = [f"{len(rows):,}", rows.shape[1], len(set(labels))]
        lines.append([name, *sizes, *(f"{score:.1f}%" for score in scores)])
    header = ["Table", "Rows", "Columns", "Classes", "mark1", "Random forest", "Perceptron"]
    return f"""\
## Tables

Accuracy over {FOLDS} stratified folds, each learner with its defaults. mark1 runs on the golden
model, whose weights equal the RTL's. scikit-learn's `Perceptron` gets standardised columns. The
tables are scikit-learn's, and the CSV files of numbers in `$MARK1_DATA/tables` if that is set:
pendigits (Alpaydin and Alimoglu) and segment (Vision Group, University of Massachusetts), from the
UCI repository.

{table(header, lines)}

Against the forest, mark1 is {np.mean(gaps):+.1f} points on average and {min(gaps):+.1f} at worst.
mark1's tests of the columns come from [trees that the host fits](designs.md#tables) to each
training fold; only the weights are learned on the chip.
The method was tuned on other public tables, on wine and breast cancer, and on other draws of such
clusters.
"""
