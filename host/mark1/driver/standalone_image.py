"""What a standalone board starts from, laid out as it lies in the flash."""

import hashlib
import struct
from dataclasses import dataclass

import numpy as np

from mark1.spec import NO_CLASS, Design, Settings
from mark1.spec.arrays import Pictures, Vector, Weights
from mark1.spec.flash import BLOCK_BYTES, ERASED, PAGE_BYTES, SECTOR_BYTES
from mark1.spec.order import epoch_key
from mark1.spec.standalone import (
    DONE,
    FIRST_FREE_PAGE,
    HEADER_PAGE,
    KEYS_PAGE,
    MARKS_PAGE,
    MOST_SLOTS,
    Header,
    seal,
    weight_bytes,
)
from mark1.spec.store import stride_bits

from .packing import pack_samples

NOTES = struct.Struct("<II")
"""After the header, for the host alone: the lengths of the notes and of the model file, which lie
one after the other from FIRST_FREE_PAGE."""
HEADER = struct.Struct(f"<{len(Header._fields)}H")


@dataclass(frozen=True, kw_only=True)
class Start:
    """All that a board's weights depend on, apart from its log.

    Attributes
    ----------
    design : Design
    weights : ndarray
        As a model's, with a column only for each R-unit that stands for a class.
    pictures, labels : ndarray
        The kept samples. A label of NO_CLASS is a blank record.
    settings : Settings
        Those of the rehearsal and of the answers.
    passes : int
        The most passes of rehearsal. Pass n has the order of epoch n, with seed 0.
    slots : int
        The samples that the log has room for.
    notes, model : bytes
        For the host: the names of the classes, and the model file.
    """

    design: Design
    weights: Weights
    pictures: Pictures
    labels: Vector
    settings: Settings
    passes: int = 20
    slots: int = MOST_SLOTS
    notes: bytes = b""
    model: bytes = b""


def _padded(data: bytes, unit: int) -> bytes:
    return data + bytes([ERASED]) * (-len(data) % unit)


def with_blanks(start: Start) -> tuple[Pictures, Vector]:
    """The kept records. Blank ones fill their last sector, so that the log can be erased alone."""
    blanks = -len(start.labels) % max(1, SECTOR_BYTES >> stride_bits(start.design))
    labels = np.pad(start.labels, (0, blanks), constant_values=NO_CLASS)
    return np.pad(start.pictures, [(0, blanks), (0, 0), (0, 0)]), labels


def _records(design: Design, pictures: Pictures, labels: Vector) -> bytes:
    packets = pack_samples(design, pictures, labels, learn=True)
    padding = (1 << stride_bits(design)) - packets.shape[1]
    records = np.pad(packets, [(0, 0), (0, padding)], constant_values=ERASED)
    records[labels == NO_CLASS] = ERASED
    return records.tobytes()


def image_of(start: Start, log: tuple[Pictures, Vector] | None = None) -> bytes:
    """The flash from `data_start` to the end of the log's last block. By default that is empty."""
    design, settings, stride = start.design, start.settings, 1 << stride_bits(start.design)
    described = _padded(start.notes + start.model, PAGE_BYTES)
    weights = start.weights.T.astype(f"<i{weight_bytes(design)}").tobytes()
    front = _padded(
        bytes([ERASED]) * FIRST_FREE_PAGE * PAGE_BYTES + described + weights, BLOCK_BYTES
    )
    kept = _records(design, *with_blanks(start))
    log_sectors = -(-start.slots * stride // SECTOR_BYTES)
    image = bytearray(
        _padded(front + kept + bytes([ERASED]) * log_sectors * SECTOR_BYTES, BLOCK_BYTES)
    )
    header = Header(
        known=start.weights.shape[1],
        weights_page=FIRST_FREE_PAGE + len(described) // PAGE_BYTES,
        records_block=len(front) // BLOCK_BYTES,
        kept=len(kept) // stride,
        log_page=len(front + kept) // PAGE_BYTES,
        log_sectors=log_sectors,
        slots=start.slots,
        passes=start.passes,
        rule=settings.rule.code,
        step=settings.step,
        shift=settings.shift,
        margin_low=settings.margin & 0xFFFF,
        margin_high=settings.margin >> 16,
        reject_low=settings.reject & 0xFFFF,
        reject_high=settings.reject >> 16,
    )

    def put(page: int, data: bytes) -> None:
        image[page * PAGE_BYTES : page * PAGE_BYTES + len(data)] = data

    put(HEADER_PAGE, HEADER.pack(*header) + NOTES.pack(len(start.notes), len(start.model)))
    put(KEYS_PAGE, np.array([epoch_key(0, n) for n in range(start.passes)]).astype("<u2").tobytes())
    put(0, seal(design) + hashlib.sha256(image[PAGE_BYTES:]).digest())
    if log:
        put(header.log_page, _records(design, *log))
        put(MARKS_PAGE, bytes([DONE]) * len(log[1]))
    return bytes(image)
