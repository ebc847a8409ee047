"""What is set at run time, and a design's suggestion for it."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from .errors import DesignError, check_int, choose
from .feedback import COOLING_BITS, MAX_SWEEPS, MAX_TEMPERATURE

MAX_STEP = 2**15 - 1
MAX_MARGIN = 2**31 - 1
MAX_SHIFT = 63
MAX_EPOCHS = 1_000_000


class Rule(StrEnum):
    """The correction rules. A rule's place in this list is its code in the RULE register."""

    WINNER = "winner"
    ROSENBLATT = "rosenblatt"
    HEBB = "hebb"
    DELTA = "delta"

    @property
    def code(self) -> int:
        return list(Rule).index(self)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The run-time settings of the correction and the readout.

    `delta` ignores the step and divides its error by 2**shift. With the identity output its
    class targets are +margin and -margin; with any other they are full scale and 0.
    A lead that is nearer to 0 than `reject` gives no answer, in a design that `rejects`.

    A design that settles takes at most `sweeps`. A `noisy` one fires with the probability
    sigmoid(score / `temperature`), which falls by `cooling` / 65,536 after each sweep. Applying
    settings restarts the noise from `seed`, and clears the state that feedback carries.
    """

    rule: Rule = Rule.WINNER
    step: int = 1
    margin: int = 0
    shift: int = 0
    reject: int = 0
    sweeps: int = 100
    temperature: int = 0
    cooling: int = 0
    seed: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "rule", choose("rule", self.rule, Rule))
        check_int("step", self.step, 1, MAX_STEP)
        check_int("margin", self.margin, 0, MAX_MARGIN)
        check_int("shift", self.shift, 0, MAX_SHIFT)
        check_int("reject", self.reject, 0, MAX_MARGIN)
        check_int("sweeps", self.sweeps, 1, MAX_SWEEPS)
        check_int("temperature", self.temperature, 0, MAX_TEMPERATURE)
        check_int("cooling", self.cooling, 0, MAX_TEMPERATURE << COOLING_BITS)
        check_int("seed", self.seed, 1, 2**32 - 1)


@dataclass(frozen=True, kw_only=True)
class Training:
    """The `[training]` section of a design: each epoch's settings. None of it needs a rebuild.

    Parameters
    ----------
    rule : Rule or str, default="winner"
    steps : tuple of int, default=(1,)
        The step of each epoch; the last one repeats. For `delta` a step multiplies the rate, by
        lowering the shift.
    margin : int, default=0
        The lead that spares a sample its correction.
    shift : int, default=0
        `delta` divides its error by 2**shift.
    reject : int, default=0
        The lead below which there is no answer. The design must have `rejects`.
    epochs : int, default=10
        The most epochs to run.
    epochs_run : int, default=0
        In a model's design, how many epochs its run had. It is no part of a design file.
    """

    rule: Rule = Rule.WINNER
    steps: tuple[int, ...] = (1,)
    margin: int = 0
    shift: int = 0
    reject: int = 0
    epochs: int = 10
    epochs_run: int = field(default=0, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "rule", choose("rule", self.rule, Rule))
        if not isinstance(self.steps, tuple) or not self.steps:
            raise DesignError(f"steps must be a list of at least one step, not {self.steps!r}")
        for epoch in range(len(self.steps)):
            self.settings(epoch)
        check_int("epochs", self.epochs, 1, MAX_EPOCHS)

    def step_after(self, epochs: int) -> int:
        """The step that a run of so many epochs ended on, and goes on with."""
        return self.steps[: max(1, epochs)][-1]

    def reset_settings(self, *, trained: bool) -> Settings:
        """What a core starts with. One that holds `trained` weights goes on as their run ended."""
        return replace(self, steps=(self.step_after(self.epochs_run if trained else 0),)).settings()

    def settings(self, epoch: int = 0) -> Settings:
        """The settings of an epoch, counted from 0."""
        step = self.steps[min(epoch, len(self.steps) - 1)]
        settings = Settings(
            rule=self.rule, step=step, margin=self.margin, shift=self.shift, reject=self.reject
        )
        if self.rule is not Rule.DELTA:
            return settings
        if step.bit_count() != 1:
            raise DesignError(f"step must be a power of two with the delta rule, not {step}")
        return replace(settings, shift=max(0, self.shift - (step.bit_length() - 1)))
