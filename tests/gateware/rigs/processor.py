"""Samples and answers through the registers, on Wishbone. The answers have more than one word."""

from dataclasses import replace

import numpy as np
from amaranth import Cat, Signal

from mark1.driver.packing import pack_samples
from mark1.gateware.export import AxiCore, Bus
from mark1.gateware.export.adapter_registers import AdapterRegisters
from mark1.gateware.export.mailbox import KEPT_ANSWERS, Mailbox
from mark1.gateware.export.register_map import (
    ANSWER_WORDS,
    CONTROL,
    DROPPED,
    MISFITS,
    SAMPLE,
    SAMPLE_END,
    SEND_WEIGHTS,
    STATUS,
    Control,
    Status,
)
from mark1.model import GoldenModel
from mark1.spec import Register, Training
from mark1.spec.packets import NO_CLASS_CODE
from mark1.spec.registers import weight_address
from tests.designs import TINY, random_samples

from .rig import pins

DESIGN = replace(TINY, s_bits=2, weight_bits=24, training=Training(steps=(32_000,), margin=2**27))
_READY = Status.REGISTERS | Status.ROOM


def wire(m, dut=None):
    m.submodules.dut = dut = dut or AxiCore(DESIGN, bus=Bus.WISHBONE)
    wb, asking, cyc, stb, brief = dut.wb, Signal(), Signal(), Signal(), Signal()
    m.d.comb += [wb.cyc_i.eq(asking & cyc), wb.stb_i.eq(asking & stb)]
    ended = wb.ack_o | wb.err_o
    request = Cat(wb.dat_i, wb.sel_i, wb.we_i, cyc, stb, brief, wb.adr_i)
    inputs = {
        "requests": pins(asking, ended | brief, request),
        "samples": pins(
            dut.s_axis.tvalid, dut.s_axis.tready, Cat(dut.s_axis.tdata, dut.s_axis.tlast)
        ),
    }
    outputs = {
        "replies": pins(ended, payload=Cat(wb.dat_o, wb.ack_o, wb.err_o)),
        "answers": pins(dut.m_axis.tvalid, dut.m_axis.tready, dut.m_axis.tdata),
        "weights": pins(dut.m_axis_weights.tvalid, dut.m_axis_weights.tready),
        "irq": pins(dut.irq),
    }

    # Two parts on their own, with the parameters of other cores.
    m.submodules.frozen = frozen = AdapterRegisters(DESIGN, frozen=True)
    m.submodules.roomy = roomy = Mailbox(DESIGN, packet_bytes=3, capacity=3)
    bus, words = frozen.bus, roomy.port.words
    m.d.comb += frozen.core.ready.eq(1)
    leaving, passed, dropped = Signal(), Signal(), Signal()
    m.d.comb += [roomy.passed.eq(leaving & passed), roomy.dropped.eq(leaving & dropped)]
    inputs["frozen"] = pins(bus.valid, bus.ready, Cat(bus.write, bus.address))
    inputs["words"], inputs["leaving"] = words, pins(leaving, payload=Cat(passed, dropped))
    outputs["refused"], outputs["bytes"] = pins(bus.ready, payload=bus.refused), roomy.bytes
    outputs["room"] = pins(leaving, payload=Cat(roomy.port.room, roomy.port.pending))
    return inputs, outputs


def _request(word, value=None, sel=15, cyc=1, stb=1, brief=0):
    """A `brief` one lasts a cycle, whatever the slave does."""
    flags = sel | (value is not None) << 4 | cyc << 5 | stb << 6 | brief << 7
    return int(value or 0) | flags << 32 | int(word) << 40


