"""A virtual board with the sample store, for TINY, so that it is compiled once."""

from mark1.driver import Board, Link
from mark1.sim import VirtualBoard, VirtualFlash, VirtualSdram
from mark1.spec import Geometry
from tests.designs import TINY


def board_with(flash=None, design=TINY):
    """The simulated device, and a learner on it."""
    device = VirtualBoard(design, flash=flash or VirtualFlash())
    return device, Board(Link(device), design)


def like_a_ulx3s(sdram=None, design=TINY, sample_bytes=1):
    """A simulated device with an SDRAM, that takes packed samples."""
    geometry = Geometry(sample_bytes=sample_bytes)
    return VirtualBoard(design, geometry, sdram=sdram or VirtualSdram(85), packed=True)
