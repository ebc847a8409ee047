"""Reading the header of a model file of format 1, which kept less of how its data was read."""

import math
from typing import Any

_Table = dict[str, Any]


def upgraded(header: _Table) -> _Table:
    """The header as format 2 has it. Its design has a format of its own."""
    encoder = dict(header["encoder"])
    if schema := encoder.get("schema"):
        tests = encoder["tests"] if encoder["kind"] == "table" else []
        texts, unused = set(schema["texts"]), set(schema["unused"])
        columns = [
            {
                "name": name,
                "holds": "categories" if name in texts else "numbers",
                "role": "unused" if name in unused else "input",
                "categories": sorted({t[1] for t in tests if t[0] == at and t[1]})
                if name in texts
                else [],
            }
            for at, name in enumerate(schema["names"])
        ]
        encoder["schema"] = schema | {"columns": columns}
    origin = {**header["origin"], "whole": _was_whole(encoder), "span": [0, 0]}
    return header | {"encoder": encoder, "origin": origin}


def _was_whole(encoder: _Table) -> bool:
    """Whether the training data was whole numbers, by the marks that it left on the encoder."""
    if encoder["kind"] == "signal":
        return not any(encoder["exponents"])
    if encoder["kind"] == "image":
        return bool(encoder["black"] % 1 == encoder["white"] % 1 == 0 and encoder["white"] > 1)
    if encoder["kind"] == "levels":
        spans = (step * ((1 << encoder["s_bits"]) - 1) for step in encoder["steps"])
        return all(math.isclose(x, round(x), abs_tol=1e-9) for x in (*encoder["lows"], *spans))
    # All but a few cuts lie halfway between two values of their column.
    halves: dict[int, list[bool]] = {}
    for column, cut, *_ in encoder["tests"]:
        if isinstance(cut, float):
            halves.setdefault(column, []).append(cut % 0.5 == 0)
    return all(len(own) < 4 or 2 * sum(own) > len(own) for own in halves.values())
