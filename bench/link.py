"""How much of a serial line the training loop fills, on a simulated clock."""

from dataclasses import replace
from itertools import product

from bench.common import mnist_source, table
from bench.line import LATENCY, TimedLine
from mark1.backends import classify
from mark1.data import derive, limit, load
from mark1.driver import Board, Link
from mark1.learn import Samples, train
from mark1.sim import VirtualBoard
from mark1.spec.packets import sample_bytes
from mark1.spec.protocol import buffer_bytes

CLOCK_HZ = 40e6
SAMPLES = 20_000


def measure():
    data = limit(load(mnist_source()), SAMPLES)
    design, encoder, training = derive(data, "mnist")
    samples = Samples(encoder.encode(data.inputs), data.labels)
    jobs = {
        "Training": lambda board: train(board, samples, replace(training, epochs=1)),
        "Predicting": lambda board: classify(board, samples.pictures),
    }
    rows = []
    for packed, baud, name in product((False, True), (1_000_000, 3_000_000), jobs):
        device = VirtualBoard(design, packed=packed)
        line = TimedLine(device, baud, CLOCK_HZ, buffer_bytes(design, packed=packed))
        board = Board(Link(line), design)
        # The time from the first sample's leaving to the last one's answer, with every pause.
        marks = []
        for method in ("learn", "classify"):
            setattr(board, method, _marked(getattr(board, method), line, marks))
        jobs[name](board)
        seconds, sent = (last - first for first, last in zip(marks[0], marks[-1], strict=True))
        figures = f"{len(samples) / seconds:,.0f}", f"{sent / len(samples):.1f}"
        rows.append(["Packed" if packed else "Plain", f"{baud // 10**6} Mbaud", name, *figures])
    return f"""\
## The serial line

{len(samples):,} MNIST samples go through the real training loop, driver and RTL, over a simulated
line that holds every reply back for {LATENCY * 1000:.0f} ms. Times are on a simulated clock,
from the first sample sent to the last answer, and the host's own computing takes none. A sample is
{sample_bytes(design)} bytes, its label and picture. The ULX3S takes them
[packed](protocol.md#packed-samples), and the other boards plain.

{table(["Samples", "Line", "Job", "Samples/s", "Bytes sent for each"], rows)}
"""


def _marked(method, line, marks):
    def call(*arguments):
        marks.append((line.now, line.sent))
        answers = method(*arguments)
        marks.append((line.now, line.sent))
        return answers

    return call
