"""Putting a start into a standalone board's flash, and reading it back with its log."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from mark1.spec import NO_CLASS, Design, Rule, Settings
from mark1.spec.arrays import Pictures, Vector
from mark1.spec.flash import BLOCK_BYTES, ERASED, PAGE_BYTES, data_start
from mark1.spec.packets import FLAG, NO_CLASS_CODE, sample_bytes
from mark1.spec.standalone import (
    FIRST_FREE_PAGE,
    HEADER_PAGE,
    MAGIC,
    MARKS_PAGE,
    Header,
    weight_bytes,
)
from mark1.spec.store import stride_bits

from .errors import StoreError
from .flash import BLANK_BLOCK, Flash
from .lean_link import LeanLink
from .packing import unpack_pictures
from .standalone_image import HEADER, NOTES, Start, image_of
from .store_backup import restore_advice, save_backup


class StandaloneFlash:
    """Holds the board from now on, until its link is released."""

    def __init__(self, link: LeanLink) -> None:
        link.holding = True
        self._link, self._flash = link, Flash(link)
        self._base = data_start(self._flash.part.size)

    def _read(self, page: int, count: int) -> bytes:
        return self._flash.read(self._base + page * PAGE_BYTES, count)

    def refuse_to_forget(self, start: Start) -> None:
        """Raise if installing `start` would erase samples that the board was taught."""
        is_taught = self._read(0, len(MAGIC)) == MAGIC and self._read(MARKS_PAGE, 1)[0] != ERASED
        if is_taught and not self._holds(image_of(start)):
            # The log can be read only while its own design runs.
            first = "" if self._has_own_seal() else "flash its earlier --design again, and "
            raise StoreError(
                f"{self._link.name} was taught samples, which another model would erase. To keep "
                f"them, first {first}run `mark1 pull --out FILE`. Then add --forget"
            )

    def install(self, start: Start, announce: Callable[[str], object]) -> Path | None:
        """Write `start` and an empty log, and give the backup of whatever was in the way.

        If the flash has this same start, it is left as it is, and so is its log. The old seal is
        erased first and the new one is written last, and the chip heeds only a sealed flash.
        """
        flash, base, name = self._flash, self._base, self._link.name
        image = image_of(start)
        # The last block is left alone: an ECP5 keeps its multiboot commands there.
        room = 0 if flash.crowded else flash.part.size - BLOCK_BYTES - base
        if len(image) > room:
            raise StoreError(
                f"the model and its log need {len(image) >> 10:,} KiB, and the {flash.part.name} "
                f"flash has room for {room >> 10:,}: "
                + ("use a smaller design" if room else "its bootloader's second bitstream is there")
            )
        if self._holds(image):
            announce("The flash has this model already, so it keeps what it was taught.")
            return None
        blocks = {base + at: image[at:][:BLOCK_BYTES] for at in range(0, len(image), BLOCK_BYTES)}
        found = dict(zip(blocks, flash.read_blocks(list(blocks)), strict=True))
        backup = None
        if used := [address for address, data in found.items() if data != BLANK_BLOCK]:
            span = range(used[0], used[-1] + 1, BLOCK_BYTES)
            backup = save_backup(span.start, b"".join(found[address] for address in span))
            announce(restore_advice(span.start, backup))
        for address in used:
            flash.erase_block(address)
        pages = {base + at: image[at:][:PAGE_BYTES] for at in range(0, len(image), PAGE_BYTES)}
        seal = {base: pages.pop(base)}
        body = blocks | {base: BLANK_BLOCK[:PAGE_BYTES] + blocks[base][PAGE_BYTES:]}
        for written, expected in (pages, body), (seal, seal):
            trimmed = {at: page.rstrip(bytes([ERASED])) for at, page in written.items()}
            flash.program(trimmed)
            if (wrong := flash.first_difference(expected)) is not None:
                remedy = "unprotect it with your programmer" if flash.protected else "try again"
                raise StoreError(
                    f"the flash of {name} does not read back what was written at {wrong:#x}: "
                    + remedy
                )
        return backup

    def _holds(self, image: bytes) -> bool:
        """Whether the seal is the image's, and all that the chip never writes is still sound."""
        if self._read(0, PAGE_BYTES) != image[:PAGE_BYTES]:
            return False
        log_page = Header(*HEADER.unpack_from(image, HEADER_PAGE * PAGE_BYTES)).log_page
        spans = (0, MARKS_PAGE), (FIRST_FREE_PAGE, log_page)
        fixed = {
            self._base + a * PAGE_BYTES: image[a * PAGE_BYTES : b * PAGE_BYTES] for a, b in spans
        }
        return self._flash.first_difference(fixed) is None

    def _has_own_seal(self) -> bool:
        return self._read(0, len(MAGIC) + 8) == MAGIC + self._link.fingerprint.to_bytes(8, "little")

    def _header(self) -> tuple[Header, int, int]:
        """With the lengths of the notes and of the model file."""
        if not self._has_own_seal():
            raise StoreError(
                f"the flash of {self._link.name} has no model for its design: run mark1 flash again"
            )
        data = self._read(HEADER_PAGE, HEADER.size + NOTES.size)
        notes_bytes, model_bytes = NOTES.unpack_from(data, HEADER.size)
        return Header(*HEADER.unpack_from(data)), notes_bytes, model_bytes

    def notes(self) -> bytes:
        return self._read(FIRST_FREE_PAGE, self._header()[1])

    def model(self) -> bytes:
        _, notes_bytes, model_bytes = self._header()
        return self._read(FIRST_FREE_PAGE, notes_bytes + model_bytes)[notes_bytes:]

    def used_slots(self) -> int:
        """The chip has finished or voided every record before it serves a host."""
        marks = self._read(MARKS_PAGE, self._header()[0].slots)
        return len(marks.partition(bytes([ERASED]))[0])

    def start(self, design: Design) -> Start:
        """What the flash holds, without the notes and the model file."""
        header = self._header()[0]
        size = header.known * (design.a_units + 1) * weight_bytes(design)
        columns = np.frombuffer(self._read(header.weights_page, size), f"<i{weight_bytes(design)}")
        first_page = header.records_block * BLOCK_BYTES // PAGE_BYTES
        pictures, labels = self._records(design, first_page, header.kept)
        settings = Settings(
            rule=list(Rule)[header.rule],
            step=header.step,
            shift=header.shift,
            margin=header.margin_high << 16 | header.margin_low,
            reject=header.reject_high << 16 | header.reject_low,
        )
        return Start(
            design=design,
            weights=columns.reshape(header.known, design.a_units + 1).T.astype(np.int64),
            pictures=pictures,
            labels=labels,
            settings=settings,
            passes=header.passes,
            slots=header.slots,
        )

    def log(self, design: Design) -> tuple[Pictures, Vector]:
        """The taught samples. One that a power cut left void has the label NO_CLASS."""
        return self._records(design, self._header()[0].log_page, self.used_slots())

    def _records(self, design: Design, page: int, count: int) -> tuple[Pictures, Vector]:
        stride = 1 << stride_bits(design)
        data = np.frombuffer(self._read(page, count * stride), np.uint8)
        packets = data.reshape(count, stride)[:, : sample_bytes(design)]
        labels = packets[:, 0].astype(np.int64) - FLAG
        labels[(labels < 0) | (labels == NO_CLASS_CODE)] = NO_CLASS
        return unpack_pictures(design, packets[:, 1:]), labels
