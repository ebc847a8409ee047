"""PACKED requests: the driver's frames, and what the RTL makes of any that a program could send."""

import random
import struct
from dataclasses import replace

import numpy as np
import pytest

from mark1.driver import Board, Link
from mark1.driver.frames import ReplyParser, frame
from mark1.driver.packing import unpack_answers
from mark1.driver.request_frames import without_zeros
from mark1.model import GoldenModel
from mark1.sim import VirtualBoard
from mark1.spec.protocol import PACKED, PACKED_BYTES, Status
from tests.designs import TINY, random_samples
from tests.lines import Line, random_damage

WIDE = replace(TINY, retina=(28, 28), stride=(25, 25), stencils=())


def sparse_samples(count):
    pictures, labels = random_samples(WIDE, count)
    pictures[:, 8:] *= np.arange(count)[:, None, None] % 50 == 0
    return pictures, labels


def packed(sequence, data, length=None):
    return frame(struct.pack("<BHH", PACKED, sequence, (length or len(data)) - 1) + data)


def replies(device, data):
    device.write(data)
    bodies = ReplyParser().feed(b"".join(iter(device.read, b"")))
    return [(*struct.unpack_from("<BH", body), body[5:]) for body in bodies]


def test_each_mask_marks_the_bytes_that_follow_it():
    samples = [bytes([7, 0, 0, 9, 0, 0, 0, 0, 0, 5]), bytes(10)]
    assert without_zeros(samples) == [bytes([0b1001, 7, 9, 0b10, 5]), bytes(2)]


@pytest.mark.parametrize("one_in", [10**9, 3000, 400])
def test_sparse_samples_take_under_half_the_bytes_and_are_learned_once(one_in):
    line = Line(VirtualBoard(WIDE, packed=True), random_damage(one_in, 1), random_damage(one_in, 2))
    board, model, samples = Board(Link(line), WIDE), GoldenModel(WIDE), sparse_samples(3000)
    np.testing.assert_array_equal(board.learn(*samples), model.learn(*samples))
    np.testing.assert_array_equal(board.read_weights(), model.read_weights())
    assert board.counters().samples == 3000
    assert board.link.errors > 20 if line.out.faults else len(line.out.seen) < 3000 * 45


def test_dense_samples_take_no_more_bytes_than_on_a_plain_device():
    sent = []
    for takes_packed in (False, True):
        line = Line(VirtualBoard(WIDE, packed=takes_packed))
        Board(Link(line), WIDE).classify(np.ones((100, 28, 28), np.uint8))
        sent.append(len(line.out.seen))
    assert sent[0] == sent[1]


def test_any_bytes_are_samples_and_those_missing_at_the_end_are_zeros():
    device, rng = VirtualBoard(TINY, packed=True), random.Random(0)
    board, model = Board(Link(device), TINY), GoldenModel(TINY)
    for learner in board, model:
        learner.learn(*random_samples(TINY, 50))
    sequence = board.link.next_sequence
    for length in [*range(1, 40), 254, PACKED_BYTES]:
        # Masks that leave out the header byte, which so says class 0 and not to learn.
        data = bytes(rng.randrange(0, 256, 2) for _ in range(length))
        rest, pictures = list(data), []
        while rest:
            mask = rest.pop(0)
            sample = [rest.pop(0) if mask >> n & 1 and rest else 0 for n in range(5)]
            bits = np.unpackbits(np.array(sample[1:], np.uint8), bitorder="little")
            pictures.append(bits[:30].reshape(TINY.retina))
        expected = model.classify(np.array(pictures))
        for status in (Status.ANSWER, Status.REPEAT):
            found = replies(device, packed(sequence, data))
            assert [r[:2] for r in found] == [(status, sequence + n) for n in range(len(pictures))]
            answers = unpack_answers(TINY, b"".join(reply[2] for reply in found))
            np.testing.assert_array_equal(answers, expected)
        sequence += len(pictures)


def test_a_wrong_or_excessive_length_is_dropped_and_blocks_nothing():
    device = VirtualBoard(TINY, packed=True)
    sequence = Link(device).next_sequence
    unsound = [packed(sequence, bytes(10), length) for length in (6, 9, 11, 14, 266, 2**16)]
    unsound += [packed(sequence, b"\1" * size) for size in (PACKED_BYTES + 1, 5000)]
    unsound += [packed(sequence, b"", 1), packed(sequence, b"\1" * 5000, PACKED_BYTES)]
    assert replies(device, b"".join(unsound)) == []
    assert [r[:2] for r in replies(device, packed(sequence, b"\0"))] == [(Status.ANSWER, sequence)]


def test_a_plain_device_drops_them():
    device = VirtualBoard(TINY)
    assert replies(device, packed(Link(device).next_sequence, b"\0")) == []
