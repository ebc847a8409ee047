"""Reading design files of format 1, in which the design's name chose its encoder."""

from typing import Any

_BY_NAME: dict[str, dict[str, Any]] = {
    "table": {"kind": "table"},
    "signal": {"kind": "signal"},
    "photo": {"kind": "photo"},
    "adaline": {"kind": "numbers", "scale": True},
}


def upgraded(table: dict[str, Any]) -> dict[str, Any]:
    """The same design as a table of format 2, without its `format`.

    mark1 always wrote the `format` and the `name`. A file without a `format` was written by hand,
    so its name means nothing.
    """
    section = _input_named(str(table.get("name")), table.get("s_bits")) if "format" in table else {}
    table = {key: value for key, value in table.items() if key != "format"}
    if isinstance(training := table.get("training"), dict) and "pixel_threshold" in training:
        table["training"] = training = dict(training)
        section["pixel_threshold"] = training.pop("pixel_threshold")
    given = table.get("input", {})
    return table | {"input": section | given if isinstance(given, dict) else given}


def _input_named(name: str, s_bits: object) -> dict[str, Any]:
    if name.startswith("digits") and s_bits in range(5, 9):
        return {"figures": "digits"}
    if s_bits in range(2, 9):
        if name.startswith("shaded"):
            return {"figures": "silhouettes"}
    elif name.startswith("fashion"):
        return {"figures": "silhouettes"}
    elif "-learned" in name:
        return {"figures": "strokes"}
    return dict(_BY_NAME.get(name, {}))
