"""`mark1 watch`: print a standalone board's answers as they come."""

import argparse
import json
import time
from contextlib import closing
from typing import TYPE_CHECKING

from . import options
from .terminal import say

if TYPE_CHECKING:
    from mark1.driver.lean_link import LeanLink

_PAUSE_SECONDS = 0.03
_REMARKS = {
    "chosen": "Chose {}.",
    "waiting": "Waiting for a sample of {}.",
    "taught": "Learned a sample of {}.",
    "forgot": "Forgot all that was taught.",
    "refused": "The log is full, or the flash takes no writes. `mark1 pull` saves what it has.",
}


def add_port(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--on", default="board", metavar="board|PORT", help="its serial port (default: find it)")
    add("--baud", type=int, metavar="RATE", help="its baud rate (default: try the known ones)")


def open_port(args: argparse.Namespace) -> "closing[LeanLink]":
    from mark1.backends.standalone import connect_standalone
    from mark1.spec import Mark1Error

    if args.on in ("sim", "model"):
        raise Mark1Error("this needs a real board: give --on its serial port, or leave it out")
    if args.baud is not None and args.baud < 1:
        raise Mark1Error("--baud takes a positive rate")
    return closing(connect_standalone(args.on, args.baud, None, say)[1])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_port(parser)
    parser.add_argument("--count", type=int, metavar="N", help="stop after this many answers")
    parser.add_argument("--json", action="store_true", help="print each event as a JSON object")


def run(args: argparse.Namespace) -> None:
    from mark1.backends.standalone import Notes
    from mark1.driver.standalone_board import Events
    from mark1.driver.standalone_flash import StandaloneFlash
    from mark1.spec import Mark1Error
    from mark1.spec.standalone import NO_CLASS_PINS, Event

    if args.count is not None and args.count < 1:
        raise Mark1Error("--count takes 1 or more: leave it out to watch until Ctrl-C")
    options.use_utf_8()
    with open_port(args) as link:
        notes = Notes.read(StandaloneFlash(link))
        link.release()
        events, answers = Events(link), 0
        say(f"Watching {link.name}. Stop with Ctrl-C.")
        while True:
            time.sleep(_PAUSE_SECONDS)
            new, missed = events.poll()
            if missed:
                say("warning: some events were missed, or the board was switched off")
            for event, number in new:
                kind = event.name.lower()
                known = number != NO_CLASS_PINS and event is not Event.FORGOT
                label = notes.name(number) if known else None
                if args.json:
                    fields = {"event": kind, "class": number if known else None, "label": label}
                    print(json.dumps(fields), flush=True)
                elif event is Event.HEARD:
                    print(options.label_line(label), flush=True)
                else:
                    say(_REMARKS[kind].format(label))
                answers += event is Event.HEARD
                if answers == args.count:
                    return