class Processor:
    def __init__(self, rig, control=Control.REGISTERS):
        self.rig = rig
        assert self.write(CONTROL.word, control)

    def access(self, *requests):
        """The word that each gave, or None if it was refused."""
        self.rig.send("requests", requests)
        replies = self.rig.collect("replies", len(requests), quiet=2000).tolist()
        assert len(replies) == len(requests) and {reply >> 32 for reply in replies} <= {1, 2}
        return [reply % 2**32 if reply >> 32 == 1 else None for reply in replies]

    def read(self, word):
        return self.access(_request(word))[0]

    def write(self, word, value, sel=15):
        return self.access(_request(word, value, sel)) != [None]

    def send(self, packet):
        """The words come back to back. Gives STATUS, as it is straight after them."""
        *words, last = np.frombuffer(bytes(packet) + b"\xff" * (-len(packet) % 4), "<u4")
        writes = [*(_request(SAMPLE.word, word) for word in words), _request(SAMPLE_END.word, last)]
        *done, status = self.access(*writes, _request(STATUS.word))
        assert None not in done
        return status

    def answer(self):
        high, middle, low = self.access(*(_request(entry.word) for entry in ANSWER_WORDS[::-1]))
        return (high - (high >> 31 << 32)) << 64 | middle << 32 | low

    def interrupted(self):
        self.rig.wait(3)
        self.rig.collect("irq")
        self.rig.wait(1)
        return len(self.rig.collect("irq")) > 0


def _lesson(count, weights=0):
    samples, model = random_samples(DESIGN, count), GoldenModel(DESIGN)
    model.write_weights(model.read_weights() + weights)
    answers = zip(*(field.tolist() for field in model.learn(*samples)), strict=True)
    words = [lead << 8 | corrected << 7 | choice for choice, lead, corrected in answers]
    return pack_samples(DESIGN, *samples, learn=True), words


def learns_at_any_pace(rig):
    cpu, found, sent, random = Processor(rig), [], 0, np.random.default_rng(0)
    weights = random.integers(*DESIGN.weight_range, (DESIGN.a_units + 1, DESIGN.r_units))
    for (a_unit, r_unit), weight in np.ndenumerate(weights):
        assert cpu.write(weight_address(DESIGN, r_unit, a_unit), weight % 2**32)
    packets, expected = _lesson(150, weights)
    assert max(expected) >> 32
    for _ in range(20_000):
        status = cpu.read(STATUS.word)
        assert bool(status & Status.PENDING) == (sent > len(found))
        if status & Status.ROOM and sent < len(packets) and random.random() < 0.7:
            assert cpu.send(packets[sent]) & (Status.ROOM | Status.PENDING) == Status.PENDING
            sent += 1
        if status & Status.ANSWER and random.random() < 0.5:
            rig.wait(int(random.integers(8)))
            found.append(cpu.answer())
        if len(found) == len(packets):
            break
    assert found == expected
    assert cpu.read(STATUS.word) == _READY and not len(rig.collect("answers"))


def keeps_answers_and_never_makes_an_access_wait_for_them(rig):
    cpu, (packets, expected) = Processor(rig), _lesson(KEPT_ANSWERS + 1)
    assert cpu.answer() == NO_CLASS_CODE
    for packet in packets:
        cpu.send(packet)
        rig.wait(700)
    assert cpu.read(STATUS.word) == Status.REGISTERS | Status.ANSWER | Status.PENDING
    assert not cpu.write(SAMPLE.word, 0) and not cpu.write(SAMPLE_END.word, 0)
    assert cpu.write(Register.MODE, 1) and cpu.read(Register.SAMPLES) == KEPT_ANSWERS
    assert cpu.write(ANSWER_WORDS[0].word, 0) and not cpu.interrupted()
    assert cpu.write(CONTROL.word, 3) and cpu.read(CONTROL.word) == cpu.read(CONTROL.word) == 3
    for word in expected:
        rig.wait(700)
        assert cpu.interrupted() and cpu.answer() == word
    assert not cpu.interrupted()


