"""How far a run has come."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum

from mark1.spec.arrays import Weights


class Stop(StrEnum):
    """Why a run ended."""

    CONVERGED = "converged"
    NO_IMPROVEMENT = "no-improvement"
    EPOCH_LIMIT = "epoch-limit"

    @property
    def reason(self) -> str:
        return {
            Stop.CONVERGED: "an epoch made no correction",
            Stop.NO_IMPROVEMENT: "validation accuracy stopped improving",
            Stop.EPOCH_LIMIT: "the epoch limit was reached",
        }[self]


@dataclass(frozen=True, kw_only=True)
class Epoch:
    """An epoch's totals. An error is a share of mistakes, or a regression's mean squared error."""

    samples: int = 0
    loss: float = 0
    """Mistakes or squared errors, each from before that sample's own correction."""
    corrections: int = 0
    busy_cycles: int | None = None
    selection_error: float | None = None
    """What the pocket and the patience go by: the closing weights' error on the validation part
    or, for a pocket without one, on the training part."""
    test_error: float | None = None

    @property
    def training_error(self) -> float:
        return self.loss / self.samples


@dataclass(frozen=True, kw_only=True)
class Progress:
    """All that it takes to carry on with a run."""

    last_weights: Weights
    pocket_weights: Weights | None = None
    epochs: tuple[Epoch, ...] = ()
    current: Epoch = Epoch()
    """The part of the next epoch that is already done."""
    stop: Stop | None = None

    @property
    def weights(self) -> Weights:
        """The weights to use: the pocket's, if there is one."""
        return self.last_weights if self.pocket_weights is None else self.pocket_weights

    @property
    def kept_epoch(self) -> int:
        """The epoch, counted from 0, that gave a finished run its weights."""
        return len(self.epochs) - 1 if self.pocket_weights is None else best_epoch(self.epochs)

    @property
    def samples(self) -> int:
        return sum(epoch.samples for epoch in (*self.epochs, self.current))

    @property
    def corrections(self) -> int:
        return sum(epoch.corrections for epoch in (*self.epochs, self.current))

    @property
    def cycles_per_sample(self) -> float | None:
        """Over the training samples of the epochs that ran wholly in gateware."""
        counted = [epoch for epoch in self.epochs if epoch.busy_cycles is not None]
        cycles = sum(epoch.busy_cycles or 0 for epoch in counted)
        return cycles / sum(epoch.samples for epoch in counted) if counted else None


def best_epoch(epochs: tuple[Epoch, ...] | list[Epoch]) -> int:
    """The first epoch with the lowest selection error."""
    return min(range(len(epochs)), key=lambda epoch: epochs[epoch].selection_error or 0)


def weights_sha256(weights: Weights) -> str:
    """The hash of the weights as little-endian 32-bit numbers, one A-unit after another."""
    return hashlib.sha256(weights.astype("<i4").tobytes()).hexdigest()
