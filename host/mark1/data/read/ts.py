"""The .ts format of the UCR and UEA archives: a line a signal, with colons between channels."""

from pathlib import Path

import numpy as np

from ..errors import MAX_TABLE_BYTES, DataError, check_size
from ..inputs import Signals
from .delimited import text_lines
from .logs import gap_notes, hold_gaps
from .raw import RawPart


def ts_parts(files: list[Path]) -> list[Path]:
    """The training file and the test file, if these are one of the archives' sets, unpacked."""
    parts = [
        [f for f in files if f.name.lower().endswith(end)] for end in ("_train.ts", "_test.ts")
    ]
    return [file for part in parts for file in part] if list(map(len, parts)) == [1, 1] else []


def read_ts(path: Path) -> RawPart:
    check_size(path, path.stat().st_size, MAX_TABLE_BYTES)
    signals, labels, tags = [], [], set()
    for number, line in enumerate(map(str.strip, text_lines(path)), 1):
        if not line or line[0] in "#%@":
            tags.add(" ".join(line.lower().split()[:2]))
            continue
        if tags & {"@timestamps true", "@targetlabel true"}:
            raise DataError(f"{path} has timestamps or real targets: save plain, classed series")
        channels = line.split(":")
        labels += [channels.pop().strip()] if "@classlabel true" in tags else []
        try:
            rows = [np.array(channel.replace("?", "nan").split(","), float) for channel in channels]
        except ValueError as error:
            raise DataError(f"{path}, line {number} is no series ({error}): correct it") from error
        signals.append(rows)
        if not rows or {*map(len, rows)} != {len(signals[0][0])} or len(rows) != len(signals[0]):
            raise DataError(
                f"{path}, line {number} differs from the first signal in its length or channels: "
                "use the archive's version of equal lengths, or pad them"
            )
    if not signals:
        raise DataError(f"{path} holds no series: add a line for each after @data")
    values = np.array(signals)
    return RawPart(
        Signals(hold_gaps(values)), np.array(labels, object) if labels else None, gap_notes(values)
    )
