"""What every command shows. Results go to standard output; all else goes to standard error."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from mark1.output.meter import Meter
from mark1.spec import Mark1Error

if TYPE_CHECKING:
    from rich.progress import Progress


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_json(result: Mapping[str, object]) -> None:
    print(json.dumps(result))


class Bar(Meter):
    """One progress bar, reused by one stage after another."""

    def __init__(self, display: "Progress") -> None:
        self._display = display
        self._task = display.add_task("", total=None, visible=False)

    def stage(self, name: str, done: int, total: int) -> None:
        self._display.start()
        self._display.reset(self._task, description=name, completed=done, total=total, visible=True)

    def advance(self, count: int) -> None:
        self._display.advance(self._task, count)


@contextmanager
def progress_bar() -> Iterator[Bar]:
    """A bar that appears with its first stage, and only on a terminal. `say` prints above it."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, soft_wrap=True)
    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    try:
        yield Bar(display)
    finally:
        if display.live.is_started:
            display.stop()


def choose_port(ports: Sequence[str]) -> str:
    """Ask which of several boards to use."""
    from rich.console import Console
    from rich.prompt import IntPrompt

    say("Several boards answer:")
    for number, port in enumerate(ports, 1):
        say(f"  {number}  {port}")
    numbers = [str(number + 1) for number in range(len(ports))]
    try:
        return ports[IntPrompt.ask("Which one", choices=numbers, console=Console(stderr=True)) - 1]
    except EOFError:
        raise Mark1Error("no board was chosen: choose one with --on PORT") from None
