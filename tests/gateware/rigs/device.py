"""The device behind its UART, with binary units in several banks, through the driver."""

import struct
from functools import cache

import numpy as np
from amaranth import Cat

from mark1.check.comparison import first_difference
from mark1.check.trials import make_trials
from mark1.driver import Board, Link
from mark1.driver.frames import ReplyParser, frame
from mark1.driver.packing import pack_samples
from mark1.driver.requests import read_requests, register_write, write_requests
from mark1.gateware import Device
from mark1.model import GoldenModel
from mark1.spec import Design, Geometry, Layout, RandomWiring, Register, Training
from mark1.spec.protocol import REPLY_HEADER_BYTES, WINDOW, Kind, Status
from mark1.spec.registers import weight_address
from tests.designs import random_samples

from .rig import pins

DESIGN = Design(
    retina=(9, 11),
    window=(3, 3),
    cells=(3, 2),
    wiring=RandomWiring(stencils=37, excitatory=3, inhibitory=2, threshold=3),
    r_units=5,
    weight_bits=4,
    training=Training(steps=(2,), margin=30),
)
GEOMETRY = Geometry(positions=2, banks=2, words=2, queue_bits=8, sample_bytes=3)
_QUIET = 3000


def wire(m, geometry=GEOMETRY):
    m.submodules.dut = dut = Device(DESIGN, geometry)
    return {"rx": dut.rx}, {"tx": dut.tx, "at work": pins(~dut.idle, payload=Cat())}


class Line:
    """The device as the driver's byte stream. It is sound, so nothing may need sending twice."""

    def __init__(self, rig):
        self._rig = rig

    def write(self, data):
        self._rig.send("rx", list(data))

    def read(self):
        data = self._rig.receive("tx", 1).tolist() + self._rig.collect("tx", 2000, 40).tolist()
        return bytes(data)


def open_board(rig, stall):
    rig.stall(stall, "rx", "tx")
    return Board(Link(Line(rig)), DESIGN)


def _request(opcode, sequence, payload=b""):
    return frame(struct.pack("<BH", opcode, sequence) + bytes(payload))


def _replies(rig, *frames):
    """The status, sequence number, connection and payload of each reply to these frames."""
    rig.send("rx", list(b"".join(frames)))
    data = bytes(rig.collect("tx", quiet=_QUIET).tolist())
    bodies = ReplyParser().feed(data)
    assert data == b"".join(map(frame, bodies))
    return [(*struct.unpack_from("<BHH", body), body[REPLY_HEADER_BYTES:]) for body in bodies]


def _samples(count):
    return pack_samples(DESIGN, *random_samples(DESIGN, count), learn=True)


def _read(sequence, address, words=1, **how):
    [request] = read_requests(address, words, **how)
    return _request(request.opcode, sequence, request.payload)


@cache
def _trials():
    return make_trials(DESIGN, 128, seed=0)


def learns_as_the_model(rig):
    board = open_board(rig, stall=10)
    assert first_difference(board, _trials()) is None
    assert board.link.errors == 0


def starts_from_its_own_settings_after_any_reset(rig):
    pictures, labels = random_samples(DESIGN, 6)
    expected = GoldenModel(DESIGN).learn(pictures, labels)
    frames = [_request(Kind.SAMPLE, n, sample) for n, sample in enumerate([*_samples(6)] * 2)]
    for cycles in (0, 40, 90, 131, 222, 400):
        _, *answers = _replies(rig, _request(Kind.OPEN, 7), *frames[:6])
        assert [int.from_bytes(a[3][1:], "little") for a in answers] == expected.leads.tolist()
        rig.send("rx", list(b"".join(frames[6:])))
        rig.wait(cycles)
        rig.reset()
    assert _replies(rig, frames[0]) == [(Status.OUT_OF_ORDER, 0, 0, b"")]


def keeps_its_rate(rig):
    """Sparse pictures cost the scan and no more; a correction costs two cycles an active unit."""
    board, layout = open_board(rig, stall=0), Layout(DESIGN, GEOMETRY)
    board.classify(np.zeros((50, *DESIGN.retina), np.uint8))
    assert board.counters().busy_cycles <= 50 * (layout.scan_cycles + 4)