def drops_packets_of_the_wrong_length(rig):
    cpu, ([packet], expected) = Processor(rig), _lesson(1)
    assert cpu.write(SAMPLE.word, 0) and cpu.read(STATUS.word) == _READY | Status.BEGUN
    for misfit in (packet, packet[:-4], packet[:1], np.resize(packet, 200)):
        cpu.send(misfit)
        rig.wait(9)
        assert cpu.access(*map(_request, (STATUS.word, SAMPLE.word, MISFITS.word))) == [
            _READY,
            0,
            0,
        ]
    cpu.send(packet)
    rig.wait(700)
    assert [cpu.answer()] == expected and cpu.read(DROPPED.word) == 4


def uses_either_the_registers_or_the_streams(rig):
    cpu, (packets, expected) = Processor(rig, Control.INTERRUPT), _lesson(3)
    assert not cpu.write(SAMPLE.word, 0) and cpu.read(STATUS.word) == 0
    rig.stall(90, "answers")
    rig.send_packets("samples", packets[:1])
    assert rig.receive("answers", 1).tolist() == expected[:1] and not cpu.interrupted()
    assert cpu.write(CONTROL.word, Control.REGISTERS)
    rig.send_packets("samples", packets[2:])
    cpu.send(packets[1])
    assert not len(rig.collect("answers", quiet=700))
    assert cpu.write(CONTROL.word, 0)
    assert rig.receive("answers", 1).tolist() == expected[2:]
    assert cpu.write(CONTROL.word, Control.REGISTERS) and cpu.read(STATUS.word) == _READY


def ends_only_the_cycles_that_wait(rig):
    cpu, step = Processor(rig), Register.STEP
    assert [cpu.write(step, 5, sel) for sel in (0, 7, 14, 15)] == [False, False, False, True]
    rig.send("requests", [_request(step, 6, cyc=n % 2, stb=1 - n % 2, brief=1) for n in range(40)])
    assert cpu.access(_request(step, sel=1)) == [5]
    for patience, sel in ((1, 15), (2, 15), (3, 15), (1, 0)):
        abandoned = [_request(step, 7 + patience, sel, brief=1)] * patience
        rig.send("requests", [*abandoned, _request(0, cyc=0, brief=1)])
        assert cpu.access(_request(CONTROL.word), _request(step)) == [
            1,
            7 + patience if sel else 10,
        ]
    assert cpu.read(SEND_WEIGHTS.word) == 0 and not len(rig.collect("weights", quiet=99))
    assert cpu.write(SEND_WEIGHTS.word, 0)
    assert len(rig.collect("weights", quiet=99)) == (DESIGN.a_units + 1) * DESIGN.r_units


def a_frozen_core_takes_writes_only_to_the_adapters_registers(rig):
    for word, writable in ((Register.MODE, 0), (STATUS.word, 0), (CONTROL.word, 1), (300, 0)):
        rig.send("frozen", [word << 1, word << 1 | 1])
        assert rig.receive("refused", 2).tolist() == [0, not writable]


def counts_the_packets_in_a_larger_buffer(rig):
    rig.stall(50, "bytes")
    held = 0
    for sent, leaving in ((1, []), (2, []), (0, [3]), (1, [1]), (1, [2]), (0, [1]), (0, [1])):
        rig.send("words", [1 << 32 | 0x04030201] * sent)
        assert rig.receive("bytes", 3 * sent).tolist() == [1, 2, 256 + 3] * sent
        rig.send("leaving", [*leaving, 0])
        rig.wait(3)
        held = max(0, held + sent - sum(bits.bit_count() for bits in leaving))
        assert rig.collect("room")[-1] == (held < 3) | (held > 0) << 1


CHECKS = [
    a_frozen_core_takes_writes_only_to_the_adapters_registers,
    counts_the_packets_in_a_larger_buffer,
    ends_only_the_cycles_that_wait,
    drops_packets_of_the_wrong_length,
    uses_either_the_registers_or_the_streams,
    keeps_answers_and_never_makes_an_access_wait_for_them,
    learns_at_any_pace,
]
