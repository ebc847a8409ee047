"""Weights never wrap, scores never overflow, and operating mode never writes a weight."""

from dataclasses import replace

import pytest
from amaranth import Cat, Mux, ResetSignal, Signal, signed

from mark1.gateware import Core, bank
from mark1.gateware.bank import WeightBank
from mark1.gateware.lockstep import Lockstep
from mark1.gateware.scorer import Scorer
from mark1.spec import Activation, Curve, Design, Geometry, Layout, Register, Rule, Stencil, Tap
from tests.formal.prover import Proof

pytestmark = pytest.mark.slow

BINARY = Design(
    retina=(1, 1),
    window=(1, 1),
    stencils=(Stencil((Tap(0, 0, 1),), 1),) * 2,
    r_units=2,
    weight_bits=4,
)
GRADED = replace(
    BINARY, activation=Activation(Curve.IDENTITY, 2), r_units=1, r_threshold=-7, rules=tuple(Rule)
)
DESIGNS = pytest.mark.parametrize("design", [BINARY, GRADED], ids=["binary", "graded"])


def _lanes(word, design):
    return [word.word_select(n, design.weight_bits).as_signed() for n in range(design.r_units)]


def _prove_saturation(design, folder):
    p = Proof()
    part = p.add(WeightBank(Layout(design, Geometry()), 0, None, frozen=False))
    m, ports, (low, high) = p.m, part.ports, design.weight_range
    unit, taken = ports.units.payload, ports.units.valid & ports.units.ready
    m.d.comb += [
        ports.correcting.eq(1),
        Cat(ports.scoring, ports.visit, ports.access).eq(0),
        ports.steps.eq(p.constant(ports.steps.shape())),
    ]
    # A picture lists a unit once, so none follows itself.
    which = Mux(unit.end, design.a_units, unit.unit)
    p.assume(which != p.past(which, 2), when=taken & p.past(taken, 2))

    value = p.past(Mux(unit.end, 1, unit.value if len(unit.value) else 1), 4)
    rows = part["weights_write_en"], part.peek("weights", part["weights_write_addr"])
    for writing, before in (rows, (part["write_bias"], part["biases_0"])):
        after = _lanes(part["weights_write_data"], design)
        for old, new, step in zip(_lanes(before, design), after, ports.steps, strict=True):
            exact = old + step * value
            p.show(new == Mux(exact > high, high, Mux(exact < low, low, exact)), when=writing)
    p.cover(rows[0] & (_lanes(rows[1], design)[0] + ports.steps[0] * value > high))
    p.cover(rows[0] & (_lanes(rows[1], design)[0] + ports.steps[0] * value < low))
    p.by_induction(folder, depth=8, cover_depth=8)


@DESIGNS
def test_a_correction_writes_the_exact_sum_or_the_bound_that_it_passed(design, tmp_path):
    _prove_saturation(design, tmp_path)


def test_weights_that_wrap_fail_the_proof(tmp_path, monkeypatch):
    monkeypatch.setattr(bank, "saturated", lambda total, bits: total[:bits])
    with pytest.raises(AssertionError, match="failed assertion"):
        _prove_saturation(BINARY, tmp_path)


@DESIGNS
def test_a_score_is_the_exact_sum_of_its_terms(design, tmp_path):
    p, layout = Proof(), Layout(design, Geometry())
    weights = p.add(WeightBank(layout, 0, None, frozen=False))
    scorer = p.add(Scorer(layout))
    m, ports, (low, high) = p.m, weights.ports, design.weight_range
    m.d.comb += [ports.scoring.eq(1), ports.visit.eq(0), scorer.ports.terms[0].eq(ports.terms)]
    # The scorer's own reset is `clear`.
    p.assume(~ResetSignal())

    # Between two clears come at most all the A-units, and one bias.
    taken, end = ports.units.valid & ports.units.ready, ports.units.payload.end
    latency = 3 + (design.activation.bits > 1)
    rows, biases = Signal(range(design.a_units + 2)), Signal(2)
    exact = Signal(signed(design.score_bits + 4))
    m.d.sync += [
        rows.eq(rows + p.past(taken & ~end, latency)),
        biases.eq(biases + p.past(taken & end, latency)),
        exact.eq(exact + ports.terms[0]),
    ]
    with m.If(scorer.ports.clear):
        m.d.sync += Cat(rows, biases, exact).eq(0)
    p.assume((rows <= design.a_units) & (biases <= 1))

    p.show(scorer["score_0"] == exact)
    excess = exact - design.r_threshold
    p.show(excess[: design.score_bits].as_signed() == excess)
    inputs = rows * design.activation.full_scale + biases
    p.show((exact >= inputs * low) & (exact <= inputs * high))
    p.cover(exact == design.a_units * design.activation.full_scale * low)
    p.by_induction(tmp_path, depth=6, cover_depth=9)


