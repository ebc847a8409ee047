"""The core for other people's designs: on a bus, as one Verilog file, with its encoder."""

from .axi_core import AxiCore, Bus
from .encoder_stage import EncoderStage
from .numbers import Number
from .weight_streams import WeightStreams

__all__ = ["AxiCore", "Bus", "EncoderStage", "Number", "WeightStreams"]
