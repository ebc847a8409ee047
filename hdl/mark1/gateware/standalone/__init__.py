"""A board that works with no host: a sensor, buttons and LEDs, and a log in the flash.

A small sequencer does the host's job through the core's and the sample store's own ports.
"""

from .device import Standalone
from .microphone import Microphone

__all__ = ["Microphone", "Standalone"]
