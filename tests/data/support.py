"""What the data tests share."""

import gzip
import struct

import numpy as np
from PIL import Image, ImageDraw

from mark1.data import Dataset, as_inputs, derive
from mark1.model import GoldenModel, epoch_order


def dataset(samples, labels, kind=None):
    classes, indices = np.unique(labels, return_inverse=True)
    return Dataset(as_inputs(samples, kind), indices, tuple(map(str, classes)))


def accuracy(train, test, epochs=None, **options):
    """Of the derived design, trained on the golden model."""
    design, encoder, training = derive(train, **options)
    model, pictures = GoldenModel(design), encoder.encode(train.inputs)
    for epoch in range(epochs or training.epochs):
        model.configure(training.settings(epoch))
        order = epoch_order(len(train), 0, epoch)
        model.learn(pictures[order], train.labels[order])
    return (model.classify(encoder.encode(test.inputs)).classes == test.labels).mean()


def idx_bytes(array):
    code = {"uint8": 0x08, "int32": 0x0C, "float32": 0x0D}[array.dtype.name]
    header = struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape)
    return header + array.astype(array.dtype.newbyteorder(">")).tobytes()


def idx_set():
    """A small data set as the four gzipped files of MNIST, by name."""
    random = np.random.default_rng(0)
    files = {}
    for part, count in (("train", 12), ("t10k", 6)):
        images = random.integers(256, size=(count, 28, 28), dtype=np.uint8)
        labels = np.arange(count, dtype=np.uint8) % 3
        files[f"{part}-images-idx3-ubyte.gz"] = gzip.compress(idx_bytes(images))
        files[f"{part}-labels-idx1-ubyte.gz"] = gzip.compress(idx_bytes(labels))
    return files


def drawing(shape, size=(56, 56), box=(14, 14, 41, 41), ink="white", ground="black"):
    image = Image.new("RGB", size, ground)
    getattr(ImageDraw.Draw(image), shape)(box, outline=ink, width=3)
    return image


def scattered(random, shape, **colours):
    side = random.integers(18, 40)
    left, top = random.integers(1, 63 - side, 2)
    return np.asarray(drawing(shape, (64, 64), (left, top, left + side, top + side), **colours))
