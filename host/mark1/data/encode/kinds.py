"""Encoders as plain data, for model files."""

from dataclasses import asdict
from typing import Any

from ..errors import DataError
from .image import ImageEncoder
from .levels import LevelEncoder
from .signal import SignalEncoder
from .table import TableEncoder

Encoder = LevelEncoder | TableEncoder | ImageEncoder | SignalEncoder
_KINDS: dict[str, type[Encoder]] = {
    "levels": LevelEncoder,
    "table": TableEncoder,
    "image": ImageEncoder,
    "signal": SignalEncoder,
}


def encoder_to_table(encoder: Encoder) -> dict[str, Any]:
    """The encoder as data that JSON can hold."""
    kind = next(name for name, kind in _KINDS.items() if isinstance(encoder, kind))
    return {"kind": kind, **asdict(encoder)}


def encoder_from_table(table: Any) -> Encoder:
    import msgspec

    try:
        return msgspec.convert(table, _KINDS[table["kind"]])
    except (KeyError, TypeError, msgspec.ValidationError) as error:
        raise DataError(f"the input encoding is damaged ({error})") from error
