"""From labels as users write them to classes."""

import unicodedata
from collections import Counter

import numpy as np

from mark1.spec.design import MAX_R_UNITS

from .dataset import Dataset, check_counts, class_value
from .errors import DataError, listed
from .inputs import Array, Inputs, number_text, numbered


def label_vector(labels: Array, count: int) -> Array:
    """One label for each of `count` samples, from a vector, a column or a one-hot array."""
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    elif is_one_hot(labels):
        labels = labels.argmax(1)
    if labels.ndim != 1:
        raise DataError(f"the labels have the shape {labels.shape}: give one for each sample")
    if labels.dtype.kind == "f" and np.isnan(labels).any():
        raise DataError("some labels are NaN: label those samples, or remove them")
    check_counts(count, len(labels))
    return labels


def labelled(inputs: Inputs, labels: Array) -> Dataset:
    """Pair inputs with their labels, which are numbers or text."""
    values, index = numbered(label_vector(labels, len(inputs)))
    names = [_label_text(value) for value in values]
    # 1 and 1.0 are one class, but 3.1 and 3.10 may be versions or sections.
    keys = [
        (v, "" if v % 1 == 0 else n) for n, v in zip(names, map(class_value, names), strict=True)
    ]
    spelling = dict(sorted(zip(keys, names, strict=True), key=lambda item: -len(item[1])))
    numbers = {key: number for number, key in enumerate(sorted(spelling))}
    mapping = np.array([numbers[key] for key in keys], np.int64)
    merged = [name for key, name in zip(keys, names, strict=True) if name != spelling[key]]
    note = f"Read the labels {listed(merged)} as the same numbers, spelled plainly."
    classes = tuple(spelling[key] for key in numbers)
    return Dataset(inputs, mapping[index], classes, notes=(note,) if merged else ())


def is_one_hot(labels: Array) -> bool:
    return bool(labels.ndim == 2 and np.isin(labels, (0, 1)).all() and (labels.sum(1) == 1).all())


def _label_text(value: object) -> str:
    if isinstance(value, float):
        return number_text(value)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def spelling_notes(classes: tuple[str, ...]) -> tuple[str, ...]:
    """Point out classes that differ only in case, width, a full stop, or zeros after the point."""
    words = (unicodedata.normalize("NFKC", name).casefold().rstrip(".") for name in classes)
    keys = [word if class_value(word) == np.inf else class_value(word) for word in words]
    counts = Counter(keys)
    # Single letters differ in case on purpose.
    alike = [name for name, key in zip(classes, keys, strict=True) if name[1:] and counts[key] > 1]
    note = f"{listed(alike)} are separate classes: spell them alike if they are one."
    return (note,) if alike else ()


def check_classes(dataset: Dataset, *, named: bool) -> None:
    """Refuse labels that no classifier should be trained on. The user may have `named` them."""
    classes, schema = dataset.classes, dataset.inputs.schema
    column = schema and schema.label
    what = f"the label column {column!r}" if column else "the label"
    other = ", or name the right column with --label" if column else ""
    count, numbers = len(classes), [class_value(name.replace(",", ".")[:15]) for name in classes]
    if count < 2:
        raise DataError(
            f"{what} has only one class, {listed(classes)}: add samples of another{other}"
        )
    scattered = count > MAX_R_UNITS or count > max(10, len(dataset) / 2)
    numeric = bool(np.isfinite(numbers).all())
    fractions = numeric and any(number % 1 for number in numbers)
    rarely_repeated = numeric and max(10, len(dataset) / 2) < count < len(dataset)
    # A last column of a few fractions is more often a coarse reading than a label.
    doubted = bool(column) and not named
    few = 20 if not doubted else 5 if np.bincount(dataset.labels).min() < 3 else 10
    if doubted and fractions and few < count <= 20 and not scattered:
        raise DataError(
            f"the last column, {column!r}, looks like readings ({listed(classes, 3)}), not like a "
            "label: name the label's column with --label, even if it is this one. If each file "
            "is one class, give their folder"
        )
    if rarely_repeated or (fractions and (scattered or count > 20)):
        raise DataError(
            f"{what} is continuous ({count} values such as {listed(classes, 3)}), and a "
            f"classifier needs classes: group the values into ranges{other}"
        )
    if scattered and count == len(dataset):
        raise DataError(
            f"{what} differs in every sample ({listed(classes, 3)}), like an identifier: "
            f"give each sample a class{other}"
        )
    if doubted and scattered and count <= MAX_R_UNITS:
        raise DataError(
            f"the last column, {column!r}, differs in most rows ({listed(classes, 3)}), unlike a "
            "label: name the label's column with --label, even if it is this one"
        )
    if count > MAX_R_UNITS:
        raise DataError(
            f"{what} has too many classes, {count} ({listed(classes, 3)}), and the limit is "
            f"{MAX_R_UNITS}: merge some, or if they are continuous group them into ranges{other}"
        )
