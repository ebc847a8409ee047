"""A fitted encoder and its labels as C, and a sheet that describes its inputs."""

from collections.abc import Sequence

from mark1.data import ImageEncoder, LevelEncoder, SignalEncoder, SoundEncoder, TableEncoder
from mark1.data.encode.framing import CROP_BORDER
from mark1.gateware.export.files import render
from mark1.spec import Design, hearing

from .c_forms import CForm
from .c_memory import Memory
from .raw import RawFormat

_KINDS = {
    ImageEncoder: "image",
    LevelEncoder: "levels",
    SignalEncoder: "signal",
    SoundEncoder: "sound",
    TableEncoder: "table",
}


def encoder_files(
    design: Design,
    c_inputs: Sequence[RawFormat],
    labels: Sequence[str],
    name: str,
    *,
    in_gateware: RawFormat | None = None,
) -> dict[str, str]:
    """`NAME_encode` takes the first of `c_inputs`, and `NAME_encode_TYPE` each of the others."""
    raw = in_gateware or c_inputs[0]
    facts = {
        "design": design,
        "encoder": raw.encoder,
        "kind": _KINDS[type(raw.encoder)],
        "raw": raw,
        "labels": labels,
        "forms": [CForm(one, f"_{one.number}" if at else "") for at, one in enumerate(c_inputs)],
        "memory": Memory(),
        "in_gateware": in_gateware is not None,
        "crop_border": CROP_BORDER,
        "hearing": hearing,
    }
    # The C comes first, since the sheet gives the memory that it declared.
    return {
        f"{name}_encoder.{suffix}": render(str(__package__), f"encoder.{suffix}", name, **facts)
        for suffix in ("c", "h", "md")
    }