def acts_on_no_damaged_frame(rig):
    _replies(rig, _request(Kind.OPEN, 5))
    sample = _samples(1)[0]
    good = _request(Kind.SAMPLE, 0, sample)
    damaged = [good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :] for at in range(len(good) - 1)]
    damaged += [good[:at] + b"\0" for at in range(len(good) - 1)]
    damaged += [_request(Kind.SAMPLE, 0, np.resize(sample, n)) for n in (0, 13, 15, 18, 19, 600)]
    damaged += [_request(opcode, 0, payload) for opcode in (5, 0x82) for payload in (b"", sample)]
    damaged += [good[:-1] + b"\x01\0", good[:-1] + b"\x02\0", good[:-1] + good]
    # Whole but for the promise of one more byte in its only block.
    unbroken = _request(Kind.OPEN, 0x101)[:-1]
    damaged.append(unbroken[:1] + bytes([unbroken[1] + 1]) + unbroken[2:] + b"\0")
    for bad in damaged:
        assert _replies(rig, bad) == []
    for sequence, bad in enumerate(damaged):
        [reply] = _replies(rig, bad, _read(sequence, Register.SAMPLES))
        assert reply == (Status.DONE, sequence, 5, bytes(4))


def acts_once_and_in_order(rig):
    rig.stall(30, "rx", "tx")
    count, opening = WINDOW + 30, _request(Kind.OPEN, 0x1234)
    frames = [_request(Kind.SAMPLE, n, sample) for n, sample in enumerate(_samples(count + 2))]
    opened, *answers = _replies(rig, opening, *frames[:count])
    assert opened == (Status.OPENED, 0, 0x1234, bytes([1, 7, 8]))
    assert [answer[:2] for answer in answers] == [(Status.ANSWER, n) for n in range(count)]
    assert _replies(rig, opening) == [(Status.OPENED, count, *opened[2:])]
    for n in (count - 1, count - 7, count - WINDOW):
        assert _replies(rig, frames[n]) == [(Status.REPEAT, *answers[n][1:])]
    for n in (count + 1, count - WINDOW - 1):
        assert _replies(rig, frames[n]) == [(Status.OUT_OF_ORDER, n, 0x1234, b"")]
    step = register_write(Register.STEP, 3)
    replies = _replies(
        rig,
        frames[count],
        _read(count + 1, Register.SAMPLES),
        _request(step.opcode, count + 1, step.payload),
        _read(count + 2, Register.STEP, wide=False),
    )
    assert [reply[0] for reply in replies] == [
        Status.ANSWER,
        Status.DONE,
        Status.REPEAT,
        Status.DONE,
    ]
    assert (replies[1][3], replies[3][3]) == (struct.pack("<I", count + 1), b"\2")


def moves_bursts_of_every_kind(rig):
    link, rng = open_board(rig, stall=40).link, np.random.default_rng(0)
    rig.stall(90, "tx")
    for wide, kind in ((False, "i1"), (True, "<i4")):
        weights, address = rng.integers(-8, 8, 200).astype(kind), weight_address(DESIGN, 3, 5)
        link.exchange(write_requests(address, weights.tobytes(), wide=wide))
        reads = read_requests(address, len(weights), wide=wide)
        assert b"".join(link.exchange(reads * 3)) == weights.tobytes() * 3
        link.exchange(write_requests(address, weights[:8].tobytes(), wide=wide, hold=True))
        [held] = link.exchange(read_requests(address, 4, wide=wide, hold=True))
        assert held == weights[[7] * 4].tobytes()
    link.exchange(
        write_requests(Register.MARGIN, b"\xff\x02\0\0")
        + write_requests(Register.MARGIN, b"\5", wide=False)
    )
    assert link.exchange(read_requests(Register.MARGIN, 1)) == [b"\5\0\0\0"]


def has_no_weights_past_the_last_r_unit(rig):
    board, beyond = open_board(rig, stall=0), weight_address(DESIGN, DESIGN.r_units)
    board.link.exchange([register_write(beyond, 5)])
    assert board.link.exchange(read_requests(beyond, 1)) == [bytes(4)]
    assert not board.read_weights().any()


def says_when_it_is_idle(rig):
    _replies(rig, _request(Kind.OPEN, 5))
    rig.collect("at work")
    rig.wait(50)
    assert not len(rig.collect("at work"))
    start = rig.cycles
    request = _request(Kind.SAMPLE, 0, _samples(1)[0])
    rig.send("rx", list(request))
    rig.receive("tx", 10)
    # All but the time in which the request and the reply cross the framing.
    assert len(rig.collect("at work")) >= rig.cycles - start - len(request) - 20


CHECKS = [
    starts_from_its_own_settings_after_any_reset,
    keeps_its_rate,
    acts_once_and_in_order,
    moves_bursts_of_every_kind,
    acts_on_no_damaged_frame,
    has_no_weights_past_the_last_r_unit,
    says_when_it_is_idle,
    learns_as_the_model,
]
