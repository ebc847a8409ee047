"""The sizes that follow from a design and a geometry, for the gateware and for estimates."""

from dataclasses import dataclass

from .activation import Curve
from .design import Design
from .feedback import noise_sizes
from .geometry import Geometry
from .packets import answer_bytes, header_bytes, sample_bytes
from .protocol import WINDOW, buffer_bytes

HEADER_DEPTH = 16
REPLY_BUFFER_BYTES = 256
ARRAY_LATENCY_LIMIT = 20
"""No A-unit array takes more cycles than this to notice that a queue is filling."""
DECISION_LATENCY = 15
"""No decision takes fewer cycles than this, besides two for each R-unit."""
VECTOR_LANES = 16
"""R-units that each answer for themselves decide in turn, so a wider word would gain little."""
VECTOR_CYCLES = 7
"""What each of those takes to decide."""
NEARBY_BANKS = 8
"""More banks than this lie so far apart that a signal to all of them needs a cycle of its own."""


def _ceil_div(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


def _power_of_two_from(value: int) -> int:
    return 1 << (value - 1).bit_length()


@dataclass(frozen=True)
class Layout:
    design: Design
    geometry: Geometry

    @property
    def sample_beats(self) -> int:
        """Beats of the `samples` port that a sample takes."""
        return _ceil_div(sample_bytes(self.design), self.geometry.sample_bytes)

    @property
    def load_cycles(self) -> int:
        """Cycles to take a sample in. A wide port takes beats while the picture's rows leave."""
        rows = self.design.retina[0]
        if self.geometry.sample_bytes == 1:
            return self.sample_beats + rows
        header_beats = _ceil_div(header_bytes(self.design), self.geometry.sample_bytes)
        return max(self.sample_beats + 1, header_beats + rows)

    @property
    def cell_width(self) -> int:
        """Positions across the widest cell."""
        return len(self.design.cell_spans(1)[0])

    @property
    def sweep_cycles(self) -> int:
        """Cycles to scan one row of positions in a cell."""
        return _ceil_div(self.cell_width, self.geometry.positions)

    @property
    def positions(self) -> int:
        """Window positions scanned in a cycle."""
        return _ceil_div(self.cell_width, self.sweep_cycles)

    @property
    def scanned_rows(self) -> int:
        """Retina rows that some window reaches."""
        return (self.design.positions[0] - 1) * self.design.stride[0] + self.design.window[0]

    @property
    def band_width(self) -> int:
        """S-units across the band that holds one sweep's windows."""
        across = self.sweep_cycles * self.positions
        return (across - 1) * self.design.stride[1] + self.design.window[1]

    @property
    def strips(self) -> int:
        """Strips scanned side by side."""
        return min(self.geometry.strips, self.design.cells[1])

    @property
    def retina_pictures(self) -> int:
        """Pictures that a retina holds. Scanners side by side are at work on two at once."""
        return 2 if self.strips == 1 else 4

    @property
    def scan_cycles(self) -> int:
        """Cycles to scan a picture, if nothing stalls, at the stencils or the busiest scanner."""
        columns = self.design.cells[1]
        strip = self.scanned_rows + self.design.positions[0] * (self.sweep_cycles - 1)
        loading = self.design.window[0] - 1
        # The stencils wait for a scanner that has both a picture's last strip and the next's first.
        waiting = loading * ((columns - 1) % self.strips == 0)
        return max(columns * (strip - loading) + waiting, _ceil_div(columns, self.strips) * strip)

    @property
    def decision_cycles(self) -> int:
        """The fewest cycles from one decision to the next, however few A-units are active."""
        design = self.design
        if design.is_vector:
            listed = self.words * (design.a_units * design.settles + DECISION_LATENCY)
            return listed + VECTOR_CYCLES * design.r_units
        return 2 * design.r_units + DECISION_LATENCY

    @property
    def least_cycles(self) -> int:
        """Cycles a sample if few A-units are active, which the slowest stage sets."""
        drain = self.cell_chunks * self.design.cell_count
        return max(self.load_cycles, self.scan_cycles, drain, self.decision_cycles)

    @property
    def scores_ahead(self) -> bool:
        return self.geometry.score_ahead and self.words == 1 and not self.design.is_vector

    @property
    def banks_are_distant(self) -> bool:
        return len(self.bank_stencils) > NEARBY_BANKS

    @property
    def bank_stencils(self) -> list[range]:
        """The stencils whose weights each bank holds."""
        total = len(self.design.stencils)
        share = _ceil_div(total, 1 if self.design.is_vector else self.geometry.banks)
        return [range(first, min(first + share, total)) for first in range(0, total, share)]

    @property
    def chunk_units(self) -> int:
        """A-values in a chunk, which is what a queue entry holds. A power of two."""
        fitting = max(1, self.geometry.queue_bits // self.design.activation.bits)
        return min(1 << (fitting.bit_length() - 1), _power_of_two_from(len(self.bank_stencils[0])))

    @property
    def cell_chunks(self) -> int:
        """Chunks that one cell makes for a bank, and so the cycles that it takes to drain."""
        return _ceil_div(len(self.bank_stencils[0]), self.chunk_units)

    @property
    def pool_bits(self) -> int:
        """Bits that a stencil gathers over a cell: its maximum, or how often it held."""
        design = self.design
        return design.cell_positions.bit_length() if design.counts else design.activation.bits

    @property
    def count_bits(self) -> int:
        """Of a count, less one, in its ROM."""
        return (self.design.cell_positions - 1).bit_length()

    def count_rows(self, bank: int) -> list[list[int]]:
        """The counts of each chunk of a bank, cell by cell; only the first cell's if all agree."""
        design, own, size = self.design, self.bank_stencils[bank], self.chunk_units
        units = self.bank_units(bank)
        counts = design.unit_counts[units.start : units.stop]
        cells = [counts[cell :: design.cell_count] for cell in range(design.cell_count)]
        padding = [1] * (self.cell_chunks * size - len(own))
        return [
            [*cell, *padding][first : first + min(size, len(own))]
            for cell in (cells if len(set(cells)) > 1 else cells[:1])
            for first in range(0, self.cell_chunks * size, size)
        ]

    @property
    def queue_slack(self) -> int:
        """Entries that a queue keeps free for the chunks that are already on their way."""
        return self.cell_chunks + ARRAY_LATENCY_LIMIT

    @property
    def queue_depth(self) -> int:
        """Entries in a bank's queue: room for the pictures that the R-units are at work on and for
        one more, with every unit active."""
        picture = self.cell_chunks * self.design.cell_count
        in_use = picture * (1 + self.scores_ahead)
        return _power_of_two_from(in_use + max(picture, self.queue_slack))

    @property
    def lanes(self) -> int:
        """Weights in a memory word."""
        lanes = _ceil_div(self.design.r_units, self.geometry.words)
        return min(lanes, VECTOR_LANES) if self.design.is_vector else lanes

    @property
    def words(self) -> int:
        return _ceil_div(self.design.r_units, self.lanes)

    def bank_units(self, bank: int) -> range:
        """The A-units whose weights a bank holds."""
        stencils, cells = self.bank_stencils[bank], self.design.cell_count
        return range(stencils.start * cells, stencils.stop * cells)

    def bank_rows(self, bank: int) -> range:
        """The same, and the biases if they are too many for registers."""
        units = self.bank_units(bank)
        return range(units.start, units.stop + self.design.is_vector)

    def memories(self) -> list[tuple[str, int, int]]:
        """The name, width and depth of each memory in a device, known without building it."""
        design, bits = self.design, self.design.activation.bits
        place_bits = (self.cell_chunks - 1).bit_length() + (design.cell_count - 1).bit_length()
        entry_bits = self.chunk_units * bits + place_bits + 1
        output_bits = design.output.bits
        if design.output.curve is Curve.IDENTITY:
            output_bits = max(1, design.score_bits - design.output.shift)
        memories = [
            ("headers", 8 * header_bytes(design), HEADER_DEPTH),
            ("outputs", output_bits, design.r_units),
            ("requests", 9, buffer_bytes(design)),
            ("answers", 8 * answer_bytes(design), WINDOW),
            ("replies", 8, REPLY_BUFFER_BYTES),
        ]
        picture_rows = self.retina_pictures * _power_of_two_from(design.retina[0])
        for strip in range(self.strips):
            memories.append((f"pictures_{strip}", design.retina[1] * design.s_bits, picture_rows))
        for bank in range(len(self.bank_stencils)):
            rows = len(self.bank_rows(bank)) * self.words
            memories.append((f"queue_{bank}", entry_bits, self.queue_depth))
            memories.append((f"weights_{bank}", self.lanes * design.weight_bits, rows))
            if design.counts:
                counts = self.count_rows(bank)
                memories.append((f"counts_{bank}", len(counts[0]) * self.count_bits, len(counts)))
        if design.settles:
            kept = (m for m in memories if not m[0].startswith(("headers", "pictures", "queue")))
            memories = [*kept, ("held", 1, design.r_units)]
        if design.noisy:
            memories.append(("noise", max(noise_sizes()).bit_length(), len(noise_sizes())))
        return [(name, width, max(2, depth)) for name, width, depth in memories]
