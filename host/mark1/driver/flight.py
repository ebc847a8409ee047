"""Which requests to send next, given which replies have come."""

from collections import deque

_MOST_A_WRITE = 128
"""Nothing is read during a write, and the replies to more might overflow the port's buffer."""


class Flight:
    """Go-back-N over `count` requests, known by their indices.

    The line keeps order, so a reply shows that whatever was sent before its request, and is still
    unanswered, is lost. Sending then starts again from the oldest request without a reply.

    `pace` is how many requests may be on their way. It halves at each loss and grows back, which
    limits what a loss costs, and slows the host to a device whose buffer overruns.
    """

    def __init__(self, count: int, window: int, pace: float) -> None:
        self.replies: list[bytes | None] = [None] * count
        self.oldest = 0
        self.pace = pace
        self.losses = 0
        self._window = window
        self._next = 0
        self._sent_up_to = 0
        self._on_the_way: deque[int] = deque()
        self._written_off = 0
        """How many of those were sent before the last loss. Losing one is not a new loss."""

    def to_send(self, limit: int, together: int = 1) -> list[int]:
        """The next requests, in whole groups of `together`, with up to `limit` on their way."""
        room = min(_MOST_A_WRITE, min(limit, int(self.pace)) - len(self._on_the_way))
        end = min(len(self.replies), self.oldest + self._window)
        if self._on_the_way and end < len(self.replies):
            room = min(room, end - max(self._next, self.oldest)) // together * together
        unanswered = (
            i for i in range(max(self._next, self.oldest), end) if self.replies[i] is None
        )
        chosen = [index for index, _ in zip(unanswered, range(room), strict=False)]
        if chosen:
            self._on_the_way.extend(chosen)
            self._next = chosen[-1] + 1
            self._sent_up_to = max(self._sent_up_to, self._next)
        return chosen

    def received(self, index: int, reply: bytes | None) -> bool:
        """Note a reply, or None for a refusal. Return whether it is that request's first."""
        if index in self._on_the_way:
            lost = 0
            while self._on_the_way.popleft() != index:
                lost += 1
            new_loss = lost + (reply is None) > self._written_off
            self._written_off = max(0, self._written_off - lost - 1)
            if new_loss:
                self._go_back()
        if reply is None or not self.oldest <= index < self._sent_up_to:
            return False
        if self.replies[index] is not None:
            return False
        self.replies[index] = reply
        while self.oldest < len(self.replies) and self.replies[self.oldest] is not None:
            self.oldest += 1
        self.pace = min(self._window, self.pace + 4 / self.pace)
        return True

    def timed_out(self) -> None:
        self._on_the_way.clear()
        self._go_back()

    def _go_back(self) -> None:
        self._next = self.oldest
        self._written_off = len(self._on_the_way)
        self.pace = max(1, self.pace / 2)
        self.losses += 1
