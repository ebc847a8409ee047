"""LIBSVM's sparse text format: a label, then index:value for each number that is not 0."""

import re
from pathlib import Path

import numpy as np

from ..errors import DataError, check_size
from ..schema import Schema
from .cells import Cells
from .raw import RawPart, RawTable

_LINE = re.compile(rb"[-+.\deE]+( +qid:\d+)?( +\d+:[-+.\deE]+)* *(#.*)?")
_SAMPLE_BYTES = 1 << 20


def is_libsvm(path: Path) -> bool:
    """Whether its first lines all have that form."""
    with path.open("rb") as file:
        lines = [line.strip().replace(b"\t", b" ") for line in file.readlines(_SAMPLE_BYTES)[:50]]
    lines = [line for line in lines if line and not line.startswith(b"#")]
    return any(b":" in line for line in lines) and all(map(_LINE.fullmatch, lines))


def read_libsvm(path: Path, schema: Schema | None) -> RawPart:
    """Index k is `column k`. With a schema, the columns are those that training had."""
    from sklearn.datasets import load_svmlight_file

    try:
        with path.open("rb") as file:
            matrix, _ = load_svmlight_file(file, zero_based=True)
            file.seek(0)
            heads = (line.partition(b"#")[0].split()[:1] for line in file)
            labels = np.array([head[0].decode() for head in heads if head], object)
    except (ValueError, OverflowError) as error:
        raise DataError(
            f"{path} is not in LIBSVM's format throughout ({error}): correct it"
        ) from error
    first = int(not (matrix.indices == 0).any())
    end, notes = matrix.shape[1], tuple[str, ...]()
    if schema is not None:
        first = int(schema.names[0] != "column 0")
        end = first + len(schema.names)
        if new := np.count_nonzero((matrix.indices < first) | (matrix.indices >= end)):
            notes = (f"Left out {new:,} value(s) whose index the training data did not have.",)
    check_size(f"{path}, with its zeros,", 8 * len(labels) * end)
    matrix.resize((len(labels), end))
    columns = np.ascontiguousarray(matrix.toarray().T)
    cells = [
        Cells(f"column {k}", columns[k], lambda row: f"{path}, row {row + 1}")
        for k in range(first, end)
    ]
    return RawPart(RawTable(str(path), cells, named=False), labels, notes)
