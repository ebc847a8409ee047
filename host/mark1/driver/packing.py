"""Samples to bytes, and bytes to answers, many at a time."""

import numpy as np
from numpy.typing import NDArray

from mark1.spec import NO_CLASS, Answers, Design
from mark1.spec.packets import FLAG, NO_CLASS_CODE, TARGET_BYTES, answer_bytes, vector_bytes


def pack_samples(
    design: Design, pictures: NDArray[np.uint8], labels: NDArray[np.int64] | None, *, learn: bool
) -> NDArray[np.uint8]:
    """One row of bytes for each sample."""
    count = len(pictures)
    classes = np.full(count, NO_CLASS) if labels is None else labels.astype(np.int64)
    targets = np.zeros((count, vector_bytes(design)), np.uint8)
    if design.regression:
        targets = classes.astype("<i4").view(np.uint8).reshape(count, TARGET_BYTES)
    elif design.is_vector and labels is not None:
        targets = np.packbits(classes, axis=1, bitorder="little")
    if design.regression or classes.ndim > 1:
        classes = np.zeros(count, np.int64)
    parts = [(classes & NO_CLASS_CODE | FLAG * learn).astype(np.uint8)[:, None], targets]
    bits = pictures.astype(np.uint8, copy=False).reshape(count, design.retina[0] * design.retina[1])
    if design.s_bits > 1:
        bits = np.unpackbits(bits[..., None], axis=2, count=design.s_bits, bitorder="little")
        bits = bits.reshape(count, bits.shape[1] * design.s_bits)
    return np.hstack([*parts, np.packbits(bits, axis=1, bitorder="little")])


def unpack_answers(design: Design, data: bytes) -> Answers:
    rows = np.frombuffer(data, np.uint8).reshape(-1, answer_bytes(design))
    classes = (rows[:, 0] & NO_CLASS_CODE).astype(np.int64)
    if design.is_vector:
        bits = np.unpackbits(rows[:, 1:], axis=1, count=design.r_units, bitorder="little")
        return Answers(bits.astype(np.int64), classes, rows[:, 0] >= FLAG)
    classes[classes == NO_CLASS_CODE] = NO_CLASS
    # Put each lead at the top of 64 bits, and shift it down with its sign.
    padding = 8 - (rows.shape[1] - 1)
    padded = np.ascontiguousarray(np.pad(rows[:, 1:], [(0, 0), (padding, 0)]))
    return Answers(classes, padded.view("<i8")[:, 0] >> 8 * padding, rows[:, 0] >= FLAG)


def unpack_pictures(design: Design, rows: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The pictures whose bytes, without a header, are in `rows`."""
    count = design.retina[0] * design.retina[1] * design.s_bits
    bits = np.unpackbits(rows, axis=1, count=count, bitorder="little")
    bits = bits.reshape(len(rows), *design.retina, design.s_bits)
    return np.packbits(bits, axis=3, bitorder="little")[..., 0]