def test_no_bank_starts_a_picture_before_all_have_ended_the_last(tmp_path):
    """In a core that scores ahead, whatever the queues list and however late each decision is."""
    p, layout = Proof(), Layout(BINARY, Geometry(banks=2, score_ahead=True))
    lockstep = p.add(Lockstep(layout, adder_delay=1))
    m, shared = p.m, lockstep.ports
    m.d.comb += Cat(shared.visit, shared.rewind).eq(0)
    # The next picture is allowed only once this one has been summed.
    owed = Signal()
    m.d.sync += owed.eq(shared.allow | (owed & ~shared.summed))
    p.assume(~owed, when=shared.allow)
    p.show(owed, when=shared.resume | shared.summed)

    pictures = p.count(shared.resume, 2)
    for index in range(2):
        ports = p.add(WeightBank(layout, index, None, frozen=False)).ports
        m.d.comb += [
            ports.scoring.eq(1),
            Cat(ports.correcting, ports.visit).eq(0),
            ports.resume.eq(shared.resume),
            shared.parked[index].eq(ports.parked),
        ]
        taken = ports.units.valid & ports.units.ready
        ends = p.count(taken & ports.units.payload.end, 2)
        p.show(ends == (pictures + ports.parked)[:2])
        p.show(~ports.parked, when=ports.units.ready)
        p.show(ports.parked, when=shared.resume)
    p.cover(shared.resume & (pictures == 1))
    p.for_cycles(tmp_path, 24)


@pytest.mark.parametrize("ahead", [False, True], ids=["plain", "scoring ahead"])
def test_operating_mode_never_writes_a_weight(ahead, tmp_path):
    """Whatever the stages before the R-units give, while the bus reads anything and sets MODE."""
    p = Proof()
    front = ("unpacker", "viewer", "a_units", "queue_0")
    core = p.add(Core(BINARY, Geometry(score_ahead=ahead), weights=[[0, 0]] * 3), without=front)
    ports, bus, mode = core.ports, core.ports.bus, core["registers_mode"]
    p.assume(*p.holds_its_item(bus.valid, bus.ready, Cat(bus.write, bus.address)))
    p.assume(bus.address == Register.MODE, when=bus.write)

    biases, written = core["r_units_bank_0_biases_0"], core["r_units_bank_0_weights_write_en"]
    p.show(~written, when=~mode)
    p.show(biases == p.past(biases), when=p.past(~mode))

    # What induction needs to know: the mode changes only while the R-units are held.
    hold, held = core["registers_weight_port_hold"], core["registers_weight_port_held"]
    p.show(core.is_in("r_units_") & (held == core.is_in("r_units_", "Held")))
    p.show(core.is_in("r_units_", "Correct"), when=core["r_units_correcting"])
    p.show(mode, when=core.is_in("r_units_", "Correct", *["Rewind to correct"] * ahead))
    serving = core.is_in("registers_", "Decode", "Wait for a gap", "Visit", "Answer")
    p.show(core.is_in("registers_", "Idle") | serving & bus.valid)
    p.show(core.is_in("registers_", "Answer"), when=bus.ready)
    p.show(hold, when=core.is_in("registers_", "Wait for a gap"))
    p.show(core["r_units_bank_0_access"][2:4] == 0)

    header, unit = core["r_units_headers_payload"], core["r_units_units_0_payload"]
    p.hint(core["r_units_units_0_valid"] & (header == 0x81) & (bus.write_data == 0))
    p.hint(unit == Mux(p.past(core["r_units_units_0_ready"]), 0b10, 0))
    p.hint(bus.valid == (p.constant(1) & mode | p.past(bus.valid & ~bus.ready)))
    p.hint(core["r_units_headers_valid"] == ~bus.valid)
    p.cover(written)
    p.cover(ports.status.mistake & ~mode)
    p.by_induction(tmp_path, depth=8, cover_depth=55 if ahead else 40)
