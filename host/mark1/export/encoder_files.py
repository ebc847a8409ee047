"""A fitted encoder and its labels as C, and a sheet that describes its inputs."""

import math
from collections.abc import Sequence

from mark1.data import ImageEncoder, LevelEncoder, SignalEncoder, TableEncoder
from mark1.data.encode.framing import CROP_BORDER
from mark1.gateware.export.files import render
from mark1.spec import Design

from .raw import RawFormat

_KINDS = {
    ImageEncoder: "image",
    LevelEncoder: "levels",
    SignalEncoder: "signal",
    TableEncoder: "table",
}


def encoder_files(
    design: Design,
    raw: RawFormat,
    labels: Sequence[str],
    name: str,
    *,
    in_gateware: bool,
    c_takes_bytes: bool,
) -> dict[str, str]:
    facts = {
        "design": design,
        "encoder": raw.encoder,
        "kind": _KINDS[type(raw.encoder)],
        "raw": raw,
        "labels": labels,
        "input_type": "uint8_t" if c_takes_bytes else "double",
        "in_gateware": in_gateware,
        "crop_border": CROP_BORDER,
        "infinity": math.inf,
    }
    return {
        f"{name}_encoder.{suffix}": render(str(__package__), f"encoder.{suffix}", name, **facts)
        for suffix in ("c", "h", "md")
    }
