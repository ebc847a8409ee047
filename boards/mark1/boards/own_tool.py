"""Loading a board that openFPGALoader cannot: mark1 gives the commands, and the user runs them."""

import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from mark1.spec import Mark1Error

from .programmer import erased_bytes


@dataclass(frozen=True)
class OwnTool:
    """The commands of a board's own programmer.

    In each, `{bitstream}` stands for that file's path, and `{folder}` for its folder's.

    Parameters
    ----------
    ram, flash : str, optional
        The commands that load the FPGA's RAM and that write the flash. Give at least one.
    backup : str, optional
        The command that saves the flash's first `{size}` bytes in the file `{backup}`.
    first : str, optional
        What to do before running them.
    """

    ram: str | None = None
    flash: str | None = None
    backup: str | None = None
    first: str | None = None

    def __post_init__(self) -> None:
        if not (self.ram or self.flash):
            raise Mark1Error("an OwnTool needs a command: give it ram or flash")

    @property
    def program(self) -> str:
        return shlex.split(self.ram or self.flash or "")[0]

    def commands(self, bitstream: Path, *, permanent: bool, backup: Path | None) -> list[str]:
        """What to run, in order. If there is a `backup`, the flash is first saved in it."""
        values = {
            "bitstream": bitstream,
            "folder": bitstream.parent,
            "backup": backup,
            "size": erased_bytes(bitstream),
        }
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        chosen = [backup and self.backup, self.flash if permanent else self.ram]
        return [
            join([word.format_map(values) for word in shlex.split(command)])
            for command in chosen
            if command
        ]
