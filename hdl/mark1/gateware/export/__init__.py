"""The core for other people's designs: on AXI, as one Verilog file, with its encoder."""

from .axi_core import AxiCore
from .encoder_stage import EncoderStage
from .numbers import Number
from .weight_streams import WeightStreams

__all__ = ["AxiCore", "EncoderStage", "Number", "WeightStreams"]
