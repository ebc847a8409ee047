"""Going on learning from a saved model, and "no answer", through the command line's defaults."""

import contextlib
import io
import tempfile
import warnings
from pathlib import Path

import numpy as np
from scipy.ndimage import rotate

from mark1 import data
from mark1.cli.main import main
from mark1.data.inputs import Array
from mark1.learn import PerceptronClassifier

from .common import mnist_source, table
from .runs import fashion_source


class Workplace:
    """Models and data in a temporary folder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._count = folder, 0

    def train(
        self, images: Array, labels: Array, test: tuple[Array, Array], *options: object
    ) -> Path:
        self._count += 1
        source, model = (self._folder / f"{self._count}.{suffix}" for suffix in ("npz", "mark1"))
        parts = {"x_test": test[0], "y_test": test[1]} if test else {}
        np.savez(source, x_train=images, y_train=labels, **parts)
        line = ["train", source, "--on", "model", "--out", model, *options]
        with (
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()) as log,
        ):
            if main(list(map(str, line))):
                raise RuntimeError(log.getvalue())
        source.unlink()
        return model


def right(model: Path, images: Array, labels: Array) -> Array:
    return PerceptronClassifier.load(model, on="model").predict(images) == labels


def turned(images: Array) -> Array:
    return rotate(images, 45, (1, 2), reshape=False, order=1)


def measure() -> str:
    warnings.simplefilter("ignore", UserWarning)  # on images that are blank or get cropped
    mnist = data.load(mnist_source())
    X, y, X_test, y_test = (
        mnist.inputs.pixels,
        mnist.labels,
        mnist.test.inputs.pixels,
        mnist.test.labels,
    )

    def first(digit: int, count: int) -> Array:
        return np.flatnonzero(y == digit)[:count]

    with tempfile.TemporaryDirectory() as folder:
        train = Workplace(Path(folder)).train

        def base(digits: list[int], *options: object) -> Path:
            own, test = np.isin(y, digits), np.isin(y_test, digits)
            return train(X[own], y[own], (X_test[test], y_test[test]), *options)

        def adapted(model: Path, images: Array, labels: Array) -> Path:
            return train(images, labels, (), "--from", model)

        scores = []
        for digit in range(10):
            nine, rows, old = (
                base([n for n in range(10) if n != digit]),
                first(digit, 50),
                y_test != digit,
            )
            before, after = (
                right(m, X_test, y_test) for m in (nine, adapted(nine, X[rows], y[rows]))
            )
            scores.append([after[~old].mean(), before[old].mean(), after[old].mean()])
        new, old_before, old_after = np.mean(scores, 0)

        model = base(list(range(5)))
        for digit in range(5, 10):
            model = adapted(model, X[first(digit, 100)], y[first(digit, 100)])
        all_ten = right(model, X_test, y_test).mean()

        whole, rows = base(list(range(10))), np.concatenate([first(n, 20) for n in range(10)])
        pair = whole, adapted(whole, turned(X[rows]), y[rows])
        slanted, upright = (
            [right(m, x, y_test).mean() for m in pair] for x in (turned(X_test), X_test)
        )

        choosy = PerceptronClassifier.load(base(list(range(10)), "--reject", 0.05), on="model")
        garments = data.load(fashion_source()).test.inputs.pixels
        digits, others, blanks = (choosy.answer(x) for x in (X_test, garments, 0 * X_test[:9]))

    lessons = [
        [
            "A digit that was left out, from 50 samples; mean of the ten",
            f"{new:.2%}",
            f"{old_before:.2%} to {old_after:.2%}",
        ],
        ["Digits 5 to 9 one after another, from 100 samples each", f"{all_ten:.2%} on all ten", ""],
        [
            "Digits turned by 45 degrees, from 20 samples of each",
            "{:.2%} to {:.2%}".format(*slanted),
            "{:.2%} to {:.2%}".format(*upright),
        ],
    ]
    return f"""\
## Adapting

`mark1 train --from` with no other option, on the golden model, from an `mnist` model that was
trained with the defaults. The new samples are the first of their class in the training set, and
accuracy is on the test set. The defaults were chosen on the last 10,000 training images.

{table(["What is learned", "The new data", "The old data"], lessons)}

With `--reject 0.05`, such a model gives no answer to {digits.mask.mean():.1%} of the test digits,
and is right on {(digits == y_test).mean():.2%} of the rest.
It gives none to {others.mask.mean():.1%} of Fashion-MNIST's test images,
and to {blanks.mask.mean():.0%} of blank ones.
"""
