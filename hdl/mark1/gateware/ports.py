"""The core's ports, and the items on the streams between its stages."""

from amaranth import signed, unsigned
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mark1.spec import Design, Layout
from mark1.spec.feedback import COOLING_BITS, MAX_SWEEPS, MAX_TEMPERATURE
from mark1.spec.packets import CLASS_BITS, TARGET_BYTES, answer_bytes
from mark1.spec.settings import MAX_SHIFT, Rule

WORD_BITS = 32


def bus_signature(address_bits: int) -> wiring.Signature:
    """The register bus, as its initiator sees it.

    Hold `valid` and the request steady until `ready`, which is high for one cycle. `read_data`
    is valid from that cycle until the next request starts.
    """
    return wiring.Signature(
        {
            "valid": Out(1),
            "write": Out(1),
            "address": Out(address_bits),
            "write_data": Out(WORD_BITS),
            "ready": In(1),
            "read_data": In(WORD_BITS),
        }
    )


STATUS = wiring.Signature({"busy": Out(1), "learning": Out(1), "mistake": Out(1)})
"""`busy` is high while a sample is inside. The others pulse once for a sample that was learned
from, or answered wrongly."""


def header_layout(design: Design) -> data.StructLayout:
    target = {"target": signed(8 * TARGET_BYTES)} if design.regression else {}
    if design.is_vector and not design.settles:
        target = {"target": unsigned(design.r_units)}
    return data.StructLayout({"label": CLASS_BITS, "learn": 1, **target})


def answer_layout(design: Design) -> data.StructLayout:
    lead = signed(8 * (answer_bytes(design) - 1))
    return data.StructLayout({"choice": CLASS_BITS, "corrected": 1, "lead": lead})


def settings_layout(design: Design) -> data.StructLayout:
    temperature = MAX_TEMPERATURE.bit_length() * design.noisy
    return data.StructLayout(
        {
            "mode": 1,
            "rule": range(len(Rule)),
            "step": range(design.max_step + 1),
            "margin": range(design.max_margin + 1),
            "shift": range(MAX_SHIFT + 1 if design.has_graded_steps else 1),
            "reject": range(design.max_margin + 1 if design.rejects else 1),
            "sweeps": range(MAX_SWEEPS + 1 if design.settles else 1),
            "temperature": temperature,
            "cooling": (temperature + COOLING_BITS) * (design.settles and design.noisy),
            "seed": WORD_BITS * design.noisy,
        }
    )


def units_signature(layout: Layout, bank: int) -> stream.Signature:
    """A bank's active A-units, then the picture's `end`. A binary unit's value has no bits,
    but where the R-units settle it is 1 or -1."""
    bits, units = layout.design.activation.bits, len(layout.bank_rows(bank))
    value = signed(2) if layout.design.settles else bits * (bits > 1)
    fields = {"unit": range(units), "value": value, "end": 1}
    return stream.Signature(data.StructLayout(fields))


def score_layout(design: Design) -> data.StructLayout:
    """An R-unit's score less r_threshold, steady in the cycle of `valid` and in the next."""
    return data.StructLayout(
        {
            "valid": 1,
            "last": 1,
            "r_unit": range(design.r_units),
            "excess": signed(design.score_bits),
        }
    )
