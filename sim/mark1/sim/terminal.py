"""A virtual board on a pseudo-terminal, where any program can use it as a serial port."""

import os
import select
from contextlib import suppress
from typing import NoReturn

from .virtual_board import VirtualBoard

_READ_BYTES = 1 << 16


class PseudoTerminal:
    """`path` is the port. It stays, and so does the board's state, while clients come and go."""

    def __init__(self, board: VirtualBoard) -> None:
        import tty  # Imported late because Windows lacks it.

        self._board = board
        # The clients' end is kept open here, or it would hang up when a client closes it.
        self._line, self._port = os.openpty()
        tty.setraw(self._port)
        os.set_blocking(self._line, False)
        self.path = os.ttyname(self._port)

    def serve(self) -> NoReturn:
        reply = b""
        while True:
            if select.select([self._line], [], [], 0 if reply else None)[0]:
                self._board.write(os.read(self._line, _READ_BYTES))
            reply = self._board.read()
            # Replies that no client reads are dropped, as on a real line.
            with suppress(BlockingIOError):
                os.write(self._line, reply)
