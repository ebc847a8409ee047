"""R-units that each answer for themselves, and their feedback. docs/feedback.md has it in words."""

from collections.abc import Iterator

import numpy as np

from mark1.spec import Design, Feedback, Rule, Settings
from mark1.spec.arrays import Pictures, Vector
from mark1.spec.feedback import COOLING_BITS, NOISE_FRACTION_BITS, NOISE_INDEX_BITS, noise_sizes

from .a_units import a_value_blocks, a_values
from .r_units import RUnits

_WORD = 2**32


class VectorUnits:
    """Answers one sample at a time, with the weights of `r_units`. `excess` is the last one's."""

    def __init__(self, design: Design, r_units: RUnits) -> None:
        self._design, self._r_units = design, r_units
        self.excess = np.zeros(design.r_units, np.int64)
        self.configure(design.training.settings())

    def configure(self, settings: Settings) -> None:
        self._settings, self._random = settings, settings.seed
        self._carried = np.zeros(self._design.r_units, np.int64)

    def answer(
        self, pictures: Pictures, targets: Vector | None, learning: bool
    ) -> Iterator[tuple[Vector, bool, bool]]:
        """For each picture: the bits, whether the last sweep moved any, and if it corrected."""
        for sample, values in enumerate(self._inputs(pictures)):
            own = None if targets is None else targets[sample].astype(np.int64)
            if self._design.settles:
                yield self._settled(values, 0 * values if own is None else own, learning)
                continue
            self.excess = self._scores(values)
            bits = np.array(
                [self._fires(x, self._settings.temperature) for x in self.excess.tolist()], np.int64
            )
            self._carried = own if learning and own is not None else bits
            yield bits, False, learning and own is not None and self._teach(values, 2 * own - 1)

    def _inputs(self, pictures: Pictures) -> Iterator[Vector]:
        design = self._design
        if design.feedback is Feedback.NEXT_SAMPLE:
            for picture in pictures.astype(np.uint8):
                picture.flat[: design.r_units] = self._carried
                yield a_values(design, picture[None])[0].astype(np.int64)
        else:
            for block in a_value_blocks(design, pictures):
                yield from block.astype(np.int64)

    def _settled(self, bits: Vector, held: Vector, learning: bool) -> tuple[Vector, bool, bool]:
        signs, moved = 2 * bits - 1, False
        if not learning:
            moved = self._settle(signs, held)
        elif self._settings.rule is Rule.DELTA:
            for phase, direction in ((held, 1), (0 * held, -1)):
                self._settle(signs, phase)
                learning = self._teach(signs, direction * signs)
        else:
            self.excess = self._scores(signs)
            learning = self._teach(signs, signs)
        return (signs + 1) // 2, moved, learning

    def _settle(self, signs: Vector, held: Vector) -> bool:
        """Sweep over the units in order, changing `signs`. Gives whether the last sweep did."""
        settings, rows = self._settings, self._r_units.weights.T.astype(np.int64, order="C")
        heat, scores, moved = settings.temperature << COOLING_BITS, self._scores(signs), False
        for _ in range(settings.sweeps):
            temperature, moved = heat >> COOLING_BITS, False
            for unit, is_held in enumerate(held.tolist()):
                self.excess[unit] = excess = scores.item(unit)
                if not is_held and self._fires(excess, temperature) != (signs.item(unit) > 0):
                    signs[unit], moved = -signs[unit], True
                    scores += 2 * signs[unit] * rows[unit]
            if not moved and not temperature:
                break
            heat = max(0, heat - settings.cooling)
        return moved

    def _scores(self, values: Vector) -> Vector:
        weights, biases = self._r_units.weights, self._r_units.biases
        sums = (weights @ values.astype(weights.dtype)).astype(np.int64)
        return np.asarray(sums + biases - self._design.r_threshold)

    def _teach(self, values: Vector, desired: Vector) -> bool:
        """Correct each unit that the rule chooses towards its desired side, which is 1 or -1."""
        settings, r_units, span = self._settings, self._r_units, self._design.weight_range
        steps = desired * settings.step
        if settings.rule is Rule.ROSENBLATT:
            steps = steps * (desired * self.excess <= settings.margin)
        changes = np.outer(steps, values)
        if self._design.settles:
            np.fill_diagonal(changes, 0)
        for a, b, c, d in self._design.unlinked:
            changes[a:b, c:d] = changes[c:d, a:b] = 0
        r_units.weights[:] = np.clip(r_units.weights + changes, *span)
        r_units.biases[:] = np.clip(r_units.biases + steps, *span)
        return bool(steps.any())

    def _fires(self, excess: int, temperature: int) -> bool:
        if not temperature:
            return excess > 0
        x = self._random
        x ^= x * 2**13 % _WORD
        x ^= x // 2**17
        self._random = x = x ^ x * 2**5 % _WORD
        is_negative, index = divmod(x // 2 ** (31 - NOISE_INDEX_BITS), 2**NOISE_INDEX_BITS)
        size = temperature * noise_sizes()[index] // 2**NOISE_FRACTION_BITS
        return bool(excess >= -size if is_negative else excess > size)
