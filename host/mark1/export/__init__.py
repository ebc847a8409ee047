"""`mark1 export`: a core, its encoder and their test vectors, as a folder of files."""

from .folder import Export, export
from .raw import RawFormat
from .stages import encoder_stage

__all__ = ["Export", "RawFormat", "encoder_stage", "export"]
