"""The bytes of a sample and of an answer. Numbers are little-endian.

A sample is a header byte, a 4-byte target if the design is for regression, and the picture:
S-values row by row, least significant bit first, with no padding but at the very end.
An answer is a header byte and the signed lead.

With the readout `each`, a vector of a bit for each R-unit follows a sample's header byte, and takes
the lead's place in an answer.
"""

from .design import Design

CLASS_BITS = 7
"""A header's low bits are the label, or the answered class."""
NO_CLASS_CODE = (1 << CLASS_BITS) - 1
"""Those bits for an unlabelled sample, and for "no answer"."""
FLAG = 1 << CLASS_BITS
"""A header's top bit: "learn from this" in a sample, "corrected" in an answer."""
TARGET_BYTES = 4


def vector_bytes(design: Design) -> int:
    return -(-design.r_units // 8) * design.is_vector


def header_bytes(design: Design) -> int:
    return 1 + TARGET_BYTES * design.regression + vector_bytes(design)


def sample_bytes(design: Design) -> int:
    return header_bytes(design) + design.picture_bytes


def lead_bits(design: Design) -> int:
    return design.score_bits + 1


def answer_bytes(design: Design) -> int:
    return 1 + (vector_bytes(design) or -(-lead_bits(design) // 8))
