"""A serial line, a USB bridge and a flash's waits, on a simulated clock."""

from collections import deque

from mark1.boards.estimates import UART_BITS_PER_BYTE
from mark1.sim import VirtualBoard
from mark1.spec.protocol import CRC_BYTES

LATENCY = 0.016
"""Seconds for which an FTDI bridge holds a short reply back. Here every reply is held."""
PAGE_SECONDS, ERASE_SECONDS = 0.0007, 0.15
"""The W25Q128JV's typical times. Later revisions of its data sheet give a page 0.4 ms."""
_FRAMING_BYTES = CRC_BYTES + 1
_MOST_CYCLES = 100_000


class TimedLine:
    """Both wires of a UART, in front of the RTL. `now` is the host's time, in seconds.

    Parameters
    ----------
    device : VirtualBoard
        The RTL. Its store keeps running while the line is quiet.
    baud : int
        The line's rate.
    clock_hz : float
        The device's clock.
    buffer_bytes : int
        The device's request buffer. Requests that would overrun it are an error.
    """

    def __init__(self, device: VirtualBoard, baud: int, clock_hz: float, buffer_bytes: int):
        self.device, self._byte_time = device, UART_BITS_PER_BYTE / baud
        self._clock_hz, self._buffer_bytes = clock_hz, buffer_bytes
        self.now = self._out_free = self._device_free = self._back_free = 0.0
        self.sent = 0
        self._replies, self._buffered = deque(), deque()

    def write(self, data):
        self.sent += len(data)
        # The line keeps order, so what these frames bring about can be worked out at once.
        for frame in data.split(b"\0")[:-1]:
            self._out_free = max(self._out_free, self.now) + (len(frame) + 1) * self._byte_time
            self._wait_until(self._out_free)
            self.device.write(frame + b"\0")
            reply = self._run(0)
            self._buffer(len(frame) - _FRAMING_BYTES)
            if reply:
                leaves = max(self._back_free, self._device_free)
                self._back_free = leaves + len(reply) * self._byte_time
                self._replies.append((self._back_free + LATENCY, reply))

    def read(self):
        self.now, reply = self._replies.popleft()
        return reply

    def close(self):
        self.device.close()

    def _run(self, cycles):
        """Carry out what was written, and let the store work for up to `cycles`."""
        device = self.device
        before, (pages, blocks) = device.cycles, device.flash_work
        device.latency_cycles = cycles
        reply = b"".join(iter(device.read, b""))
        self._device_free += (device.cycles - before) / self._clock_hz
        self._device_free += (device.flash_work[0] - pages) * PAGE_SECONDS
        self._device_free += (device.flash_work[1] - blocks) * ERASE_SECONDS
        return reply

    def _wait_until(self, time):
        while (cycles := min(_MOST_CYCLES, int((time - self._device_free) * self._clock_hz))) > 0:
            before = self.device.cycles
            self._run(cycles)
            if self.device.cycles - before < cycles:
                break
        self._device_free = max(self._device_free, time)

    def _buffer(self, size):
        """Count each request as in the buffer until all of it has been carried out."""
        while self._buffered and self._buffered[0][0] <= self._out_free:
            self._buffered.popleft()
        self._buffered.append((self._device_free, size))
        if sum(size for _, size in self._buffered) > self._buffer_bytes:
            raise AssertionError("the device's request buffer would overrun")
