"""The register bus's map, written once for the gateware, the driver and exported cores."""

from enum import IntEnum

from .design import MAX_R_UNITS, Design


class Register(IntEnum):
    """Word addresses. Each member also has its `access` (r, w or rw) and its `meaning`."""

    access: str
    meaning: str

    def __new__(cls, address: int, access: str = "", meaning: str = "") -> "Register":
        member = int.__new__(cls, address)
        member._value_, member.access, member.meaning = address, access, meaning
        return member

    SAMPLES = 0, "r", "Samples answered. Like all counters, it wraps at 2**32."
    MISTAKES = 1, "r", "Labelled samples whose answer was not their label."
    CORRECTIONS = 2, "r", "Samples that caused a correction."
    BUSY_CYCLES = 3, "r", "Cycles in which the core held a sample."
    FINGERPRINT_LOW = 4, "r", "Bits 31..0 of the design's fingerprint."
    FINGERPRINT_HIGH = 5, "r", "Bits 63..32 of the design's fingerprint."
    CLEAR = 7, "w", "Any write sets every weight to zero."
    MODE = 8, "rw", "1: learning. 0: operating, in which no sample changes a weight."
    RULE = 9, "rw", "0: winner. 1: rosenblatt. 2: hebb. 3: delta."
    STEP = 10, "rw", "The size of a correction."
    MARGIN = 11, "rw", "The lead that spares a sample its correction."
    SHIFT = 12, "rw", "The delta rule divides its error by 2**SHIFT."
    REJECT = 13, "rw", "A lead below this gives no answer. Always 0 unless the design rejects."


class FeedbackRegister(IntEnum):
    """The word addresses of the `Settings` that only some designs have."""

    SWEEPS = 16
    TEMPERATURE = 17
    COOLING = 18
    SEED = 19
    """A write also restarts the noise, and clears the state that feedback carries."""


def feedback_registers(design: Design) -> list[FeedbackRegister]:
    has = design.settles, design.noisy, design.settles and design.noisy, design.is_vector
    return [register for register, built in zip(FeedbackRegister, has, strict=True) if built]


ADAPTER_BASE = 0x40
"""Words 0x40 to 0x7f belong to the adapters around the core, such as the sample store."""

OUTPUTS_BASE = 0x80
"""The last sample's R-unit outputs, two words each: bits 31..0, then bits 63..32."""


def page_bits(design: Design) -> int:
    """The registers are page 0, and R-unit r's weights, with its bias last, are page r + 1."""
    first_page = OUTPUTS_BASE + 2 * max(MAX_R_UNITS, design.r_units)
    return max(first_page - 1, design.a_units).bit_length()


def address_bits(design: Design) -> int:
    return page_bits(design) + design.r_units.bit_length()


def weight_address(design: Design, r_unit: int, a_unit: int = 0) -> int:
    return (r_unit + 1) << page_bits(design) | a_unit
