"""A device as a learner, with the same methods as the golden model."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mark1.spec import Answers, Counters, Design, Register, Settings, check_samples, check_weights
from mark1.spec.preset import TAG, TAG_BYTES, UNCHANGED, weights_tag
from mark1.spec.protocol import ADDRESS_BYTES, WORD_BYTES, Feature, Kind
from mark1.spec.registers import OUTPUTS_BASE, feedback_registers, weight_address
from mark1.spec.store import StoreRegister

from .errors import LinkError
from .link import Link
from .packing import pack_samples, unpack_answers
from .requests import Request, read_requests, register_write, write_requests

_BATCH = 8192
"""Samples in one exchange. The counters are read after each, well before they can wrap."""
[_READ_COUNTS] = read_requests(Register.SAMPLES, Register.BUSY_CYCLES - Register.SAMPLES + 1)


class DesignMismatch(LinkError):
    """The device was built from another design."""


def _weight_type(design: Design) -> np.dtype[np.integer]:
    return np.dtype("<i4" if design.weight_bits > 8 else "i1")


def weight_requests(design: Design, weights: NDArray[np.int64]) -> list[Request]:
    """The requests that write every weight."""
    check_weights(design, weights)
    return [
        request
        for r_unit, column in enumerate(weights.T.astype(_weight_type(design)))
        for request in write_requests(
            weight_address(design, r_unit), column.tobytes(), wide=column.itemsize > 1
        )
    ]


class Board:
    """A device as a learner, with the same methods as the golden model.

    Opening it applies the design's default settings, and leaves the device's weights as they are.

    Parameters
    ----------
    link : Link
        The connection to the device. Closing the board closes it.
    design : Design
        The design that the device was built from.

    Raises
    ------
    DesignMismatch
        If the device holds another design.
    """

    def __init__(self, link: Link, design: Design) -> None:
        if link.fingerprint != design.fingerprint:
            raise DesignMismatch(
                f"{link.name} holds another design (fingerprint {link.fingerprint:016x}) than "
                f"{design.name} ({design.fingerprint:016x}): load it with mark1 flash --design"
            )
        self.link, self.design = link, design
        self._weight_type = _weight_type(design)
        self._wide_weights = self._weight_type.itemsize > 1
        # A killed host may have left the sample store running. A device without one ignores this.
        link.exchange([register_write(StoreRegister.STOP, 0)])
        self._last_counts = self._read_counts()
        self._totals = np.zeros(len(self._last_counts) // WORD_BYTES, np.int64)
        self._counted_at: int | None = None
        self.configure(design.training.settings())

    def configure(self, settings: Settings) -> None:
        """Use the rule, step, margin and shift of `settings` from the next sample on."""
        self.design.check_settings(settings)
        values: dict[int, int] = {
            Register.MODE: 1,
            Register.RULE: settings.rule.code,
            Register.STEP: settings.step,
            Register.MARGIN: settings.margin,
            Register.SHIFT: settings.shift,
        }
        if self.design.rejects:
            values[Register.REJECT] = settings.reject
        values |= {at: getattr(settings, at.name.lower()) for at in feedback_registers(self.design)}
        self.send([register_write(*item) for item in values.items()])

    def learn(self, pictures: NDArray[np.uint8], labels: NDArray[np.int64]) -> Answers:
        """Answer each sample in turn, then correct the weights if the rule asks for it.

        Parameters
        ----------
        pictures : ndarray of shape (samples, rows, columns)
            S-values.
        labels : ndarray of shape (samples,)
            Classes from 0, with NO_CLASS for a sample that is not to be learned, or a regression's
            targets.

        Returns
        -------
        Answers
            Each sample's class and lead from before its own correction, and whether it had one.
        """
        return self._answer(pictures, labels, learn=True)

    def classify(
        self, pictures: NDArray[np.uint8], labels: NDArray[np.int64] | None = None
    ) -> Answers:
        """Answer without learning.

        Parameters
        ----------
        pictures : ndarray of shape (samples, rows, columns)
            S-values.
        labels : ndarray of shape (samples,), optional
            Used only to count mistakes.
        """
        return self._answer(pictures, labels, learn=False)

    def outputs(self, pictures: NDArray[np.uint8]) -> NDArray[np.int64]:
        """Each R-unit's output for each of `pictures`, as (samples, r_units).

        A picture whose outputs are lost on the line is sent again, and so is counted twice.
        """
        reads = read_requests(OUTPUTS_BASE, 2 * self.design.r_units)
        data = b"".join(
            outputs
            for batch in self._batches(pictures, None, learn=False)
            for outputs in self.link.transact([[sample, *reads] for sample in batch])
        )
        return np.frombuffer(data, "<i8").reshape(-1, self.design.r_units).astype(np.int64)

    def read_weights(self) -> NDArray[np.int64]:
        """The weights, as (a_units + 1, r_units). The last row has the biases."""
        design = self.design
        groups = [
            [request]
            for r_unit in range(design.r_units)
            for request in read_requests(
                weight_address(design, r_unit), design.a_units + 1, wide=self._wide_weights
            )
        ]
        columns = np.frombuffer(b"".join(self.link.transact(groups)), self._weight_type)
        return np.ascontiguousarray(columns.reshape(design.r_units, -1).T, np.int64)

    def write_weights(self, weights: NDArray[np.int64]) -> None:
        """Replace every weight. `weights` is laid out as `read_weights` gives them.

        Nothing is sent if the device powered up with these weights, and still has them.
        """
        requests = weight_requests(self.design, weights)
        is_preset, unchanged = self._preset_state(weights)
        if is_preset and unchanged:
            return
        # Clearing is far quicker than sending zeros.
        nonzero = [request for request in requests if any(request.payload[ADDRESS_BYTES:])]
        if 2 * len(nonzero) < len(requests):
            self.clear_weights()
            requests = nonzero
        self.link.exchange(requests + [register_write(UNCHANGED, 1)] * is_preset)

    def powered_up_with(self, weights: NDArray[np.int64]) -> bool:
        """Whether the device was flashed with these weights, and has them now."""
        return all(self._preset_state(weights))

    def _preset_state(self, weights: NDArray[np.int64]) -> tuple[bool, bool]:
        if Feature.PRESET not in self.link.features:
            return False, False
        [found] = self.link.transact([read_requests(TAG, TAG_BYTES + 1, wide=False)])
        return found[:TAG_BYTES] == weights_tag(weights), bool(found[TAG_BYTES])

    def clear_weights(self) -> None:
        """Set every weight and bias to zero."""
        # The second write waits for the clearing, so the device is idle when this returns.
        self.link.exchange([register_write(Register.CLEAR, 1), register_write(Register.MODE, 1)])

    def counters(self) -> Counters:
        """The samples, mistakes, corrections, busy cycles and link errors since it was opened."""
        if self._counted_at != self.link.next_sequence:
            self._add_counts(self._read_counts())
        samples, mistakes, corrections, busy_cycles = self._totals.tolist()
        return Counters(samples, mistakes, corrections, busy_cycles, self.link.errors)

    def send(self, requests: Sequence[Request]) -> list[bytes]:
        """Give the replies to `requests`, which must leave the core idle.

        The counters are read in the same exchange, which saves `counters` a round trip.
        """
        *replies, counts = self.link.exchange([*requests, _READ_COUNTS])
        self._add_counts(counts or self._read_counts())
        self._counted_at = self.link.next_sequence
        return replies

    def close(self) -> None:
        self.link.close()

    def _read_counts(self) -> bytes:
        return self.link.transact([[_READ_COUNTS]])[0]

    def _add_counts(self, counts: bytes) -> None:
        now, before = (np.frombuffer(c, f"<u{WORD_BYTES}") for c in (counts, self._last_counts))
        self._totals += now - before  # unsigned, so a wrap comes out right
        self._last_counts = counts

    def _answer(
        self, pictures: NDArray[np.uint8], labels: NDArray[np.int64] | None, *, learn: bool
    ) -> Answers:
        answers = []
        for batch in self._batches(pictures, labels, learn=learn):
            answers.append(b"".join(self.send(batch)))
        return unpack_answers(self.design, b"".join(answers))

    def _batches(
        self, pictures: NDArray[np.uint8], labels: NDArray[np.int64] | None, *, learn: bool
    ) -> Iterator[list[Request]]:
        check_samples(self.design, pictures, labels)
        for start in range(0, len(pictures), _BATCH):
            part = slice(start, start + _BATCH)
            part_labels = None if labels is None else labels[part]
            rows = pack_samples(self.design, pictures[part], part_labels, learn=learn)
            yield [Request(Kind.SAMPLE, row.tobytes()) for row in rows]
