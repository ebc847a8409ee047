"""How much of a serial line the training loop fills, on a simulated clock."""

from collections import deque
from dataclasses import replace

from bench.common import mnist_source, table
from mark1.backends import classify
from mark1.data import derive, limit, load
from mark1.driver import Board, Link
from mark1.learn import Samples, train
from mark1.sim import VirtualBoard
from mark1.spec.packets import sample_bytes

LATENCY = 0.016
CLOCK_HZ = 40e6
SAMPLES = 20_000
_BITS_A_BYTE = 10


class TimedLine:
    """Both wires of a UART, in front of the RTL. `now` is the host's time, in seconds."""

    def __init__(self, device, baud):
        self._device, self._byte_time = device, _BITS_A_BYTE / baud
        self.now = self._out_free = self._device_free = self._back_free = 0.0
        self._replies = deque()

    def write(self, data):
        # The line keeps order, so what these frames bring about can be worked out at once.
        for frame in data.split(b"\0")[:-1]:
            self._out_free = max(self._out_free, self.now) + (len(frame) + 1) * self._byte_time
            cycles = self._device.cycles
            self._device.write(frame + b"\0")
            reply = b"".join(iter(self._device.read, b""))
            work = (self._device.cycles - cycles) / CLOCK_HZ
            self._device_free = max(self._device_free, self._out_free) + work
            if reply:
                leaves = max(self._back_free, self._device_free)
                self._back_free = leaves + len(reply) * self._byte_time
                self._replies.append((self._back_free + LATENCY, reply))

    def read(self):
        self.now, reply = self._replies.popleft()
        return reply

    def close(self):
        self._device.close()


def measure():
    data = limit(load(mnist_source()), SAMPLES)
    design, encoder, training = derive(data, "mnist")
    samples = Samples(encoder.encode(data.inputs), data.labels)
    jobs = {
        "Training": lambda board: train(board, samples, replace(training, epochs=1)),
        "Predicting": lambda board: classify(board, samples.pictures),
    }
    rows = []
    for baud in (1_000_000, 3_000_000):
        for name, job in jobs.items():
            line = TimedLine(VirtualBoard(design), baud)
            board = Board(Link(line), design)
            # The time from the first sample's leaving to the last one's answer, with every pause.
            times = []
            for method in ("learn", "classify"):
                setattr(board, method, _timed(getattr(board, method), line, times))
            job(board)
            rate = len(samples) / (times[-1] - times[0])
            share = rate * sample_bytes(design) * _BITS_A_BYTE / baud
            rows.append([f"{baud // 10**6} Mbaud", name, f"{rate:,.0f}", f"{share:.1%}"])
    return f"""\
## The serial line

{len(samples):,} MNIST samples go through the real training loop, driver and RTL, over a simulated
line that holds every reply back for {LATENCY * 1000:.0f} ms. Times are on a simulated clock,
from the first sample sent to the last answer, and the host's own computing takes none. A sample is
{sample_bytes(design)} bytes, its label and picture; the rest of the line is framing and pauses.

{table(["Line", "Job", "Samples/s", "Share of the line that is samples"], rows)}
"""


def _timed(method, line, times):
    def call(*arguments):
        times.append(line.now)
        answers = method(*arguments)
        times.append(line.now)
        return answers

    return call
