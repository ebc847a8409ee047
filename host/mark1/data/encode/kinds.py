"""Encoders as plain data, for model files."""

from dataclasses import asdict
from typing import Any

from mark1.spec import DesignError

from ..errors import DataError
from .image import ImageEncoder
from .levels import LevelEncoder
from .signal import SignalEncoder, with_taps
from .sound import SoundEncoder
from .table import TableEncoder

Encoder = LevelEncoder | TableEncoder | ImageEncoder | SignalEncoder | SoundEncoder
_KINDS: dict[str, type[Encoder]] = {
    "levels": LevelEncoder,
    "table": TableEncoder,
    "image": ImageEncoder,
    "signal": SignalEncoder,
    "sound": SoundEncoder,
}


def encoder_to_table(encoder: Encoder) -> dict[str, Any]:
    """The encoder as data that JSON can hold."""
    kind = next(name for name, kind in _KINDS.items() if isinstance(encoder, kind))
    return {"kind": kind, **asdict(encoder)}


def encoder_from_table(table: Any) -> Encoder:
    import msgspec

    try:
        if table["kind"] == "image":
            table = table | {"planes": list(map(_with_names, table["planes"]))}
        if table["kind"] == "signal":
            table = table | {"tests": list(map(with_taps, table["tests"]))}
        return msgspec.convert(table, _KINDS[table["kind"]])
    except (KeyError, TypeError, msgspec.ValidationError, DesignError) as error:
        raise DataError(f"the input encoding is damaged ({error})") from error


def _with_names(plane: Any) -> Any:
    """Older model files list a plane's fields in order."""
    return plane if isinstance(plane, dict) else dict(zip(("cuts", "mix", "offset"), plane))  # noqa: B905
