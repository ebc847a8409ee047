"""What is computed: the design, as validated and frozen data."""

import hashlib
import json
from dataclasses import astuple, dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import accumulate, pairwise

from .activation import Activation, Curve
from .errors import DesignError, check_int, check_pair, choose
from .feedback import MAX_VECTOR_UNITS, Feedback
from .input import Input
from .settings import MAX_MARGIN, MAX_STEP, Rule, Settings, Training
from .stencil import COPY, MAX_COEFFICIENT, MAX_STENCILS, MAX_TAPS, MAX_THRESHOLD, Stencil, Tap
from .wiring import RandomWiring

MAX_R_UNITS = 64
MAX_A_UNITS = 2**17 - 1
MAX_PICTURE_BYTES = 16384
MAX_ROW_BITS = 8192


class Readout(StrEnum):
    LARGEST = "largest"
    THRESHOLD = "threshold"
    EACH = "each"
    """Targets and answers are a bit for each R-unit."""


@dataclass(frozen=True, kw_only=True)
class Design:
    """A perceptron. Pairs are (rows, columns).

    A-unit `stencil * cell_count + cell` is the maximum of one stencil over one cell of window
    positions, or with `counts` fires if the stencil held at enough of them; cells are numbered row
    by row. Weights are an array of `a_units + 1` rows by `r_units` columns, whose last row is the
    bias.

    Parameters
    ----------
    name : str, default="custom"
        Shown in messages. It has no other effect.
    retina, window : pair of int
        The size of a picture, and of the part of it that a stencil sees.
    s_bits : int, default=1
        Bits in an S-value.
    stride, cells : pair of int, default=(1, 1)
        How far apart the window's positions are, and the grid that they are pooled in.
    wiring : RandomWiring, optional
        How to draw the stencils, unless they are given.
    stencils : tuple of Stencil, optional
    counts : tuple of int, optional
        At how many positions of its cell a stencil must hold for a 1-bit A-unit to fire: one number
        for all, one for each stencil, or one for each A-unit. The maximum is a count of 1.
    activation : Activation, default=step
        The A-units' activation.
    r_units : int
        One for each class, or one for two classes.
    weight_bits : int, default=8
    readout : Readout or str, default="largest"
        How scores become an answer.
    r_threshold : int, default=0
        The score that an R-unit must exceed to fire.
    output : Activation, default=identity
        The R-units' activation. It shapes their outputs and the `delta` rule, not the readout.
    rules : tuple of Rule or str, default=all but "delta"
        The rules that are built in. One that is left out costs no logic.
    regression : bool, default=False
        Whether samples carry a signed 32-bit target in place of a class.
    rejects : bool, default=False
        Whether to build in the `reject` setting, by which a small lead gives no answer.
    feedback : Feedback or str, optional
        With the readout "each": when the R-units drive the S-units.
    noisy : bool, default=False
        With the readout "each": whether to build in the `temperature` setting.
    unlinked : tuple of four ints each, optional
        For a design that settles: no weight is learned between the units from the first number up
        to the second, and those from the third up to the fourth.
    input : Input, optional
        How data is encoded as pictures.
    training : Training, optional
        The default settings for training.
    """

    name: str = "custom"
    retina: tuple[int, int]
    s_bits: int = 1
    window: tuple[int, int]
    stride: tuple[int, int] = (1, 1)
    cells: tuple[int, int] = (1, 1)
    wiring: RandomWiring | None = None
    stencils: tuple[Stencil, ...] = field(default=(), repr=False)
    counts: tuple[int, ...] = field(default=(), repr=False)
    activation: Activation = field(default=Activation())
    r_units: int
    weight_bits: int = 8
    readout: Readout = Readout.LARGEST
    r_threshold: int = 0
    output: Activation = field(default=Activation(Curve.IDENTITY))
    rules: tuple[Rule, ...] = (Rule.WINNER, Rule.ROSENBLATT, Rule.HEBB)
    regression: bool = False
    rejects: bool = False
    feedback: Feedback | None = None
    noisy: bool = False
    unlinked: tuple[tuple[int, int, int, int], ...] = ()
    input: Input = field(default=Input())
    training: Training = field(default=Training())

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.isprintable() or not self.name:
            raise DesignError(f"name must be one line of text, not {self.name!r}")
        self._check_retina()
        if not self.stencils and self.wiring is not None:
            object.__setattr__(self, "stencils", self.wiring.draw(self.window))
        self._check_stencils()
        self._check_counts()
        self._check_r_units()
        self._check_vector()
        for epoch in range(len(self.training.steps)):
            self.check_settings(self.training.settings(epoch))

    def _check_retina(self) -> None:
        check_int("s_bits", self.s_bits, 1, 8)
        check_pair("retina", self.retina, (8 * MAX_PICTURE_BYTES, MAX_ROW_BITS // self.s_bits))
        if self.picture_bytes > MAX_PICTURE_BYTES:
            raise DesignError(
                f"retina holds {self.picture_bytes} bytes, and the limit is {MAX_PICTURE_BYTES}: "
                "shrink it or lower s_bits"
            )
        self.input.check_retina(self.retina, self.s_bits)
        check_pair("window", self.window, self.retina)
        check_pair("stride", self.stride, self.retina)
        check_pair("cells", self.cells, self.positions)

    def _check_stencils(self) -> None:
        if not isinstance(self.stencils, tuple) or not 1 <= len(self.stencils) <= MAX_STENCILS:
            raise DesignError(
                f"stencils must list 1 to {MAX_STENCILS} stencils, unless wiring draws them"
            )
        for index, stencil in enumerate(self.stencils):
            where = f"stencils[{index}]"
            check_int(f"{where}.threshold", stencil.threshold, -MAX_THRESHOLD, MAX_THRESHOLD)
            if not isinstance(stencil.taps, tuple) or not 1 <= len(stencil.taps) <= MAX_TAPS:
                raise DesignError(f"{where}.taps must list 1 to {MAX_TAPS} taps")
            for tap in stencil.taps:
                if not isinstance(tap, Tap):
                    raise DesignError(f"{where}.taps must be (dy, dx, coefficient), not {tap!r}")
                check_int(f"{where}.taps dy", tap.dy, 0, self.window[0] - 1)
                check_int(f"{where}.taps dx", tap.dx, 0, self.window[1] - 1)
                check_int(
                    f"{where}.taps coefficient", tap.coefficient, -MAX_COEFFICIENT, MAX_COEFFICIENT
                )
                if tap.coefficient == 0:
                    raise DesignError(f"{where}.taps has a coefficient of 0: leave that tap out")
        if self.a_units > MAX_A_UNITS:
            raise DesignError(
                f"stencils x cells makes {self.a_units} A-units, and the limit is {MAX_A_UNITS}: "
                "lower one of them"
            )

    def _check_counts(self) -> None:
        sizes = (0, 1, len(self.stencils), self.a_units)
        if not isinstance(self.counts, tuple) or len(self.counts) not in sizes:
            raise DesignError(
                f"counts must list one number, or one for each of the {sizes[2]} stencils, or one "
                f"for each of the {sizes[3]} A-units"
            )
        most = self.cell_positions
        if set(map(type, self.counts)) - {int} or not all(0 < n <= most for n in set(self.counts)):
            for index, count in enumerate(self.counts):
                check_int(f"counts[{index}]", count, 1, most)
        if max(self.counts, default=1) == 1:
            object.__setattr__(self, "counts", ())
        elif self.activation.bits > 1:
            raise DesignError(
                f"counts need A-units of 1 bit, and activation.bits is {self.activation.bits}: "
                "use the step activation, or leave counts out"
            )

    def _check_r_units(self) -> None:
        check_int("weight_bits", self.weight_bits, 4, 32)
        check_int("r_threshold", self.r_threshold, -(2**31), 2**31 - 1)
        object.__setattr__(self, "readout", choose("readout", self.readout, Readout))
        check_int("r_units", self.r_units, 1, MAX_VECTOR_UNITS if self.is_vector else MAX_R_UNITS)
        if not isinstance(self.rules, tuple) or not self.rules:
            raise DesignError(f"rules must list at least one rule, not {self.rules!r}")
        chosen = {choose("rules", rule, Rule) for rule in self.rules}
        object.__setattr__(self, "rules", tuple(rule for rule in Rule if rule in chosen))
        for name in ("regression", "rejects", "noisy"):
            if not isinstance(getattr(self, name), bool):
                raise DesignError(f"{name} must be true or false, not {getattr(self, name)!r}")
        if self.regression and (self.r_units != 1 or self.rules != (Rule.DELTA,)):
            raise DesignError('regression needs r_units = 1 and rules = ["delta"]')

    def _check_vector(self) -> None:
        if self.feedback is not None:
            object.__setattr__(self, "feedback", choose("feedback", self.feedback, Feedback))
        if self.unlinked and not self.settles:
            raise DesignError('unlinked needs feedback = "settle"')
        for end in (end for block in self.unlinked for end in block):
            check_int("unlinked", end, 0, self.r_units)
        if not self.is_vector:
            if self.feedback or self.noisy:
                raise DesignError(f'{"noisy" if self.noisy else "feedback"} needs readout = "each"')
            return
        allowed = [Rule.ROSENBLATT, Rule.HEBB, *[Rule.DELTA] * self.settles]
        if not set(self.rules) <= set(allowed) or self.rejects or self.regression:
            raise DesignError(
                f'rules must be among {", ".join(allowed)} with readout = "each", and there is no '
                "regression or rejects"
            )
        if self.feedback and (self.s_bits > 1 or self.r_units > self.retina[0] * self.retina[1]):
            raise DesignError("feedback needs a binary S-unit for each R-unit to drive")
        copies = self.stencils == (COPY,) and self.cells == self.retina and not self.counts
        plain = copies and self.activation.curve is Curve.STEP and self.a_units == self.r_units
        if self.settles and not (plain and self.r_units > 1):
            raise DesignError(
                'feedback = "settle" needs two or more R-units, and for each an S-unit and an '
                "A-unit that copies it, as mark1.spec.coupled.net makes them"
            )

    def check_settings(self, settings: Settings) -> None:
        """Refuse settings that this design's gateware cannot hold."""
        if settings.rule not in self.rules:
            raise DesignError(
                f"rule {settings.rule} is not built into design {self.name}, which has "
                f"{', '.join(self.rules)}: choose one of those, or add it to the design's rules"
            )
        check_int("step", settings.step, 1, self.max_step)
        check_int("margin", settings.margin, 0, self.max_margin)
        if settings.reject and not self.rejects:
            raise DesignError(f"reject is not built into design {self.name}: set rejects = true")
        check_int("reject", settings.reject, 0, self.max_margin)
        if settings.temperature and not self.noisy:
            raise DesignError(f"temperature is not built into design {self.name}: set noisy = true")
        if self.is_vector:
            return
        if settings.rule is Rule.DELTA and self.output.curve is not Curve.IDENTITY:
            # Any more, and every error would round to a step of zero.
            check_int("shift", settings.shift, 0, self.output.bits - (self.output.bits == 1))
        elif settings.rule is Rule.DELTA and not self.regression and settings.margin == 0:
            raise DesignError("margin is the delta rule's target, so it must be above 0")

    def rewired(self, seed: int) -> "Design":
        """The same design with its stencils drawn from another seed."""
        if self.wiring is None:
            raise DesignError(
                f"wiring of design {self.name} is explicit, so a wiring seed cannot redraw it: "
                "leave the seed out"
            )
        return replace(self, wiring=replace(self.wiring, seed=seed), stencils=())

    @cached_property
    def positions(self) -> tuple[int, int]:
        """Window positions down and across."""
        rows, columns = (
            (size - window) // stride + 1
            for size, window, stride in zip(self.retina, self.window, self.stride, strict=True)
        )
        return rows, columns

    def cell_spans(self, axis: int) -> list[range]:
        """The positions of each cell along an axis. The first cells take any that are left over."""
        size, left_over = divmod(self.positions[axis], self.cells[axis])
        sizes = (size + (cell < left_over) for cell in range(self.cells[axis]))
        return [range(*ends) for ends in pairwise(accumulate(sizes, initial=0))]

    @property
    def cell_count(self) -> int:
        return self.cells[0] * self.cells[1]

    @property
    def cell_positions(self) -> int:
        """Window positions in the largest cell."""
        return len(self.cell_spans(0)[0]) * len(self.cell_spans(1)[0])

    @cached_property
    def unit_counts(self) -> tuple[int, ...]:
        """The count of each A-unit."""
        counts = self.counts or (1,)
        repeats = self.a_units // len(counts)
        return counts if repeats == 1 else tuple(n for n in counts for _ in range(repeats))

    @property
    def a_units(self) -> int:
        return len(self.stencils) * self.cell_count

    @property
    def classes(self) -> int:
        """A single R-unit tells two classes apart, and fires for the second."""
        return max(2, self.r_units)

    @property
    def is_vector(self) -> bool:
        """Whether targets and answers are a bit for each R-unit."""
        return self.readout is Readout.EACH

    @property
    def settles(self) -> bool:
        return self.feedback is Feedback.SETTLE

    @property
    def has_graded_steps(self) -> bool:
        return Rule.DELTA in self.rules and not self.is_vector

    @property
    def picture_bytes(self) -> int:
        return -(-self.retina[0] * self.retina[1] * self.s_bits // 8)

    @cached_property
    def is_conjunctive(self) -> bool:
        """Whether every stencil is a plain AND of binary S-units and their inverses."""
        return (
            self.s_bits == 1
            and self.activation.curve is Curve.STEP
            and all(stencil.is_conjunction for stencil in self.stencils)
        )

    @property
    def weight_range(self) -> tuple[int, int]:
        half = 1 << (self.weight_bits - 1)
        return -half, half - 1

    @property
    def score_bits(self) -> int:
        """Signed bits that hold any score, and any score minus r_threshold."""
        inputs = self.a_units * self.activation.full_scale + 1
        return ((inputs << (self.weight_bits - 1)) + abs(self.r_threshold)).bit_length() + 1

    @property
    def max_step(self) -> int:
        return min(self.weight_range[1], MAX_STEP)

    @property
    def max_margin(self) -> int:
        return min((1 << self.score_bits) - 1, MAX_MARGIN)

    @cached_property
    def fingerprint(self) -> int:
        """64 bits that stand for what is computed: not the name, wiring, input or training."""
        computed = [
            self.retina, self.s_bits, self.window, self.stride, self.cells,
            [(stencil.taps, stencil.threshold) for stencil in self.stencils],
            astuple(self.activation), self.r_units, self.weight_bits, self.readout,
            self.r_threshold, astuple(self.output), self.rules, self.regression,
            *["rejects"] * self.rejects, *([self.unit_counts] if self.counts else []),
            *[self.feedback] * bool(self.feedback), *["noisy"] * self.noisy, *self.unlinked,
        ]  # fmt: skip
        return int.from_bytes(hashlib.sha256(json.dumps(computed).encode()).digest()[:8], "big")
