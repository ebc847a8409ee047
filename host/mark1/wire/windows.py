"""Sliding and pooling that remember where each A-unit found its maximum."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mark1.spec import Curve, Design
from mark1.spec.arrays import Pictures

from .adam import Floats

Integers = NDArray[np.signedinteger]

_ALL_SAMPLES = ~np.uint64(0)
_CACHED_BYTES = 1 << 17
"""Arrays that are passed over many times are cut to this size, to stay in the processor's cache."""


class Windows:
    """A design's window positions. A *place* is one S-unit of the window, counted row by row.

    Coefficients are (stencils, places), and arrays of A-units are (stencils, cells, samples).
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        self.places = design.window[0] * design.window[1]
        cells = [
            np.array([(row, column) for row in rows for column in columns])
            for rows in design.cell_spans(0)
            for columns in design.cell_spans(1)
        ]
        # A smaller cell repeats some of its positions, which leaves its maximum as it is.
        self.cell_size = len(cells[0])
        padded = np.stack([np.resize(cell, (self.cell_size, 2)) for cell in cells], 1)
        self._rows, self._columns = padded.transpose(2, 0, 1)
        dy, dx = (axis[:, None] for axis in np.divmod(np.arange(self.places), design.window[1]))
        ys = self._rows[:, None] * design.stride[0] + dy
        xs = self._columns[:, None] * design.stride[1] + dx
        self._s_units = ys * design.retina[1] + xs

    def one_each(self, pictures: Pictures, rng: np.random.Generator) -> Floats:
        """A window of each picture, from anywhere, as (samples, places)."""
        positions = rng.integers(self.cell_size, size=len(pictures))
        cells = rng.integers(self._design.cell_count, size=len(pictures))
        s_units = self._s_units[positions, :, cells]
        return np.take_along_axis(pictures.reshape(len(pictures), -1), s_units, 1).astype(
            np.float32
        )

    def pool(
        self, pictures: Pictures, coefficients: Integers, thresholds: Integers
    ) -> tuple[Integers, Integers]:
        """Each A-unit's drive minus its threshold, and which position of its cell gave that."""
        design = self._design
        # The position rides in the sum's low bits, so that one maximum finds both.
        low_bits = (self.cell_size - 1).bit_length()
        reach = (np.abs(coefficients).sum(1) << design.s_bits) + np.abs(thresholds) + 1
        kind = np.min_scalar_type(-(int(reach.max()) << low_bits) - 1)
        scaled = np.column_stack([coefficients, -thresholds]) << low_bits
        taps = csr_array(np.column_stack([scaled, np.ones_like(thresholds)]).astype(kind))
        s_units = np.ascontiguousarray(pictures.reshape(len(pictures), -1).T, kind)
        seen = np.ones((self.places + 2, design.cell_count, len(pictures)), kind)

        def sums(position: int) -> Integers:
            s_units.take(self._s_units[position], axis=0, out=seen[:-2], mode="clip")
            seen[-1] = position
            product: Integers = taps @ seen.reshape(len(seen), -1)
            return product

        best = sums(0)
        for other in map(sums, range(1, self.cell_size)):
            if design.activation.curve is Curve.GAUSSIAN:
                np.copyto(best, other, where=np.abs(other) < np.abs(best))
            else:
                np.maximum(best, other, out=best)
        best = best.reshape(len(coefficients), design.cell_count, -1)
        return best >> low_bits, best & ((1 << low_bits) - 1)

    def pool_conjunctions(
        self, pictures: Pictures, coefficients: Integers
    ) -> tuple[Integers, Integers]:
        """`pool` for ANDs, 64 samples to a word. An excess below -2 is given as -2."""
        count = len(pictures)
        words = np.zeros((pictures[0].size, -(-count // 64) * 64), np.uint8)
        words[:, :count] = pictures.reshape(count, -1).T
        lit = np.packbits(words, axis=1).view(np.uint64).take(self._s_units.swapaxes(0, 1), axis=0)
        satisfied = np.concatenate([lit, ~lit, np.full_like(lit[:1], _ALL_SAMPLES)])
        # A stencil of few taps is filled up with the last row, which nothing can fail.
        stencils, places = np.nonzero(coefficients)
        ranks = np.arange(len(stencils)) - np.searchsorted(stencils, stencils)
        rows = np.full((ranks.max() + 1, len(coefficients)), 2 * self.places)
        rows[ranks, stencils] = places + self.places * (coefficients[stencils, places] < 0)

        # Whether at most one tap fails, and whether none does, at each position.
        near, exact = np.empty((2, self.cell_size, len(coefficients), *lit.shape[2:]), np.uint64)
        run = max(1, _CACHED_BYTES // satisfied[0].nbytes)
        for at in range(0, len(coefficients), run):
            none = satisfied[rows[0, at : at + run]]
            one = np.full_like(none, _ALL_SAMPLES)
            for row in rows[1:, at : at + run]:
                tap = satisfied.take(row, axis=0)
                one &= tap
                one |= none
                none &= tap
            near[:, at : at + run] = one.swapaxes(0, 1)
            exact[:, at : at + run] = none.swapaxes(0, 1)

        def unpacked(bits: NDArray[np.uint64]) -> NDArray[np.uint8]:
            return np.unpackbits(bits.view(np.uint8), axis=-1, count=count)

        fired = np.bitwise_or.reduce(exact)
        near &= ~fired
        near |= exact
        # Each bit of the winner's number is a plane of its own.
        planes = np.zeros(((self.cell_size - 1).bit_length(), *fired.shape), np.uint64)
        found = np.zeros_like(fired)
        for position, best in enumerate(near):
            first = best & ~found
            found |= first
            for bit, plane in enumerate(planes):
                if position >> bit & 1:
                    plane |= first
        winners = np.zeros((*fired.shape[:2], count), np.min_scalar_type(-self.cell_size))
        for plane in planes[::-1]:
            winners += winners
            winners += unpacked(plane).view(np.int8)
        return (unpacked(fired) + unpacked(found)).view(np.int8) - 2, winners

    def gather(self, pictures: Pictures, winners: Integers, amounts: Floats) -> Floats:
        """For each stencil, the sum over its A-units of amount x the window that won."""
        design = self._design
        # In a strip as wide as the window, every window is one run of memory.
        strips = sliding_window_view(pictures, design.window[1], 2)[:, :, :: design.stride[1]]
        strips = np.ascontiguousarray(strips.transpose(0, 2, 1, 3))
        runs = sliding_window_view(strips.reshape(-1), self.places)
        sample_step, column_step, row_step = (int(np.prod(strips.shape[n:])) for n in (1, 2, 3))
        cell_starts = self._columns * column_step + self._rows * design.stride[0] * row_step

        units = np.flatnonzero(amounts != 0)
        cells, samples = np.divmod(units % amounts[0].size, len(pictures))
        starts = cell_starts[winners.reshape(-1)[units], cells] + samples * sample_step
        factors = amounts.reshape(-1)[units]
        ends = np.searchsorted(units, np.arange(len(amounts) + 1) * amounts[0].size).tolist()
        return np.stack(
            [
                factors[first:last] @ runs[starts[first:last]].astype(np.float32)
                for first, last in pairwise(ends)
            ]
        )
