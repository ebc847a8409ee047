"""Designs as TOML files, and as the plain tables that model files embed."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, get_args

import tomli_w

from .activation import Curve
from .design import Design, Readout
from .design_format_1 import upgraded
from .errors import DesignError
from .feedback import Feedback
from .input import Figures, InputKind
from .settings import Rule

DESIGN_FORMAT = 2
MAX_FILE_BYTES = 64 << 20

_CHOICES = {
    "curve": Curve,
    "readout": Readout,
    "feedback": Feedback,
    "rule": Rule,
    "rules": Rule,
    "kind": InputKind,
    "figures": Figures,
}


def design_to_table(design: Design) -> dict[str, Any]:
    """The design as plain data, with its taps spelled out."""
    import msgspec

    table = {"format": DESIGN_FORMAT} | msgspec.to_builtins(design)
    table["counts"] = table["counts"] or None
    table |= {"noisy": design.noisy or None, "unlinked": design.unlinked or None}
    table["training"].pop("epochs_run", None)
    table["input"]["planes"] = table["input"].get("planes") or None
    return _without_nones(table)


def _without_nones(table: dict[str, Any]) -> dict[str, Any]:
    """TOML has no null."""
    return {
        key: _without_nones(value) if isinstance(value, dict) else value
        for key, value in table.items()
        if value is not None
    }


def design_from_table(table: object) -> Design:
    """The design that a table of any released format describes."""
    import msgspec

    if not isinstance(table, dict):
        raise DesignError(f"a design must be a table of fields, not {type(table).__name__}")
    if (version := table.get("format", 1)) not in (1, DESIGN_FORMAT):
        raise DesignError(
            f"format is {version!r}, and this mark1 reads design formats up to {DESIGN_FORMAT}: "
            "upgrade mark1"
        )
    values = upgraded(table) if version == 1 else {k: v for k, v in table.items() if k != "format"}
    if isinstance(values.get("stencils"), int):
        raise DesignError("stencils lists [[stencils]] tables; their number goes under [wiring]")
    if isinstance(values.get("counts"), int):
        values["counts"] = [values["counts"]]
    for complaint in _unknown_fields(values, Design, ""):
        raise DesignError(complaint)
    try:
        return msgspec.convert(values, Design)
    except msgspec.ValidationError as error:
        raise DesignError(_field_first(error)) from None


def _unknown_fields(table: object, kind: Any, prefix: str) -> Iterator[str]:
    """msgspec skips keys that a dataclass lacks, and a mistyped field must not pass unnoticed."""
    if isinstance(table, list):
        for index, item in enumerate(table):
            yield from _unknown_fields(item, kind, f"{prefix[:-1]}[{index}].")
    elif isinstance(table, dict):
        for section in filter(is_dataclass, (kind, *get_args(kind))):
            known = {
                field.name: field.type for field in fields(section) if field.name != "epochs_run"
            }
            for key, value in table.items():
                if key not in known:
                    yield f"{prefix}{key} is not a field; the fields here are {', '.join(known)}"
                elif key not in ("taps", "counts"):
                    yield from _unknown_fields(value, known[key], f"{prefix}{key}.")


def _field_first(error: Exception) -> str:
    """msgspec's message, led by the field's whole name as the design's own checks are."""
    complaint, _, place = str(error).removesuffix("`").partition(" - at `$.")
    if missing := re.fullmatch(r"Object missing required field `(\w+)`?", complaint):
        return f"{place}.{missing[1]} is missing: add it".lstrip(".")
    if isinstance(error.__cause__, DesignError):
        return f"{place}.{error.__cause__}".lstrip(".")
    choices = _CHOICES.get(re.sub(r".*\.|\[\d+]", "", place))
    return f"{place}: {complaint}" + (f"; choose from {', '.join(choices)}" if choices else "")


def design_to_toml(design: Design) -> str:
    """The text of a design file for `design`."""
    table = design_to_table(design)
    stencils, counts = table.pop("stencils"), table.pop("counts", ())
    # One line of taps, or of counts, a stencil; the library would give every number its own.
    text, across = tomli_w.dumps(table), design.cell_count
    if counts:
        lines = (", ".join(map(str, counts[at:][:across])) for at in range(0, len(counts), across))
        listed = "".join(f"    {line},\n" for line in lines)
        text = text.replace("\n\n[", f"\ncounts = [\n{listed}]\n\n[", 1)
    return text + "".join(
        f"\n[[stencils]]\nthreshold = {stencil['threshold']}\n"
        f"taps = {[list(tap) for tap in stencil['taps']]}\n"
        for stencil in stencils
    )


def read_design(path: Path) -> Design:
    """The design in the TOML file at `path`. One without a `name` is named after the file."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise DesignError(f"it is over {MAX_FILE_BYTES >> 20} MiB, which no design is")
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        design = design_from_table(table)
        return design if "name" in table else replace(design, name=path.stem)
    except OSError as error:
        raise DesignError(f"cannot read {path} ({error.strerror}): check the path") from error
    except UnicodeDecodeError as error:
        raise DesignError(f"{path} is not UTF-8 text, as TOML must be: save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise DesignError(f"{path} is not valid TOML: {error}") from error
    except DesignError as error:
        raise DesignError(f"{path}: {error}") from None
