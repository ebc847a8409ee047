"""How a design is computed. Every geometry gives the same answers and weights."""

from dataclasses import dataclass

from .errors import DesignError, check_int

RAM_STYLES = (None, "block", "huge")


@dataclass(frozen=True, kw_only=True)
class Geometry:
    """Upper bounds: a design that is too small to use one of them uses less."""

    positions: int = 1
    """Window positions scanned in a cycle."""
    strips: int = 1
    """Strips scanned side by side. They take turns at the stencils, and load rows in between."""
    banks: int = 1
    """Weight memories, each of which serves one active A-unit a cycle."""
    words: int = 1
    """Memory words in a row of weights. The active A-units are visited once for each."""
    queue_bits: int = 64
    """Bits of A-values that a bank's queue takes in a cycle."""
    sample_bytes: int = 1
    """Bytes in a beat of the core's `samples` port, whatever the size of the design."""
    score_ahead: bool = False
    """Score the next sample while this one is decided, and again if this one is then corrected.
    It applies where a row of weights is one word."""
    ram_style: str | None = None
    """Yosys's name for the kind of memory that the weights should go in."""

    def __post_init__(self) -> None:
        check_int("positions", self.positions, 1, 64)
        check_int("strips", self.strips, 1, 64)
        check_int("banks", self.banks, 1, 64)
        check_int("words", self.words, 1, 64)
        check_int("queue_bits", self.queue_bits, 1, 256)
        check_int("sample_bytes", self.sample_bytes, 1, 16)
        if not isinstance(self.score_ahead, bool):
            raise DesignError(f"score_ahead must be True or False, not {self.score_ahead!r}")
        if self.ram_style not in RAM_STYLES:
            raise DesignError(f"ram_style must be one of {RAM_STYLES}, not {self.ram_style!r}")
