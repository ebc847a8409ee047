"""From users' files and arrays to retina pictures, and to a design that suits them."""

from .dataset import Dataset
from .derivation.choice import derive
from .encode.image import Framing, ImageEncoder
from .encode.kinds import Encoder, encoder_from_table, encoder_to_table
from .encode.levels import LevelEncoder
from .encode.signal import SignalEncoder
from .encode.sound import SoundEncoder
from .encode.table import TableEncoder
from .errors import DataError
from .inputs import Images, Inputs, Signals, Sounds, Table, describe
from .parts import limit, split
from .read.arrays import as_inputs
from .read.downloads import DOWNLOADS, download
from .read.loading import load, load_inputs, load_like, load_more
from .schema import Schema

__all__ = [
    "DOWNLOADS",
    "DataError",
    "Dataset",
    "Encoder",
    "Framing",
    "ImageEncoder",
    "Images",
    "Inputs",
    "LevelEncoder",
    "Schema",
    "SignalEncoder",
    "Signals",
    "SoundEncoder",
    "Sounds",
    "Table",
    "TableEncoder",
    "as_inputs",
    "derive",
    "describe",
    "download",
    "encoder_from_table",
    "encoder_to_table",
    "limit",
    "load",
    "load_inputs",
    "load_like",
    "load_more",
    "split",
]
