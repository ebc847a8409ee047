"""The sequencer's routines for the lean link, over which a host reads and writes its addresses."""

from mark1.spec.standalone import (
    MEMORY_WORDS,
    MOST_BODY_BYTES,
    START,
    Access,
    Flag,
    Port,
    Reply,
)

from .assembler import Assembler, At, Place, routine

BUFFER = MEMORY_WORDS - MOST_BODY_BYTES
_LENGTH_MASK = (1 << MOST_BODY_BYTES.bit_length()) - 1


class LineRoutines:
    """`held` is not zero while a host has the core and the flash to itself.

    A frame that is damaged, or that falls silent for `patience` polls, ends in a jump to `idle`.
    """

    def __init__(self, p: Assembler, idle: Place, patience: int) -> None:
        self.p, self._idle, self._patience = p, idle, patience
        self.held = p.variable()
        self._sum, self._sum_of_sums = p.variable(), p.variable()
        self._byte, self._next, self._end = p.variable(), p.variable(), p.variable()

    @routine
    def serve(self) -> None:
        """Take a frame, carry it out unless it is a repeat, and reply. Gives its hold byte."""
        p = self.p
        number, last_number, hold = p.variable(), p.variable(0xFFFF), p.variable()
        with p.when(Port.LINE, xor=START):
            p.jump(self._idle)
        self._restart_sums()
        for field in number, hold:
            self._receive()
            p.store(field)
        self._receive_body()

        p.set(Port.LINE, START)
        self._restart_sums()
        self._send(number)
        with p.when(self.held):
            p.load(Reply.WAS_HELD)
        p.store(status := p.variable())
        with p.unless(number, xor=last_number):
            p.increase(status, Reply.REPEAT)
            p.set(self._end, BUFFER)
        self._send(status)
        p.set(last_number, number)
        p.set(self._next, BUFFER)
        with p.loop() as done:
            p.load(self._next, xor=self._end)
            p.jump_if_zero(done)
            self._access()
        for total in self._sum, self._sum_of_sums:
            p.set(Port.LINE, total)
            p.swap()
            p.store(Port.LINE)
        p.load(hold)

    def _receive_body(self) -> None:
        p, totals = self.p, (self.p.variable(), self.p.variable())
        self._receive_word()
        p.store(length := p.variable())
        for excess in 0, _LENGTH_MASK - MOST_BODY_BYTES:
            with p.when(length, plus=excess, mask=~_LENGTH_MASK):
                p.jump(self._idle)
        p.set(self._end, BUFFER)
        with p.count(length):
            self._receive()
            p.store(At(self._end))
            p.increase(self._end)
        p.set(totals[0], self._sum)
        p.set(totals[1], self._sum_of_sums)
        for total in totals:
            self._receive_word()
            with p.when(xor=total):
                p.jump(self._idle)

    def _access(self) -> None:
        p = self.p
        kind, address, count, word = (p.variable() for _ in range(4))

        def take_high_byte(into: Place) -> None:
            self._take()
            p.swap()
            p.change(plus=into)
            p.store(into)

        for field in kind, address:
            self._take()
            p.store(field)
        take_high_byte(address)
        self._take()
        p.store(count)
        with p.count(count):
            with p.when(kind, mask=Access.WRITE):
                self._take()
                p.store(word)
                with p.when(kind, mask=Access.WIDE):
                    take_high_byte(word)
                p.set(At(address), word)
            with p.unless(kind, mask=Access.WRITE):
                p.set(word, At(address))
                self._send()
                with p.when(kind, mask=Access.WIDE):
                    p.load(word)
                    p.swap()
                    self._send()
            with p.when(kind, mask=Access.STEP):
                p.increase(address)

    @routine
    def _take(self) -> None:
        """The body's next byte."""
        self.p.set(self._byte, At(self._next))
        self.p.increase(self._next)
        self.p.load(self._byte)

    def _restart_sums(self) -> None:
        self.p.load(0)
        self.p.store(self._sum, self._sum_of_sums)

    def _add_to_sums(self) -> None:
        for total in self._sum, self._sum_of_sums:
            self.p.change(plus=total)
            self.p.store(total)

    @routine
    def _receive(self) -> None:
        p = self.p
        with p.count(self._patience), p.when(Port.FLAGS, mask=Flag.RECEIVED):
            p.set(self._byte, Port.LINE)
            self._add_to_sums()
            p.load(self._byte)
            p.jump(p.caller)
        p.jump(self._idle)

    @routine
    def _receive_word(self) -> None:
        self._receive()
        self.p.store(low := self.p.variable())
        self._receive()
        self.p.swap()
        self.p.change(plus=low)

    @routine
    def _send(self) -> None:
        self.p.change(mask=0xFF)
        self.p.store(Port.LINE)
        self._add_to_sums()
