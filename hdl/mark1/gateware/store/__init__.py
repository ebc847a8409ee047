"""The sample store: an adapter that feeds the core from the board's SPI flash or SDRAM."""

from .adapter import SampleStore
from .sdram import SDRAM
from .spi import FLASH

__all__ = ["FLASH", "SDRAM", "SampleStore"]
