"""A model's weights as a device powers up with them."""

from mark1.spec import Design
from mark1.spec.arrays import Weights
from mark1.spec.preset import UNCHANGED, Preset
from mark1.spec.protocol import Kind

from .board import weight_requests
from .frames import DELIMITER
from .request_frames import RequestFrames
from .requests import Request, register_write


def preset(design: Design, weights: Weights) -> Preset:
    """The recording opens a connection to a device that has just been reset, and fills it.

    A damaged frame stops all later ones, so the last is carried out only if every weight came.
    """
    opening = RequestFrames([Request(Kind.OPEN, b"")], 1).frames([0])
    requests = [*weight_requests(design, weights), register_write(UNCHANGED, 1)]
    return Preset(
        weights, DELIMITER + opening + RequestFrames(requests, 0).frames(range(len(requests)))
    )
